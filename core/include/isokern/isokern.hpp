#pragma once

#include "isokern/compare.hpp"
#include "isokern/gaussian_index.hpp"
#include "isokern/layout.hpp"
#include "isokern/machine.hpp"
#include "isokern/network.hpp"
#include "isokern/search.hpp"
#include "isokern/smooth.hpp"
#include "isokern/trainer.hpp"

// All five workloads. Files are in isokern/io.hpp, and the sharded index in isokern/mpi/.
#pragma once

#include "isokern/compare.hpp"
#include "isokern/layout.hpp"
#include "isokern/machine.hpp"
#include "isokern/network.hpp"
#include "isokern/search.hpp"
#include "isokern/smooth.hpp"

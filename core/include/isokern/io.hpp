// Every reader and writer. Link isokern::io.
#pragma once

#include "isokern/io/csv.hpp"
#include "isokern/io/dataset.hpp"
#include "isokern/io/image.hpp"
#include "isokern/io/index.hpp"
#include "isokern/io/model_file.hpp"
#include "isokern/io/npy.hpp"
#include "isokern/io/preview.hpp"

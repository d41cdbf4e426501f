// The readers and writers that need no Kokkos, which is all but io/index.hpp. Link isokern::io.
#pragma once

#include "isokern/io/csv.hpp"
#include "isokern/io/dataset.hpp"
#include "isokern/io/destination.hpp"
#include "isokern/io/image.hpp"
#include "isokern/io/index_file.hpp"
#include "isokern/io/model_file.hpp"
#include "isokern/io/npy.hpp"
#include "isokern/io/preview.hpp"
#include "isokern/io/printable.hpp"
#include "isokern/io/region.hpp"
#include "isokern/io/saved_kind.hpp"

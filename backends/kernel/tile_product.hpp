// Chooses TileProduct for each space. generic/tile_product.hpp explains it.
#pragma once

#include "backends/generic/tile_product.hpp"
#include "isokern/config.hpp"

#if !ISOKERN_PORTABLE && defined(ISOKERN_BACKEND_CUDA)
#include "backends/cuda/tile_product.hpp"
#endif

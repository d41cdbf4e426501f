// NumPy's .npy files. Any fault is an isokern::Error that names the file and the cause.
#pragma once

#include <filesystem>

#include "isokern/error.hpp"
#include "isokern/io/destination.hpp"
#include "isokern/io/host_array.hpp"

namespace isokern::io {

/// Reads format versions 1 to 3, in either order and byte order.
HostArray read_npy(const std::filesystem::path& file);

/// Replaces the file in one step, so that a failure leaves any old file whole.
void write_npy(const Destination& destination, const HostArray& array);

}  // namespace isokern::io

#pragma once

#include <filesystem>
#include <string>

#include "tests/reference/grid.hpp"

namespace test {

/// Tests tagged [.][data] read real inputs from the folder that ISOKERN_TEST_DATA names.
bool has_data();
std::filesystem::path data_file(const std::string& name);

/// An .npy or FITS file as a matrix; a vector is one column.
reference::Grid read_grid(const std::filesystem::path& file);
reference::Grid golden(const std::string& name);

}  // namespace test

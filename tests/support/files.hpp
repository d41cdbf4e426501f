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

std::string read_bytes(const std::filesystem::path& file);
void write_bytes(const std::filesystem::path& file, const std::string& bytes);

/// For the files of tests/fixtures, which generated/fixtures.hpp holds in hexadecimal.
std::string from_hex(const std::string& digits);

class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string operator/(const std::string& name) const { return path_ / name; }
  std::ptrdiff_t file_count() const;

 private:
  std::filesystem::path path_;
};

}  // namespace test

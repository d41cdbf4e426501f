#pragma once

#include <filesystem>
#include <string>

namespace test {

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

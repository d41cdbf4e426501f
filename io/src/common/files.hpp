// What every reader and writer does with the file system.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

#include "isokern/io/destination.hpp"

namespace isokern::io::detail {

/// Throws an Error of the form "file: cause", with any control characters escaped.
[[noreturn]] void fail(const std::filesystem::path& file, const std::string& cause);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& file);

/// The length of a regular file.
std::uintmax_t checked_length(const std::filesystem::path& file);

class InputFile {
 public:
  explicit InputFile(std::filesystem::path file);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  std::int64_t length() const { return length_; }
  void read(std::int64_t offset, void* to, std::size_t bytes) const;
  bool starts_with(std::string_view bytes) const;
  [[noreturn]] void fail(const std::string& cause) const { detail::fail(path_, cause); }

 private:
  std::filesystem::path path_;
  std::int64_t length_;
  int descriptor_;
};

/// A temporary file beside the target. It takes the target's place when it is committed and all of
/// it is on the disk, and otherwise removes itself.
class OutputFile {
 public:
  explicit OutputFile(Destination file);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::int64_t offset, std::string_view bytes) const;
  void commit();

 private:
  void check(bool succeeded) const;

  Destination given_;
  std::filesystem::path target_;
  std::filesystem::path path_;
  int descriptor_ = -1;
};

/// Writes the pieces through an OutputFile.
void replace_file(const Destination& file, std::initializer_list<std::string_view> pieces);

}  // namespace isokern::io::detail

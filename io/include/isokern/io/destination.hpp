#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <type_traits>

namespace isokern::io {

/// The file that a writer is to replace or create. Any file name converts to one.
class Destination {
 public:
  template <class Name,
            class = std::enable_if_t<std::is_convertible_v<Name, std::filesystem::path>>>
  Destination(const Name& file) : path_(file) {}

  /// Notes which file has this name now, if any. Writing is an Error if another has taken the name
  /// by then, so that of two programs that update one file, neither loses the other's work.
  static Destination unless_changed(const std::filesystem::path& file);

  const std::filesystem::path& path() const { return path_; }
  bool is_guarded() const { return noted_.has_value(); }
  bool has_changed() const;

  /// The absolute name that writing replaces or creates, at the end of any links.
  std::filesystem::path target() const;
  /// Throws if writing would be refused, so that a caller can find out before the work.
  void check_is_writable() const;

 private:
  std::filesystem::path path_;
  std::optional<std::string> noted_;
};

}  // namespace isokern::io

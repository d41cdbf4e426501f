#pragma once

#include <array>
#include <filesystem>
#include <fitsio.h>
#include <string>
#include <utility>

#include "io/src/common/files.hpp"
#include "io/src/fits/header.hpp"

namespace isokern::io::detail {

/// Closes a CFITSIO handle, and turns the status of each call into an Error.
class FitsFile {
 public:
  FitsFile(std::filesystem::path file, const char* failure)
      : file_(std::move(file)), failure_(failure) {}
  FitsFile(const FitsFile&) = delete;
  FitsFile& operator=(const FitsFile&) = delete;
  ~FitsFile() {
    int ignored = 0;
    if (handle_ != nullptr) fits_close_file(handle_, &ignored);
    fits_clear_errmsg();
  }

  template <class Function, class... Arguments>
  void open(Function function, Arguments... arguments) {
    int status = 0;
    function(&handle_, arguments..., &status);
    if (status != 0) handle_ = nullptr;
    check(status);
  }

  /// Returns the status.
  template <class Function, class... Arguments>
  int attempt(Function function, Arguments... arguments) const {
    int status = 0;
    function(handle_, arguments..., &status);
    return status;
  }

  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) const {
    check(attempt(function, arguments...));
  }

  void check(int status) const {
    if (status == 0) return;
    std::array<char, FLEN_STATUS> cause{};
    fits_get_errstatus(status, cause.data());
    fail(file_, std::string(failure_) + ": " + cause.data());
  }

 private:
  std::filesystem::path file_;
  const char* failure_;
  fitsfile* handle_ = nullptr;
};

}  // namespace isokern::io::detail

#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace isokern {

enum class ErrorKind {
  argument,  ///< A wrong shape, value or order of calls.
  file,      ///< A file that cannot be read or written, or whose contents will not do.
  memory,    ///< Too little memory, on the host or the device.
  device,    ///< The device or its libraries failed, or cannot run this build.
};

/// The message names the function or file, what was found and what was expected. Unless the device
/// failed, no output has been touched.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  Error(const std::string& function, const std::string& argument, const std::string& fault,
        ErrorKind kind = ErrorKind::argument)
      : std::runtime_error(function + ": " + argument + fault),
        kind_(kind),
        argument_start_(function.size() + 2),
        fault_start_(argument_start_ + argument.size()) {}

  ErrorKind kind() const noexcept { return kind_; }

  /// The name of the argument at fault, such as "image", or nothing.
  std::string_view argument() const noexcept {
    return {what() + argument_start_, fault_start_ - argument_start_};
  }

  /// The message from there on, such as "(3, 4) is infinite; expected ...".
  std::string_view fault() const noexcept { return what() + fault_start_; }

 private:
  ErrorKind kind_ = ErrorKind::argument;
  std::size_t argument_start_ = 0;
  std::size_t fault_start_ = 0;
};

}  // namespace isokern

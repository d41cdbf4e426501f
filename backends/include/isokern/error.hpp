#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace isokern {

/// A wrong shape or value, or a lack of memory. The message names the function, the argument, what
/// was found and what was expected. No output has been touched.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  Error(const std::string& function, const std::string& argument, const std::string& fault)
      : std::runtime_error(function + ": " + argument + fault),
        argument_start_(function.size() + 2),
        fault_start_(argument_start_ + argument.size()) {}

  /// The name of the argument at fault, such as "image", or nothing.
  std::string_view argument() const noexcept {
    return {what() + argument_start_, fault_start_ - argument_start_};
  }

  /// The message from there on, such as "(3, 4) is infinite; expected ...".
  std::string_view fault() const noexcept { return what() + fault_start_; }

 private:
  std::size_t argument_start_ = 0;
  std::size_t fault_start_ = 0;
};

}  // namespace isokern

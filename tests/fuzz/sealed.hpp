#pragma once

#include <string>

namespace test {

/// A saved index or model with its header's length and checksums made right again, so that a change
/// reaches the code behind those checks. It follows the manual, and shares no code with the
/// library.
std::string sealed(const std::string& bytes);

}  // namespace test

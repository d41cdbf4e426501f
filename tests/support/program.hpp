#pragma once

#include <string>
#include <vector>

namespace test {

struct Outcome {
  int status;
  std::string out;
  std::string error;
};

/// Runs the isokern program that lies beside the tests.
Outcome run_isokern(const std::vector<std::string>& arguments);

/// The message of a bad call, once it is checked to be one line with status 2 and no other output.
std::string refusal_of(const std::vector<std::string>& arguments);

}  // namespace test

#pragma once

#include <string>
#include <vector>

namespace test {

struct Outcome {
  int status;
  std::string out;
  std::string error;
};

/// Runs the isokern program that lies beside the tests, perhaps through a command such as mpirun.
Outcome run_isokern(const std::vector<std::string>& arguments, const std::string& launcher = "");

/// The message of a bad call, once it is checked to be one line with status 2 and no other output.
std::string refusal_of(const std::vector<std::string>& arguments, const std::string& launcher = "");

}  // namespace test

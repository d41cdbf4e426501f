#include "tests/support/program.hpp"

#include <algorithm>
#include <cstdlib>

#include <sys/wait.h>

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace test {

Outcome run_isokern(const std::vector<std::string>& arguments, const std::string& launcher) {
  const ScratchFolder folder;
  const auto quoted = [](const std::string& word) { return " '" + word + "'"; };
  std::string command =
      launcher +
      quoted(std::filesystem::read_symlink("/proc/self/exe").replace_filename("isokern"));
  for (const std::string& argument : arguments) command += quoted(argument);
  const int status = std::system(
      (command + " >" + quoted(folder / "out") + " 2>" + quoted(folder / "error")).c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_bytes(folder / "out"),
          read_bytes(folder / "error")};
}

std::string refusal_of(const std::vector<std::string>& arguments, const std::string& launcher) {
  const Outcome outcome = run_isokern(arguments, launcher);
  CAPTURE(outcome.error);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK(std::count(outcome.error.begin(), outcome.error.end(), '\n') == 1);
  return outcome.error;
}

}  // namespace test

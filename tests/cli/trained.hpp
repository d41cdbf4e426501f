#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace test {

/// The summary of a call of train, which must succeed.
inline nlohmann::json trained(std::vector<std::string> arguments,
                              const std::string& launcher = "") {
  arguments.insert(arguments.begin(), {"train", "--json"});
  const Outcome outcome = run_isokern(arguments, launcher);
  CAPTURE(outcome.error);
  REQUIRE(outcome.status == 0);
  return nlohmann::json::parse(outcome.out);
}

}  // namespace test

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

/// A launcher that sends these signals once the program has a handler for Ctrl-C, which is bit 1 of
/// SigCgt. The shell has one too before it becomes the program, but none for SIGTERM, bit 14.
inline std::string sending(const std::string& signals) {
  return R"(sh -c '(until grep -q "^SigCgt:.*[4567cdef]..[2367abef]$" /proc/$$/status; do sleep 0.01; done; )"
         "for signal in " +
         signals + R"(; do kill -$signal $$; done) & exec "$@"' sh)";
}

}  // namespace test

#include "tests/support/program.hpp"

#include <nlohmann/json.hpp>

#include "isokern/config.hpp"
#include "tests/support/catch.hpp"

namespace test {
namespace {

TEST_CASE("info names the backend", "[cli]") {
  CHECK_THAT(run_isokern({"info"}).out, has("backend  " ISOKERN_BACKEND_NAME "\n"));
  const auto info = nlohmann::json::parse(run_isokern({"info", "--json"}).out);
  CHECK(info["backend"] == ISOKERN_BACKEND_NAME);
  CHECK(info["threads"] >= 1);
}

TEST_CASE("the demo passes all five workloads", "[cli][long]") {
  const Outcome outcome = run_isokern({"demo", "--json"});
  CHECK(outcome.status == 0);
  CHECK(outcome.error.empty());
  const auto workloads = nlohmann::json::parse(outcome.out)["workloads"];
  CHECK(workloads.size() == 5);
  for (const auto& workload : workloads) CHECK(workload["passed"] == true);
}

TEST_CASE("a bad call gets one line and status 2", "[cli]") {
  CHECK_THAT(refusal_of({}), has("expected a command"));
  CHECK_THAT(refusal_of({"blur"}), has("blur"));
  CHECK_THAT(refusal_of({"compare", "a.npy"}), has("expected is required"));
  CHECK(run_isokern({"smooth", "--help"}).status == 0);
}

}  // namespace
}  // namespace test

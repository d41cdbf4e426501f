// The program on a GPU that another process has filled.
#include "tests/support/full_device.hpp"

#include "tests/support/program.hpp"

namespace test {
namespace {

TEST_CASE("the program says when a full device keeps it from starting", "[.][huge]") {
  const auto held = all_free_memory();
  CHECK(refusal_of({"demo"}) == "isokern: out of device memory\n");
}

}  // namespace
}  // namespace test

// A program of its own, since GoogleTest runs it.
#include "isokern/gtest.hpp"

#include <iostream>

#include <gtest/gtest-spi.h>

#include "isokern/isokern.hpp"

namespace {

using isokern::gtest::IsCloseTo;
using testing::Not;

TEST(IsCloseTo, GivesTheVerdictOfCompare) {
  const isokern::ExecutionSpace exec;
  const Kokkos::View<float**> actual("actual", 5, 3);
  const Kokkos::View<double**, Kokkos::HostSpace> on_host("on host", 5, 3);
  const isokern::Aosoa<float> blocks("blocks", 5, 3, 4);
  EXPECT_THAT(actual, IsCloseTo(on_host));
  EXPECT_THAT(blocks, IsCloseTo(actual));
  isokern::fill(exec, 0.25, Kokkos::subview(actual, 4, 1));
  EXPECT_THAT(actual, Not(IsCloseTo(on_host)));
  EXPECT_THAT(actual, IsCloseTo(exec, blocks, isokern::Tolerance::absolute(0.25)));
}

TEST(IsCloseTo, PrintsTheReport) {
  const Kokkos::View<int*> zeros("zeros", 4);
  const Kokkos::View<int*> actual("actual", 4);
  isokern::fill(isokern::ExecutionSpace(), 7, Kokkos::subview(actual, 2));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(actual, IsCloseTo(zeros)), "actual 7, expected 0 at (2)");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(zeros, Not(IsCloseTo(zeros))),
                          "is not close to View \"zeros\" (4)");
}

}  // namespace

int main(int argc, char** argv) {
  if (const auto reason = isokern::why_unavailable()) {
    std::cout << (*reason == "no GPU" ? "skipped: " : "failed: ") << *reason << '\n';
    return 1;
  }
  testing::InitGoogleTest(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}

#include "tests/support/placed.hpp"

namespace test {
namespace {

TEST_CASE("IsCloseTo gives compare's verdict, and prints its report", "[compare]") {
  const Kokkos::View<float**, ExecutionSpace> zeros("zeros", 2, 3);
  const Placed<float> near(std::vector<float>{0, 0, 0, 0, 0.25, 0}, Extents{2, 3});
  const auto strict = IsCloseTo(zeros);
  CHECK_FALSE(strict.match(near.matrix()));
  CHECK_THAT(strict.describe(), has("is close to View \"zeros\" (2 x 3)\nnot equal: 1 of 6"));
  CHECK_THAT(strict.describe(), has("actual 0.25, expected 0 at (1, 1)"));
  CHECK(strict.match(zeros));
  CHECK_FALSE(strict.match(Placed<float>(std::vector<float>(6)).vector()));
  CHECK_THAT(strict.describe(), has("the shapes differ"));

  CHECK_THAT(near.matrix(),
             IsCloseTo(ExecutionSpace(), zeros, Tolerance::absolute(0.25)) && !IsCloseTo(zeros));
}

TEST_CASE("IsCloseTo has the default tolerance of compare", "[compare]") {
  const Placed<int> ids(std::vector<int>{2000000, 2000009});
  CHECK_THAT(ids.vector(), !IsCloseTo(Placed<int>(std::vector<int>{2000009, 2000000}).vector()));
  const Placed<double> small(std::vector<double>{1e-9, 2e-9});
  CHECK_THAT(small.vector(), !IsCloseTo(Placed<double>(std::vector<double>(2)).vector()));
}

TEST_CASE("IsCloseTo takes either side from host memory", "[compare]") {
  const std::vector<double> values{1, 2, 3, 4, 5, 6};
  const Placed<double> device(values, Extents{2, 3}, left);
  const Placed<double, ReferenceSpace> host(values, Extents{2, 3}, placements[6]);
  const Placed<double, ReferenceSpace> other(std::vector<double>{1, 2, 3, 4, 5, 7}, Extents{2, 3},
                                             placements[6]);
  CHECK_THAT(device.matrix(), IsCloseTo(host.matrix()));
  CHECK_THAT(host.matrix(), IsCloseTo(device.matrix()));
  CHECK_THAT(device.matrix(), !IsCloseTo(other.matrix()));
  CHECK_THAT(host.matrix(), !IsCloseTo(other.matrix()));
}

}  // namespace
}  // namespace test

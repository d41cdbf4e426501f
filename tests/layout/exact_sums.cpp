#include <algorithm>

#include "tests/layout/points.hpp"
#include "tests/layout/terms.hpp"
#include "tests/reference/exact_sum.hpp"

namespace test {
namespace {

using isokern::Accumulator;
using reference::ExactSum;

template <class T>
T sum_of(const std::vector<T>& terms, const Placement& placement = right) {
  return isokern::sum(ExecutionSpace(), Placed<T>(terms, placement).vector());
}

template <class T>
T dot_of(const std::vector<T>& a, const std::vector<T>& b) {
  return isokern::dot(ExecutionSpace(), Placed<T>(a).vector(), Placed<T>(b).vector());
}

template <class T>
T norm_of(const std::vector<T>& values) {
  return isokern::norm(ExecutionSpace(), Placed<T>(values).vector());
}

template <class T>
T exactly(const std::vector<T>& terms, std::size_t first = 0, std::size_t step = 1) {
  ExactSum sum;
  for (std::size_t i = first; i < terms.size(); i += step) sum.add(terms[i]);
  return sum.rounded<T>();
}

/// Terms from a random stretch of T's range: narrow, wide or all of it.
template <class T>
std::vector<T> hard_terms(Random& random, int64_t count, int headroom = 20) {
  const int range = highest_exponent<T> - headroom - lowest_exponent<T>;
  const int widths[] = {0, 5, 20, 24, 40, 45, 70, range};
  const int width = random.pick(widths);
  const auto lowest = static_cast<int>(lowest_exponent<T> + random.below(range - width + 1));
  return random_terms<T>(random, count, lowest, lowest + width);
}

TEST_CASE("sums are rounded once, and nothing overflows on the way", "[layout]") {
  constexpr double most = std::numeric_limits<double>::max();
  CHECK(sum_of<double>({1e308, 1, -1e308}) == 1);
  CHECK(sum_of<double>({1e308, 1e308, -1e308}) == 1e308);
  CHECK(sum_of<float>({0x1p24, 1, 0x1p-100}) == 0x1p24 + 2);
  CHECK(sum_of<float>({0x1p24, 1}) == 0x1p24);
  CHECK(sum_of<float>({0x1p24, 3}) == 0x1p24 + 4);
  CHECK(sum_of<float>({-0x1p24, -3, 0x1p-149}) == -0x1p24 - 2);
  CHECK(sum_of<double>({0x1p-1074, 0x1p-1074, 0x1p-1022}) == 0x1p-1022 + 0x1p-1073);
  CHECK(sum_of<double>({most, 0x1p970, -0x1p-1074}) == most);
  CHECK(sum_of<double>({most, 0x1p970}) == HUGE_VAL);
  CHECK(sum_of<float>({-3e38F, -3e38F}) == -HUGE_VAL);
  CHECK(std::isnan(sum_of<double>({HUGE_VAL, 1, -HUGE_VAL})));
  CHECK_FALSE(std::signbit(sum_of<double>({-0.0, -1, 1})));
}

TEMPLATE_TEST_CASE("sums equal the exact oracle in any order and layout", "[layout]", float,
                   double) {
  using T = TestType;
  Random random(11);
  for (int round = 0; round < 4; ++round) {
    for (const int64_t size : awkward_sizes()) {
      std::vector<T> terms = hard_terms<T>(random, size);
      CAPTURE(round, size);
      const T expected = exactly(terms);
      CHECK(sum_of(terms, random.pick(placements)) == expected);
      CHECK(isokern::sum(ReferenceSpace(), Placed<T, ReferenceSpace>(terms).vector()) == expected);
      CHECK(isokern::sum(ExecutionSpace(), Placed<T>(terms).vector(),
                         Placed<int>(permutation(random, size)).vector()) == expected);
      // With all but the least term taken away again, any lost bit would show.
      std::sort(terms.begin(), terms.end(), [](T a, T b) { return std::abs(a) < std::abs(b); });
      std::vector<T> cancelling;
      for (const int i : permutation(random, size)) cancelling.push_back(terms[i]);
      for (int64_t i = 1; i < size; ++i) cancelling.push_back(-terms[i]);
      CHECK(sum_of(cancelling) == (size == 0 ? 0 : terms[0]));
    }
  }
}

TEMPLATE_TEST_CASE("no width of exponents is too wide for the quick paths", "[layout]", float,
                   double) {
  using T = TestType;
  // Terms of one sign with every bit set come closest to the bounds in common/exact/batch.hpp.
  const T full = std::nextafter(T{2}, T{0});
  for (int gap = 0; gap < 100; ++gap) {
    std::vector<T> terms(1 << 13, full);
    std::fill(terms.begin() + (1 << 12), terms.end(), -full);
    terms[5] = std::ldexp(full, -gap);
    terms.back() = 0;
    CAPTURE(gap);
    CHECK(sum_of(terms) == terms[5]);
  }
}

TEMPLATE_TEST_CASE("component sums are exact in every layout", "[layout]", float, double) {
  using T = TestType;
  Random random(12);
  for (const PointLayout& layout : point_layouts()) {
    for (const int64_t size : awkward_sizes()) {
      reference::Grid grid(size, 2 + random.below(3));
      const std::vector<T> terms = hard_terms<T>(random, size * grid.columns);
      grid.values.assign(terms.begin(), terms.end());
      CAPTURE(layout.name(), size, grid.columns);
      isokern::ComponentSums<T> expected{};
      for (int c = 0; c < grid.columns; ++c) expected[c] = exactly(terms, c, grid.columns);
      const Placed<int> order(permutation(random, size));
      TestPoints<T>(grid, layout).visit([&](const auto& points) {
        CHECK(isokern::component_sums(ExecutionSpace(), points) == expected);
        CHECK(isokern::component_sums(ExecutionSpace(), points, order.vector()) == expected);
      });
    }
  }
}

TEMPLATE_TEST_CASE("dot is exact for any two layouts, and norm is its root", "[layout]", float,
                   double) {
  using T = TestType;
  Random random(13);
  for (int round = 0; round < 3; ++round) {
    for (const int64_t size : awkward_sizes()) {
      const Extents shape{size, 1 + random.below(3)};
      const std::vector<T> a = hard_terms<T>(random, shape[0] * shape[1]);
      const std::vector<T> b = random_terms<T>(random, shape[0] * shape[1], -10 * round, 0);
      ExactSum products;
      ExactSum squares;
      for (std::size_t i = 0; i < a.size(); ++i) {
        products.add_product(a[i], b[i]);
        squares.add_product(a[i], a[i]);
      }
      CAPTURE(round, shape);
      const Placed<T> x(a, shape, random.pick(placements));
      const Placed<T> y(b, shape, random.pick(placements));
      CHECK(isokern::dot(ExecutionSpace(), x.matrix(), y.matrix()) == products.rounded<T>());
      const auto root = static_cast<T>(std::sqrt(squares.estimate()));
      const T found = isokern::norm(ExecutionSpace(), x.matrix());
      CHECK(std::nextafter(root, found) == found);
    }
  }
}

TEST_CASE("products neither overflow nor underflow on the way", "[layout]") {
  CHECK(dot_of<double>({1e300, 1e300, 2}, {1e300, -1e300, 3}) == 6);
  CHECK(dot_of<double>({1 + 0x1p-52, -1}, {1 - 0x1p-52, 1}) == -0x1p-104);
  CHECK(dot_of<double>({0x1p-537, 0x1p-1074}, {0x1p-538, 0x1p-1074}) == 0x1p-1074);
  CHECK(dot_of<double>({0x1p-537}, {0x1p-538}) == 0);
  CHECK(dot_of<float>({3e38F, 3e38F, 2}, {3e38F, -3e38F, 3}) == 6);
  CHECK(dot_of<double>({HUGE_VAL, 1e300}, {-1e-320, 1e300}) == -HUGE_VAL);
  CHECK(std::isnan(dot_of<double>({HUGE_VAL}, {0})));
  CHECK(std::isnan(dot_of<float>({1, NAN}, {1, 0})));
  CHECK(norm_of<double>({0x3p1000, 0x4p1000}) == 0x5p1000);
  CHECK(norm_of<double>({0x3p-1074, 0x4p-1074}) == 0x5p-1074);
  CHECK(norm_of<float>({0x3p120, -0x4p120}) == 0x5p120);
  CHECK(norm_of<float>({1, -HUGE_VALF}) == HUGE_VAL);
  CHECK(norm_of<float>({}) == 0);
  CHECK(error_of([] {
          dot_of<float>({1, 2}, {1});
        }) == "isokern::dot: b has shape 1; expected 2 (that of a)");
}

TEST_CASE("an accumulator takes Views, terms and other accumulators unrounded", "[layout]") {
  const ExecutionSpace exec;
  Accumulator total;
  isokern::accumulate(exec, Placed<double>(std::vector<double>{1e308, 1e308, 0x1p-1074}).vector(),
                      total);
  isokern::accumulate(exec, Placed<float>(std::vector<float>{0x1p100, 7}).vector(), total);
  CHECK(total.rounded() == HUGE_VAL);
  Accumulator other;
  other.add_product(-2, 1e308);
  other += -0x1p100;
  const Placed<float> two(std::vector<float>{1, 1});
  isokern::accumulate_products(exec, two.vector(), two.vector(), other);
  total += other;
  CHECK(total.rounded<float>() == 9);
  CHECK(total.square_root() == 3);
  CHECK(std::isnan(other.square_root()));
  total += -9;
  CHECK(total.rounded() == 0x1p-1074);
  total += total;
  CHECK(total.rounded() == 0x1p-1073);

  Accumulator tenths;
  for (int i = 0; i < 3'000'000; ++i) tenths += -0.1;
  CHECK(tenths.rounded() == -0.1 * 3'000'000);

  isokern::ComponentSums<Accumulator> totals;
  for (const double x : {1e100, 1.0, -1e100})
    isokern::accumulate_components(
        exec, Placed<double>(std::vector<double>{x, 2}, Extents{1, 2}).matrix(), totals);
  CHECK(totals[0].rounded() == 1);
  CHECK(totals[1].rounded() == 6);
}

TEMPLATE_TEST_CASE("a sum left in a View has the bits of one that is returned", "[layout]", float,
                   double) {
  using T = TestType;
  const ExecutionSpace exec;
  Random random(14);
  isokern::Workspace<> workspace;
  for (const int64_t size : {0, 1, 5000}) {
    const Placed<T> points(random_terms<T>(random, 3 * size, -40, 40), Extents{size, 3});
    const auto p = points.matrix();
    const Placed<T> results(std::vector<T>(6, 9), placements[6]);
    const auto out = results.vector();
    isokern::component_sums(exec, p, Kokkos::subview(out, std::pair(0, 3)), workspace);
    isokern::sum(exec, p, Kokkos::subview(out, 3), workspace);
    isokern::dot(exec, p, p, Kokkos::subview(out, 4), workspace);
    isokern::norm(exec, p, Kokkos::subview(out, 5), workspace);
    const auto sums = isokern::component_sums(exec, p);
    CHECK(results.values() == std::vector<T>{sums[0], sums[1], sums[2], isokern::sum(exec, p),
                                             isokern::dot(exec, p, p), isokern::norm(exec, p)});
    CHECK_THAT(error_of([&] { isokern::component_sums(exec, p, out, workspace); }),
               has("results has shape 6; expected 3"));
    CHECK_THAT(error_of([&] { isokern::sum(exec, out, Kokkos::subview(out, 3), workspace); }),
               has("result overlaps values"));
    CHECK_THAT(error_of([&] { isokern::sum(exec, p, Kokkos::View<T>(), workspace); }),
               has("result has no memory"));
  }
}

}  // namespace
}  // namespace test

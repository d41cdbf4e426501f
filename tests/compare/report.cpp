#include <numeric>
#include <sstream>

#include "tests/reference/compare.hpp"
#include "tests/support/placed.hpp"

namespace test {
namespace {

template <class T>
std::string text_of(const isokern::CompareReport<T>& report) {
  std::ostringstream text;
  text << report;
  return text.str();
}

Extents position_of(int64_t index, const Extents& shape) {
  Extents position(index < 0 ? 0 : shape.size());
  for (auto d = position.size(); d-- > 0; index /= shape[d]) position[d] = index % shape[d];
  return position;
}

void check_summary(const isokern::CompareSummary& found, const reference::Report& exact,
                   const Extents& shape) {
  CHECK(found.mismatches == exact.mismatches);
  CHECK_THAT(found.largest_relative.value, WithinRel(exact.relative, 1e-15));
  CHECK(found.largest_relative.position == position_of(exact.relative_at, shape));
  CHECK(Extents{found.in_actual.nan, found.in_expected.nan, found.in_actual.infinite,
                found.in_expected.infinite} ==
        Extents{exact.nan[0], exact.nan[1], exact.infinite[0], exact.infinite[1]});
}

/// A value, and one that is a step or two from it, so that ties and near misses are common.
template <class T>
std::pair<T, T> near_pair(Random& random, bool is_wild) {
  if constexpr (std::is_integral_v<T>) {
    constexpr T extremes[] = {std::numeric_limits<T>::min(), std::numeric_limits<T>::max(), 0};
    const auto value = static_cast<T>(random.below(120) - (std::is_signed_v<T> ? 60 : -3));
    return {is_wild ? random.pick(extremes) : static_cast<T>(value + random.below(3)),
            is_wild ? random.pick(extremes) : value};
  } else if constexpr (std::is_floating_point_v<T>) {
    constexpr T extremes[] = {NAN, INFINITY, -INFINITY, 0, 3, 1e-30};
    const auto value = static_cast<T>(random.real(-2, 2));
    T other = value;
    for (int64_t steps = random.below(4); steps > 0; --steps) other = std::nextafter(other, T{9});
    return {is_wild ? random.pick(extremes) : other,
            is_wild && random.below(2) == 0 ? random.pick(extremes) : value};
  } else {
    const auto re = near_pair<typename T::value_type>(random, is_wild);
    const auto im = near_pair<typename T::value_type>(random, false);
    // Without this, moduli that tie would be ordered by the oracle's last bit.
    return {T(re.first, is_wild ? im.second + 100 * im.first : im.second), T(re.second, im.second)};
  }
}

/// Tolerances on either side of the usual difference.
template <class T>
Tolerance random_tolerance(Random& random) {
  using Real = decltype(std::real(T()));
  const double step = std::is_integral_v<T> ? 1 : std::numeric_limits<Real>::epsilon();
  const double abs = step * static_cast<double>(random.below(5));
  const double rel = step * random.real(0, std::is_integral_v<T> ? 0.2 : 5);
  const Tolerance rules[] = {Tolerance::absolute(abs),    Tolerance::relative(rel),
                             Tolerance::either(abs, rel), Tolerance::both(abs, rel),
                             Tolerance::numpy(abs, rel),  Tolerance::ulp(random.below(5), abs / 8)};
  Tolerance tolerance = rules[random.below(std::is_floating_point_v<T> ? 6 : 5)];
  tolerance.equal_nan = random.below(2) == 0;
  return tolerance;
}

template <class T, class Space>
isokern::CompareReport<T> report_on(const std::vector<T>& actual, const std::vector<T>& expected,
                                    const Extents& shape, const Placement& first,
                                    const Placement& second, const Tolerance& tolerance) {
  const Placed<T, Space> x(actual, shape, first);
  const Placed<T, Space> y(expected, shape, second);
  const auto with = [&](const auto& a, const auto& b) {
    isokern::CompareReport<T> report = isokern::compare(Space(), a, b, tolerance);
    if (isokern::approx_equal(Space(), a, b, tolerance) != report.equal())
      throw std::logic_error("the two calls disagree");
    return report;
  };
  switch (shape.size()) {
    case 0:
      return with(x.template view<T>(), y.template view<T>());
    case 1:
      return with(x.vector(), y.vector());
    case 2:
      return with(x.matrix(), y.matrix());
    case 3:
      return with(x.template view<T***>(), y.template view<T***>());
    default:
      return with(x.template view<T****>(), y.template view<T****>());
  }
}

template <class T>
void check_report(const Extents& shape, const Placement& first, const Placement& second,
                  Random& random) {
  const int64_t size = std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
  constexpr double rates[] = {0, 0, 0.0002, 0.02};
  const double wild_rate = random.pick(rates);
  const double unequal_rate = random.below(4) == 0 ? 0.001 : 1;
  std::vector<T> actual(size);
  std::vector<T> expected(size);
  for (int64_t i = 0; i < size; ++i) {
    std::tie(actual[i], expected[i]) = near_pair<T>(random, random.real(0, 1) < wild_rate);
    if (random.real(0, 1) > unequal_rate) actual[i] = expected[i];
  }
  const Tolerance tolerance = random_tolerance<T>(random);
  const reference::Report exact = reference::compare(actual, expected, tolerance);
  const auto found =
      report_on<T, ExecutionSpace>(actual, expected, shape, first, second, tolerance);
  CAPTURE(shape, first.name, second.name, text_of(found));
  CHECK(found.elements == size);
  check_summary(found, exact, shape);
  if (std::is_integral_v<T>) CHECK(found.largest_absolute.value == exact.absolute);
  CHECK_THAT(static_cast<double>(found.largest_absolute.value),
             WithinRel(static_cast<double>(exact.absolute), 1e-15));
  CHECK(found.largest_absolute.position == position_of(exact.absolute_at, shape));
  REQUIRE(found.first_mismatch.has_value() == (exact.first >= 0));
  if (found.first_mismatch) {
    CHECK(found.first_mismatch->position == position_of(exact.first, shape));
    CHECK(identical(std::vector<T>{found.first_mismatch->actual, found.first_mismatch->expected},
                    std::vector<T>{actual[exact.first], expected[exact.first]}));
  }
  CHECK(text_of(found) ==
        text_of(report_on<T, ReferenceSpace>(actual, expected, shape, second, first, tolerance)));
}

TEMPLATE_TEST_CASE("reports match the oracle and Serial for every type, rank and pair of layouts",
                   "[compare]", float, double, std::complex<float>, std::complex<double>,
                   std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                   std::uint32_t, std::int64_t, std::uint64_t) {
  Random random(8);
  const std::vector<Extents> shapes{
      {},        {1, 1},    {700, 3},    {3, 700},    {17, 33},       {64, 128},    {144, 80},
      {129, 67}, {5, 1030}, {20, 3, 36}, {2, 40, 33}, {16, 2, 3, 32}, {2, 3, 1, 5}, {4, 0, 3}};
  for (const int64_t size : awkward_sizes())
    check_report<TestType>({size}, random.pick(placements), random.pick(placements), random);
  for (const Extents& shape : shapes) {
    for (const Placement& first : {right, left}) {
      for (const Placement& second : {right, left})
        check_report<TestType>(shape, first, second, random);
    }
    for (const Placement& first : placements)
      check_report<TestType>(shape, first, random.pick(placements), random);
  }
}

TEMPLATE_TEST_CASE("the default tolerance follows the largest magnitude, wherever that lies",
                   "[compare]", float, double, std::complex<double>, std::int32_t) {
  using T = TestType;
  using Real = decltype(std::real(T()));
  Random random(9);
  int passed = 0;
  for (int trial = 0; trial < 120; ++trial) {
    const Extents shape{1 + random.below(300), 1 + random.below(200)};
    const int64_t size = shape[0] * shape[1];
    const double scale = random.pick(std::vector{1e-20, 1e-3, 0.4, 1.0, 3e6});
    std::vector<T> expected(size);
    expected[random.below(size)] = static_cast<Real>(scale);
    if constexpr (!std::is_integral_v<T>)
      expected[random.below(size)] = std::numeric_limits<Real>::infinity();
    std::vector<T> actual = expected;
    for (int changed = 0; changed < 2; ++changed) {
      const double share = random.pick(std::vector{0.1, 0.9, 1.1});
      actual[random.below(size)] +=
          static_cast<Real>(std::is_integral_v<T> ? share : share * 1e-8 * std::min(scale, 1.0));
    }
    const Tolerance used = reference::default_tolerance(actual, expected);
    const auto found = report_on<T, ExecutionSpace>(actual, expected, shape,
                                                    random.pick(placements), right, Tolerance());
    CAPTURE(trial, text_of(found));
    check_summary(found, reference::compare(actual, expected, used), shape);
    CHECK(found.tolerance.rule == used.rule);
    CHECK_THAT(found.tolerance.abs, WithinRel(used.abs, 1e-15));
    passed += found.equal() ? 1 : 0;
  }
  CHECK(passed > 30);
  CHECK(passed < 90);
}

TEST_CASE("an array of several stages is read whole, and ties still go to the first", "[compare]") {
  using Kokkos::LayoutLeft;
  constexpr int64_t rows = 2048;
  constexpr int64_t columns = 4500;
  const ExecutionSpace exec;
  const isokern::backend::Buffer<float> ones(std::vector<float>(rows * columns, 1));
  std::vector<float> values(rows * columns, 1.5);
  // In memory the first of these comes last.
  values[(columns - 1) * rows + 3] = values[2 * rows + 2000] = 2;
  const isokern::backend::Buffer<float> actual(values);
  const auto check = [&](const auto& expected) {
    const auto report = isokern::compare(exec, actual.matrix<LayoutLeft>(rows, columns), expected,
                                         Tolerance::absolute(0.75));
    CHECK(report.mismatches == 2);
    CHECK(report.first_mismatch->position == Extents{3, columns - 1});
    CHECK(report.largest_absolute.position == Extents{3, columns - 1});
    CHECK(report.largest_relative.position == Extents{3, columns - 1});
    CHECK(isokern::compare(exec, actual.matrix<LayoutLeft>(rows, columns), expected).mismatches ==
          rows * columns);
  };
  check(ones.matrix<LayoutLeft>(rows, columns));
  check(ones.matrix(rows, columns));

  for (const int64_t position : {int64_t{0}, int64_t{1} << 22, rows * columns - 1}) {
    values.assign(values.size(), 1);
    values[position] = 0;
    CHECK_FALSE(isokern::approx_equal(exec, isokern::backend::Buffer<float>(values).vector(),
                                      ones.vector()));
  }
}

TEST_CASE("a report prints readably", "[compare]") {
  const ExecutionSpace exec;
  const Placed<float> actual(std::vector<float>{1, 2.5, NAN, 8}, Extents{2, 2});
  const Placed<float> expected(std::vector<float>{1, 2, INFINITY, 7}, Extents{2, 2}, left);
  CHECK(text_of(isokern::compare(exec, actual.matrix(), expected.matrix())) ==
        "not equal: 3 of 4 elements mismatch (shape 2 x 2; rule either, abs 1e-08, rel 1e-05)\n"
        "  first mismatch:   actual 2.5, expected 2 at (0, 1)\n"
        "  largest absolute: 1 at (1, 1)\n"
        "  largest relative: 0.2 at (0, 1)\n"
        "  in actual:        1 NaN, 0 infinite\n"
        "  in expected:      0 NaN, 1 infinite\n");
  CHECK(text_of(isokern::compare(exec, expected.matrix(), expected.matrix(), Tolerance::ulp(2)))
            .rfind("equal: 0 of 4", 0) == 0);
  const auto report =
      isokern::compare(exec, actual.matrix(), Placed<float>(std::vector<float>(4)).vector());
  CHECK_FALSE(report.equal());
  CHECK(text_of(report) == "not equal: the shapes differ (actual 2 x 2, expected 4)\n");
}

}  // namespace
}  // namespace test

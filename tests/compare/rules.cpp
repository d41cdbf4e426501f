#include <cfloat>

#include "tests/support/placed.hpp"

namespace test {
namespace {

constexpr Tolerance real_rules[] = {Tolerance::absolute(1e-8), Tolerance::relative(1e-5),
                                    Tolerance::either(),       Tolerance::both(),
                                    Tolerance::numpy(),        Tolerance::ulp(4)};

/// Both calls must give the same answer, alone and deep inside a whole tile.
template <class T>
bool passes(T x, T y, const Tolerance& tolerance) {
  const ExecutionSpace exec;
  const bool alone = isokern::approx_equal(exec, Placed<T>(std::vector<T>(1, x)).vector(),
                                           Placed<T>(std::vector<T>(1, y)).vector(), tolerance);
  std::vector<T> actual(5000);
  std::vector<T> expected(actual.size());
  actual[777] = x;
  expected[777] = y;
  const Placed<T> first(actual);
  const Placed<T> second(expected);
  CHECK(isokern::approx_equal(exec, first.vector(), second.vector(), tolerance) == alone);
  CHECK(isokern::compare(exec, first.vector(), second.vector(), tolerance).mismatches ==
        (alone ? 0 : 1));
  return alone;
}

TEMPLATE_TEST_CASE("zeros, infinities and NaN follow the specification under every rule",
                   "[compare]", float, double) {
  using T = TestType;
  const T inf = INFINITY;
  const T nan = NAN;
  for (const Tolerance& rule : real_rules) {
    CAPTURE(rule);
    CHECK(passes<T>(0, 0, rule));
    CHECK(passes<T>(0, -T{0}, rule));
    CHECK(passes<T>(inf, inf, rule));
    CHECK_FALSE(passes<T>(inf, 1, rule));
    CHECK_FALSE(passes<T>(inf, -inf, rule));
    CHECK_FALSE(passes<T>(std::numeric_limits<T>::max(), inf, rule));
    CHECK_FALSE(passes<T>(nan, nan, rule));
    CHECK(passes<T>(nan, -nan, rule.with_equal_nan()));
    CHECK_FALSE(passes<T>(nan, 0, rule.with_equal_nan()));
    CHECK_FALSE(passes<T>(inf, nan, rule.with_equal_nan()));
    const Placed<T> empty(reference::Grid(0, 3));
    CHECK(isokern::approx_equal(ExecutionSpace(), empty.matrix(), empty.matrix(), rule));
    CHECK(isokern::compare(ExecutionSpace(), empty.matrix(), empty.matrix(), rule).equal());
  }
  CHECK(passes<T>(1e30, 0, Tolerance::numpy(HUGE_VAL, HUGE_VAL)));
  CHECK_FALSE(passes<T>(inf, 0, Tolerance::either(HUGE_VAL, HUGE_VAL)));
}

TEMPLATE_TEST_CASE("the rules differ where the specification says", "[compare]", float, double) {
  using T = TestType;
  CHECK(passes<T>(0, 1e-9, Tolerance::either()));
  CHECK_FALSE(passes<T>(0, 1e-9, Tolerance::both()));
  CHECK(passes<T>(1e6, 1e6 + 1, {}));
  CHECK_FALSE(passes<T>(1e6, 1e6 + 1, Tolerance::both()));
  CHECK(passes<T>(1, 1.5, Tolerance::absolute(0.5)));
  CHECK_FALSE(passes<T>(1, 1.5, Tolerance::absolute(std::nextafter(0.5, 0))));
  CHECK(passes<T>(10, 9, Tolerance::relative(0.1)));
  CHECK_FALSE(passes<T>(10, 9, Tolerance::numpy(0, 0.1)));
  CHECK_FALSE(passes<T>(1, 2, Tolerance::either(0.6, 0.3)));
  CHECK(passes<T>(1, 2, Tolerance::numpy(0.6, 0.3)));

  const T top = std::numeric_limits<T>::max();
  CHECK_FALSE(passes<T>(top, -top, {}));
  CHECK_FALSE(passes<T>(top, -top, Tolerance::relative(1.5)));
  CHECK(passes<T>(top, -top, Tolerance::relative(2)));

  const T tiny = std::numeric_limits<T>::denorm_min();
  CHECK_FALSE(passes<T>(tiny, -tiny, Tolerance::ulp(1)));
  CHECK(passes<T>(tiny, -tiny, Tolerance::ulp(2)));
  CHECK_FALSE(passes<T>(tiny, 0, Tolerance::exact()));
  CHECK_FALSE(passes<T>(tiny, 0, Tolerance::relative(0.25)));
  CHECK(passes<T>(1, 1.25, Tolerance::ulp(0, 0.25)));
}

TEMPLATE_TEST_CASE("by default, small quantities are judged on their own scale", "[compare]", float,
                   double, std::complex<float>) {
  using T = TestType;
  using Real = decltype(std::real(T()));
  const auto value = [](double number) { return T(static_cast<Real>(number)); };
  for (const Tolerance& none : {Tolerance(), Tolerance().with_equal_nan()}) {
    CHECK_FALSE(passes(value(0), value(1e-9), none));
    CHECK_FALSE(passes(value(1.6e-19), value(-1.6e-19), none));
    CHECK(passes(value(1.6e-19), value(1.600001e-19), none));
    CHECK(passes(value(0), value(0), none));
  }
  const auto agree_beside = [&](double other) {
    return isokern::approx_equal(ExecutionSpace(),
                                 Placed<T>(std::vector{value(0), value(other)}).vector(),
                                 Placed<T>(std::vector{value(1e-9), value(other)}).vector());
  };
  CHECK(agree_beside(1));
  CHECK(agree_beside(-0.2));
  CHECK_FALSE(agree_beside(0.05));
  CHECK_FALSE(agree_beside(HUGE_VAL));

  Tolerance changed;
  changed.rel = 1e-6;
  CHECK(passes(value(0), value(1e-9), changed));
}

TEST_CASE("by default, integers must be equal", "[compare]") {
  CHECK_FALSE(passes<std::int32_t>(1000000, 1000009, {}));
  CHECK_FALSE(passes<std::uint64_t>(UINT64_MAX, UINT64_MAX - 1, {}));
  CHECK(passes<std::int32_t>(1000000, 1000000, {}));
  CHECK(passes<std::int32_t>(1000000, 1000009, Tolerance::either()));
}

TEST_CASE("a float pair is judged by its exact difference", "[compare]") {
  // In float, 1 + 1e-10 rounds to 1.
  CHECK_FALSE(passes(1.0F, -1e-10F, Tolerance::absolute(1)));
  CHECK(passes(1.0F, 1e-10F, Tolerance::absolute(1)));
  // And three quarters of the least subnormal round up to it.
  CHECK_FALSE(passes(FLT_TRUE_MIN, 0.0F, Tolerance::relative(0.75)));
}

TEST_CASE("integer differences are exact", "[compare]") {
  CHECK(passes<std::uint8_t>(0, 1, Tolerance::absolute(1)));
  CHECK(passes<std::uint8_t>(1, 0, Tolerance::absolute(1)));
  const Placed<std::uint8_t> zero(std::vector<std::uint8_t>{0});
  const Placed<std::uint8_t> one(std::vector<std::uint8_t>{1});
  CHECK(isokern::compare(ExecutionSpace(), zero.vector(), one.vector()).largest_absolute.value ==
        1);
  CHECK(isokern::compare(ExecutionSpace(), one.vector(), zero.vector()).largest_absolute.value ==
        1);
  CHECK_FALSE(passes<std::uint8_t>(0, 1, Tolerance::absolute(0.99)));
  CHECK_FALSE(passes<std::int32_t>(INT32_MAX, INT32_MIN, Tolerance::absolute(1)));
  CHECK(passes<std::int32_t>(100, 101, Tolerance::relative(0.05)));
  CHECK(passes<std::int32_t>(-1, 1, Tolerance::absolute(2)));
  constexpr int64_t large = int64_t{1} << 53;
  CHECK_FALSE(passes<int64_t>(large, large + 1, Tolerance::exact()));
  CHECK_FALSE(passes<int64_t>(0, large + 1, Tolerance::absolute(0x1p53)));
  CHECK_FALSE(passes<int64_t>(INT64_MIN, INT64_MAX, Tolerance::absolute(0x1p63)));
  CHECK(passes<int64_t>(INT64_MIN, INT64_MAX, Tolerance::absolute(0x1p64)));
}

TEMPLATE_TEST_CASE("complex numbers compare by modulus", "[compare]", std::complex<float>,
                   Kokkos::complex<double>) {
  using T = TestType;
  using Real = typename T::value_type;
  CHECK_FALSE(passes(T(0, 0), T(3, 4), Tolerance::absolute(4.5)));
  CHECK(passes(T(0, 0), T(3, 4), Tolerance::absolute(5)));
  CHECK(passes(T(5, 12), T(0, 0), Tolerance::absolute(13)));
  const Real top = std::numeric_limits<Real>::max();
  CHECK_FALSE(passes(T(top, top), T(top, -top), {}));
  CHECK(passes(T(top, top), T(top, top / 2), Tolerance::relative(0.36)));
  CHECK_FALSE(passes(T(top, top), T(top, top / 2), Tolerance::relative(0.35)));
  const Real tiny = std::numeric_limits<Real>::denorm_min();
  CHECK_FALSE(passes(T(top, tiny), T(top, 0), Tolerance::exact()));
  CHECK_FALSE(passes(T(0, tiny), T(0, 0), Tolerance::relative(0.25)));
  CHECK(passes(T(INFINITY, 1), T(INFINITY, 1), {}));
  CHECK(passes(T(NAN, 1), T(2, NAN), Tolerance().with_equal_nan()));
}

TEST_CASE("one bad element is found at any position, in any size", "[compare]") {
  Random random(7);
  for (const int64_t size : awkward_sizes()) {
    const Placed<float> expected(std::vector<float>(size, 1));
    const bool try_all = size <= 129 || size == 513;
    for (int64_t trial = 0; trial < (try_all ? size : 12); ++trial) {
      const int64_t position = try_all ? trial : trial == 0 ? size - 1 : random.below(size);
      std::vector<float> actual(size, 1);
      actual[position] = 1.001F;
      CAPTURE(size, position);
      CHECK_FALSE(isokern::approx_equal(ExecutionSpace(), Placed<float>(actual).vector(),
                                        expected.vector()));
    }
  }
}

TEMPLATE_TEST_CASE("one bad element is counted once at any edge of two crossed matrices",
                   "[compare]", float, double, std::uint8_t) {
  using T = TestType;
  for (const Extents& shape : {Extents{16, 16}, {17, 19}, {35, 18}, {67, 33}}) {
    const std::vector<T> ones(shape[0] * shape[1], 1);
    const Placed<T> expected(ones, shape, right);
    for (int64_t row = 0; row < shape[0]; ++row) {
      for (int64_t column = 0; column < shape[1]; ++column) {
        if (row < shape[0] - 4 && column < shape[1] - 4) continue;
        std::vector<T> values = ones;
        values[row * shape[1] + column] = 2;
        const Placed<T> actual(values, shape, left);
        CAPTURE(shape, row, column);
        CHECK_FALSE(isokern::approx_equal(ExecutionSpace(), actual.matrix(), expected.matrix()));
        const auto report = isokern::compare(ExecutionSpace(), actual.matrix(), expected.matrix());
        CHECK(report.mismatches == 1);
        CHECK(report.largest_absolute.position == Extents{row, column});
      }
    }
  }
}

TEST_CASE("a bad tolerance is an error, and a different shape is not", "[compare]") {
  const ExecutionSpace exec;
  const Placed<float> matrix(reference::Grid(2, 3));
  const auto error_with = [&](const Tolerance& tolerance) {
    return error_of(
        [&] { isokern::approx_equal(exec, matrix.matrix(), matrix.matrix(), tolerance); });
  };
  CHECK(error_with(Tolerance::absolute(-1)) ==
        "isokern::approx_equal: tolerance.abs is -1; expected 0 or more");
  CHECK_THAT(error_with(Tolerance::either(0, NAN)), has("tolerance.rel is nan"));
  CHECK_THAT(error_with(Tolerance::ulp(-2)), has("tolerance.ulps is -2"));
  const Placed<int> integers(std::vector<int>{1, 2});
  CHECK_THAT(error_of([&] {
               isokern::compare(exec, integers.vector(), integers.vector(), Tolerance::ulp(1));
             }),
             has("isokern::compare: tolerance.rule is ulp, with arrays of integers"));

  CHECK_FALSE(
      isokern::approx_equal(exec, matrix.matrix(), Placed<float>(reference::Grid(3, 2)).matrix()));
  CHECK_FALSE(isokern::approx_equal(exec, Placed<float>(reference::Grid(6, 1)).matrix(),
                                    Placed<float>(std::vector<float>(6)).vector()));
  CHECK_FALSE(isokern::approx_equal(exec, Placed<float>(reference::Grid(0, 3)).matrix(),
                                    Placed<float>(reference::Grid(0, 2)).matrix()));
}

}  // namespace
}  // namespace test

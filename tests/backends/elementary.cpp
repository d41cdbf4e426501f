#include "backends/kernel/elementary.hpp"

#include "tests/layout/terms.hpp"

namespace test {
namespace {

namespace backend = isokern::backend;

/// The largest error, in units in the last place.
template <class T, class Ours, class Truth>
double worst_error(const std::vector<T>& arguments, const Ours& ours, const Truth& truth) {
  long double worst = 0;
  for (const T x : arguments) {
    const long double exact = truth(x);
    if (std::isinf(static_cast<T>(exact)) && ours(x) == static_cast<T>(exact)) continue;
    const int last_place =
        std::max(std::ilogb(exact), lowest_exponent<T>) + 1 - std::numeric_limits<T>::digits;
    const long double error =
        std::abs(ours(x) - exact) / std::ldexp(1.0L, std::max(last_place, lowest_exponent<T>));
    if (!(error <= worst)) worst = std::isnan(error) ? HUGE_VAL : error;
  }
  return static_cast<double>(worst);
}

TEMPLATE_TEST_CASE("exp, log and tanh keep their stated bounds", "[common]", float, double) {
  using T = TestType;
  Random random(41);
  for (const auto& [lowest, highest] : {std::pair(-2, 1), std::pair(-30, 11),
                                        std::pair(lowest_exponent<T> + 1, highest_exponent<T>)}) {
    std::vector<T> xs = random_terms<T>(random, 100'000, lowest, highest);
    CHECK(worst_error(
              xs, [](T x) { return backend::exp(x); }, [](long double x) { return std::exp(x); }) <=
          1.1);
    CHECK(worst_error(
              xs, [](T x) { return backend::tanh(x); },
              [](long double x) { return std::tanh(x); }) <= 3);
    for (T& x : xs) x = std::abs(x);
    CHECK(worst_error(
              xs, [](T x) { return backend::log(x); }, [](long double x) { return std::log(x); }) <=
          1.5);
  }
}

TEMPLATE_TEST_CASE("exp, log and tanh know their special values", "[common]", float, double) {
  using T = TestType;
  constexpr T inf = backend::infinity<T>;
  constexpr T nan = backend::not_a_number<T>;
  const std::vector<T> xs{0, -0.0, inf, -inf, -nan};
  const auto at_all = [&](const auto& function) {
    std::vector<T> ys = xs;
    for (T& y : ys) y = function(y);
    return ys;
  };
  CHECK(identical(at_all([](T x) { return backend::exp(x); }), {1, 1, inf, 0, nan}));
  CHECK(identical(at_all([](T x) { return backend::log(x); }), {-inf, -inf, inf, nan, nan}));
  CHECK(identical(at_all([](T x) { return backend::tanh(x); }), {0, -0.0, 1, -1, nan}));
  CHECK(backend::log(T{1}) == 0);
}

}  // namespace
}  // namespace test

// The cascade on skies whose truth is known, at 50 counts and radii up to 32.
#include <cmath>
#include <functional>

#include "tests/smooth/cascade_runs.hpp"

namespace test {
namespace {

constexpr int64_t sky_side = 160;
using OverSky = std::function<double(int64_t y, int64_t x)>;

double from_centre(int64_t y, int64_t x) { return std::hypot(y - sky_side / 2, x - sky_side / 2); }

Grid sky_of(const OverSky& value) {
  Grid sky(sky_side, sky_side);
  for (int64_t i = 0; i < sky_side * sky_side; ++i)
    sky.values[i] = value(i / sky_side, i % sky_side);
  return sky;
}

double mean_where(const OverSky& holds, const OverSky& value) {
  const Grid weights = sky_of(holds);
  const Grid values = sky_of(value);
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < values.values.size(); ++i) {
    sum += weights.values[i] * values.values[i];
    count += weights.values[i];
  }
  return sum / count;
}

OverSky ring(double inner, double outer) {
  return
      [=](int64_t y, int64_t x) { return from_centre(y, x) >= inner && from_centre(y, x) < outer; };
}

/// Several Poisson draws of one sky, smoothed. A chip gap dims the background too.
struct Draws {
  std::vector<CascadeResults> results;

  explicit Draws(const Grid& rate, double background = 0,
                 const Grid& exposure = {sky_side, sky_side, 1}, int count = 4) {
    Random random(96);
    const Grid means =
        sky_of([&](int64_t y, int64_t x) { return (rate(y, x) + background) * exposure(y, x); });
    const Grid expected = sky_of([&](int64_t y, int64_t x) { return background * exposure(y, x); });
    for (int draw = 0; draw < count; ++draw) {
      results.push_back(
          run_cascade<float>({poisson_counts(random, means), {50, 32}, exposure, expected}));
    }
  }

  template <class Value>
  double mean(const OverSky& where, const Value& value) const {
    double sum = 0;
    for (const CascadeResults& result : results)
      sum += mean_where(where, [&](int64_t y, int64_t x) { return value(result, y, x); });
    return sum / static_cast<double>(results.size());
  }

  double scatter(const OverSky& where, double truth) const {
    return std::sqrt(
        mean(where, [&](auto& r, auto y, auto x) { return std::pow(r.rate(y, x) - truth, 2); }));
  }
  double stated_error(const OverSky& where) const {
    return mean(where, [](auto& r, auto y, auto x) { return r.error(y, x); });
  }
};

TEST_CASE("a point source keeps its core, with a faint halo and no moat", "[smooth]") {
  const Grid truth = sky_of([](int64_t y, int64_t x) {
    return 0.05 +
           2000 / (2 * M_PI * 1.5 * 1.5) * std::exp(-std::pow(from_centre(y, x) / 1.5, 2) / 2);
  });
  const Draws draws(truth);
  const auto against_truth = [&](const OverSky& where) {
    return draws.mean(where, [](auto& r, auto y, auto x) { return r.rate(y, x); }) /
           mean_where(where, truth);
  };
  CHECK(against_truth(ring(8, 12)) <= 2.1);
  CHECK_THAT(against_truth(ring(0, 2)), WithinAbs(1, 0.04));
  for (int inner = 0; inner < 60; inner += 2) {
    CAPTURE(inner);
    CHECK(against_truth(ring(inner, inner + 2)) >= 0.88);
  }
}

TEST_CASE("a cluster's profile comes back", "[smooth]") {
  const Grid truth = sky_of([](int64_t y, int64_t x) {
    return 0.05 + 10 * std::pow(1 + std::pow(from_centre(y, x), 2) / 64, -1.5);
  });
  const double squared_dex = Draws(truth).mean(ring(0, 50), [&](auto& r, auto y, auto x) {
    return std::pow(std::log10(r.rate(y, x) / truth(y, x)), 2);
  });
  CHECK(std::sqrt(squared_dex) <= 0.07);
}

TEST_CASE("a flat sky stays flat by edges, a hole and a chip gap", "[smooth]") {
  const Grid exposure = sky_of(
      [](int64_t y, int64_t x) { return static_cast<double>(x >= 40 && x < 46 ? 200 : 1000 + y); });
  const Grid mask = sky_of(ring(11, 1000));
  for (const double rate : {0x1p-16, 0x1p-9, 0x1p-5}) {
    const Grid counts = sky_of([&](int64_t y, int64_t x) { return rate * exposure(y, x); });
    const Grid found = run_cascade<float>({counts, {50, 32}, exposure, {}, mask}).rate;
    CHECK(mean_where(mask, [&](int64_t y, int64_t x) {
            return std::abs(found(y, x) / rate - 1) <= 1e-5;
          }) == 1);
  }
}

TEST_CASE("flat noise reaches the target, and the error map tells its scatter", "[smooth][long]") {
  const auto [rate, background] =
      GENERATE(table<double, double>({{0.5, 0}, {2, 0}, {8, 0}, {30, 0}, {2, 2}, {8, 16}}));
  CAPTURE(rate, background);
  const OverSky in_gap = [](int64_t /*y*/, int64_t x) { return x >= 20 && x < 28; };
  const OverSky inside = [](int64_t y, int64_t x) {
    return y >= 20 && y < 140 && x >= 50 && x < 140;
  };
  const OverSky by_edge = [](int64_t y, int64_t x) {
    return (y < 2 || y >= sky_side - 2) && x >= 50;
  };
  const Draws draws({sky_side, sky_side, rate}, background,
                    sky_of([&](int64_t y, int64_t x) { return in_gap(y, x) != 0 ? 0.2F : 1; }), 8);
  CHECK_THAT(rate / draws.scatter(inside, rate) / std::sqrt(50), WithinAbs(1.05, 0.2));
  CHECK_THAT(draws.stated_error(inside) / draws.scatter(inside, rate), WithinAbs(1, 0.25));
  for (const OverSky& where : {in_gap, by_edge})
    CHECK_THAT(draws.stated_error(where) / draws.scatter(where, rate), WithinAbs(0.95, 0.35));
}

}  // namespace
}  // namespace test

// Any cut gives exact results, so only its own test can tell that it spares work.
#include <algorithm>
#include <functional>

#include "backends/runtime/buffer.hpp"
#include "core/src/search/select/surveyed.hpp"
#include "tests/search/checks.hpp"

namespace test {
namespace {

/// How many finite bounds reach the cut.
int64_t reaching_cut(int64_t tiles, int wanted, const std::function<float(int64_t)>& bound_of) {
  using namespace isokern::detail::search;
  using isokern::backend::Buffer;
  const int64_t rows = tiles * tile_rows;
  std::vector<float> bounds(rows);
  std::vector<float> greatest(tiles, -HUGE_VALF);
  for (int64_t row = 0; row < rows; ++row) {
    bounds[row] = bound_of(row);
    greatest[row / tile_rows] = std::fmax(greatest[row / tile_rows], bounds[row]);
  }
  const Buffer<float> all_bounds(bounds);
  const Buffer<float> tile_bounds(greatest);
  const Buffer<QueryTerms> terms(std::vector<QueryTerms>(1));
  QueryGroup group{};
  group.terms = terms.data();
  group.survey = {{all_bounds.data(), 1, rows, rows, 1}, {tile_bounds.data(), 1, tiles, tiles, 1}};
  isokern::backend::for_each_team(ExecutionSpace(), "test", 1,
                                  CutSurvey<ExecutionSpace>{group, wanted});
  const float cut = terms.to_host()[0].threshold;
  return std::count_if(bounds.begin(), bounds.end(),
                       [&](float bound) { return std::isfinite(bound) && bound >= cut; });
}

TEST_CASE("few more bounds than are wanted reach a survey's cut", "[search]") {
  Random random(77);
  const auto any = [&](int64_t) { return static_cast<float>(random.real(-1, 1)); };
  const std::map<std::string, std::function<float(int64_t)>> cases{
      {"scattered", any},
      {"neighbours", [](int64_t row) { return static_cast<float>(row); }},
      {"a late range", [&](int64_t row) { return row / 1000 == 300 ? any(row) : NAN; }},
      {"some unbounded", [&](int64_t row) { return row % 1000 == 0 ? HUGE_VALF : any(row); }}};
  for (const auto& entry : cases) {
    for (const int wanted : {1, 10, 100}) {
      CAPTURE(entry.first, wanted);
      const int64_t reaching = reaching_cut(5001, wanted, entry.second);
      CHECK(reaching >= wanted);
      CHECK(reaching <= 2 * wanted + 2);
    }
  }
}

}  // namespace
}  // namespace test

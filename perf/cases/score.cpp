#include "isokern/search.hpp"
#include "perf/bench.hpp"
#include "perf/data.hpp"
#include "tests/reference/search.hpp"

namespace isokern::perf {
namespace {

constexpr std::int64_t items = scaled(1 << 21);
constexpr std::int64_t dimensions = 256;
constexpr double query_spread = 0.75;

template <class Layout>
void score_case(Bench& bench, const std::string& name, bool is_natural, bool is_trusted = false) {
  const double sign = is_natural ? -1 : 1;
  Floats centres(0);
  Floats spreads(0);
  Floats log_weights(0);
  Floats query(0);
  Floats scores(0);
  Workspace<> workspace;
  const auto prepare = [&] {
    centres = random_floats(items * dimensions, 1);
    spreads = random_floats(items, 2, static_cast<float>(sign / 2), static_cast<float>(sign));
    log_weights = random_floats(items, 3, -5, 0);
    query = random_floats(dimensions, 4);
    scores = random_floats(items, 5);
  };
  const auto run = [&] {
    const auto matrix = centres.matrix<Layout>(items, dimensions);
    score(ExecutionSpace(),
          is_natural ? natural_gaussians(spreads.vector(), matrix, log_weights.vector())
                     : gaussians(matrix, spreads.vector(), log_weights.vector()),
          is_natural ? natural_gaussian(-query_spread, query.vector())
                     : gaussian(query.vector(), query_spread),
          scores.vector(), {Score::codec, is_trusted}, &workspace);
  };
  const auto check = [&] {
    const auto gaussian_of = [&](double spread, const std::vector<double>& centre,
                                 double log_weight) {
      return is_natural ? reference::Gaussian::natural(spread, centre, log_weight)
                        : reference::Gaussian{centre, spread, log_weight};
    };
    const auto matrix = centres.matrix<Layout>(items, dimensions);
    const std::vector<float> query_centre = query.to_host();
    const auto asked =
        gaussian_of(sign * query_spread, {query_centre.begin(), query_centre.end()}, 0);
    const std::vector<float> all_spreads = spreads.to_host();
    const std::vector<float> all_weights = log_weights.to_host();
    const std::vector<float> found = scores.to_host();
    constexpr int sample_step = 251;
    for (std::int64_t row = items - 1; row >= 0; row -= sample_step) {
      std::vector<double> centre(dimensions);
      for (int k = 0; k < dimensions; ++k)
        centre[k] = random_unit(1, row * matrix.stride(0) + k * matrix.stride(1));
      const auto exact = reference::score(reference::Formula::codec, asked,
                                          gaussian_of(all_spreads[row], centre, all_weights[row]));
      if (!(std::abs(found[row] - exact.value) <= 1e-5 * exact.largest_term)) return false;
    }
    return true;
  };
  bench.run({name, Traffic::read, sizeof(float) * items * (dimensions + 3.0), prepare, run, check,
             false, [&] { return workspace.bytes(); }});
}

}  // namespace

void run_score_cases(Bench& bench) {
  score_case<Kokkos::LayoutRight>(bench, "search.views/moments.right", false);
  score_case<Kokkos::LayoutRight>(bench, "search.views/natural.right", true);
  score_case<Kokkos::LayoutLeft>(bench, "search.views/moments.left", false);
  score_case<Kokkos::LayoutLeft>(bench, "search.views/natural.left", true);
  score_case<Kokkos::LayoutRight>(bench, "search.views.trusted/right", true, true);
  score_case<Kokkos::LayoutLeft>(bench, "search.views.trusted/left", true, true);
}

}  // namespace isokern::perf

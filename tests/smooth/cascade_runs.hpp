// Runs the cascade and its oracle on one problem.
#pragma once

#include "isokern/smooth_options.hpp"
#include "tests/reference/cascade.hpp"
#include "tests/support/placed.hpp"

namespace test {

using reference::Grid;

/// An empty grid is an input that is not given.
struct CascadeProblem {
  Grid counts;
  isokern::SmoothOptions options{};
  Grid exposure{};
  Grid background{};
  Grid mask{};
  Grid radius{};
  bool wants_error = true;
  Placement of_image = right;
  Placement of_others = right;
};

struct CascadeResults {
  Grid rate;
  Grid error;
  Grid radius;
  isokern::SmoothReport report;
};

template <class T, class Space = ExecutionSpace>
CascadeResults run_cascade(const CascadeProblem& problem);

/// Takes the target that the library reported.
reference::Cascaded cascaded_exactly(const CascadeProblem& problem,
                                     const isokern::SmoothReport& report);

/// Checks the backend against the oracle, that it keeps the net counts, and that it has Serial's
/// bits.
template <class T>
void check_cascade(const CascadeProblem& problem);

Grid poisson_counts(Random& random, Grid means);

/// Stars on a slope, under an uneven exposure with gaps, over a background, with a mask.
CascadeProblem busy_sky(Random& random, int64_t rows, int64_t columns);

}  // namespace test

// Runs the library and the oracle on one problem, and holds the two against each other.
#pragma once

#include <cstdint>
#include <vector>

#include "isokern/smooth_options.hpp"
#include "tests/reference/smooth.hpp"
#include "tests/support/placed.hpp"

namespace test {

using isokern::Edges;
using isokern::Sampling;
using isokern::SmoothKernel;
using isokern::SmoothOptions;
using reference::Grid;

inline std::vector<SmoothKernel> all_kernels() {
  std::vector<SmoothKernel> kernels;
  for (int k = 0; *name_of(SmoothKernel(k)) != '\0'; ++k) kernels.push_back(SmoothKernel(k));
  return kernels;
}

/// An empty grid is an input that is not given.
struct SmoothProblem {
  Grid image;
  SmoothOptions options;
  Placement of_image = right;
  Placement of_others = right;
  bool wants_sum = false;
  Grid mask{};
  Grid exposure{};
  Grid radius{};
};

struct SmoothResults {
  std::vector<double> out;
  std::vector<double> radius;
  std::vector<double> norm;
  std::vector<double> sum;
  isokern::SmoothReport report;

  double flux() const;
};

template <class T, class Space = ExecutionSpace>
SmoothResults run_smoothing(const SmoothProblem& problem);

reference::Smoothed smoothed_exactly(const SmoothProblem& problem);

void check_results(const SmoothResults& found, const reference::Smoothed& exact, double bound);

/// Checks the backend and Serial against the oracle, and that they have the same bits.
template <class T>
void check_smoothing(const SmoothProblem& problem);

/// Counts that rise from almost none to many across the image, so that every radius is taken.
Grid random_counts(Random& random, int64_t rows, int64_t columns);

}  // namespace test

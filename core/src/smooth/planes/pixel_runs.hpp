// Element-wise passes over a frame.
#pragma once

#include <cstdint>

#include "core/src/common/reductions.hpp"
#include "core/src/smooth/planes/planes.hpp"

namespace isokern::detail::smooth {

/// A pass has `planes`, `read(row, column)` and `use(row, column, what was read, totals...)`. A
/// thread reads a run of pixels before it uses any, so that the reads are in flight together.
template <class Space, class Pass>
struct PixelRuns {
  static constexpr int warp = backend::Tuning<Space>::warp_size;
  static constexpr int run = backend::Tuning<Space>::run_length;

  Pass pass;

  ISOKERN_INLINE std::int64_t runs_in_row() const {
    return backend::divide_up(pass.planes.columns, std::int64_t{warp} * run);
  }
  std::int64_t items() const { return pass.planes.rows * runs_in_row() * warp; }

  template <class... Totals>
  ISOKERN_INLINE void operator()(std::int64_t item, Totals&... totals) const {
    const Pass own = pass;
    const std::int64_t row = item / warp / runs_in_row();
    const std::int64_t first = (item / warp - row * runs_in_row()) * warp * run + item % warp;
    const std::int64_t left = own.planes.columns - first;
    decltype(own.read(row, first)) found[run];
    ISOKERN_UNROLL
    for (std::int64_t i = 0; i < run; ++i) {
      if (i * warp < left) found[i] = own.read(row, first + i * warp);
    }
    ISOKERN_UNROLL
    for (std::int64_t i = 0; i < run; ++i) {
      if (i * warp < left) own.use(row, first + i * warp, found[i], totals...);
    }
  }
};

template <class Space, class Pass>
struct ReducePixelRuns {
  using Result = typename Pass::Result;
  PixelRuns<Space, Pass> runs;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    Result result;
    for (std::int64_t item = share.first; item < share.last; item += share.step) runs(item, result);
    return result;
  }
};

template <class Space, class Pass>
void run_over_pixels(const Space& exec, const char* label, const Pass& pass) {
  const PixelRuns<Space, Pass> runs{pass};
  backend::for_each(exec, label, runs.items(), runs);
}

template <class Space, class Pass>
typename Pass::Result reduce_over_pixels(const Space& exec, const char* label, const Pass& pass) {
  const PixelRuns<Space, Pass> runs{pass};
  return backend::ordered_reduce(exec, label, runs.items(), runs.run * sizeof(double),
                                 ReducePixelRuns<Space, Pass>{runs});
}

}  // namespace isokern::detail::smooth

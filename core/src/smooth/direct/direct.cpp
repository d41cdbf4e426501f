// Sums under kernels cell by cell, for a map in which nearly every pixel has a radius of its own.
#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/smooth/schedules.hpp"

namespace isokern::detail::smooth {
namespace {

enum class DirectTask { sum, weigh, spread, mean };

template <class Space>
struct SumDirectly {
  static constexpr bool fuses = true;

  DirectTask task;
  Planes planes;
  Stencil widest;
  std::int64_t first_team = 0;

  ISOKERN_INLINE Stencil stencil_at(std::int64_t index) const {
    return Stencil::of(widest.kernel, widest.sampling, static_cast<float>(planes.spare[index]));
  }

  /// The sum of term(u, v, index) over the valid pixels at offsets from `first` to `last`.
  template <class Term>
  ISOKERN_INLINE double sum_around(std::int64_t centre, int first, int last,
                                   const Term& term) const {
    const std::int64_t row = centre / planes.columns;
    const std::int64_t column = centre % planes.columns;
    const auto from = [&](std::int64_t at) {
      return static_cast<int>(backend::max<std::int64_t>(first, -at));
    };
    double sum = 0;
    for (int v = from(row); v <= last && row + v < planes.rows; ++v) {
      for (int u = from(column); u <= last && column + u < planes.columns; ++u) {
        const std::int64_t index = planes.index(row + v, column + u);
        if (planes.levels[index] != invalid_level) sum += term(u, v, index);
      }
    }
    return sum;
  }

  ISOKERN_INLINE double norm_at(std::int64_t pixel) const {
    return sum_around(pixel, -widest.last, -widest.first, [&](int u, int v, std::int64_t index) {
      const Stencil theirs = stencil_at(index);
      const bool reaches =
          -backend::max(u, v) >= theirs.first && -backend::min(u, v) <= theirs.last;
      return reaches ? theirs.weight(-u, -v) * planes.results[index] : 0;
    });
  }

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team) const {
    const std::int64_t pixel = first_team * backend::Team<Space>::size + team.thread();
    if (pixel >= planes.rows * planes.columns || planes.levels[pixel] == invalid_level) return;
    if (task == DirectTask::spread) {
      planes.values[pixel] = norm_at(pixel);
      return;
    }
    const Stencil own = stencil_at(pixel);
    const double sum =
        sum_around(pixel, own.first, own.last, [&](int u, int v, std::int64_t index) {
          return own.weight(u, v) * (task == DirectTask::weigh ? 1 : planes.values[index]);
        });
    double& result = planes.results[pixel];
    result = task == DirectTask::weigh  ? 1 / sum
             : task == DirectTask::mean ? result * sum
                                        : sum / own.peak();
  }
};

template <class Space>
class DirectSums final : public KernelSums {
 public:
  DirectSums(const SmoothJob<Space>& job, float greatest_radius)
      : job_(job),
        widest_(Stencil::of(job.options.kernel, job.options.sampling, greatest_radius)) {}

  void sum(const ValueRange& /*range*/) override { run(DirectTask::sum); }
  void weigh() override { run(DirectTask::weigh); }
  void spread() override { run(DirectTask::spread); }
  void mean(const ValueRange& /*range*/) override { run(DirectTask::mean); }

 private:
  void run(DirectTask task) const {
    const Planes& planes = job_.planes;
    job_.progress.launch(
        "isokern::smooth::sum_directly",
        backend::divide_up(planes.rows * planes.columns, backend::Team<Space>::size),
        SumDirectly<Space>{task, planes, widest_});
  }

  SmoothJob<Space> job_;
  Stencil widest_;
};

}  // namespace

template <class Space>
std::unique_ptr<KernelSums> direct_sums(const SmoothJob<Space>& job, float greatest_radius) {
  return std::make_unique<DirectSums<Space>>(job, greatest_radius);
}

#define ISOKERN_INSTANTIATE(Space) \
  template std::unique_ptr<KernelSums> direct_sums(const SmoothJob<Space>&, float);
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::smooth

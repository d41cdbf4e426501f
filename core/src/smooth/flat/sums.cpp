// Sums under boxes and tophats from summed-area tables, and their norm from a difference array.
#include <cmath>
#include <cstdint>

#include "core/src/common/clear.hpp"
#include "core/src/smooth/flat/digits.hpp"
#include "core/src/smooth/flat/placed_kernel.hpp"
#include "core/src/smooth/flat/summed_area.hpp"
#include "core/src/smooth/schedules.hpp"

namespace isokern::detail::smooth {
namespace {

using WideCell = unsigned long long;

/// The norm is summed in fixed point, so the order of arrival changes nothing. Within a narrow
/// sector around a pixel, the k-th nearest kernel that reaches it holds about k valid pixels or
/// more, and at most 400 subsampled ones reach it. So a norm stays under 2^10.
constexpr double fixed_one = 0x1p54;

struct IsValidPixel {
  const std::int16_t* levels;

  ISOKERN_INLINE unsigned operator()(std::int64_t index) const {
    return levels[index] == invalid_level ? 0 : 1;
  }
};

/// A kernel that is dropped has no weight.
struct WeighFlat : FlatStep {
  /// Null if every pixel is valid.
  const unsigned* valid_table;

  template <class Team>
  ISOKERN_INLINE void operator()(const Team& /*team*/, std::int64_t row, std::int64_t column,
                                 int& /*memory*/) const {
    const std::int64_t index = planes.index(row, column);
    int weight = 0;
    if (const int level = planes.levels[index]; level != invalid_level) {
      const PlacedKernel placed = kernel(level, row, column);
      if (!drops || placed.fits())
        weight = valid_table != nullptr ? placed.sum(valid_table) : placed.clipped_total();
    }
    planes.weights[index] = weight;
  }
};

struct MarkCorners : FlatStep {
  WideCell* marks;

  template <class Team>
  ISOKERN_INLINE void operator()(const Team& team, std::int64_t row, std::int64_t column,
                                 int& /*memory*/) const {
    const std::int64_t index = planes.index(row, column);
    const int level = planes.levels[index];
    const std::uint32_t total = planes.weights[index];
    if (total == 0) return;
    const auto share =
        static_cast<WideCell>(static_cast<std::int64_t>(std::rint(fixed_one / total)));
    kernel(level, row, column).mark_corners([&](std::int64_t corner, int weight) {
      team.add(marks[corner], share * static_cast<WideCell>(weight));
    });
  }
};

struct ReadMark {
  const WideCell* marks;

  ISOKERN_INLINE WideCell operator()(std::int64_t index) const { return marks[index]; }
};

/// Leaves a double in the cell.
struct FixedToNorm {
  ISOKERN_INLINE WideCell operator()(WideCell fixed) const {
    return backend::bit_cast<WideCell>(static_cast<double>(fixed) / fixed_one);
  }
};

/// Adds one digit's part to each result.
struct GatherFlat : FlatStep {
  const WideCell* table;
  PowerOfTwo unit;
  bool is_first;
  bool is_mean;

  template <class Team>
  ISOKERN_INLINE void operator()(const Team& /*team*/, std::int64_t row, std::int64_t column,
                                 int& /*memory*/) const {
    const std::int64_t index = planes.index(row, column);
    const int level = planes.levels[index];
    const std::uint32_t weight = is_mean ? planes.weights[index] : 0;
    double part = 0;
    if (level != invalid_level) {
      const PlacedKernel placed = kernel(level, row, column);
      const double divisor = is_mean ? weight : placed.peak();
      if (!drops || placed.fits())
        part = unit.times(static_cast<double>(placed.sum(table)) / divisor);
    }
    planes.results[index] = is_first ? part : planes.results[index] + part;
  }
};

template <class Space>
class FlatSums final : public KernelSums {
 public:
  explicit FlatSums(const SmoothJob<Space>& job) : job_(job), planes_(job.planes) {}

  void sum(const ValueRange& range) override { gather(range, false); }
  void mean(const ValueRange& range) override { gather(range, true); }

  void weigh() override {
    const auto table = planes_.as<unsigned>(planes_.spare);
    if (job_.has_invalid) {
      fill_summed_area(job_.exec, "isokern::smooth::sum_valid", table, IsValidPixel{planes_.levels},
                       static_cast<unsigned*>(planes_.margin));
    }
    for_each_pixel(job_, "isokern::smooth::weigh_flat",
                   WeighFlat{FlatStep(job_), job_.has_invalid ? table.data : nullptr});
  }

  void spread() override {
    const auto marks = planes_.as<WideCell>(planes_.values);
    clear(job_.exec, marks.data, planes_.rows * planes_.columns);
    const MarkCorners mark{FlatStep(job_), marks.data};
    Blocks blocks = usual_blocks<Space>();
    if (!backend::Team<Space>::adds_atomically) {
      // Blocks of one colour then lie so far apart that their marks never meet.
      const Level& widest = job_.scales[job_.scales.size() - 1];
      const std::int64_t side = widest.last - widest.first + 2;
      blocks = {std::max(blocks.height, side), std::max(blocks.width, side), 2};
    }
    const int colours = blocks.stride * blocks.stride;
    for (; blocks.colour < colours; ++blocks.colour) {
      for_each_pixel(job_, "isokern::smooth::mark_corners", mark, blocks.colour, colours, blocks);
    }
    fill_summed_area(job_.exec, "isokern::smooth::sum_marks", marks, ReadMark{marks.data},
                     static_cast<WideCell*>(planes_.margin), FixedToNorm{});
  }

 private:
  void gather(const ValueRange& range, bool is_mean) {
    const Digits<WideCell> digits(range.largest(), job_.scales.greatest_total());
    const int count =
        digits.count_to(range.fraction == 0 ? 0 : std::ilogb(range.least) - job_.precision);
    const auto table = planes_.as<WideCell>(planes_.spare);
    for (int place = 0; place < count; ++place) {
      fill_summed_area(job_.exec, "isokern::smooth::sum_values", table,
                       digits.digit(place, planes_.values), static_cast<WideCell*>(planes_.margin));
      for_each_pixel(
          job_, "isokern::smooth::gather_flat",
          GatherFlat{FlatStep(job_), table.data, digits.unit(place), place == 0, is_mean}, place,
          count);
    }
  }

  SmoothJob<Space> job_;
  Planes planes_;
};

}  // namespace

template <class Space>
std::int64_t FlatKernels<Space>::margin_bytes(std::int64_t rows, std::int64_t columns) {
  return summed_area_totals(rows, columns) * static_cast<std::int64_t>(sizeof(WideCell));
}

template <class Space>
std::unique_ptr<KernelSums> FlatKernels<Space>::sums(const SmoothJob<Space>& job) {
  return std::make_unique<FlatSums<Space>>(job);
}

#define ISOKERN_INSTANTIATE(Space)                                                    \
  template std::int64_t FlatKernels<Space>::margin_bytes(std::int64_t, std::int64_t); \
  template std::unique_ptr<KernelSums> FlatKernels<Space>::sums(const SmoothJob<Space>&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::smooth

// Chooses the level of each pixel's box or tophat from summed-area tables.
#include <cmath>
#include <cstdint>

#include "core/src/smooth/flat/digits.hpp"
#include "core/src/smooth/flat/placed_kernel.hpp"
#include "core/src/smooth/flat/summed_area.hpp"
#include "core/src/smooth/schedules.hpp"

namespace isokern::detail::smooth {
namespace {

/// The first of the levels from `first` to `last` that holds enough, or last + 1. Once one does,
/// all above it must. Steps away from `guess` double until they pass the answer, then halve.
template <class Holds>
ISOKERN_INLINE int first_that_holds(int first, int last, int guess, const Holds& holds) {
  int too_small = first - 1;
  int enough = last + 1;
  int level = backend::max(first, backend::min(guess, last));
  for (int step = 1; enough - too_small > 1; step *= 2) {
    const bool is_enough = holds(level);
    enough = is_enough ? level : enough;
    too_small = is_enough ? too_small : level;
    const int middle = (too_small + enough) / 2;
    level = is_enough ? backend::max(level - step, middle) : backend::min(level + step, middle);
  }
  return enough;
}

template <class Cell>
struct ChooseFlatLevel : FlatStep {
  static constexpr int most_digits = 2;

  double counts = 0;
  bool has_negative = false;
  int digits = 0;
  const Cell* tables[most_digits] = {};
  PowerOfTwo units[most_digits] = {};

  template <class Team>
  ISOKERN_INLINE void operator()(const Team& /*team*/, std::int64_t row, std::int64_t column,
                                 int& last_choice) const {
    std::int16_t& choice = planes.levels[planes.index(row, column)];
    if (choice == invalid_level) return;
    const auto holds_enough = [&](int level) {
      const PlacedKernel placed = kernel(level, row, column);
      double sum = units[0].times(static_cast<double>(placed.sum(tables[0])));
      if (sizeof(Cell) > sizeof(int) && digits > 1)
        sum += units[1].times(static_cast<double>(placed.sum(tables[1])));
      return sum >= counts * placed.peak();
    };
    // The top level is taken whatever it holds.
    const int top = scales.size - 1;
    int level = 0;
    while (level < top) {
      const int last =
          has_negative ? level : backend::min(scales.levels[level].nested_until, top - 1);
      level = first_that_holds(level, last, last_choice, holds_enough);
      if (level <= last) break;
    }
    last_choice = level;
    choice = static_cast<std::int16_t>(drops && !kernel(level, row, column).fits() ? top : level);
  }
};

template <class Cell, class Space>
void choose_with(const SmoothJob<Space>& job, double counts, const ValueRange& range,
                 const Digits<Cell>& digits, int count) {
  const Planes& planes = job.planes;
  ChooseFlatLevel<Cell> choose{FlatStep(job), counts, range.negative > 0, count};
  for (int place = 0; place < count; ++place) {
    const auto table = planes.as<Cell>(place == 0 ? planes.spare : planes.results);
    fill_summed_area(job.exec, "isokern::smooth::sum_counts", table,
                     digits.digit(place, planes.values), static_cast<Cell*>(planes.margin));
    choose.tables[place] = table.data;
    choose.units[place] = digits.unit(place);
  }
  for_each_pixel(job, "isokern::smooth::choose_flat", choose);
}

}  // namespace

template <class Space>
bool FlatKernels<Space>::choose_levels(const SmoothJob<Space>& job, double counts,
                                       const ValueRange& range) {
  using Wide = unsigned long long;
  const double total = job.scales.greatest_total();
  // A pixel as bright as this fills every kernel that holds it, so a brighter one may count as it.
  const double filling = 2 * (counts * job.scales.greatest_peak() + range.negative * total);
  const bool is_whole = range.fraction == 0;
  const double largest =
      std::max(std::min(range.positive, is_whole ? std::ceil(filling) : filling), range.negative);

  const Digits<unsigned> narrow(largest, total);
  if (is_whole && narrow.count_to(0) == 1) {
    choose_with(job, counts, range, narrow, 1);
    return true;
  }
  constexpr int bits_of_counts = 32;
  const int fine_enough = std::ilogb(counts) - bits_of_counts - Digits<Wide>::bits_of(total);
  const Digits<Wide> wide(largest, total);
  const int count = wide.count_to(is_whole ? 0 : fine_enough);
  if (count > ChooseFlatLevel<Wide>::most_digits) return false;
  choose_with(job, counts, range, wide, count);
  return true;
}

#define ISOKERN_INSTANTIATE(Space)                                                 \
  template bool FlatKernels<Space>::choose_levels(const SmoothJob<Space>&, double, \
                                                  const ValueRange&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::smooth

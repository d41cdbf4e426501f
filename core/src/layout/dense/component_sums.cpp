// Sums packs as they lie in memory, and only at the end asks which component each lane held. So no
// layout needs a transpose.
#include <algorithm>

#include "core/src/common/reductions.hpp"
#include "core/src/layout/points.hpp"
#include "core/src/layout/sums.hpp"

namespace isokern::detail::layout {
namespace {

template <class Space, class T, int Components>
struct SumComponents {
  using Result = ComponentTotals;
  using Tuning = backend::Tuning<Space>;
  static constexpr int registers = 128;
  static constexpr int warp = Tuning::warp_size;
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  /// An item is one thread's part of the points that a warp reads at once.
  static constexpr int warp_points = warp * lanes;
  static constexpr int items_per_step =
      std::min<int>(backend::divide_up(Tuning::packs_per_step, Components), longest_native_sum);
  using Totals = backend::Pack<double, lanes>[Components];

  Points<const T> points;
  PackPlan plan;

  template <int Items, bool IsWide>
  ISOKERN_INLINE void add_items(std::int64_t first, std::int64_t step, Totals& totals) const {
    backend::Pack<T, lanes> sums[Components] = {};
    ISOKERN_UNROLL
    for (int i = 0; i < Items; ++i) {
      const std::int64_t item = first + i * step;
      const std::int64_t start = points.offset(item / warp * warp_points, 0) +
                                 item % warp * lanes * (IsWide ? 1 : plan.lane_stride);
      ISOKERN_UNROLL
      for (int c = 0; c < Components; ++c) {
        const std::int64_t offset = start + c * plan.pack_stride;
        sums[c] += IsWide ? backend::load_once<lanes>(points.data + offset)
                          : backend::load_some<lanes>(points.data, offset, plan.lane_stride, lanes);
      }
    }
    ISOKERN_UNROLL
    for (int c = 0; c < Components; ++c) totals[c] += sums[c];
  }

  ISOKERN_INLINE Result by_component(const Totals& totals, int rank_in_warp) const {
    Result result;
    ISOKERN_UNROLL
    for (int pack = 0; pack < Components; ++pack) {
      ISOKERN_UNROLL
      for (int lane = 0; lane < lanes; ++lane) {
        const int held = ((pack * warp + rank_in_warp) * lanes + lane) / plan.run % Components;
        ISOKERN_UNROLL
        for (int c = 0; c < Components; ++c) result.of[c] += c == held ? totals[pack][lane] : 0.0;
      }
    }
    return result;
  }

  template <bool IsWide>
  ISOKERN_INLINE Result add_share(backend::Share share) const {
    const std::int64_t whole = backend::min(share.last, points.size / warp_points * warp);
    Totals totals = {};
    std::int64_t item = share.first;
    for (; item + (items_per_step - 1) * share.step < whole; item += items_per_step * share.step) {
      add_items<items_per_step, IsWide>(item, share.step, totals);
      backend::keep_pace(item + (items_per_step - 1) * share.step, whole);
    }
    for (; item < whole; item += share.step) add_items<1, IsWide>(item, share.step, totals);

    Result result = by_component(totals, static_cast<int>(share.first % warp));
    if (item >= share.last) return result;
    const std::int64_t end = backend::min(points.size, (item + 1) * lanes);
    for (std::int64_t point = item * lanes; point < end; ++point) {
      for (int c = 0; c < Components; ++c) result.of[c] += points(point, c);
    }
    return result;
  }

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    return plan.is_wide ? add_share<true>(share) : add_share<false>(share);
  }
};

}  // namespace

template <class Space, class T>
ComponentSums<T> Layout<Space, T>::component_sums(const Space& exec, In points) {
  const Call call("component_sums");
  check_components(call, "points", points, 2);
  const ComponentTotals totals = with_components<2>(points.components, [&](auto components) {
    using Kernel = SumComponents<Space, T, decltype(components)::value>;
    // Short shares would spend their time sorting lanes into components.
    constexpr int item_bytes = Kernel::lanes * sizeof(T) / 2;
    return backend::ordered_reduce(exec, "isokern::layout::component_sums",
                                   backend::divide_up(points.size, Kernel::lanes), item_bytes,
                                   Kernel{points, plan_packs<Space>(points, Kernel::warp_points)});
  });
  return totals.rounded<T>();
}

#define ISOKERN_INSTANTIATE(Space, T) \
  template ComponentSums<T> Layout<Space, T>::component_sums(const Space&, In);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::layout

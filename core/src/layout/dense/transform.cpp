// normalize and convert: read points in one layout and write them in another.
#include <algorithm>
#include <type_traits>

#include "backends/kernel.hpp"
#include "core/src/layout/dense/groups.hpp"
#include "core/src/layout/formulas.hpp"

namespace isokern::detail::layout {
namespace {

/// Applies the formula called `id` on the way, if `applies`.
template <class Space, class From, class T, int Components, class Formulas, class Id>
struct Transform {
  /// With several packs of points, their square roots and divisions overlap.
  static constexpr int lanes =
      std::max(backend::pack_lanes<Space, From>, backend::pack_lanes<Space, T>) *
      backend::Tuning<Space>::Layout::packs_per_group;
  using Reader = Groups<Space, From, Components, lanes>;
  using Access = Groups<Space, T, Components, lanes>;
  using Scratch = typename Access::Staging;

  Points<const From> source;
  PackPlan source_plan;
  Points<T> target;
  PackPlan target_plan;
  bool applies;
  Id id;

  template <class Formula>
  ISOKERN_INLINE static void apply(typename Access::Group& group, int lane) {
    Point<T, Components> point;
    for (int c = 0; c < Components; ++c) point.at[c] = group[c * lanes + lane];
    Formula::apply(point);
    for (int c = 0; c < Components; ++c) group[c * lanes + lane] = point.at[c];
  }

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, Scratch& staging) const {
    typename Reader::Group read[1];
    Reader::load(source, source_plan, team.thread() * lanes, read);
    if constexpr (std::is_same_v<From, T>) {
      if (Components > 1 && applies) {
        Formulas::with(id, [&](auto formula) {
          ISOKERN_SIMD
          for (int lane = 0; lane < lanes; ++lane) apply<decltype(formula)>(read[0], lane);
        });
      }
      Access::store(team, staging, target, target_plan, read[0]);
    } else {
      typename Access::Group converted;
      ISOKERN_SIMD
      for (int i = 0; i < lanes * Components; ++i)
        converted[i] = backend::with_plain_nan(static_cast<T>(read[0][i]));
      Access::store(team, staging, target, target_plan, converted);
    }
  }
};

template <class From, class T>
bool are_the_same(const Points<const From>& a, const Points<T>& b) {
  return static_cast<const void*>(a.data) == b.data && a.point_stride == b.point_stride &&
         a.component_stride == b.component_stride && a.log2_width == b.log2_width;
}

template <class Space, class From, class T>
void transform(const Space& exec, const Call& call, const char* label,
               const Points<const From>& source, const Points<T>& target,
               std::optional<Divisor> divisor) {
  const bool in_place = divisor && are_the_same(source, target);
  check_components(call, in_place ? "points" : "source", source, divisor ? 2 : 1);
  check_points(call, "target", target, source.size, source.components, "the source's");
  if (in_place) {
    call.check_separate(Arguments{argument("points", target)}, Arguments{});
  } else {
    call.check_separate(Arguments{argument("target", target)},
                        Arguments{argument("source", source)});
  }
  with_components<1>(source.components, [&](auto components) {
    using Kernel = Transform<Space, From, T, decltype(components)::value, Divisors, Divisor>;
    backend::for_each_team(exec, label,
                           backend::divide_up(source.size, Kernel::Access::team_points),
                           Kernel{source, plan_packs<Space>(source, Kernel::lanes), target,
                                  plan_packs<Space>(target, Kernel::lanes), divisor.has_value(),
                                  divisor.value_or(Divisor{})});
  });
}

}  // namespace

template <class Space, class T>
void Layout<Space, T>::normalize(const Space& exec, In source, Out target,
                                 NormalizeOptions options) {
  const Call call("normalize");
  check_divisor(call, options.divisor);
  transform(exec, call, "isokern::layout::normalize", source, target, options.divisor);
}

template <class Space, class T>
void Layout<Space, T>::convert(const Space& exec, const Points<const float>& source, Out target) {
  transform(exec, Call("convert"), "isokern::layout::convert", source, target, std::nullopt);
}

template <class Space, class T>
void Layout<Space, T>::convert(const Space& exec, const Points<const double>& source, Out target) {
  transform(exec, Call("convert"), "isokern::layout::convert", source, target, std::nullopt);
}

#define ISOKERN_INSTANTIATE(Space, T)                                                     \
  template void Layout<Space, T>::normalize(const Space&, In, Out, NormalizeOptions);     \
  template void Layout<Space, T>::convert(const Space&, const Points<const float>&, Out); \
  template void Layout<Space, T>::convert(const Space&, const Points<const double>&, Out);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::layout

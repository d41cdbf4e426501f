// normalize and convert: read points in one layout and write them in another.
#include "backends/launch.hpp"
#include "core/src/layout/groups.hpp"
#include "core/src/layout/normalized.hpp"

namespace isokern::detail {
namespace {

enum class Change { none, by_length, by_squared_length };

template <class Space, class T, int Components>
struct Transform {
  using Access = Groups<Space, T, Components>;
  using Scratch = typename Access::Staging;

  static constexpr int lanes = Access::lanes;

  Points<const T> source;
  PackPlan source_plan;
  Points<T> target;
  PackPlan target_plan;
  Change change;

  template <Divisor By>
  ISOKERN_INLINE static void normalize_lane(typename Access::Group& group, int lane) {
    Point<T, Components> point;
    for (int c = 0; c < Components; ++c) point.at[c] = group[c * lanes + lane];
    point = normalized<By>(point);
    for (int c = 0; c < Components; ++c) group[c * lanes + lane] = point.at[c];
  }

  template <Divisor By>
  ISOKERN_INLINE static void normalize(typename Access::Group& group) {
    ISOKERN_SIMD
    for (int lane = 0; lane < lanes; ++lane) normalize_lane<By>(group, lane);
  }

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, Scratch& staging) const {
    typename Access::Group group;
    Access::load(source, source_plan, team.thread() * lanes, group);
    if (change == Change::by_length) normalize<Divisor::length>(group);
    if (change == Change::by_squared_length) normalize<Divisor::squared_length>(group);
    Access::store(team, staging, target, target_plan, group);
  }
};

template <class T>
bool are_the_same(const Points<const T>& a, const Points<T>& b) {
  return a.data == b.data && a.point_stride == b.point_stride &&
         a.component_stride == b.component_stride && a.log2_width == b.log2_width;
}

template <class Space, class T>
void transform(const Space& exec, const Checks& checks, const char* label,
               const Points<const T>& source, const Points<T>& target, Change change) {
  const bool in_place = change != Change::none && are_the_same(source, target);
  check_components(checks, in_place ? "points" : "source", source, 2);
  check_points(checks, "target", target, source.size, source.components, "the source's");
  if (in_place) {
    checks.separate(Arguments{argument("points", target)}, Arguments{});
  } else {
    checks.separate(Arguments{argument("target", target)}, Arguments{argument("source", source)});
  }
  with_components<2>(source.components, [&](auto components) {
    using Kernel = Transform<Space, T, decltype(components)::value>;
    backend::for_each_team(exec, label,
                           backend::divide_up(source.size, Kernel::Access::team_points),
                           Kernel{source, plan_packs<Space>(source, Kernel::lanes), target,
                                  plan_packs<Space>(target, Kernel::lanes), change});
  });
}

}  // namespace

template <class Space, class T>
void Layout<Space, T>::normalize(const Space& exec, In source, Out target,
                                 NormalizeOptions options) {
  transform(exec, Checks("normalize"), "isokern::layout::normalize", source, target,
            options.divisor == Divisor::length ? Change::by_length : Change::by_squared_length);
}

template <class Space, class T>
void Layout<Space, T>::convert(const Space& exec, In source, Out target) {
  transform(exec, Checks("convert"), "isokern::layout::convert", source, target, Change::none);
}

#define ISOKERN_INSTANTIATE(Space, T)                                                 \
  template void Layout<Space, T>::normalize(const Space&, In, Out, NormalizeOptions); \
  template void Layout<Space, T>::convert(const Space&, In, Out);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail

// What all layout kernels need to know of Points.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "backends/kernel.hpp"
#include "core/src/common/call.hpp"
#include "isokern/layout.hpp"

namespace isokern::detail::layout {

template <class T, int Components>
struct Point {
  T at[Components];
};

template <int Components, class T>
ISOKERN_INLINE auto load_point(const Points<T>& points, std::int64_t index) {
  const T* first = points.data + points.offset(index, 0);
  Point<std::remove_const_t<T>, Components> point;
  for (int c = 0; c < Components; ++c) point.at[c] = first[c * points.component_stride];
  return point;
}

template <class T, int Components>
ISOKERN_INLINE void store_point(const Points<T>& points, std::int64_t index,
                                const Point<T, Components>& point) {
  T* first = points.data + points.offset(index, 0);
  for (int c = 0; c < Components; ++c) first[c * points.component_stride] = point.at[c];
}

template <class T>
bool has_blocks(const Points<T>& points) {
  return points.log2_width != Points<T>::endless;
}

/// How many points' x lie side by side: 1 for AoS, the width for AoSoA, endless for SoA, and 0 when
/// the points have gaps between them.
template <class T>
ISOKERN_INLINE std::int64_t run_length(const Points<T>& points) {
  if (points.point_stride == 1) return std::int64_t{1} << points.log2_width;
  return points.component_stride == 1 && points.point_stride == points.components ? 1 : 0;
}

/// Where the packs of `count` points lie, one pack a component. Points with shorter runs fill one
/// stretch of memory, which is cut into packs regardless of components.
struct PackPlan {
  int run;
  std::int64_t pack_stride;
  std::int64_t lane_stride;
  bool is_wide;
};

template <class Space, class T>
PackPlan plan_packs(const Points<T>& points, int count) {
  const std::int64_t run = run_length(points);
  const bool is_stretch = run > 0 && run < count;
  const std::int64_t pack_stride = is_stretch ? count : points.component_stride;
  return {is_stretch ? static_cast<int>(run) : count, pack_stride,
          is_stretch ? 1 : points.point_stride,
          run > 0 && backend::allows_wide_access<Space>(points.data, pack_stride)};
}

template <class T>
Argument argument(const char* name, const Points<T>& points) {
  if (!has_blocks(points)) {
    return {name, Matrix<T>{points.data, points.size, points.components, points.point_stride,
                            points.component_stride}};
  }
  const auto components = static_cast<int>(points.components);
  return {name, Vector<T>{points.data,
                          aosoa_storage_size(points.size, components, run_length(points)), 1}};
}

template <class T>
void check_components(const Call& call, const char* name, const Points<T>& points, int least) {
  if (points.components >= least && points.components <= max_components) return;
  call.fail(name,
            "has " + std::to_string(points.components) +
                (points.components == 1 ? " component" : " components"),
            std::to_string(least) + " to " + std::to_string(max_components));
}

template <class T>
void check_points(const Call& call, const char* name, const Points<T>& points, std::int64_t size,
                  std::int64_t components, const char* why) {
  const Matrix<T> as_rows{points.data, points.size, points.components};
  call.check_extents(Argument(name, as_rows), size, components, why);
}

/// Calls action with the number of components as a std::integral_constant.
template <int Least, class Action>
auto with_components(std::int64_t components, const Action& action) {
  if constexpr (Least < max_components) {
    if (components > Least) return with_components<Least + 1>(components, action);
  }
  return action(std::integral_constant<int, Least>{});
}

}  // namespace isokern::detail::layout

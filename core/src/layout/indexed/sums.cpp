#include "core/src/layout/indexed/indices.hpp"
#include "core/src/layout/points.hpp"
#include "core/src/layout/sums.hpp"

namespace isokern::detail::layout {
namespace {

struct CheckedTotals {
  ComponentTotals totals;
  int has_stray = 0;

  ISOKERN_INLINE void join(const CheckedTotals& other) {
    totals.join(other.totals);
    has_stray |= other.has_stray;
  }
};

/// A sum writes nothing, so it can check its indices as it goes.
template <class T, int Components>
struct AddPoint {
  Points<const T> points;
  CheckedTotals result;

  ISOKERN_INLINE bool is_valid(std::int64_t index) const {
    return IndexRange{0, points.size}.holds(index);
  }
  ISOKERN_INLINE Point<T, Components> read(std::int64_t /*position*/, std::int64_t index) const {
    return is_valid(index) ? load_point<Components>(points, index) : Point<T, Components>{};
  }
  ISOKERN_INLINE void use(std::int64_t /*position*/, std::int64_t index,
                          const Point<T, Components>& point) {
    result.has_stray |= is_valid(index) ? 0 : 1;
    for (int c = 0; c < Components; ++c) result.totals.of[c] += point.at[c];
  }
};

template <class Space, class T>
ComponentSums<T> sum_listed(const Space& exec, const Call& call, const Points<const T>& points,
                            const Indices& indices) {
  const CheckedTotals found = with_components<1>(points.components, [&](auto components) {
    return reduce_indices(exec, "isokern::layout::indexed_sum", indices,
                          AddPoint<T, decltype(components)::value>{points, {}});
  });
  if (found.has_stray != 0) IndexChecks<Space>::fail_range(exec, call, indices, points.size);
  return found.totals.rounded<T>();
}

}  // namespace

template <class Space, class T>
T Layout<Space, T>::indexed_sum(const Space& exec, In values, const Indices& indices) {
  return sum_listed(exec, Call("sum"), values, indices)[0];
}

template <class Space, class T>
ComponentSums<T> Layout<Space, T>::indexed_component_sums(const Space& exec, In points,
                                                          const Indices& indices) {
  const Call call("component_sums");
  check_components(call, "points", points, 2);
  return sum_listed(exec, call, points, indices);
}

#define ISOKERN_INSTANTIATE(Space, T)                                                  \
  template T Layout<Space, T>::indexed_sum(const Space&, In, const Indices&);          \
  template ComponentSums<T> Layout<Space, T>::indexed_component_sums(const Space&, In, \
                                                                     const Indices&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::layout

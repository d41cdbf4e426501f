#include "core/src/layout/formulas.hpp"
#include "core/src/layout/indexed/indices.hpp"
#include "core/src/layout/points.hpp"

namespace isokern::detail::layout {
namespace {

template <class T, int Components>
struct NormalizePoint {
  Points<T> points;
  Divisor divisor;

  ISOKERN_INLINE auto read(std::int64_t /*position*/, std::int64_t index) const {
    return load_point<Components>(points, index);
  }
  ISOKERN_INLINE void use(std::int64_t /*position*/, std::int64_t index,
                          Point<T, Components> point) const {
    Divisors::with(divisor, [&](auto formula) { formula.apply(point); });
    store_point(points, index, point);
  }
};

}  // namespace

template <class T, int Components>
inline constexpr bool writes_back<NormalizePoint<T, Components>> = true;

template <class Space, class T>
void Layout<Space, T>::indexed_normalize(const Space& exec, const Indices& indices, Out points,
                                         NormalizeOptions options, Workspace<Space>* workspace) {
  const Call call("normalize");
  check_divisor(call, options.divisor);
  check_components(call, "points", points, 2);
  call.check_separate(Arguments{argument("points", points)}, Arguments{argument(indices)});
  if (!options.trust_indices) {
    BorrowedWorkspace<Space> scratch(exec, workspace);
    const IndexSurvey survey = IndexChecks<Space>::survey(exec, call, indices, points.size);
    const First repeated = IndexChecks<Space>::lowest_repeated(exec, indices, survey, scratch);
    if (repeated.found()) IndexChecks<Space>::fail_repeated(exec, call, indices, repeated.position);
  }
  with_components<2>(points.components, [&](auto components) {
    for_each_index(exec, "isokern::layout::indexed_normalize", indices,
                   NormalizePoint<T, decltype(components)::value>{points, options.divisor});
  });
}

#define ISOKERN_INSTANTIATE(Space, T)                                                  \
  template void Layout<Space, T>::indexed_normalize(const Space&, const Indices&, Out, \
                                                    NormalizeOptions, Workspace<Space>*);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::layout

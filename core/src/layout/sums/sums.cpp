// Checks each sum's arguments, runs it, and takes the result where it should go.
#include "isokern/sums.hpp"

#include "core/src/common/clear.hpp"
#include "core/src/common/exact/tally.hpp"
#include "core/src/common/exact/team_sums.hpp"
#include "core/src/layout/sums/terms.hpp"

namespace isokern::detail::layout {
namespace {

/// A team for each sum. Its threads fetch the words together, and one of them rounds.
template <class Space, class T>
struct RoundSums {
  struct Scratch {
    exact::Word words[exact::long_sum_words];
  };

  const exact::Word* totals;
  Vector<T> results;
  exact::Reading reading;

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, Scratch& scratch) const {
    for (int word = team.rank(); word < exact::long_sum_words; word += backend::Team<Space>::size)
      scratch.words[word] = totals[team.index() * exact::long_sum_words + word];
    team.barrier();
    if (team.rank() == 0) results[team.index()] = exact::read_sum<T>(scratch.words, reading);
  }
};

/// Returns false, and adds nothing, if an index was out of range.
template <class Space, class T, class Terms>
bool sum_to(const Space& exec, const Call& call, const char* label, const Terms& terms,
            Arguments inputs, const Destination<Space, T>& to) {
  if (to.accumulators != nullptr) {
    exact::Tally<Space> tally(exec);
    exact::add_terms(exec, label, terms, tally.totals());
    const auto sums = tally.collect(Terms::sums);
    if (sums[0][exact::stray_index_word] != 0) return false;
    for (int sum = 0; sum < Terms::sums; ++sum)
      to.accumulators[sum] += exact::accumulator_of(sums[sum]);
    return true;
  }
  const Argument results(Terms::sums == 1 ? "result" : "results", to.results);
  call.check_extents(results, Terms::sums, "the components");
  call.check_separate(Arguments{results}, inputs);
  constexpr std::size_t bytes = max_components * sizeof(exact::LongSum);
  auto* totals = static_cast<exact::Word*>(to.workspace->reserve(exec, bytes));
  clear(exec, totals, Terms::sums * exact::long_sum_words);
  exact::add_terms(exec, label, terms, totals);
  backend::for_each_team(exec, "isokern::layout::round_sums", Terms::sums,
                         RoundSums<Space, T>{totals, to.results, to.reading});
  return true;
}

}  // namespace

template <class Space, class T>
void Sums<Space, T>::of_values(const Space& exec, const Array<const T>& values, To to) {
  const Call call(to.function);
  sum_to(exec, call, "isokern::layout::sum",
         ArrayTerms<Space, T, 1>(values.data, values.data, sorted_axes(values.shape)),
         Arguments{Argument("values", values)}, to);
}

template <class Space, class T>
void Sums<Space, T>::of_products(const Space& exec, const Array<const T>& a,
                                 const Array<const T>& b, To to) {
  const Call call(to.function);
  call.check_extents(Argument("b", b), a.shape, "that of a");
  sum_to(
      exec, call, "isokern::layout::dot",
      ArrayTerms<Space, T, 2>(a.data, b.data, sorted_axes(a.shape, b.shape, a.shape)),
      Arguments{Argument(to.reading == exact::Reading::sum ? "a" : "values", a), Argument("b", b)},
      to);
}

template <class Space, class T>
void Sums<Space, T>::of_components(const Space& exec, const Points<const T>& points, To to) {
  const Call call(to.function);
  check_components(call, "points", points, 2);
  with_components<2>(points.components, [&](auto components) {
    sum_to(exec, call, "isokern::layout::component_sums",
           ComponentTerms<Space, T, decltype(components)::value>{points},
           Arguments{argument("points", points)}, to);
  });
}

template <class Space, class T>
void Sums<Space, T>::of_listed(const Space& exec, const Points<const T>& points,
                               int least_components, const Indices& indices, To to) {
  const Call call(to.function);
  check_components(call, "points", points, least_components);
  const bool are_in_range = with_components<1>(points.components, [&](auto components) {
    return sum_to(exec, call, "isokern::layout::indexed_sum",
                  ListedTerms<Space, T, decltype(components)::value>{points, indices}, Arguments{},
                  to);
  });
  if (!are_in_range) IndexChecks<Space>::fail_range(exec, call, indices, points.size);
}

#define ISOKERN_INSTANTIATE(Space, T) template struct Sums<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::layout

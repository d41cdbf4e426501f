// Sums that do not depend on order. Each is the exact result, rounded once to the nearest, so it
// has the same bits for any order of the terms, layout, backend and thread count.
//
// Each comes in three forms. One returns the result. One adds to an Accumulator, which can take
// more terms. Both wait for `exec`. One leaves the result in a View and does not wait, unless its
// `workspace` must grow. layout.hpp says what values, points and indices are.
#pragma once

#include <array>

#include "isokern/accumulator.hpp"
#include "isokern/detail/points.hpp"
#include "isokern/error.hpp"
#include "isokern/workspace.hpp"

namespace isokern {

/// One sum a component. The entries past the points' components are zero.
template <class T>
using ComponentSums = std::array<T, detail::layout::max_components>;

namespace detail::layout {

/// Where a call's sums go: to accumulators or, if those are null, rounded to `results`.
template <class Space, class T>
struct Destination {
  const char* function;
  Accumulator* accumulators;
  Vector<T> results{};
  Workspace<Space>* workspace = nullptr;
  exact::Reading reading = exact::Reading::sum;
};

template <class Space, class T>
struct Sums {
  static_assert(is_real<T>, "isokern: expected float or double");
  using To = const Destination<Space, T>&;

  static void of_values(const Space& exec, const Array<const T>& values, To to);
  static void of_products(const Space& exec, const Array<const T>& a, const Array<const T>& b,
                          To to);
  static void of_components(const Space& exec, const Points<const T>& points, To to);
  static void of_listed(const Space& exec, const Points<const T>& points, int least_components,
                        const Indices& indices, To to);
};

template <class T, class Space, class Result>
Vector<T> as_scalar(const Result& result) {
  static_assert(rank_of<Result> == 0, "isokern: expected a View of rank 0 for the result");
  return {as_array<T, Space>(result).data, 1};
}

template <class T>
ComponentSums<T> rounded(const ComponentSums<Accumulator>& sums) {
  return {sums[0].rounded<T>(), sums[1].rounded<T>(), sums[2].rounded<T>(), sums[3].rounded<T>()};
}

}  // namespace detail::layout

/// The sum of `values`, of rank 0 to 8.
template <class Space, class Values, class T = detail::ValueOf<Values>>
T sum(const Space& exec, const Values& values) {
  Accumulator total;
  detail::layout::Sums<Space, T>::of_values(exec, detail::as_array<const T, Space>(values),
                                            {"sum", &total});
  return total.rounded<T>();
}

/// @param result  rank 0
template <class Space, class Values, class Result, class T = detail::ValueOf<Values>>
void sum(const Space& exec, const Values& values, const Result& result,
         Workspace<Space>& workspace) {
  detail::layout::Sums<Space, T>::of_values(
      exec, detail::as_array<const T, Space>(values),
      {"sum", nullptr, detail::layout::as_scalar<T, Space>(result), &workspace});
}

template <class Space, class Values, class T = detail::ValueOf<Values>>
void accumulate(const Space& exec, const Values& values, Accumulator& total) {
  detail::layout::Sums<Space, T>::of_values(exec, detail::as_array<const T, Space>(values),
                                            {"accumulate", &total});
}

/// The sum of values(indices(i)) over all i.
/// @param values   rank 1
/// @param indices  each from 0 to below the number of values; they may repeat
template <class Space, class Values, class Indices, class T = detail::ValueOf<Values>>
T sum(const Space& exec, const Values& values, const Indices& indices) {
  static_assert(detail::rank_of<Indices> == 1, "isokern: a sum into a View takes a Workspace too");
  static_assert(detail::rank_of<Values> == 1, "isokern: expected a View of rank 1");
  Accumulator total;
  detail::layout::Sums<Space, T>::of_listed(exec, detail::layout::as_points<const T, Space>(values),
                                            1, detail::layout::as_indices<Space>(indices),
                                            {"sum", &total});
  return total.rounded<T>();
}

/// The sum of each component over all `points`.
template <class Space, class Points, class T = detail::ValueOf<Points>>
ComponentSums<T> component_sums(const Space& exec, const Points& points) {
  ComponentSums<Accumulator> totals;
  detail::layout::Sums<Space, T>::of_components(
      exec, detail::layout::as_points<const T, Space>(points), {"component_sums", totals.data()});
  return detail::layout::rounded<T>(totals);
}

/// @param results  rank 1, with an entry for each component
template <class Space, class Points, class Results, class T = detail::ValueOf<Points>>
void component_sums(const Space& exec, const Points& points, const Results& results,
                    Workspace<Space>& workspace) {
  detail::layout::Sums<Space, T>::of_components(
      exec, detail::layout::as_points<const T, Space>(points),
      {"component_sums", nullptr, detail::as_vector<T, Space>(results), &workspace});
}

template <class Space, class Points, class T = detail::ValueOf<Points>>
void accumulate_components(const Space& exec, const Points& points,
                           ComponentSums<Accumulator>& totals) {
  detail::layout::Sums<Space, T>::of_components(exec,
                                                detail::layout::as_points<const T, Space>(points),
                                                {"accumulate_components", totals.data()});
}

/// The sum of each component over the points that `indices` lists.
/// @param indices  each from 0 to below the number of points; they may repeat
template <class Space, class Points, class Indices, class T = detail::ValueOf<Points>>
ComponentSums<T> component_sums(const Space& exec, const Points& points, const Indices& indices) {
  ComponentSums<Accumulator> totals;
  detail::layout::Sums<Space, T>::of_listed(exec, detail::layout::as_points<const T, Space>(points),
                                            2, detail::layout::as_indices<Space>(indices),
                                            {"component_sums", totals.data()});
  return detail::layout::rounded<T>(totals);
}

/// The sum of a * b, element by element. No product is rounded.
/// @param a, b  values of one shape, in any two layouts
template <class Space, class A, class B, class T = detail::ValueOf<A>>
T dot(const Space& exec, const A& a, const B& b) {
  Accumulator total;
  detail::layout::Sums<Space, T>::of_products(exec, detail::as_array<const T, Space>(a),
                                              detail::as_array<const T, Space>(b), {"dot", &total});
  return total.rounded<T>();
}

/// @param result  rank 0
template <class Space, class A, class B, class Result, class T = detail::ValueOf<A>>
void dot(const Space& exec, const A& a, const B& b, const Result& result,
         Workspace<Space>& workspace) {
  detail::layout::Sums<Space, T>::of_products(
      exec, detail::as_array<const T, Space>(a), detail::as_array<const T, Space>(b),
      {"dot", nullptr, detail::layout::as_scalar<T, Space>(result), &workspace});
}

template <class Space, class A, class B, class T = detail::ValueOf<A>>
void accumulate_products(const Space& exec, const A& a, const B& b, Accumulator& total) {
  detail::layout::Sums<Space, T>::of_products(exec, detail::as_array<const T, Space>(a),
                                              detail::as_array<const T, Space>(b),
                                              {"accumulate_products", &total});
}

/// The Euclidean length of `values`: Accumulator::square_root of the exact sum of their squares.
template <class Space, class Values, class T = detail::ValueOf<Values>>
T norm(const Space& exec, const Values& values) {
  Accumulator squares;
  const auto array = detail::as_array<const T, Space>(values);
  detail::layout::Sums<Space, T>::of_products(exec, array, array, {"norm", &squares});
  return squares.square_root<T>();
}

/// @param result  rank 0
template <class Space, class Values, class Result, class T = detail::ValueOf<Values>>
void norm(const Space& exec, const Values& values, const Result& result,
          Workspace<Space>& workspace) {
  const auto array = detail::as_array<const T, Space>(values);
  detail::layout::Sums<Space, T>::of_products(
      exec, array, array,
      {"norm", nullptr, detail::layout::as_scalar<T, Space>(result), &workspace,
       detail::exact::Reading::square_root});
}

}  // namespace isokern

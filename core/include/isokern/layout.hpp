// Sums, gathers, scatters, normalises and converts point data.
//
// "Points" are an n x 2, n x 3 or n x 4 View of any layout, or an Aosoa. "Values" are a View of
// float or double. "Indices" are a rank-1 View of 32- or 64-bit integers. Every call queues its
// work on `exec`. One that takes a `workspace` allocates its own if that is null.
#pragma once

#include <array>

#include "isokern/aosoa.hpp"
#include "isokern/detail/points.hpp"
#include "isokern/error.hpp"
#include "isokern/workspace.hpp"

namespace isokern {

struct IndexingOptions {
  /// The caller's promise that every index is in range and, where the call writes through them,
  /// that none repeats. The call then neither checks nor waits.
  bool trust_indices = false;
};

enum class Divisor {
  length,          ///< (3, 4, 0) becomes (0.6, 0.8, 0).
  squared_length,  ///< (3, 4, 0) becomes (0.12, 0.16, 0).
};

struct NormalizeOptions {
  Divisor divisor = Divisor::length;
  /// As in IndexingOptions.
  bool trust_indices = false;
};

/// One sum a component. The entries past the points' components are zero.
template <class T>
using ComponentSums = std::array<T, detail::layout::max_components>;

namespace detail::layout {

template <class Space, class T>
struct Layout {
  using In = const Points<const T>&;
  using Out = const Points<T>&;

  static T sum(const Space& exec, const Array<const T>& values);
  static T indexed_sum(const Space& exec, In values, const Indices& indices);
  static ComponentSums<T> component_sums(const Space& exec, In points);
  static ComponentSums<T> indexed_component_sums(const Space& exec, In points,
                                                 const Indices& indices);
  static void fill(const Space& exec, T value, const Array<T>& target);
  static void fill_blocks(const Space& exec, T value, Out target);
  static void indexed_fill(const Space& exec, T value, const Indices& indices, Out target,
                           IndexingOptions options);
  static void gather(const Space& exec, In source, const Indices& indices, Out target,
                     IndexingOptions options);
  static void scatter(const Space& exec, In source, const Indices& indices, Out target,
                      IndexingOptions options, Workspace<Space>* workspace);
  static void normalize(const Space& exec, In source, Out target, NormalizeOptions options);
  static void indexed_normalize(const Space& exec, const Indices& indices, Out points,
                                NormalizeOptions options, Workspace<Space>* workspace);
  static void convert(const Space& exec, In source, Out target);
};

template <class Data>
using IfReal = std::enable_if_t<std::is_floating_point_v<typename Data::value_type>, int>;

}  // namespace detail::layout

/// The sum of `values`, of rank 0 to 4. Waits for `exec`.
template <class Space, class Values, class T = detail::ValueOf<Values>>
T sum(const Space& exec, const Values& values) {
  static_assert(detail::is_real<T>, "isokern: expected float or double");
  return detail::layout::Layout<Space, T>::sum(exec, detail::as_array<const T, Space>(values));
}

/// The sum of values(indices(i)) over all i. Waits for `exec`.
/// @param values   rank 1
/// @param indices  each from 0 to below the number of values; they may repeat
template <class Space, class Values, class Indices, class T = detail::ValueOf<Values>>
T sum(const Space& exec, const Values& values, const Indices& indices) {
  static_assert(detail::rank_of<Values> == 1, "isokern: expected a View of rank 1");
  return detail::layout::Layout<Space, T>::indexed_sum(
      exec, detail::layout::as_points<const T, Space>(values),
      detail::layout::as_indices<Space>(indices));
}

/// The sum of each component over all `points`. Waits for `exec`.
template <class Space, class Points, class T = detail::ValueOf<Points>>
ComponentSums<T> component_sums(const Space& exec, const Points& points) {
  return detail::layout::Layout<Space, T>::component_sums(
      exec, detail::layout::as_points<const T, Space>(points));
}

/// The sum of each component over the points that `indices` lists. Waits for `exec`.
/// @param indices  each from 0 to below the number of points; they may repeat
template <class Space, class Points, class Indices, class T = detail::ValueOf<Points>>
ComponentSums<T> component_sums(const Space& exec, const Points& points, const Indices& indices) {
  return detail::layout::Layout<Space, T>::indexed_component_sums(
      exec, detail::layout::as_points<const T, Space>(points),
      detail::layout::as_indices<Space>(indices));
}

/// Sets every element of `target`, a View of rank 0 to 4 or an Aosoa, to `value`.
template <class Space, class Target, class T = detail::ValueOf<Target>>
void fill(const Space& exec, detail::Exactly<T> value, const Target& target) {
  static_assert(detail::is_real<T>, "isokern: expected float or double");
  if constexpr (Kokkos::is_view<Target>::value) {
    detail::layout::Layout<Space, T>::fill(exec, value, detail::as_array<T, Space>(target));
  } else {
    detail::layout::Layout<Space, T>::fill_blocks(exec, value,
                                                  detail::layout::as_points<T, Space>(target));
  }
}

/// target(indices(i)) = value, for rank-1 values or whole points. Waits for the check of indices.
/// @param indices  places in `target`; they may repeat
template <class Space, class Indices, class Target, class T = detail::ValueOf<Target>>
void fill(const Space& exec, detail::Exactly<T> value, const Indices& indices, const Target& target,
          IndexingOptions options = {}) {
  detail::layout::Layout<Space, T>::indexed_fill(
      exec, value, detail::layout::as_indices<Space>(indices),
      detail::layout::as_points<T, Space>(target), options);
}

/// target(i) = source(indices(i)), for rank-1 values or points. Waits for the check of indices.
/// @param indices  places in `source`; they may repeat
/// @param target   one value or point for each index
template <class Space, class Source, class Indices, class Target, class T = detail::ValueOf<Target>>
void gather(const Space& exec, const Source& source, const Indices& indices, const Target& target,
            IndexingOptions options = {}) {
  detail::layout::Layout<Space, T>::gather(exec, detail::layout::as_points<const T, Space>(source),
                                           detail::layout::as_indices<Space>(indices),
                                           detail::layout::as_points<T, Space>(target), options);
}

/// target(indices(i)) = source(i), for rank-1 values or points. Where an index repeats, the last
/// source wins. Waits for the check of indices, which takes workspace unless they are rising.
/// @param source   one value or point for each index
/// @param indices  places in `target`
template <class Space, class Source, class Indices, class Target, class T = detail::ValueOf<Target>>
void scatter(const Space& exec, const Source& source, const Indices& indices, const Target& target,
             IndexingOptions options = {}, detail::Exactly<Workspace<Space>*> workspace = nullptr) {
  detail::layout::Layout<Space, T>::scatter(exec, detail::layout::as_points<const T, Space>(source),
                                            detail::layout::as_indices<Space>(indices),
                                            detail::layout::as_points<T, Space>(target), options,
                                            workspace);
}

/// Divides each point by its length. A zero vector stays zero. `target` may have another layout
/// than `source`, or be the very same points.
/// @param target   as many points and components as `source`
/// @param options  what to divide by
template <class Space, class Source, class Target, detail::layout::IfReal<Source> = 0,
          class T = detail::ValueOf<Target>>
void normalize(const Space& exec, const Source& source, const Target& target,
               NormalizeOptions options = {}) {
  detail::layout::Layout<Space, T>::normalize(exec,
                                              detail::layout::as_points<const T, Space>(source),
                                              detail::layout::as_points<T, Space>(target), options);
}

/// Normalises `points` in place.
template <class Space, class Points>
void normalize(const Space& exec, const Points& points, NormalizeOptions options = {}) {
  isokern::normalize(exec, points, points, options);
}

/// Normalises in place the points that `indices` lists, each at most once. Waits for the check of
/// indices, which takes workspace unless they are rising.
template <class Space, class Indices, class Points, detail::layout::IfIndices<Indices> = 0,
          class T = detail::ValueOf<Points>>
void normalize(const Space& exec, const Indices& indices, const Points& points,
               NormalizeOptions options = {},
               detail::Exactly<Workspace<Space>*> workspace = nullptr) {
  detail::layout::Layout<Space, T>::indexed_normalize(
      exec, detail::layout::as_indices<Space>(indices), detail::layout::as_points<T, Space>(points),
      options, workspace);
}

/// Copies the points of `source` to `target`, which has as many in any layout, and does not
/// overlap.
template <class Space, class Source, class Target, class T = detail::ValueOf<Target>>
void convert(const Space& exec, const Source& source, const Target& target) {
  detail::layout::Layout<Space, T>::convert(exec, detail::layout::as_points<const T, Space>(source),
                                            detail::layout::as_points<T, Space>(target));
}

}  // namespace isokern

// Sums, gathers, scatters, normalises and converts point data.
//
// "Points" are an n x 2, n x 3 or n x 4 View of any layout, or an Aosoa, and "values" a View of any
// rank; both hold float or double. A "field" is a View or an Aosoa of any trivially copyable type.
// "Indices" are a rank-1 View of 32- or 64-bit integers. Every call queues its work on `exec`. One
// that takes a pointer to a `workspace` allocates its own if that is null.
#pragma once

#include "isokern/aosoa.hpp"
#include "isokern/detail/field.hpp"
#include "isokern/detail/points.hpp"
#include "isokern/error.hpp"
#include "isokern/indexing_options.hpp"
#include "isokern/scatter_add.hpp"
#include "isokern/sums.hpp"
#include "isokern/workspace.hpp"

namespace isokern {

enum class Divisor {
  length,          ///< (3, 4, 0) becomes (0.6, 0.8, 0).
  squared_length,  ///< (3, 4, 0) becomes (0.12, 0.16, 0).
};

struct NormalizeOptions {
  Divisor divisor = Divisor::length;
  /// As in IndexingOptions.
  bool trust_indices = false;
};

namespace detail::layout {

template <class Space, class T>
struct Layout {
  using In = const Points<const T>&;
  using Out = const Points<T>&;

  static void normalize(const Space& exec, In source, Out target, NormalizeOptions options);
  static void indexed_normalize(const Space& exec, const Indices& indices, Out points,
                                NormalizeOptions options, Workspace<Space>* workspace);
  static void convert(const Space& exec, const Points<const float>& source, Out target);
  static void convert(const Space& exec, const Points<const double>& source, Out target);
};

template <class Space>
struct Moves {
  using In = const Field<const void>&;
  using Out = const Field<void>&;

  static void fill(const Space& exec, const void* value, Out target);
  static void indexed_fill(const Space& exec, const void* value, const Indices& indices, Out target,
                           IndexingOptions options);
  static void gather(const Space& exec, In source, const Indices& indices, Out target,
                     IndexingOptions options);
  static void scatter(const Space& exec, In source, const Indices& indices, Out target,
                      IndexingOptions options, Workspace<Space>* workspace);
};

/// Some versions of Kokkos::complex have a copy constructor of their own, which only copies.
template <class T>
inline constexpr bool is_plain = std::is_trivially_copyable_v<T>;
template <class T>
inline constexpr bool is_plain<Kokkos::complex<T>> = true;

template <class T, class Space, int LeastRank = 1, class Given>
FieldOf<T> as_movable(const Given& field) {
  static_assert(is_plain<std::remove_const_t<T>>, "isokern: expected a trivially copyable element");
  if constexpr (Kokkos::is_view<Given>::value)
    static_assert(rank_of<Given> >= LeastRank, "isokern: expected a View of rank 1 or more");
  return as_field<T, Space>(field);
}

template <class Data>
using IfReal = std::enable_if_t<std::is_floating_point_v<typename Data::value_type>, int>;

}  // namespace detail::layout

/// Sets every element of the field `target` to `value`.
template <class Space, class Target, class T = detail::ValueOf<Target>>
void fill(const Space& exec, detail::Exactly<T> value, const Target& target) {
  detail::layout::Moves<Space>::fill(exec, &value, detail::layout::as_movable<T, Space, 0>(target));
}

/// target(indices(i), ...) = value. Waits for the check of indices.
/// @param indices  places along the first dimension of the field `target`; they may repeat
template <class Space, class Indices, class Target, class T = detail::ValueOf<Target>>
void fill(const Space& exec, detail::Exactly<T> value, const Indices& indices, const Target& target,
          IndexingOptions options = {}) {
  detail::layout::Moves<Space>::indexed_fill(exec, &value,
                                             detail::layout::as_indices<Space>(indices),
                                             detail::layout::as_movable<T, Space>(target), options);
}

/// target(i, ...) = source(indices(i), ...), for two fields. Waits for the check of indices.
/// @param indices  places along the first dimension of `source`; they may repeat
/// @param target   one entry for each index, and otherwise shaped as `source`
template <class Space, class Source, class Indices, class Target, class T = detail::ValueOf<Target>>
void gather(const Space& exec, const Source& source, const Indices& indices, const Target& target,
            IndexingOptions options = {}) {
  detail::layout::Moves<Space>::gather(exec, detail::layout::as_movable<const T, Space>(source),
                                       detail::layout::as_indices<Space>(indices),
                                       detail::layout::as_movable<T, Space>(target), options);
}

/// target(indices(i), ...) = source(i, ...), for two fields. Where an index repeats, the last
/// source wins. Waits for the check of indices, which takes workspace unless they are rising.
/// @param source   one entry for each index, and otherwise shaped as `target`
/// @param indices  places along the first dimension of `target`
template <class Space, class Source, class Indices, class Target, class T = detail::ValueOf<Target>>
void scatter(const Space& exec, const Source& source, const Indices& indices, const Target& target,
             IndexingOptions options = {}, detail::Exactly<Workspace<Space>*> workspace = nullptr) {
  detail::layout::Moves<Space>::scatter(exec, detail::layout::as_movable<const T, Space>(source),
                                        detail::layout::as_indices<Space>(indices),
                                        detail::layout::as_movable<T, Space>(target), options,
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

/// Copies points, or values of rank 1, to a `target` that has as many in any layout, and does not
/// overlap. Either side may be float or double; a double is rounded to the nearest float.
template <class Space, class Source, class Target, class T = detail::ValueOf<Target>>
void convert(const Space& exec, const Source& source, const Target& target) {
  detail::layout::Layout<Space, T>::convert(
      exec, detail::layout::as_points<const detail::ValueOf<Source>, Space>(source),
      detail::layout::as_points<T, Space>(target));
}

}  // namespace isokern

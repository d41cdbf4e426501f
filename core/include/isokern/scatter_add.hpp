// Adds terms to the cells of a mesh, with the same bits for any order of the terms and any backend.
//
// Terms are first rounded to multiples of a unit, which is at most 2^-47 of the largest finite one
// in float and 2^-63 in double. A cell's old value and its terms are then summed exactly, and
// rounded once. NaN and infinity reach only their own cells.
//
// A source or target is a View of rank 1, or of rank 2 with any number of components, or an Aosoa.
#pragma once

#include <cstdint>
#include <utility>

#include "isokern/detail/points.hpp"
#include "isokern/error.hpp"
#include "isokern/indexing_options.hpp"
#include "isokern/workspace.hpp"

namespace isokern {
namespace detail::layout {

struct Cell;
struct MeshReduction;

/// Unrounded cells for the indices from `first` on: copies x size x components.
struct Mesh {
  Cell* cells = nullptr;
  std::int64_t first = 0;
  std::int64_t size = 0;
  std::int64_t components = 1;
  int copies = 1;
  int unit_exponent = 0;

  std::int64_t cell_count() const { return copies * size * components; }
};

template <class Space, class T>
struct ScatterAdd {
  static void run(const Space& exec, const Points<const T>& source, const Indices& indices,
                  const Points<T>& target, IndexingOptions options, Workspace<Space>* workspace);
  static T largest_magnitude(const Space& exec, const Points<const T>& source);
};

}  // namespace detail::layout

/// target(indices(i)) += source(i). Waits for the check of indices, and for the largest term.
/// @param source     one value or point for each index
/// @param indices    places in `target`; they may repeat, even when trusted
/// @param workspace  16 bytes for each value of `target` within the range of the indices; if null,
///                   the call allocates its own
template <class Space, class Source, class Indices, class Target, class T = detail::ValueOf<Target>>
void scatter_add(const Space& exec, const Source& source, const Indices& indices,
                 const Target& target, IndexingOptions options = {},
                 detail::Exactly<Workspace<Space>*> workspace = nullptr) {
  detail::layout::ScatterAdd<Space, T>::run(exec, detail::layout::as_points<const T, Space>(source),
                                            detail::layout::as_indices<Space>(indices),
                                            detail::layout::as_points<T, Space>(target), options,
                                            workspace);
}

/// The largest finite magnitude in `source`, or 0 if there is none. Waits for `exec`.
template <class Space, class Source, class T = detail::ValueOf<Source>>
T largest_magnitude(const Space& exec, const Source& source) {
  return detail::layout::ScatterAdd<Space, T>::largest_magnitude(
      exec, detail::layout::as_points<const T, Space>(source));
}

/// A scatter_add in parts: it keeps its cells unrounded, in 16 bytes each on the device. However
/// the terms are dealt among calls, accumulators and ranks, the result has the same bits. With
/// `largest` the largest_magnitude of all terms, they are those of one scatter_add.
template <class T, class Space = ExecutionSpace>
class MeshAccumulator {
  static_assert(detail::is_real<T>, "isokern: expected float or double");

 public:
  /// All cells start at 0. The calls queue their work on `exec`.
  /// @param size, components  the shape of the mesh; a View of rank 1 has one component
  /// @param largest           no finite term may be larger in magnitude; it sets the unit
  MeshAccumulator(const Space& exec, std::int64_t size, int components, T largest);
  /// One that is moved from has no cells.
  MeshAccumulator(MeshAccumulator&& other) noexcept : exec_(other.exec_) {
    *this = std::move(other);
  }
  MeshAccumulator& operator=(MeshAccumulator&& other) noexcept {
    exec_ = other.exec_;
    memory_ = std::move(other.memory_);
    mesh_ = std::exchange(other.mesh_, {});
    largest_ = other.largest_;
    return *this;
  }
  ~MeshAccumulator();

  /// Sets all cells to 0, for terms up to a new `largest`.
  void reset(T largest);

  /// cell(indices(i)) += source(i). Waits for the checks of terms and indices.
  template <class Source, class Indices>
  void add(const Source& source, const Indices& indices, IndexingOptions options = {}) {
    add_points(detail::layout::as_points<const T, Space>(source),
               detail::layout::as_indices<Space>(indices), options);
  }

  /// Adds the cells of a mesh of the same shape and `largest`. Waits for the instances of both.
  void merge(const MeshAccumulator& other);

  /// target += cells, rounded once. The cells stay as they are.
  template <class Target>
  void add_to(const Target& target) const {
    add_to_points(detail::layout::as_points<T, Space>(target));
  }

 private:
  friend struct detail::layout::MeshReduction;

  void add_points(const detail::layout::Points<const T>& source,
                  const detail::layout::Indices& indices, IndexingOptions options);
  void add_to_points(const detail::layout::Points<T>& target) const;

  Space exec_;
  Workspace<Space> memory_;
  detail::layout::Mesh mesh_;
  T largest_ = 0;
};

}  // namespace isokern

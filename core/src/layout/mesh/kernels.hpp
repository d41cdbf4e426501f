// The passes of a scatter_add: find the scale, deposit the terms, and round the cells.
#pragma once

#include <cstdint>

#include "core/src/layout/indexed/indices.hpp"
#include "core/src/layout/mesh/cell.hpp"

namespace isokern::detail::layout {

template <class T>
struct Magnitude {
  T largest = 0;

  ISOKERN_INLINE void join(const Magnitude& other) {
    largest = backend::max(largest, other.largest);
  }
};

template <class T>
ISOKERN_INLINE T finite_magnitude(T value) {
  return backend::is_finite(value) ? std::fabs(value) : T{0};
}

template <class T>
struct FindLargest {
  using Result = Magnitude<T>;
  static constexpr int at_once = 8;
  Points<const T> source;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    Result result;
    for (std::int64_t first = share.first; first < share.last; first += at_once * share.step) {
      for (int c = 0; c < source.components; ++c) {
        ISOKERN_UNROLL
        for (int i = 0; i < at_once; ++i)
          result.join(
              {finite_magnitude(source(backend::min(first + i * share.step, share.last - 1), c))});
      }
    }
    return result;
  }
};

/// The components of all points, one point after another.
template <class T>
struct TermsAbove {
  Points<const T> source;
  T limit;

  ISOKERN_INLINE T operator[](std::int64_t term) const {
    return source(term / source.components, static_cast<int>(term % source.components));
  }
  ISOKERN_INLINE bool operator()(std::int64_t term) const {
    return finite_magnitude((*this)[term]) > limit;
  }
};

struct AddAtomically {
  ISOKERN_INLINE unsigned long long operator()(unsigned long long& word,
                                               unsigned long long amount) const {
    return backend::atomic_add(word, amount);
  }
};

/// A thread takes consecutive terms. Particles that are sorted by cell then need few atomics.
template <class Space, class T>
struct Deposit {
  static constexpr int run = 8;

  Points<const T> source;
  Indices indices;
  Mesh mesh;
  bool is_alone;

  ISOKERN_INLINE void add(Cell& cell, exact::Wide units) const {
    if (units == 0) return;
    if (is_alone) return cell.add(units, Cell::AddAlone{});
    cell.add(units, AddAtomically{});
  }

  ISOKERN_INLINE void operator()(std::int64_t item) const {
    constexpr int items_per_turn = 256;
    const auto copy = static_cast<int>(item / items_per_turn) & (mesh.copies - 1);
    Cell* const cells = mesh.cells + copy * mesh.size * mesh.components;
    const std::int64_t first = item * run;
    const auto count = static_cast<int>(backend::min<std::int64_t>(run, indices.size - first));
    std::int64_t place[run];
    ISOKERN_UNROLL
    for (int i = 0; i < run; ++i) {
      place[i] = (indices[first + backend::min(i, count - 1)] - mesh.first) * mesh.components;
      backend::prefetch<1>(cells,
                           (coming_index(indices, first + i) - mesh.first) * mesh.components);
    }
    for (int c = 0; c < mesh.components; ++c) {
      T terms[run];
      ISOKERN_UNROLL
      for (int i = 0; i < run; ++i) terms[i] = i < count ? source(first + i, c) : T{0};
      exact::Wide units = 0;
      ISOKERN_UNROLL
      for (int i = 0; i < run; ++i) {
        Cell& cell = cells[place[i] + c];
        if (backend::is_finite(terms[i])) {
          units += units_of(terms[i], mesh.unit_exponent);
        } else {
          backend::atomic_or(cell.high, 1ULL << exact::mark_of(terms[i]));
        }
        if (i + 1 < run && place[(i + 1) % run] == place[i]) continue;
        add(cell, units);
        units = 0;
      }
    }
  }
};

template <class T>
struct RoundCells {
  Mesh mesh;
  Points<T> target;

  ISOKERN_INLINE void operator()(std::int64_t point) const {
    for (int c = 0; c < mesh.components; ++c) {
      Cell total{};
      for (int copy = 0; copy < mesh.copies; ++copy)
        total.join(mesh.cells[(copy * mesh.size + point) * mesh.components + c]);
      if (total.low == 0 && total.high == 0) continue;
      T& value = target(mesh.first + point, c);
      value = plus_cell(value, total, mesh.unit_exponent);
    }
  }
};

struct JoinCells {
  const Cell* from;
  Cell* to;

  ISOKERN_INLINE void operator()(std::int64_t cell) const { to[cell].join(from[cell]); }
};

}  // namespace isokern::detail::layout

// Where the terms of each sum come from. common/exact/team_sums.hpp says what such an object has.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/src/common/exact/batch.hpp"
#include "core/src/common/tiling.hpp"
#include "core/src/layout/dense/groups.hpp"
#include "core/src/layout/indexed/indices.hpp"

namespace isokern::detail::layout {

/// A longer batch would sum fewer terms of unlike size in one double.
template <class Space>
inline constexpr int packs_per_batch = std::min(backend::Tuning<Space>::packs_per_step, 16);

/// The elements of one array, or the products of those of two.
template <class Space, class T, int Factors>
struct ArrayTerms {
  using Value = T;
  using Tile = RowTile<Space, T, packs_per_batch<Space>>;
  using Batch = exact::Batch<T, Tile::lanes, Tile::packs>;
  static constexpr int factors = Factors;
  static constexpr int sums = 1;
  static constexpr int registers = Factors == 1 ? 64 : 128;
  static constexpr int item_bytes = Factors * sizeof(Batch);

  Walked<Space, const T, 0> first;
  Walked<Space, const T, 1> second;
  Tiling tiling;

  ArrayTerms(const T* a, const T* b, const Axes& axes)
      : first(a, axes), second(b, axes), tiling(Tiling::of_rows(axes, Tile::warp_columns)) {}

  std::int64_t items() const { return tiling.warps() * Tile::warp; }

  /// The tile that starts `at`, in `copy` if it needs one. Lanes past the end of the row are zero.
  template <class Array>
  ISOKERN_INLINE const Batch& batch_at(const Array& array, const Position& at, Batch& copy) const {
    constexpr int step = Tile::pack_step;
    const std::int64_t offset = array.offset(at);
    const std::int64_t left = tiling.row_length() - at.column;
    if (array.is_wide && left >= (Tile::packs - 1) * step + Tile::lanes) {
      if constexpr (Tile::warp == 1) {
        // A lone thread's tile is one stretch of memory.
        backend::prefetch_ahead<Tile::warp_columns>(array.data + offset);
        return *reinterpret_cast<const Batch*>(array.data + offset);
      } else {
        // No branch lies between these reads, so they are in flight together.
        ISOKERN_UNROLL
        for (int i = 0; i < Tile::packs; ++i)
          copy.packs[i] = backend::load_once<Tile::lanes>(array.data + offset + i * step);
      }
    } else {
      ISOKERN_UNROLL
      for (int i = 0; i < Tile::packs; ++i) {
        copy.packs[i] =
            array.template load<Tile::lanes>(offset + i * step * array.column, left - i * step);
      }
    }
    return copy;
  }

  template <class Adder>
  ISOKERN_INLINE void add(std::int64_t item, Adder (&adders)[sums]) const {
    const Position at = Tile::start(tiling, item);
    Batch copies[Factors];
    const Batch& a = batch_at(first, at, copies[0]);
    if constexpr (Factors == 1) {
      exact::add_batch<exact::digits_of<T>>(a, adders[0]);
    } else {
      exact::add_products(a, batch_at(second, at, copies[1]), adders[0]);
    }
  }
};

template <class Space, class T, int Components>
struct ComponentTerms {
  using Value = T;
  static constexpr int warp = backend::Tuning<Space>::warp_size;
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  using Access = Groups<Space, T, Components, lanes>;
  static constexpr int groups = backend::Tuning<Space>::packs_per_tile;
  static constexpr int warp_points = warp * groups * lanes;
  static constexpr int factors = 1;
  static constexpr int sums = Components;
  static constexpr int registers = 128;
  static constexpr int item_bytes = groups * sizeof(typename Access::Group);

  Points<const T> points;
  PackPlan plan = plan_packs<Space>(points, lanes);

  std::int64_t items() const { return backend::divide_up(points.size, warp_points) * warp; }

  template <class Adder>
  ISOKERN_INLINE void add(std::int64_t item, Adder (&adders)[sums]) const {
    const std::int64_t warps_first = item / warp * warp_points;
    typename Access::Group read[groups];
    if (plan.is_wide && warps_first + warp_points <= points.size) {
      Access::load_whole(points, plan, warps_first + item % warp * lanes, warp * lanes, read);
    } else {
      ISOKERN_UNROLL
      for (int i = 0; i < groups; ++i)
        Access::load_points(points, warps_first + i * warp * lanes + item % warp, warp, read[i]);
    }
    ISOKERN_UNROLL
    for (int c = 0; c < Components; ++c) {
      exact::Batch<T, lanes, groups> batch;
      ISOKERN_UNROLL
      for (int i = 0; i < groups; ++i) {
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane) batch.packs[i][lane] = read[i][c * lanes + lane];
      }
      exact::add_batch<exact::digits_of<T>>(batch, adders[c]);
    }
  }
};

/// A sum writes nothing, so it can check its indices as it goes.
template <class Space, class T, int Components>
struct ListedTerms {
  using Value = T;
  static constexpr int warp = backend::Tuning<Space>::warp_size;
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  static constexpr int packs = Components == 1 ? 4 : 2;
  static constexpr int count = lanes * packs;
  static constexpr int factors = 1;
  static constexpr int sums = Components;
  static constexpr int registers = 80;
  static constexpr int item_bytes = count * sizeof(std::int64_t);

  Points<const T> points;
  Indices indices;

  std::int64_t items() const { return backend::divide_up(indices.size, warp * count) * warp; }

  template <class Adder>
  ISOKERN_INLINE void add(std::int64_t item, Adder (&adders)[sums]) const {
    const std::int64_t first = item / warp * warp * count + item % warp;
    const auto present = static_cast<int>(
        backend::min<std::int64_t>(backend::divide_up(indices.size - first, warp), count));
    std::int64_t index[count];
    if (present == count) {
      indices.read(first, warp, index);
    } else {
      ISOKERN_UNROLL
      for (int i = 0; i < count; ++i) index[i] = i < present ? indices[first + i * warp] : -1;
    }
    exact::Batch<T, lanes, packs> batches[Components];
    int valid = 0;
    ISOKERN_UNROLL
    for (int i = 0; i < count; ++i) {
      const bool is_valid = IndexRange{0, points.size}.holds(index[i]);
      const auto point =
          is_valid ? load_point<Components>(points, index[i]) : Point<T, Components>{};
      for (int c = 0; c < Components; ++c) batches[c].packs[i / lanes][i % lanes] = point.at[c];
      valid += is_valid ? 1 : 0;
    }
    if (valid < present) adders[0].add_to_word(exact::stray_index_word, 1);
    ISOKERN_UNROLL
    for (int c = 0; c < Components; ++c)
      exact::add_batch<exact::digits_of<T>>(batches[c], adders[c]);
  }
};

}  // namespace isokern::detail::layout

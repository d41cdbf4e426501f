// How the fused schedule lays a tile of rows out in scratch memory. The tile's columns are the
// inputs, and then for each stage the outputs, and the slopes where those are kept.
#pragma once

#include "core/src/network/layered/stages.hpp"

namespace isokern::detail::network {

inline constexpr int fused_lanes = 4;

/// A matrix in strips that are one pack wide, so that a step down is the same in every tile.
template <class T>
struct Columns {
  T* data;
  /// One more than the rows, which puts neighbouring strips in different banks.
  int height;

  /// `column` starts a strip.
  ISOKERN_INLINE Columns from(int column) const { return {data + column * height, height}; }
  ISOKERN_INLINE Columns row(int row) const { return {data + row * fused_lanes, height}; }
  /// Within the first row.
  ISOKERN_INLINE T& operator[](int column) const {
    return data[(column & -fused_lanes) * height + (column & (fused_lanes - 1))];
  }
};

struct FusedTiling {
  /// A tile has a multiple of so many rows.
  static constexpr int row_block = 32;

  int rows;
  int columns;
  /// The room for the inputs.
  int inputs;
  /// If not, a hidden stage's slopes follow from its outputs, and its local gradients replace
  /// those.
  bool keeps_slopes;

  /// In the layered schedule, the outputs and the slopes of each stage take the same room.
  ISOKERN_INLINE int outputs_of(const Stage& stage) const {
    return inputs + (stage.first_value >> (keeps_slopes ? 0 : 1));
  }
  ISOKERN_INLINE bool has_slopes(const Stage& stage) const {
    return keeps_slopes || !stage.is_hidden;
  }
  ISOKERN_INLINE int slopes_of(const Stage& stage) const {
    return outputs_of(stage) + (has_slopes(stage) ? stage.pitch : 0);
  }
};

}  // namespace isokern::detail::network

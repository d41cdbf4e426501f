#pragma once

#include <cstdint>

#include "backends/kernel.hpp"

namespace isokern::detail::search {

/// Items are numbered by their rows, and taken a tile at a time.
using Row = std::uint32_t;
inline constexpr int tile_rows = 64;
inline constexpr Row no_item = backend::largest<Row>;
inline constexpr std::int64_t most_items = no_item - tile_rows;

/// Of every `stride`-th tile, those that an earlier stage has not seen, and of those `tiles` from
/// the `first` on. A position counts the rows of these.
struct ItemRange {
  /// The items in the index, and a bit for each that may be found, if not all may.
  std::int64_t size;
  const std::uint64_t* allowed;
  int first;
  int tiles;
  int stride = 1;
  /// The earlier stage has seen one in so many. 0 if there was none.
  int seen_every = 0;

  ISOKERN_INLINE std::int64_t positions() const { return std::int64_t{tiles} * tile_rows; }

  ISOKERN_INLINE std::int64_t tile(int number) const {
    const auto at = static_cast<unsigned>(first + number);
    return std::int64_t{seen_every == 0 ? at : at + at / (seen_every - 1) + 1} * stride;
  }

  /// It may lie past the last item.
  ISOKERN_INLINE std::int64_t row(std::int64_t position) const {
    return tile(static_cast<int>(position / tile_rows)) * tile_rows + position % tile_rows;
  }

  /// A bit for each row of a tile that exists and may be found.
  ISOKERN_INLINE std::uint64_t wanted_in(std::int64_t of_tile) const {
    const std::int64_t missing = backend::max<std::int64_t>((of_tile + 1) * tile_rows - size, 0);
    return ~std::uint64_t{0} >> missing & (allowed ? allowed[of_tile] : ~std::uint64_t{0});
  }
  ISOKERN_INLINE bool wants(std::int64_t of_row) const {
    return (wanted_in(of_row / tile_rows) >> of_row % tile_rows & 1) != 0;
  }
};

}  // namespace isokern::detail::search

// Sums each item's squares, for either dense layout. They are summed in T over a short chunk of
// columns and in double across chunks, so the error does not grow with the dimension.
//
// A GPU's teams each take a small piece and end: launched in order, they sweep memory in order, and
// that is 3% faster than teams that stay and drift apart.
#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/search/views/scorer.hpp"

namespace isokern::detail::search {

/// Running squares, one pair a lane.
template <class T, int Lanes>
struct LaneSquares {
  backend::Pack<T, Lanes> distance{};
  backend::Pack<T, Lanes> item{};

  ISOKERN_INLINE void add(int lane, const Ratio<T>& ratio, T centre, T query) {
    const T difference = ratio.difference(centre, query);
    backend::add_product(distance[lane], difference, difference);
    backend::add_product(item[lane], centre, centre);
  }
};

/// For items that lie along rows. A few threads share each row, and then a thread apiece turns
/// the team's sums into scores. On every backend, a chunk has a partial sum for each place in 256
/// bytes, and those are joined in groups of 16 bytes.
template <class Space, class T>
struct SumAlongRows {
  using Team = backend::Team<Space>;
  static constexpr int registers = 48;
  static constexpr bool fuses = true;
  static constexpr int groups = 16;
  static constexpr int group_lanes = 16 / sizeof(T);
  static constexpr int row_threads = std::min(groups, backend::Tuning<Space>::warp_size);
  static constexpr int own_groups = groups / row_threads;
  static constexpr int lanes = own_groups * group_lanes;
  static constexpr int pack_step = row_threads * lanes;
  static constexpr int chunk_bytes = 1024;
  static constexpr int chunk_columns = chunk_bytes / sizeof(T);
  static constexpr int rows_per_step = Team::size / row_threads;
  static constexpr int turns = 4;
  static constexpr int team_rows = turns * rows_per_step;
  using Pack = backend::Pack<T, lanes>;

  struct Scratch {
    T distances[team_rows];
    T squares[team_rows];
  };

  Scorer<T> scorer;
  bool is_wide;

  ISOKERN_INLINE static void add(LaneSquares<T, lanes>& sums, const Ratio<T>& ratio,
                                 const Pack& centre, const Pack& query) {
    ISOKERN_SIMD
    for (int lane = 0; lane < lanes; ++lane) sums.add(lane, ratio, centre[lane], query[lane]);
  }

  /// This thread's part of one chunk of a row.
  ISOKERN_INLINE LaneSquares<T, lanes> sum_chunk(std::int64_t row, T spread, std::int64_t chunk,
                                                 int row_rank) const {
    const Matrix<const T>& centres = scorer.items.centres;
    const Vector<const T>& query = scorer.query;
    const std::int64_t first = chunk + row_rank * lanes;
    const std::int64_t last = backend::min(query.size, chunk + chunk_columns);
    LaneSquares<T, lanes> sums;
    if (row_threads > 1 && is_wide && last - chunk == chunk_columns) {
      // All reads start before the ratio has to wait for the spread.
      Pack packs[chunk_columns / pack_step];
      ISOKERN_UNROLL
      for (int k = 0; k < chunk_columns; k += pack_step) {
        packs[k / pack_step] =
            backend::load_once<lanes>(centres.data + row * centres.row_stride + first + k);
      }
      const Ratio<T> ratio = scorer.ratio(spread);
      ISOKERN_UNROLL
      for (int k = 0; k < chunk_columns; k += pack_step) {
        add(sums, ratio, packs[k / pack_step], backend::load_wide<lanes>(query.data + first + k));
      }
      return sums;
    }
    const Ratio<T> ratio = scorer.ratio(spread);
    std::int64_t k = first;
    for (; is_wide && k + lanes <= last; k += pack_step) {
      add(sums, ratio, backend::load_once<lanes>(centres.data + row * centres.row_stride + k),
          backend::load_wide<lanes>(query.data + k));
    }
    // Unrolled, this takes so many registers that the fast path above spills.
    ISOKERN_NO_UNROLL
    for (; k < last; k += pack_step) {
      add(sums, ratio,
          backend::load_some<lanes>(centres.data, centres.offset(row, k), centres.column_stride,
                                    last - k),
          backend::load_some<lanes>(query.data, k * query.stride, query.stride, last - k));
    }
    return sums;
  }

  /// The whole team must call. A row past the end stands for the last one.
  ISOKERN_INLINE void sum_row(const Team& team, Scratch& scratch, int in_team) const {
    const std::int64_t row = backend::min(team.index() * team_rows + in_team, scorer.size() - 1);
    const int row_rank = team.rank() % row_threads;
    const T spread = scorer.items.spreads(row, 0);
    backend::Pack<double, own_groups> distances{};
    backend::Pack<double, own_groups> squares{};
    ISOKERN_NO_UNROLL
    for (std::int64_t chunk = 0; chunk < scorer.query.size; chunk += chunk_columns) {
      const LaneSquares<T, lanes> sums = sum_chunk(row, spread, chunk, row_rank);
      distances += pair_up<own_groups>(sums.distance, Add());
      squares += pair_up<own_groups>(sums.item, Add());
    }
    const T whole_distance = add_partials<row_threads>(team, backend::converted<T>(distances));
    const T whole_square = add_partials<row_threads>(team, backend::converted<T>(squares));
    if (row_rank != 0) return;
    scratch.distances[in_team] = whole_distance;
    scratch.squares[in_team] = whole_square;
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    const std::int64_t first = team.index() * team_rows;
    const auto rows =
        static_cast<int>(backend::min<std::int64_t>(team_rows, scorer.size() - first));
    // Read now, so that the team does not wait for memory again at its end.
    auto scalars = scorer.scalars(first + backend::min(team.rank(), rows - 1));
    ISOKERN_NO_UNROLL
    for (int in_team = team.rank() / row_threads; in_team < team_rows; in_team += rows_per_step) {
      sum_row(team, scratch, in_team);
      team.barrier();
    }
    for (int i = team.rank(); i < rows; i += Team::size) {
      if (i != team.rank()) scalars = scorer.scalars(first + i);
      scorer.finish(first + i, scalars, scratch.distances[i], scratch.squares[i]);
    }
  }
};

/// For items that lie down columns. Each lane of a thread owns a row.
template <class Space, class T>
struct SumDownColumns {
  using Team = backend::Team<Space>;
  static constexpr int registers = 128;
  static constexpr bool fuses = true;
  static constexpr int columns_per_step = 8;
  static constexpr int chunk_columns = 32;
  static constexpr int lanes =
      backend::pack_lanes<Space, T> * backend::Tuning<Space>::packs_per_step / columns_per_step;
  static constexpr int team_rows = Team::size * lanes;
  using Pack = backend::Pack<T, lanes>;

  struct Ratios {
    Pack high;
    Pack low;
  };

  Scorer<T> scorer;
  bool is_wide;

  template <int Count, bool IsWide>
  ISOKERN_INLINE void add_columns(std::int64_t row, std::int64_t first, const Ratios& ratios,
                                  LaneSquares<T, lanes>& sums) const {
    const Matrix<const T>& centres = scorer.items.centres;
    Pack packs[Count];
    ISOKERN_UNROLL
    for (int i = 0; i < Count; ++i) {
      const std::int64_t offset = centres.offset(row, first + i);
      packs[i] = IsWide ? backend::load_once<lanes, columns_per_step>(centres.data + offset)
                        : backend::load_run<lanes>(centres.data, offset, centres.row_stride,
                                                   centres.rows - row, is_wide);
    }
    ISOKERN_UNROLL
    for (int i = 0; i < Count; ++i) {
      const T query = scorer.query[first + i];
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane)
        sums.add(lane, {ratios.high[lane], ratios.low[lane]}, packs[i][lane], query);
    }
  }

  ISOKERN_INLINE LaneSquares<T, lanes> sum_chunk(const Team& team, std::int64_t first,
                                                 const Ratios& ratios) const {
    const std::int64_t row = team.thread() * lanes;
    const std::int64_t last = backend::min(first + chunk_columns, scorer.query.size);
    const bool is_whole = is_wide && (team.index() + 1) * team_rows <= scorer.size();
    LaneSquares<T, lanes> sums;
    std::int64_t k = first;
    ISOKERN_NO_UNROLL
    for (; k + columns_per_step <= last; k += columns_per_step) {
      if (is_whole) {
        add_columns<columns_per_step, true>(row, k, ratios, sums);
      } else {
        add_columns<columns_per_step, false>(row, k, ratios, sums);
      }
      // For speed alone, as keep_pace explains.
      team.barrier();
    }
    ISOKERN_NO_UNROLL
    for (; k < last; ++k) add_columns<1, false>(row, k, ratios, sums);
    return sums;
  }

  ISOKERN_INLINE void operator()(const Team& team) const {
    const std::int64_t row = team.thread() * lanes;
    typename Scorer<T>::Scalars scalars[lanes];
    ISOKERN_UNROLL
    for (int lane = 0; lane < lanes; ++lane)
      scalars[lane] = scorer.scalars(backend::min(row + lane, scorer.size() - 1));
    Ratios ratios;
    ISOKERN_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      const Ratio<T> ratio = scorer.ratio(scalars[lane].spread);
      ratios.high[lane] = ratio.high;
      ratios.low[lane] = ratio.low;
    }
    LaneSquares<double, lanes> totals;
    for (std::int64_t first = 0; first < scorer.query.size; first += chunk_columns) {
      const LaneSquares<T, lanes> sums = sum_chunk(team, first, ratios);
      totals.distance += sums.distance;
      totals.item += sums.item;
    }
    ISOKERN_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      if (row + lane >= scorer.size()) break;
      scorer.finish(row + lane, scalars[lane], totals.distance[lane], totals.item[lane]);
    }
  }
};

}  // namespace isokern::detail::search

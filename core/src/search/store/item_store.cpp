#include "core/src/search/store/item_store.hpp"

#include <algorithm>

#include "backends/runtime/buffer.hpp"
#include "core/src/common/reductions.hpp"
#include "core/src/search/parameters.hpp"

namespace isokern::detail::search {
namespace {

/// A warp to a row. It writes past the index's end, so an invalid row spoils nothing.
template <class Space, class T>
struct CopyItems {
  using Result = First;
  static constexpr int warp = backend::Tuning<Space>::warp_size;

  Batch<T> batch;
  Rows<T> to;
  std::int64_t first;

  ISOKERN_INLINE bool copy_row(std::int64_t row, int lane) const {
    const bool is_valid = copy_moments<warp>(lane, batch, row, to, first + row);
    if (lane != 0) return is_valid;
    const T log_weight = batch.has_weights ? batch.log_weights[row] : 0;
    if (to.log_weights.columns > 0) to.log_weights(first + row, 0) = log_weight;
    return is_valid && is_valid_log_weight(log_weight);
  }

  ISOKERN_INLINE First operator()(backend::Share share) const {
    First invalid;
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      if (!copy_row(item / warp, static_cast<int>(item % warp))) invalid.note(item / warp);
    }
    return invalid;
  }
};

template <class Value>
struct GatherRows {
  Matrix<Value> from;
  const Row* rows;
  Value* to;

  ISOKERN_INLINE void operator()(std::int64_t at) const {
    to[at] = from(rows[at / from.columns], at % from.columns);
  }
};

}  // namespace

template <class Space, class T>
ItemStore<Space, T>::ItemStore(std::int64_t dimension, const IndexKind& kind)
    : features_(kind.variances == Variances::diagonal ? 2 : 1) {
  const std::int64_t each = kind.metric ? 0 : 1;
  const std::int64_t stored = backend::divide_up(dimension, row_alignment) * row_alignment;
  arrays_.rows = {static_cast<int>(dimension), unplaced<T>(0, stored),
                  unplaced<T>(0, kind.variances == Variances::diagonal ? stored : each),
                  unplaced<T>(0, each)};
}

template <class Space, class T>
auto ItemStore<Space, T>::unplaced_arrays(std::int64_t capacity) const -> Arrays {
  const int dimension = rows().dimension;
  return {{dimension, unplaced<T>(capacity, rows().means.columns),
           unplaced<T>(capacity, rows().variances.columns),
           unplaced<T>(capacity, rows().log_weights.columns)},
          unplaced<std::int64_t>(capacity, 1),
          Frame::unplaced_for(dimension),
          ItemCodes::unplaced_for(capacity, dimension, features_, 1)};
}

template <class Space, class T>
bool ItemStore<Space, T>::try_reserve(const Space& exec, std::int64_t capacity) {
  if (capacity <= this->capacity()) return true;
  if (capacity > most_items) return false;
  Arrays grown = unplaced_arrays(capacity);
  Workspace<Space> memory;
  try {
    divide_workspace(exec, memory, grown.rows.means, grown.rows.variances, grown.rows.log_weights,
                     grown.ids, grown.frame.axes, grown.codes.codes.planes, grown.codes.terms);
  } catch (const Error&) {
    return false;
  }
  grown.for_each_with(arrays_, [&](const auto& to, const auto& from) {
    backend::Transfer<Space>::bytes_on_device(exec, to.data, from.data,
                                              size_ * to.columns * sizeof(*to.data));
  });
  arrays_ = grown;
  memory_ = std::move(memory);
  ++version_;
  return true;
}

template <class Space, class T>
void ItemStore<Space, T>::make_room(const Space& exec, const Call& call, std::int64_t more) {
  const std::int64_t needed = size_ + more;
  const std::string found = "bring the index to " + std::to_string(needed) + " rows";
  if (needed > most_items) call.fail("items", found, "at most " + std::to_string(most_items));
  if (needed <= capacity() || try_reserve(exec, std::max(needed, capacity() + capacity() / 2)) ||
      try_reserve(exec, needed))
    return;
  call.fail("items", found + ", for which memory ran out",
            "no more than fit; reserve() spares the copy that growing takes", ErrorKind::memory);
}

template <class Space, class T>
void ItemStore<Space, T>::append(const Space& exec, const Call& call, const Batch<T>& batch,
                                 std::int64_t first_row) {
  using Copy = CopyItems<Space, T>;
  const First invalid =
      backend::ordered_reduce(exec, "isokern::search::copy_items", batch.centres.rows * Copy::warp,
                              rows().dimension * sizeof(T), Copy{batch, rows(), size_});
  if (invalid.found())
    Parameters<Space, T>{exec, call, batch, Role::items, first_row}.fail_at(invalid.position);
  size_ += batch.centres.rows;
}

template <class Space, class T>
void ItemStore<Space, T>::truncate(std::int64_t size) {
  if (size < size_) ++version_;
  size_ = size;
}

// Rows move down a block at a time, through the workspace, so this takes no second copy of them.
template <class Space, class T>
void ItemStore<Space, T>::remove(const Space& exec, const std::vector<std::uint64_t>& bits,
                                 Workspace<Space>& workspace, std::int64_t block_rows) {
  using Transfer = backend::Transfer<Space>;
  const auto is_removed = [&](std::int64_t row) {
    return (bits[row / tile_rows] >> row % tile_rows & 1) != 0;
  };
  std::int64_t kept = 0;
  while (kept < size_ && !is_removed(kept)) ++kept;
  block_rows = std::min(block_rows, size_ - kept);
  Arrays block = unplaced_arrays(block_rows);
  auto listed = unplaced<Row>(block_rows, 1);
  divide_workspace(exec, workspace, block.rows.means, block.rows.variances, block.rows.log_weights,
                   block.ids, listed);
  std::vector<Row> moved;
  moved.reserve(block_rows);
  for (std::int64_t row = kept; row < size_; kept += static_cast<std::int64_t>(moved.size())) {
    for (moved.clear(); row < size_ && static_cast<std::int64_t>(moved.size()) < block_rows;
         ++row) {
      if (!is_removed(row)) moved.push_back(static_cast<Row>(row));
    }
    Transfer::to_device(exec, listed.data, moved);
    arrays_.for_each_with(block, [&](const auto& own, const auto& staged) {
      using Value = std::remove_reference_t<decltype(*own.data)>;
      const std::int64_t values = static_cast<std::int64_t>(moved.size()) * own.columns;
      backend::for_each(exec, "isokern::search::gather_rows", values,
                        GatherRows<Value>{own, listed.data, staged.data});
      Transfer::bytes_on_device(exec, own.data + kept * own.columns, staged.data,
                                values * sizeof(Value));
    });
  }
  truncate(kept);
}

#define ISOKERN_INSTANTIATE(Space, T) template class ItemStore<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search

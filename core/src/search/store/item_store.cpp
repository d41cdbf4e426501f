#include "core/src/search/index/item_store.hpp"

#include <algorithm>
#include <cmath>

#include "backends/runtime/buffer.hpp"
#include "core/src/common/divide_workspace.hpp"
#include "core/src/common/reductions.hpp"
#include "core/src/search/parameters.hpp"

namespace isokern::detail::search {
namespace {

/// The mean of some rows, spread over the batch.
template <class T>
struct FindOrigin {
  Batch<T> batch;
  T* origin;

  ISOKERN_INLINE void operator()(std::int64_t k) const {
    const std::int64_t samples = backend::min<std::int64_t>(batch.centres.rows, 64);
    double mean = 0;
    for (std::int64_t sample = 0; sample < samples; ++sample) {
      mean += Moments<T>::at(batch, sample * batch.centres.rows / samples, k).mean /
              static_cast<double>(samples);
    }
    origin[k] = static_cast<T>(mean);
  }
};

/// A warp to a row. It writes past the index's end, so an invalid row spoils nothing.
template <class Space, class T>
struct CopyItems {
  using Result = First;
  static constexpr int warp = backend::Tuning<Space>::warp_size;

  Batch<T> batch;
  ItemArrays<T> to;
  std::int64_t first_id;

  ISOKERN_INLINE bool copy_row(const backend::Team<Space>& team, std::int64_t row, int lane) const {
    const std::int64_t id = first_id + row;
    bool is_valid = true;
    double square = 0;
    double centred_square = 0;
    for (std::int64_t k = lane; k < to.dimension; k += warp) {
      const Moments<T> item = Moments<T>::at(batch, row, k);
      is_valid &= item.is_valid();
      to.means[id * to.dimension + k] = item.mean;
      if (k < to.variances_each) to.variances[id * to.variances_each + k] = item.variance;
      const double mean = item.mean;
      square += mean * mean;
      centred_square += (mean - to.origin[k]) * (mean - to.origin[k]);
    }
    const double length = std::sqrt(backend::warp_sum<warp>(team, square));
    centred_square = backend::warp_sum<warp>(team, centred_square);
    if (lane != 0) return is_valid;
    const bool can_be_screened =
        length + std::sqrt(centred_square) < screened_length<T> &&
        to.variances[id * to.variances_each] * backend::epsilon<T> >= backend::least_normal<T>;
    to.log_weights[id] = batch.has_weights ? batch.log_weights[row] : 0;
    to.lengths[id] = static_cast<T>(length);
    to.centred_squares[id] =
        can_be_screened ? static_cast<T>(centred_square) : backend::not_a_number<T>;
    return is_valid && is_valid_log_weight(to.log_weights[id]);
  }

  ISOKERN_INLINE First operator()(const backend::Team<Space>& team, backend::Share share) const {
    First invalid;
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      if (!copy_row(team, item / warp, static_cast<int>(item % warp))) invalid.note(item / warp);
    }
    return invalid;
  }
};

}  // namespace

template <class Space, class T>
ItemStore<Space, T>::ItemStore(std::int64_t dimension, Variances variances)
    : arrays_{dimension, variances == Variances::diagonal ? dimension : 1,
              variances == Variances::diagonal} {}

template <class Space, class T>
bool ItemStore<Space, T>::try_reserve(const Space& exec, std::int64_t capacity) {
  if (capacity <= capacity_) return true;
  constexpr std::int64_t beyond_any_memory = std::int64_t{1} << 56;
  if (capacity > beyond_any_memory / arrays_.dimension) return false;
  auto means = unplaced<T>(capacity, arrays_.dimension);
  auto variances = unplaced<T>(capacity, arrays_.variances_each);
  auto log_weights = unplaced<T>(capacity, 1);
  auto lengths = log_weights;
  auto centred_squares = log_weights;
  auto origin = unplaced<T>(1, arrays_.dimension);
  Workspace<Space> memory;
  try {
    divide_workspace(exec, memory, means, variances, log_weights, lengths, centred_squares, origin);
  } catch (const Error&) {
    return false;
  }
  const auto move = [&](T*& old, const Matrix<T>& to) {
    backend::Transfer<Space>::bytes_on_device(exec, to.data, old,
                                              std::min(size_, to.rows) * to.columns * sizeof(T));
    old = to.data;
  };
  move(arrays_.means, means);
  move(arrays_.variances, variances);
  move(arrays_.log_weights, log_weights);
  move(arrays_.lengths, lengths);
  move(arrays_.centred_squares, centred_squares);
  move(arrays_.origin, origin);
  memory_ = std::move(memory);
  capacity_ = capacity;
  return true;
}

template <class Space, class T>
void ItemStore<Space, T>::make_room(const Space& exec, const Call& call, std::int64_t more) {
  const std::int64_t needed = size_ + more;
  if (needed <= capacity_ || try_reserve(exec, std::max(needed, capacity_ + capacity_ / 2)) ||
      try_reserve(exec, needed))
    return;
  call.fail("items",
            "bring the index to " + std::to_string(needed) + " rows, for which memory ran out",
            "no more than fit; reserve() spares the copy that growing takes", ErrorKind::memory);
}

template <class Space, class T>
void ItemStore<Space, T>::append(const Space& exec, const Call& call, const Batch<T>& batch,
                                 std::int64_t first_row) {
  using Copy = CopyItems<Space, T>;
  const std::int64_t rows = batch.centres.rows;
  if (rows == 0) return;
  if (size_ == 0)
    backend::for_each(exec, "isokern::search::find_origin", arrays_.dimension,
                      FindOrigin<T>{batch, arrays_.origin});
  const First invalid =
      backend::ordered_reduce(exec, "isokern::search::copy_items", rows * Copy::warp,
                              arrays_.dimension * sizeof(T), Copy{batch, arrays_, size_});
  if (invalid.found())
    Parameters<Space, T>{exec, call, batch, Role::items, first_row}.fail_at(invalid.position);
  size_ += rows;
}

#define ISOKERN_INSTANTIATE(Space, T) template class ItemStore<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search

// The first and last kernels for a group of queries.
#pragma once

#include <cstdint>

#include "core/src/common/reductions.hpp"
#include "core/src/search/index/screen.hpp"
#include "core/src/search/parameters.hpp"

namespace isokern::detail::search {

/// A warp to a query, and to each column that pads the product.
template <class Space, class T>
struct PrepareQueries {
  static constexpr int warp = backend::Tuning<Space>::warp_size;

  Batch<T> batch;
  std::int64_t first;
  ItemArrays<T> items;
  QueryGroup<T> group;

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, std::int64_t item) const {
    // Between these, a sum of two variances is a normal number.
    constexpr T least_plain = backend::least_normal<T>;
    constexpr T greatest_plain = backend::largest<T> * backend::epsilon<T> / 8;
    const auto query = static_cast<int>(item / warp);
    const bool is_padding = query >= group.count;
    double square = 0;
    double centred_square = 0;
    double along_origin = 0;
    int extremes = 0;
    int faults = 0;
    for (std::int64_t k = item % warp; k < group.means.columns; k += warp) {
      const bool is_real = k < items.dimension && !is_padding;
      const Moments<T> asked = is_real ? Moments<T>::at(batch, first + query, k) : Moments<T>{};
      if (!is_padding) group.means(query, k) = asked.mean;
      if (group.variances.rows > 0) group.variances(query, k) = asked.variance;
      square += double{asked.mean} * asked.mean;
      extremes +=
          is_real && (asked.variance < least_plain || asked.variance > greatest_plain) ? 1 : 0;
      faults += is_real && !asked.is_valid() ? 1 : 0;
      if (k >= group.centred.rows) continue;
      const T centred = is_real ? asked.mean - items.origin[k] : 0;
      group.centred(k, query) = centred;
      centred_square += double{centred} * centred;
      along_origin += double{centred} * items.origin[k];
    }
    QueryState<T> state{};
    state.square = backend::warp_sum<warp>(team, square);
    state.has_extreme_variance = backend::warp_sum<warp>(team, extremes) > 0;
    state.is_valid = backend::warp_sum<warp>(team, faults) == 0;
    prepare_screen(state, backend::warp_sum<warp>(team, centred_square),
                   backend::warp_sum<warp>(team, along_origin),
                   static_cast<double>(items.dimension));
    if (item % warp != 0 || is_padding) return;
    state.variance = Moments<T>::at(batch, first + query, 0).variance;
    group.states[query] = state;
  }
};

template <class T>
struct DeliverHits {
  using Result = First;
  QueryGroup<T> group;
  std::int64_t first;
  Matrix<T> scores;
  Matrix<std::int64_t> ids;

  ISOKERN_INLINE First operator()(backend::Share share) const {
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      const std::int64_t query = item / ids.columns;
      const std::int64_t place = item % ids.columns;
      if (!group.states[query].is_valid) return {first + query};
      const Hit<T> hit = place < group.states[query].hits ? group.hits(query, place) : Hit<T>{};
      scores(first + query, place) = hit.score;
      ids(first + query, place) = hit.id;
    }
    return {};
  }
};

}  // namespace isokern::detail::search

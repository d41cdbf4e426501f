// The kernels that propose the items of a range that might beat each query's threshold, and those
// that prepare for them.
#pragma once

#include "core/src/search/select/query_group.hpp"

namespace isokern::detail::search {

/// Above this, sums of two planes could overflow an int.
inline constexpr int most_fine_features = 1 << 16;

/// Sets a frame from a sample of the first `size` items. `normalizes` takes them as unit vectors.
template <class Space, class T>
void find_frame(const Space& exec, const Rows<T>& items, std::int64_t size, bool normalizes,
                const Frame& frame);

/// Writes the codes of a range's items, from tile `first_tile` of `to` on.
template <class Space, class T>
void encode_items(const Space& exec, FormulaId formula, const Rows<T>& items,
                  const ItemRange& range, const Frame& frame, const ItemCodes& to,
                  std::int64_t first_tile);

template <class Space>
void encode_queries(const Space& exec, const QueryGroup& queries, const Frame& frame);

/// `holds_all` says that the codes are those of the whole index, and not of the range alone.
template <class Space>
void screen_codes(const Space& exec, const ItemCodes& items, bool holds_all,
                  const QueryGroup& queries, const ItemRange& range);

/// Fills in the range's part of the queries' Survey, from the codes of the whole index.
template <class Space>
void survey_codes(const Space& exec, const ItemCodes& items, const QueryGroup& queries,
                  const ItemRange& range);

/// These two serve the overlap of diagonal Gaussians, which has no codes.
template <class Space>
void prepare_estimates(const Space& exec, const QueryGroup& queries);

template <class Space, class T>
void screen_estimates(const Space& exec, const Rows<T>& items, const QueryGroup& queries,
                      const ItemRange& range);

}  // namespace isokern::detail::search

// Checks the Gaussians that a caller gives, and words what is wrong with them.
#pragma once

#include <cstdint>
#include <string>

#include "core/src/common/call.hpp"
#include "core/src/search/formulas.hpp"
#include "isokern/gaussians.hpp"

namespace isokern::detail::search {

/// A variance and a mean as an index keeps them.
template <class T>
struct Moments {
  T variance;
  T mean;

  ISOKERN_INLINE static Moments at(const Batch<T>& batch, std::int64_t row, std::int64_t k) {
    const double variance = variance_of(batch.form, batch.spreads(row, k));
    return {static_cast<T>(variance),
            static_cast<T>(batch.centres(row, k) * mean_factor(batch.form, variance))};
  }

  ISOKERN_INLINE bool has_valid_variance() const {
    return variance > 0 && backend::is_finite(variance);
  }
  ISOKERN_INLINE bool is_valid() const { return has_valid_variance() && backend::is_finite(mean); }
};

/// The shapes of a search's results, of which each query's first `most_found` may be hits.
template <class T>
void check_results(const Call& call, std::int64_t queries, const Matrix<T>& scores,
                   const Matrix<std::int64_t>& ids, std::int64_t most_found) {
  constexpr std::int64_t k_limit = 1 << 28;
  call.check_extents(Argument("scores", scores), queries, scores.columns, "queries x k");
  call.check_extents(Argument("ids", ids), queries, scores.columns, "the shape of scores");
  if (most_found > k_limit)
    call.fail("scores", "has " + std::to_string(scores.columns) + " columns", "at most 2^28");
}

inline Argument flags_argument(const Matrix<const std::uint8_t>& allowed) {
  return {"options.allowed",
          Vector<const std::uint8_t>{allowed.data, allowed.rows, allowed.row_stride}};
}

enum class Role { items, queries };

const char* valid_spread_text(Form form);

template <class Space, class T>
struct Parameters {
  const Space& exec;
  const Call& call;
  const Batch<T>& batch;
  Role role;
  /// What the caller calls the batch's first row.
  std::int64_t first_row = 0;

  /// Also that the outputs overlap neither them nor each other.
  void check_shapes(std::int64_t dimension, Arguments outputs) const;
  void check_moments() const;

  /// `prefix` names an element up to its last index.
  void check_finite(const std::string& prefix, const Vector<const T>& values) const;

  /// Says what is wrong with a row that is known to be invalid.
  [[noreturn]] void fail_at(std::int64_t row) const;

  std::string centres_name() const;
  std::string spreads_name() const;
};

}  // namespace isokern::detail::search

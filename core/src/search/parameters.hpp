// Checks the Gaussians and vectors that a caller gives, and words what is wrong with them.
#pragma once

#include <cstdint>
#include <string>

#include "backends/kernel.hpp"
#include "core/src/common/call.hpp"
#include "core/src/search/store/arrays.hpp"
#include "isokern/gaussians.hpp"

namespace isokern::detail::search {

ISOKERN_INLINE double variance_of(Form form, double spread) {
  return form == Form::natural ? -0.5 / spread : spread;
}

/// What a centre is multiplied by to give the mean.
ISOKERN_INLINE double mean_factor(Form form, double variance) {
  return form == Form::natural ? variance : 1.0;
}

/// For an a, the bound keeps the variance finite without dividing.
ISOKERN_INLINE bool is_valid_spread(Form form, double spread) {
  return backend::is_finite(spread) &&
         (form == Form::natural ? spread <= -backend::least_normal<double> : spread > 0);
}

ISOKERN_INLINE bool is_valid_log_weight(double log_weight) {
  return log_weight < backend::infinity<double>;
}

/// No product of two vectors overflows a double, and no direction's square underflows.
inline constexpr double largest_component = 1e150;
inline constexpr double least_direction = 1e-150;

/// Whether a row of directions has none. Other rows need none.
template <class T>
ISOKERN_INLINE bool lacks_direction(const Batch<T>& batch, std::int64_t row) {
  if (batch.kind != RowKind::directions) return false;
  for (std::int64_t k = 0; k < batch.centres.columns; ++k) {
    if (!(std::fabs(batch.centres(row, k)) < least_direction)) return false;
  }
  return true;
}

/// A variance and a mean as an index keeps them. A vector's component that is too large is NaN.
template <class T>
struct Moments {
  T variance;
  T mean;

  ISOKERN_INLINE static Moments at(const Batch<T>& batch, std::int64_t row, std::int64_t k) {
    if (batch.kind != RowKind::gaussians) {
      const T value = batch.centres(row, k);
      return {1, std::fabs(value) <= largest_component ? value : backend::not_a_number<T>};
    }
    const double variance = variance_of(batch.form, batch.spreads(row, k));
    return {static_cast<T>(variance),
            static_cast<T>(batch.centres(row, k) * mean_factor(batch.form, variance))};
  }

  ISOKERN_INLINE bool has_valid_variance() const {
    return variance > 0 && backend::is_finite(variance);
  }
  ISOKERN_INLINE bool is_valid() const { return has_valid_variance() && backend::is_finite(mean); }
};

/// Copies a row's moments and pads it with zeros, as thread `rank` of `Threads`. Returns whether
/// this thread's part is valid.
template <int Threads, class T, class Kept>
ISOKERN_INLINE bool copy_moments(int rank, const Batch<T>& batch, std::int64_t row,
                                 const Rows<Kept>& to, std::int64_t to_row) {
  bool is_valid = rank != 0 || !lacks_direction(batch, row);
  for (int k = rank; k < to.means.columns; k += Threads) {
    const auto moments = k < to.dimension ? Moments<T>::at(batch, row, k) : Moments<T>{};
    is_valid &= k >= to.dimension || moments.is_valid();
    to.means(to_row, k) = moments.mean;
    if (k < to.variances.columns) to.variances(to_row, k) = moments.variance;
  }
  return is_valid;
}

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

/// Refuses a value that Score does not name.
void check_score(const Call& call, Score score);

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

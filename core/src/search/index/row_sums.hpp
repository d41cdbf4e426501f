// What one thread sums along an item's row, for isotropic and for diagonal variances.
#pragma once

#include <cmath>

#include "backends/kernel.hpp"

namespace isokern::detail::search {

/// The sum of squared differences, each over its variance if those are diagonal; and then the sum
/// of the variances' logarithms.
template <class T>
struct RowSums {
  T distance = 0;
  double logarithm = 0;
};

/// Takes up to 16 packs. A longer row takes several, so the error grows little with its length.
template <class T, int Lanes, bool IsDiagonal>
class LaneSums {
  using Pack = backend::Pack<T, Lanes>;
  using Binade = backend::Binade<T>;

 public:
  static constexpr int most_packs = 16;

  ISOKERN_INLINE void add(const Pack& mean, const Pack& query_mean) {
    ISOKERN_SIMD
    for (int lane = 0; lane < Lanes; ++lane) {
      const T difference = mean[lane] - query_mean[lane];
      backend::add_product(distance_[lane], difference, difference);
    }
  }

  /// Multiplies variances in place of adding their logarithms. A query's is 0 past the row's end.
  ISOKERN_INLINE void add(const Pack& mean, const Pack& query_mean, const Pack& variance,
                          const Pack& query_variance) {
    ISOKERN_SIMD
    for (int lane = 0; lane < Lanes; ++lane) {
      const T difference = mean[lane] - query_mean[lane];
      const T s = query_variance[lane] == 0 ? T{1} : query_variance[lane] + variance[lane];
      backend::add_product(distance_[lane], difference, backend::quick_quotient(difference, s));
      mantissa_[lane] *= Binade::mantissa(s);
      exponent_[lane] += Binade::exponent(s);
    }
  }

  ISOKERN_INLINE void add_to(RowSums<T>& sums) const {
    sums.distance += backend::lane_sum(distance_);
    if (!IsDiagonal) return;
    double product = 1;
    ISOKERN_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) product *= mantissa_[lane];
    // The mantissa's logarithm is under 1, so T holds it as well as it held the products.
    using Whole = backend::Binade<double>;
    sums.logarithm += std::log(static_cast<T>(Whole::mantissa(product))) +
                      backend::log_two * (backend::lane_sum(exponent_) + Whole::exponent(product));
  }

 private:
  Pack distance_{};
  Pack mantissa_ = backend::broadcast<Lanes>(T{1});
  backend::Pack<int, Lanes> exponent_{};
};

}  // namespace isokern::detail::search

#pragma once

#include <array>
#include <type_traits>

namespace isokern {

class Accumulator;

namespace detail::exact {

inline constexpr int long_sum_words = 142;
using LongSum = std::array<unsigned long long, long_sum_words>;

enum class Reading { sum, square_root };

/// The words of an Accumulator, with room to add those of 2^30 others.
LongSum words_of(const Accumulator& accumulator);
Accumulator accumulator_of(const LongSum& words);

}  // namespace detail::exact

/// A sum that is never rounded until it is read, so the order of its terms changes no bit. It is a
/// plain value on the host, of about a kilobyte, and starts at 0. accumulate() adds whole Views.
class Accumulator {
 public:
  Accumulator& operator+=(double term);
  Accumulator& operator+=(const Accumulator& other);
  /// Adds a * b, without rounding it.
  void add_product(double a, double b);

  /// The nearest float or double, and of two the even one. An exact 0 is +0.
  template <class T = double>
  T rounded() const {
    return read<T>(detail::exact::Reading::sum);
  }

  /// The square root, within a unit in the last place, even if the sum itself is too large or small
  /// for T.
  template <class T = double>
  T square_root() const {
    return read<T>(detail::exact::Reading::square_root);
  }

 private:
  friend detail::exact::LongSum detail::exact::words_of(const Accumulator&);
  friend Accumulator detail::exact::accumulator_of(const detail::exact::LongSum&);

  template <class T>
  T read(detail::exact::Reading reading) const {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                  "isokern: expected float or double");
    return read(reading, T{});
  }
  float read(detail::exact::Reading reading, float) const;
  double read(detail::exact::Reading reading, double) const;
  void count_term();
  void carry();

  detail::exact::LongSum words_{};
  int terms_since_carry_ = 0;
};

}  // namespace isokern

// An exact sum in another way than the library's: as a list of long doubles that do not overlap
// (Shewchuk, 1997). Their range holds any product of doubles.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

namespace reference {

class ExactSum {
 public:
  void add(long double term) {
    std::size_t kept = 0;
    for (long double part : parts_) {
      if (std::abs(term) < std::abs(part)) std::swap(term, part);
      const long double high = term + part;
      const long double low = part - (high - term);
      if (low != 0) parts_[kept++] = low;
      term = high;
    }
    parts_.resize(kept);
    if (term != 0) parts_.push_back(term);
  }

  void add_product(long double a, long double b) {
    add(a * b);
    add(std::fma(a, b, -(a * b)));
  }

  long double estimate() const {
    long double total = 0;
    for (const long double part : parts_) total += part;
    return total;
  }

  /// The estimate's nearest T, or the neighbour whose side of the midpoint the truth is on.
  template <class T>
  T rounded() const {
    const auto near = static_cast<T>(estimate());
    for (const T direction : {T{-1}, T{1}}) {
      const T other = std::nextafter(near, direction * std::numeric_limits<T>::infinity());
      if (!std::isfinite(near) || !std::isfinite(other)) continue;
      const long double midpoint = (static_cast<long double>(near) + other) / 2;
      ExactSum beyond = *this;
      beyond.add(-midpoint);
      if (beyond.parts_.empty()) return static_cast<T>(midpoint);
      if (beyond.parts_.back() * direction > 0) return other;
    }
    return near;
  }

 private:
  std::vector<long double> parts_;
};

}  // namespace reference

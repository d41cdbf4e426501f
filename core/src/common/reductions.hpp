// The commonest results of backend::ordered_reduce.
#pragma once

#include <cstdint>

#include "backends/kernel.hpp"

namespace isokern::detail {

/// The result of a plain sum.
struct Total {
  double value = 0;

  ISOKERN_INLINE void join(const Total& other) { value += other.value; }
};

/// The result of a search for the lowest position at which something holds.
struct First {
  static constexpr std::int64_t none = backend::largest<std::int64_t>;
  std::int64_t position = none;

  ISOKERN_INLINE bool found() const { return position != none; }
  ISOKERN_INLINE void note(std::int64_t at) { position = backend::min(position, at); }
  ISOKERN_INLINE void join(const First& other) { note(other.position); }
};

template <class Predicate>
struct FindFirst {
  using Result = First;
  Predicate holds;

  ISOKERN_INLINE First operator()(backend::Share share) const {
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      if (holds(item)) return {item};
    }
    return {};
  }
};

template <class Space, class Predicate>
First find_first(const Space& exec, const char* label, std::int64_t items, const Predicate& holds) {
  return backend::ordered_reduce(exec, label, items, sizeof(double), FindFirst<Predicate>{holds});
}

}  // namespace isokern::detail

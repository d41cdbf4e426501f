#pragma once

#include <cstdint>
#include <type_traits>

#include "core/src/common/reductions.hpp"

namespace isokern::detail {

/// Carries one value through a reduction, which needs no host mirror and no global fence.
template <class Sequence, class T>
struct FetchElement {
  struct Result {
    T value{};
    int is_set = 0;

    ISOKERN_INLINE void join(const Result& other) {
      if (other.is_set != 0) *this = other;
    }
  };
  Sequence sequence;
  std::int64_t position;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    return share.first == 0 ? Result{sequence[position], 1} : Result{};
  }
};

/// Reads sequence[position] from device memory, and so waits for `exec`.
template <class Space, class Sequence>
auto fetch_element(const Space& exec, const Sequence& sequence, std::int64_t position) {
  using Kernel = FetchElement<Sequence, std::decay_t<decltype(sequence[position])>>;
  return backend::ordered_reduce(exec, "isokern::checks::fetch", 1, 1, Kernel{sequence, position})
      .value;
}

}  // namespace isokern::detail

// What the threads of a team can do together. On a CPU a team is one thread, and all of it is free.
#pragma once

#include <cstdint>
#include <type_traits>

#include "backends/atomic.hpp"
#include "backends/compiler.hpp"
#include "backends/pack.hpp"
#include "backends/traits.hpp"

namespace isokern::backend {

template <class Space>
class Team {
 public:
  static constexpr int size = Traits<Space>::team_size;
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;

  ISOKERN_INLINE Team(std::int64_t index, const Member* member) : index_(index), member_(member) {}

  /// Which team of the launch this is.
  ISOKERN_INLINE std::int64_t index() const { return index_; }

  /// Which thread of the team this is.
  ISOKERN_INLINE int rank() const {
    if constexpr (size > 1) return member_->team_rank();
    return 0;
  }

  /// Which thread of the launch this is.
  ISOKERN_INLINE std::int64_t thread() const { return index_ * size + rank(); }

  ISOKERN_INLINE void barrier() const {
#ifdef __CUDA_ARCH__
    if (size > 1) __syncthreads();
#endif
  }

  /// A barrier that also tells whether any thread's flag is set.
  ISOKERN_INLINE bool any(bool flag) const {
#ifdef __CUDA_ARCH__
    if (size > 1) return __syncthreads_or(flag) != 0;
#endif
    return flag;
  }

  /// A barrier that also counts the threads whose flag is set.
  ISOKERN_INLINE int count(bool flag) const {
#ifdef __CUDA_ARCH__
    if (size > 1) return __syncthreads_count(flag);
#endif
    return flag ? 1 : 0;
  }

  /// Returns a counter that the team shares, and adds 1 to it.
  ISOKERN_INLINE int take(int& counter) const {
    if constexpr (size > 1) return atomic_add(counter, 1);
    return counter++;
  }

  /// If so, other teams may add to the same integer too.
  static constexpr bool adds_atomically = size > 1;

  /// Adds to an integer that other threads of the team add to as well.
  template <class Integer>
  ISOKERN_INLINE void add(Integer& total, Integer amount) const {
    static_assert(std::is_integral_v<Integer>, "real sums would depend on the order of arrival");
    if constexpr (size > 1) {
      atomic_add(total, amount);
    } else {
      total += amount;
    }
  }

 private:
  std::int64_t index_;
  const Member* member_;
};

/// Scratch memory in which a team joins one value of each thread, in a fixed order.
template <class Space, class Value>
struct TeamJoin {
  Value of[Team<Space>::size];

  /// The whole team must call. Only its first thread gets the result.
  ISOKERN_INLINE Value operator()(const Team<Space>& team, const Value& own) {
    of[team.rank()] = own;
    for (int half = Team<Space>::size / 2; half > 0; half /= 2) {
      team.barrier();
      if (team.rank() < half) of[team.rank()].join(of[team.rank() + half]);
    }
    return of[team.rank()];
  }
};

inline constexpr unsigned whole_gang = ~0U;

/// The sum over `Width` threads of a gang, `Spacing` apart, given to each of them. The whole gang
/// must call.
template <int Width, int Spacing = 1, class T>
ISOKERN_INLINE T gang_sum(T value) {
#ifdef __CUDA_ARCH__
  ISOKERN_UNROLL
  for (int distance = Width / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(whole_gang, value, distance * Spacing);
  }
#endif
  return value;
}

/// Sums each value over `Width` neighbours in a gang, and gives the `lane`-th of them only the
/// `lane`-th run of the sums, which takes far fewer exchanges. The whole gang must call.
template <int Width, class T, int Count>
ISOKERN_INLINE Pack<T, Count / Width> gang_sum_and_split(const Pack<T, Count>& values,
                                                         [[maybe_unused]] int lane) {
  if constexpr (Width == 1) {
    return values;
  } else {
    const bool keeps_upper = (lane & Width / 2) != 0;
    Pack<T, Count / 2> kept;
    ISOKERN_UNROLL
    for (int n = 0; n < Count / 2; ++n) {
      kept[n] = keeps_upper ? values[n + Count / 2] : values[n];
#ifdef __CUDA_ARCH__
      kept[n] +=
          __shfl_xor_sync(whole_gang, keeps_upper ? values[n] : values[n + Count / 2], Width / 2);
#endif
    }
    return gang_sum_and_split<Width / 2>(kept, lane);
  }
}

/// The value that thread `lane` of a gang holds. The whole gang must call.
template <int Gang, class T>
ISOKERN_INLINE T gang_read(T value, [[maybe_unused]] int lane) {
#ifdef __CUDA_ARCH__
  if (Gang > 1) value = __shfl_sync(whole_gang, value, lane);
#endif
  return value;
}

/// The sum over a gang's threads up to and including this one, `lane`. The whole gang must call.
template <int Gang, class T>
ISOKERN_INLINE T gang_scan(T value, [[maybe_unused]] int lane) {
#ifdef __CUDA_ARCH__
  ISOKERN_UNROLL
  for (int distance = 1; distance < Gang; distance *= 2) {
    const T before = __shfl_up_sync(whole_gang, value, distance);
    if (lane >= distance) value += before;
  }
#endif
  return value;
}

/// The items that one thread takes: first, first + step, ... below last. Neighbouring threads of a
/// team take neighbouring items.
struct Share {
  std::int64_t first;
  std::int64_t last;
  std::int64_t step;

  /// Call once in each round of a loop that runs while `item < end`. A team that streams through
  /// memory in step reads about 4% faster than one whose threads drift apart.
  ISOKERN_INLINE static void keep_pace([[maybe_unused]] std::int64_t item,
                                       [[maybe_unused]] std::int64_t end) {
#ifdef __CUDA_ARCH__
    const bool whole_team_is_here = (item | (blockDim.y - 1)) < end;
    if (whole_team_is_here) __syncthreads();
#endif
  }
};

}  // namespace isokern::backend

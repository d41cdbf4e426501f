// Sums, scans and sorts across threads, built on the few calls that generic/team.hpp explains.
#pragma once

#include <algorithm>

#include "backends/kernel/backend.hpp"

namespace isokern::backend {

template <class Space, class T>
inline constexpr int pack_lanes = Tuning<Space>::pack_bytes / sizeof(T);

/// Whether a wide access may start at `data` plus any multiples of `strides`.
template <class Space, class T, class... Strides>
bool allows_wide_access(const T* data, Strides... strides) {
  const auto bits = (reinterpret_cast<std::uintptr_t>(data) | ... | (strides * sizeof(T)));
  return bits % Tuning<Space>::pack_alignment == 0;
}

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

/// The sum over `Width` threads of a warp, `Spacing` apart, given to each of them. The whole warp
/// must call this and the next two.
template <int Width, int Spacing = 1, class Space, class T>
ISOKERN_INLINE T warp_sum([[maybe_unused]] const Team<Space>& team, T value) {
  static_assert(Width * Spacing <= Tuning<Space>::warp_size);
  if constexpr (Width > 1) {
    ISOKERN_UNROLL
    for (int distance = Width / 2; distance > 0; distance /= 2)
      value += team.from_partner(value, distance * Spacing);
  }
  return value;
}

/// Sums each value over `Width` neighbours, and gives the `lane`-th of them only the `lane`-th run
/// of the sums, which takes far fewer exchanges.
template <int Width, class Space, class T, int Count>
ISOKERN_INLINE Pack<T, Count / Width> warp_sum_and_split([[maybe_unused]] const Team<Space>& team,
                                                         const Pack<T, Count>& values,
                                                         [[maybe_unused]] int lane) {
  if constexpr (Width == 1) {
    return values;
  } else {
    const bool keeps_upper = (lane & Width / 2) != 0;
    Pack<T, Count / 2> kept;
    ISOKERN_UNROLL
    for (int n = 0; n < Count / 2; ++n) {
      kept[n] = keeps_upper ? values[n + Count / 2] : values[n];
      kept[n] += team.from_partner(keeps_upper ? values[n] : values[n + Count / 2], Width / 2);
    }
    return warp_sum_and_split<Width / 2>(team, kept, lane);
  }
}

/// Returns the sum over the warp's threads up to and including `lane`, and sets that over all.
template <class Space, class T>
ISOKERN_INLINE T warp_scan([[maybe_unused]] const Team<Space>& team, T value,
                           [[maybe_unused]] int lane, T& total) {
  constexpr int width = Tuning<Space>::warp_size;
  total = value;
  if constexpr (width > 1) {
    ISOKERN_UNROLL
    for (int distance = 1; distance < width; distance *= 2) {
      const T before = team.from_before(value, distance);
      if (lane >= distance) value += before;
    }
    total = team.from_lane(value, width - 1);
  }
  return value;
}

/// Scratch memory in which a team finds a value that few more than `wanted` of a list reach, with
/// no sorting: the wanted-th greatest among the greatest of each of many groups.
template <class Space>
struct TeamCut {
  static constexpr int groups = 4096;

  /// For each bit of the cut, how many groups would reach it.
  int reaching[32];

  /// At least `wanted` of value_at(0) to value_at(count - 1) are at or above the result, which may
  /// be -inf. None may be NaN. The whole team must call, and all get the result.
  template <class ValueAt>
  ISOKERN_INLINE float operator()(const Team<Space>& team, int count, int wanted,
                                  const ValueAt& value_at) {
    constexpr int size = Team<Space>::size;
    constexpr int warp = Tuning<Space>::warp_size;
    if (count <= wanted || 2 * wanted > groups) return -infinity<float>;
    // A GPU needs a fixed number, to keep the groups in registers and their reads in flight.
    constexpr int most = groups / size;
    const int own_groups =
        most <= 32 ? most : min(most, (min(count, 16 * wanted) + size - 1) / size);
    int greatest[most];
    ISOKERN_UNROLL
    for (int i = 0; i < own_groups; ++i) greatest[i] = ordered(-infinity<float>);
    for (int first = team.rank(); first < count; first += own_groups * size) {
      ISOKERN_UNROLL
      for (int i = 0; i < own_groups; ++i) {
        const int value = ordered(value_at(min(first + i * size, count - 1)));
        greatest[i] = first + i * size < count ? max(greatest[i], value) : greatest[i];
      }
    }
    for (int bit = team.rank(); bit < 32; bit += size) reaching[bit] = 0;
    team.barrier();

    int cut = -largest<int> - 1;
    ISOKERN_NO_UNROLL
    for (int bit = 31; bit >= 0; --bit) {
      const auto tried = static_cast<int>(static_cast<unsigned>(cut) + (1U << bit));
      int own = 0;
      ISOKERN_UNROLL
      for (int i = 0; i < own_groups; ++i) own += greatest[i] >= tried ? 1 : 0;
      own = warp_sum<warp>(team, own);
      if (team.rank() % warp == 0) team.add(reaching[bit], own);
      team.barrier();
      if (reaching[bit] < wanted) continue;
      cut = tried;
      if (reaching[bit] <= wanted + wanted / 16) break;
    }
    return bit_cast<float>(flipped(max(cut, ordered(-infinity<float>))));
  }

 private:
  /// Turns the bits of floats into integers in the same order, and back.
  ISOKERN_INLINE static int flipped(int bits) { return bits < 0 ? bits ^ largest<int> : bits; }
  ISOKERN_INLINE static int ordered(float value) { return flipped(bit_cast<int>(value)); }
};

/// Puts the least `wanted` by operator< first, in order. The whole team must call, after a barrier,
/// and one ends the call.
template <class Space, class T>
ISOKERN_INLINE void team_sort(const Team<Space>& team, T* values, int count,
                              [[maybe_unused]] int wanted) {
  ISOKERN_ON_HOST(if (Team<Space>::size == 1) {
    T* const end = values + std::min(wanted, count);
    std::nth_element(values, end, values + count);
    return std::sort(values, end);
  })
  // A bitonic network in which every comparison points the same way, so any count will do.
  const auto pairs = static_cast<int>(power_of_two_from(count) / 2);
  for (int run = 1; run <= pairs; run *= 2) {
    for (int distance = run; distance > 0; distance /= 2) {
      for (int pair = team.rank(); pair < pairs; pair += Team<Space>::size) {
        const int low = 2 * pair - (pair & (distance - 1));
        const int high = low ^ (distance == run ? 2 * run - 1 : distance);
        if (high >= count) continue;
        const T first = values[low];
        const T second = values[high];
        if (second < first) {
          values[low] = second;
          values[high] = first;
        }
      }
      team.barrier();
    }
  }
}

}  // namespace isokern::backend

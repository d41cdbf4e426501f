// What the threads of a team can do together, through Kokkos' barrier, scratch and team_reduce.
#pragma once

#include "backends/generic/tuning.hpp"
#include "backends/kernel/thread.hpp"

namespace isokern::backend {

template <class Space>
struct Team {
  static constexpr int size = Tuning<Space>::team_size;
  /// Whether add() is safe against other teams too.
  static constexpr bool adds_atomically = true;

  const typename Kokkos::TeamPolicy<Space>::member_type& member;
  /// A word of scratch memory for each thread.
  std::uint64_t* mailboxes;

  /// Which team of the launch this is, which thread of the team, and which thread of the launch.
  ISOKERN_INLINE std::int64_t index() const { return member.league_rank(); }
  ISOKERN_INLINE int rank() const { return member.team_rank(); }
  ISOKERN_INLINE std::int64_t thread() const { return index() * size + rank(); }

  ISOKERN_INLINE void barrier() const { member.team_barrier(); }

  /// Barriers that also tell how many threads' flags are set, or whether any is.
  ISOKERN_INLINE int count(bool flag) const {
    int total = flag ? 1 : 0;
    barrier();
    member.team_reduce(Kokkos::Sum<int, typename Space::memory_space>(total));
    return total;
  }
  ISOKERN_INLINE bool any(bool flag) const { return count(flag) > 0; }

  /// Adds to an integer that other threads of the team add to as well, and returns its old value.
  template <class Integer>
  ISOKERN_INLINE Integer add(Integer& total, Integer amount) const {
    return atomic_add(total, amount);
  }

  /// The value that thread `lane` of this warp holds. The whole warp must call.
  template <class T>
  ISOKERN_INLINE T from_lane(T value, int lane) const {
    static_assert(sizeof(T) <= sizeof(*mailboxes));
    memcpy(mailboxes + rank(), &value, sizeof(T));
    barrier();
    memcpy(&value, mailboxes + lane, sizeof(T));
    barrier();
    return value;
  }

  /// The same from the lane that differs in these bits, and from the one so far before, if any.
  template <class T>
  ISOKERN_INLINE T from_partner(T value, int bits) const {
    return from_lane(value, rank() ^ bits);
  }
  template <class T>
  ISOKERN_INLINE T from_before(T value, int distance) const {
    return from_lane(value, max(rank() - distance, 0));
  }
};

}  // namespace isokern::backend

// What is done with lists of ids on the device. An index keeps no table of its own: each call
// hashes the list that it was given, and looks up every item's id in that.
#pragma once

#include <cstdint>

#include "core/src/common/reductions.hpp"
#include "isokern/index_base.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail::search {

/// What copying the caller's ids has shown.
struct GivenIds {
  /// An id of -1.
  First invalid;
  std::int64_t greatest = -1;
  /// Unless they rise from the least that is unused, they may repeat one.
  int may_repeat = 0;

  ISOKERN_INLINE void join(const GivenIds& other) {
    invalid.join(other.invalid);
    greatest = backend::max(greatest, other.greatest);
    may_repeat |= other.may_repeat;
  }
};

template <class Space>
struct IdLists {
  const Space& exec;
  /// Holds tables, and the bits that mark() returns.
  Workspace<Space>& workspace;

  /// Queues the writing of first, first + 1, and so on.
  void count_out(std::int64_t* to, std::int64_t count, std::int64_t first) const;
  GivenIds copy(std::int64_t* to, const Ids& given, std::int64_t least_unused) const;

  /// The first place in `added` whose id is in `old` too, or at an earlier place.
  First first_repeat(const Ids& added, const Ids& old) const;

  /// A bit for each of `ids`, set if the request allows it.
  const std::uint64_t* mark(const Ids& ids, const Request& request) const;
};

}  // namespace isokern::detail::search

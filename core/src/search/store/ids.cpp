#include "core/src/search/store/ids.hpp"

#include "core/src/common/clear.hpp"
#include "core/src/common/divide_workspace.hpp"
#include "core/src/common/random.hpp"
#include "core/src/search/store/item_range.hpp"

namespace isokern::detail::search {
namespace {

struct CountOut {
  std::int64_t* to;
  std::int64_t first;

  ISOKERN_INLINE void operator()(std::int64_t i) const { to[i] = first + i; }
};

struct CopyIds {
  using Result = GivenIds;
  std::int64_t* to;
  Ids given;
  std::int64_t least_unused;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    Result seen;
    for (std::int64_t i = share.first; i < share.last; i += share.step) {
      const std::int64_t id = to[i] = given[i];
      if (id == Hit{}.id) seen.invalid.note(i);
      seen.greatest = backend::max(seen.greatest, id);
      // The count stops at the largest id, which may then be in use.
      if (i == 0 ? id < least_unused || id == backend::largest<std::int64_t> : id <= given[i - 1])
        seen.may_repeat = 1;
    }
    return seen;
  }
};

/// Open addressing. Which of several equal ids owns a slot varies, but not the first place it
/// tells.
struct IdTable {
  Ids ids;
  /// A place in the list, plus 1; 0 for a free slot.
  Matrix<unsigned> owners;
  /// How far the first place with the slot's id is from the end of the list.
  Matrix<long long> from_end;

  static IdTable unplaced_for(const Ids& ids) {
    const std::int64_t slots = backend::power_of_two_from(ids.size + ids.size / 2 + 1);
    return {ids, unplaced<unsigned>(slots, 1), unplaced<long long>(slots, 1)};
  }

  template <class Space>
  void fill(const Space& exec) const {
    clear(exec, owners.data, owners.rows);
    clear(exec, from_end.data, from_end.rows);
    backend::for_each(exec, "isokern::search::hash_ids", ids.size, *this);
  }

  /// Inserts one.
  ISOKERN_INLINE void operator()(std::int64_t place) const {
    for (std::uint64_t probe = mixed(ids[place]);; ++probe) {
      const std::uint64_t slot = probe & (owners.rows - 1);
      const unsigned owner =
          backend::atomic_claim(owners.data[slot], static_cast<unsigned>(place + 1));
      if (owner != 0 && ids[owner - 1] != ids[place]) continue;
      backend::atomic_max(from_end.data[slot], ids.size - place);
      return;
    }
  }

  ISOKERN_INLINE First find(std::int64_t id) const {
    for (std::uint64_t probe = mixed(id);; ++probe) {
      const std::uint64_t slot = probe & (owners.rows - 1);
      if (owners.data[slot] == 0) return {};
      if (ids[owners.data[slot] - 1] == id) return {ids.size - from_end.data[slot]};
    }
  }
};

/// Takes the table's own ids, and then the old ones.
struct FindRepeat {
  using Result = First;
  IdTable added;
  Ids old;

  ISOKERN_INLINE First operator()(backend::Share share) const {
    First repeat;
    for (std::int64_t i = share.first; i < share.last; i += share.step) {
      if (i >= added.ids.size) {
        repeat.join(added.find(old[i - added.ids.size]));
      } else if (added.find(added.ids[i]).position < i) {
        repeat.note(i);
      }
    }
    return repeat;
  }
};

/// A thread to a byte.
struct MarkAllowed {
  Ids ids;
  bool has_flags;
  Matrix<const std::uint8_t> flags;
  bool has_list;
  IdTable listed;
  std::uint8_t* bytes;

  ISOKERN_INLINE bool allows(std::int64_t id) const {
    return (!has_flags || (id >= 0 && id < flags.rows && flags(id, 0) != 0)) &&
           (!has_list || listed.find(id).found());
  }

  ISOKERN_INLINE void operator()(std::int64_t byte) const {
    unsigned bits = 0;
    for (int bit = 0; bit < 8 && 8 * byte + bit < ids.size; ++bit)
      bits |= allows(ids[8 * byte + bit]) ? 1U << bit : 0;
    bytes[byte] = static_cast<std::uint8_t>(bits);
  }
};

}  // namespace

template <class Space>
void IdLists<Space>::count_out(std::int64_t* to, std::int64_t count, std::int64_t first) const {
  backend::for_each(exec, "isokern::search::count_out_ids", count, CountOut{to, first});
}

template <class Space>
GivenIds IdLists<Space>::copy(std::int64_t* to, const Ids& given, std::int64_t least_unused) const {
  return backend::ordered_reduce(exec, "isokern::search::copy_ids", given.size, sizeof(*to),
                                 CopyIds{to, given, least_unused});
}

template <class Space>
First IdLists<Space>::first_repeat(const Ids& added, const Ids& old) const {
  IdTable table = IdTable::unplaced_for(added);
  divide_workspace(exec, workspace, table.owners, table.from_end);
  table.fill(exec);
  return backend::ordered_reduce(exec, "isokern::search::find_repeat", added.size + old.size,
                                 sizeof(std::int64_t), FindRepeat{table, old});
}

template <class Space>
const std::uint64_t* IdLists<Space>::mark(const Ids& ids, const Request& request) const {
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bytes of bits are read as words");
  const auto list = request.allowed_ids.value_or(Matrix<const std::int64_t>{});
  IdTable table = IdTable::unplaced_for({list.data, list.rows, list.row_stride});
  auto words = unplaced<std::uint64_t>(backend::divide_up(ids.size, tile_rows), 1);
  divide_workspace(exec, workspace, table.owners, table.from_end, words);
  if (request.allowed_ids) table.fill(exec);
  backend::for_each(exec, "isokern::search::mark_allowed", words.rows * sizeof(std::uint64_t),
                    MarkAllowed{ids, request.allowed.has_value(),
                                request.allowed.value_or(Matrix<const std::uint8_t>{}),
                                request.allowed_ids.has_value(), table,
                                reinterpret_cast<std::uint8_t*>(words.data)});
  return words.data;
}

#define ISOKERN_INSTANTIATE(Space) template struct IdLists<Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search

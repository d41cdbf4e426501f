#include "core/src/search/store/collection.hpp"

#include <algorithm>

#include "backends/runtime/buffer.hpp"

namespace isokern::detail::search {

void check_ids_are_left(const Call& call, std::int64_t next, std::int64_t count) {
  if (count <= backend::largest<std::int64_t> - next) return;
  call.fail("ids", "are not given, and the count has reached " + std::to_string(next),
            "ids of the caller's own");
}

void fail_repeated_id(const Call& call, std::int64_t row, std::int64_t id) {
  call.fail("ids(" + std::to_string(row) + ")", "is " + std::to_string(id),
            "an id that no other item has");
}

template <class Space, class T>
void Collection<Space, T>::extend(const Call& call, const std::function<void()>& fill) {
  const bool is_outermost = extensions_.empty();
  const Extension before{store.size(), next_id_, has_own_ids_};
  if (is_outermost) extensions_.push_back(before);
  try {
    fill();
    if (is_outermost) check_repeats(call);
  } catch (...) {
    truncate(call, std::min(before.old_size, store.size()));
    next_id_ = before.old_next_id;
    has_own_ids_ = before.had_own_ids;
    if (is_outermost) extensions_.clear();
    throw;
  }
  if (is_outermost) extensions_.clear();
}

template <class Space, class T>
void Collection<Space, T>::note_given(std::int64_t next) {
  Extension& step = extensions_.back();
  step.has_given = has_own_ids_ = true;
  step.next_given = std::max(step.next_given, next);
  next_id_ = std::max(next_id_, next);
}

template <class Space, class T>
void Collection<Space, T>::append(const Call& call, const Batch<T>& batch,
                                  const std::optional<Ids>& given, std::int64_t first_row) {
  const std::int64_t first = store.size();
  const std::int64_t count = batch.centres.rows;
  if (count == 0) return;
  Workspace<Space> unused;
  const IdLists<Space> lists{exec_, unused};
  if (given) {
    const GivenIds seen = lists.copy(store.ids() + first, *given, next_id_);
    if (seen.invalid.found()) {
      call.fail("ids(" + std::to_string(first_row + seen.invalid.position) + ")", "is -1",
                "any other, since that stands for no item");
    }
    extensions_.back().may_repeat |= seen.may_repeat != 0;
    note_given(std::min(seen.greatest, backend::largest<std::int64_t> - 1) + 1);
  } else {
    check_ids_are_left(call, next_id_, count);
    lists.count_out(store.ids() + first, count, next_id_);
    extensions_.back().counted.push_back({first, count});
    next_id_ += count;
  }
  store.append(exec_, call, batch, first_row);
}

template <class Space, class T>
void Collection<Space, T>::note_loaded(const LoadedPart& part) {
  extensions_.back().loaded.push_back(part);
  if (part.next_id > 0) note_given(part.next_id);
}

template <class Space, class T>
void Collection<Space, T>::renumber(std::int64_t first, std::int64_t next) {
  Workspace<Space> unused;
  for (const Extension::Run& run : extension().counted) {
    IdLists<Space>{exec_, unused}.count_out(store.ids() + run.first, run.count, first);
    first += run.count;
  }
  next_id_ = next;
  has_own_ids_ = true;
}

template <class Space, class T>
void Collection<Space, T>::check_repeats(const Call& call) {
  if (!extension().may_repeat) return;
  const Ids added = added_ids();
  Workspace<Space> table;
  const First repeat =
      IdLists<Space>{exec_, table}.first_repeat(added, {store.ids(), extension().old_size, 1});
  if (repeat.found()) {
    fail_repeated_id(call, repeat.position,
                     backend::Transfer<Space>::to_host(exec_, &added[repeat.position], 1)[0]);
  }
  extensions_.back().may_repeat = false;
}

template <class Space, class T>
void Collection<Space, T>::truncate(const Call& call, std::int64_t size) {
  const std::int64_t least = extensions_.empty() ? 0 : extension().old_size;
  if (size < least || size > store.size()) {
    call.fail("size", "is " + std::to_string(size),
              std::to_string(least) + " to " + std::to_string(store.size()));
  }
  store.truncate(size);
  if (!has_own_ids_) next_id_ = size;
  for (Extension& step : extensions_) {
    for (Extension::Run& run : step.counted)
      run.count = std::clamp<std::int64_t>(size - run.first, 0, run.count);
  }
}

template <class Space, class T>
std::int64_t Collection<Space, T>::remove(const Call& call, const Ids& removed,
                                          Workspace<Space>& workspace, std::int64_t block_rows) {
  if (!extensions_.empty()) call.fail("ids", "are removed within extend()", "it only to add");
  const std::int64_t old_size = store.size();
  Workspace<Space> table;
  const std::uint64_t* const bits = IdLists<Space>{exec_, table}.mark(
      ids(), {Score{}, std::nullopt,
              Matrix<const std::int64_t>{removed.data, removed.size, 1, removed.stride, 1}});
  store.remove(exec_, backend::Transfer<Space>::to_host(exec_, bits, store.tiles()), workspace,
               block_rows);
  // With no items, nothing above has waited for the table's kernels.
  backend::fence(exec_, "isokern::search::remove");
  has_own_ids_ |= store.size() < old_size;
  return old_size - store.size();
}

#define ISOKERN_INSTANTIATE(Space, T) template class Collection<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search

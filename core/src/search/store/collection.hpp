// An index's items with their ids: how they come and go, all or nothing.
#pragma once

#include <optional>
#include <vector>

#include "core/src/search/store/ids.hpp"
#include "core/src/search/store/item_store.hpp"

namespace isokern::detail::search {

/// What has been added since a step began.
struct Extension {
  struct Run {
    std::int64_t first;
    std::int64_t count;
  };

  std::int64_t old_size;
  std::int64_t old_next_id;
  bool had_own_ids;
  /// The rows whose ids were counted out.
  std::vector<Run> counted{};
  /// Whether any ids were given, and one above all of those.
  bool has_given = false;
  std::int64_t next_given = 0;
  bool may_repeat = false;
  std::vector<LoadedPart> loaded{};
};

template <class Space, class T>
class Collection {
 public:
  Collection(const Space& exec, std::int64_t dimension, const IndexKind& kind)
      : store(dimension, kind), exec_(exec) {}

  ItemStore<Space, T> store;

  std::int64_t next_id() const { return next_id_; }
  bool has_own_ids() const { return has_own_ids_; }
  Ids ids() const { return {store.ids(), store.size(), 1}; }
  Ids added_ids() const {
    return {store.ids() + extension().old_size, store.size() - extension().old_size, 1};
  }

  /// Runs `fill` as one step, or as a part of the one that is under way.
  void extend(const Call& call, const std::function<void()>& fill);

  // The rest of these work within a step.
  const Extension& extension() const { return extensions_.back(); }
  /// Needs room, and shapes that fit. An Error counts the batch's rows from `first_row`.
  void append(const Call& call, const Batch<T>& batch, const std::optional<Ids>& given,
              std::int64_t first_row);
  void note_loaded(const LoadedPart& part);
  /// Counts the step's ids out again from `first` on, and makes `next` the next.
  void renumber(std::int64_t first, std::int64_t next);
  /// Throws if one of the step's ids is not the only one of its value.
  void check_repeats(const Call& call);

  /// It may not go below the start of a step.
  void truncate(const Call& call, std::int64_t size);
  std::int64_t remove(const Call& call, const Ids& removed, Workspace<Space>& workspace,
                      std::int64_t block_rows);

 private:
  void note_given(std::int64_t next);

  Space exec_;
  std::int64_t next_id_ = 0;
  bool has_own_ids_ = false;
  /// Empty, or the step that is under way.
  std::vector<Extension> extensions_;
};

/// Throws unless `count` ids can be counted out from `next` on.
void check_ids_are_left(const Call& call, std::int64_t next, std::int64_t count);

[[noreturn]] void fail_repeated_id(const Call& call, std::int64_t row, std::int64_t id);

}  // namespace isokern::detail::search

#include "isokern/mpi/sharded_index.hpp"

#include <algorithm>
#include <array>
#include <exception>

#include "backends/runtime/buffer.hpp"
#include "core/src/search/index_state.hpp"
#include "core/src/search/sharded/agreement.hpp"
#include "core/src/search/sharded/exchange.hpp"

namespace isokern::mpi {
namespace {

using namespace detail::search;
using detail::Call;

IndexCall sharded_call(const IndexKind& kind, const char* member) {
  return {"ShardedIndex", "ShardedVectorIndex", kind, member};
}

template <class T>
struct SplitHits {
  const Hit* hits;
  FormulaId formula;
  Results<T> results;

  ISOKERN_INLINE void operator()(std::int64_t at) const {
    const std::int64_t k = results.ids.columns;
    results.scores(at / k, at % k) = reported_score<T>(formula, hits[at].high);
    results.ids(at / k, at % k) = hits[at].id;
  }
};

/// Ranks that each load their own part of a file must have opened the same file.
void check_share_files(const Call& call, const Ranks& ranks, const std::vector<LoadedPart>& parts) {
  std::uint64_t fingerprint = 0;
  for (const LoadedPart& part : parts) {
    if (part.index == ranks.own && part.count == ranks.count)
      fingerprint = detail::random_bits(fingerprint, part.file_fingerprint);
  }
  if (!all_agree(ranks.communicator, {fingerprint}))
    call.fail("file", "is not the same on every rank", "all to load parts of one index");
}

/// Each rank in turn shows the ids that it has added to all the others.
template <class Space, class T>
void check_repeats_across(const Call& call, const Ranks& ranks, IndexState<Space, T>& shard) {
  using Transfer = backend::Transfer<Space>;
  const Ids added = shard.items.added_ids();
  std::vector<std::int64_t> own;
  together(ranks.communicator, [&] {
    shard.items.check_repeats(call);
    own = Transfer::to_host(shard.exec, added.data, added.size);
  });
  for (int root = 0; root < ranks.count; ++root) {
    const std::vector<std::int64_t> shown = ranks.from(root, own);
    together(ranks.communicator, [&] {
      if (root == ranks.own || shown.empty()) return;
      const backend::Buffer<std::int64_t, Space> ids(shown);
      Workspace<Space> table;
      const detail::First repeat = IdLists<Space>{shard.exec, table}.first_repeat(
          {ids.data(), static_cast<std::int64_t>(ids.size()), 1}, shard.items.ids());
      if (repeat.found()) fail_repeated_id(call, repeat.position, shown[repeat.position]);
    });
  }
}

void check_same_search(const Call& call, const Ranks& ranks, std::vector<std::uint64_t> asked,
                       std::uint64_t limit) {
  asked.push_back(limit);
  if (!all_agree(ranks.communicator, asked))
    call.fail("queries", "or k or the options differ between ranks", "the same on all");
}

}  // namespace

template <class Index, class T, class Space>
struct ShardedBase<Index, T, Space>::State {
  Ranks ranks;
  Index shard;
  std::int64_t size = 0;
  /// False while the ids count the items rank by rank.
  bool has_own_ids = false;
  Workspace<Space> workspace{};
};

template <class Index, class T, class Space>
ShardedBase<Index, T, Space>::ShardedBase(const Space& exec, MPI_Comm communicator,
                                          std::int64_t dimension, const IndexKind& kind) {
  const IndexCall call = sharded_call(kind, "");
  int is_running = 0;
  MPI_Initialized(&is_running);
  if (is_running == 0 || communicator == MPI_COMM_NULL)
    call.fail("communicator", "cannot be used", "one that holds this rank, after MPI_Init");
  const Metric metric = kind.metric.value_or(Metric{});
  together(communicator, [&] {
    if constexpr (std::is_same_v<Index, VectorIndex<T, Space>>) {
      state_.reset(
          new State{Ranks(communicator), {exec, dimension, {metric, kind.workspace_limit}}});
    } else {
      state_.reset(new State{Ranks(communicator),
                             {exec, dimension, {kind.variances, kind.workspace_limit}}});
    }
  });
  if (!all_agree(communicator,
                 {static_cast<std::uint64_t>(dimension), static_cast<std::uint64_t>(kind.variances),
                  kind.metric.has_value(), static_cast<std::uint64_t>(metric), sizeof(T)})) {
    call.fail("dimension", "or the type, metric or kind of variances differs between ranks",
              "the same on all");
  }
}

template <class Index, class T, class Space>
ShardedBase<Index, T, Space>::ShardedBase(ShardedBase&&) noexcept = default;

template <class Index, class T, class Space>
auto ShardedBase<Index, T, Space>::operator=(ShardedBase&&) noexcept -> ShardedBase& = default;

template <class Index, class T, class Space>
ShardedBase<Index, T, Space>::~ShardedBase() = default;

template <class Index, class T, class Space>
std::int64_t ShardedBase<Index, T, Space>::size() const {
  return state_->size;
}

template <class Index, class T, class Space>
bool ShardedBase<Index, T, Space>::has_own_ids() const {
  return state_->has_own_ids;
}

template <class Index, class T, class Space>
int ShardedBase<Index, T, Space>::rank() const {
  return state_->ranks.own;
}

template <class Index, class T, class Space>
int ShardedBase<Index, T, Space>::ranks() const {
  return state_->ranks.count;
}

template <class Index, class T, class Space>
const Index& ShardedBase<Index, T, Space>::shard() const {
  return state_->shard;
}

template <class Index, class T, class Space>
void ShardedBase<Index, T, Space>::on_progress(const ProgressListener& listener) {
  state_->shard.on_progress(listener);
}

template <class Index, class T, class Space>
void ShardedBase<Index, T, Space>::extend(const std::function<void(Index&)>& fill) {
  const IndexCall call = sharded_call(kind(), "::extend");
  const Ranks& ranks = state_->ranks;
  IndexState<Space, T>& own = *state_->shard.state_;
  bool has_given = false;
  own.items.extend(call, [&] {
    together(ranks.communicator, [&] { fill(state_->shard); });
    const Extension& step = own.items.extension();
    check_share_files(call, ranks, step.loaded);
    std::int64_t counted = 0;
    for (const Extension::Run& run : step.counted) counted += run.count;
    const std::int64_t first = ranks.join(std::max(step.old_next_id, step.next_given), MPI_MAX);
    const std::int64_t all_counted = ranks.join(counted, MPI_SUM);
    check_ids_are_left(call, first, all_counted);
    own.items.renumber(first + ranks.sum_before(counted), first + all_counted);
    has_given = ranks.join(step.has_given ? 1 : 0, MPI_MAX) != 0;
    if (has_given) check_repeats_across(call, ranks, own);
  });
  const std::int64_t size = ranks.join(own.items.store.size(), MPI_SUM);
  state_->has_own_ids |= has_given || (state_->size > 0 && size > state_->size && ranks.count > 1);
  state_->size = size;
}

template <class Index, class T, class Space>
std::int64_t ShardedBase<Index, T, Space>::remove_ids(const Ids& ids) {
  const IndexCall call = sharded_call(kind(), "::remove");
  const Ranks& ranks = state_->ranks;
  std::uint64_t asked = 0;
  together(ranks.communicator, [&] { asked = fingerprint(shard().state_->exec, ids.size, ids); });
  if (!all_agree(ranks.communicator, {asked}))
    call.fail("ids", "differ between ranks", "the same on all");
  // If one rank fails, the others have removed theirs all the same.
  std::exception_ptr failure;
  try {
    together(ranks.communicator, [&] { state_->shard.remove_ids(ids); });
  } catch (const Error&) {
    failure = std::current_exception();
  }
  const std::int64_t removed = state_->size - ranks.join(shard().size(), MPI_SUM);
  state_->size -= removed;
  state_->has_own_ids |= removed > 0;
  if (failure) std::rethrow_exception(failure);
  return removed;
}

template <class Index, class T, class Space>
void ShardedBase<Index, T, Space>::search_batch(const Batch& queries, const Results<T>& results,
                                                const Request& request) {
  using Transfer = backend::Transfer<Space>;
  const IndexCall call = sharded_call(kind(), "::search");
  const Ranks& ranks = state_->ranks;
  IndexState<Space, T>& own = *state_->shard.state_;
  const std::int64_t k = results.scores.columns;
  auto staged = detail::unplaced<Hit>(queries.centres.rows, k);
  std::vector<Hit> hits;
  std::vector<std::uint64_t> asked;
  together(ranks.communicator, [&] {
    const detail::Argument scores("scores", results.scores);
    const detail::Argument ids("ids", results.ids);
    check_results(call, staged.rows, results.scores, results.ids, k);
    detail::divide_workspace(own.exec, state_->workspace, staged);
    own.checked_searcher(call, queries, detail::Arguments{scores, ids}, request)
        .write_best({results.scores, results.ids, staged.data});
    asked = fingerprints(own.exec, queries, request);
    hits = Transfer::to_host(own.exec, staged.data, staged.rows * k);
  });
  check_same_search(call, ranks, asked, k);
  if (hits.empty()) return;
  ranks.merge_best(hits, k);
  Transfer::to_device(own.exec, staged.data, hits);
  backend::for_each(own.exec, "isokern::search::split_hits", staged.rows * k,
                    SplitHits<T>{staged.data, own.formula_for(queries, request), results});
  backend::fence(own.exec, "isokern::search::split_hits");
}

template <class Index, class T, class Space>
Matches<T> ShardedBase<Index, T, Space>::match_batch(const Batch& queries, T threshold,
                                                     const Request& request) {
  const IndexCall call = sharded_call(kind(), "::search_beyond");
  IndexState<Space, T>& own = *state_->shard.state_;
  HitLists lists;
  std::vector<std::uint64_t> asked;
  together(state_->ranks.communicator, [&] {
    lists = own.find_beyond(call, queries, threshold, request);
    asked = fingerprints(own.exec, queries, request);
  });
  check_same_search(call, state_->ranks, asked, backend::bit_cast<backend::BitsOf<T>>(threshold));
  return matches_of<T>(state_->ranks.merge_all(lists), own.formula_for(queries, request));
}

// Rank 0 announces each span that it wants, and a negative one when it is done.
template <class Index, class T, class Space>
void ShardedBase<Index, T, Space>::gather(const std::function<void(const Fetch&)>& use) const {
  using Span = std::array<std::int64_t, 2>;
  const IndexCall call = sharded_call(kind(), "::gather");
  const Ranks& ranks = state_->ranks;
  const std::int64_t start = ranks.sum_before(shard().size());
  const auto announce = [&](Span span) {
    MPI_Bcast(span.data(), 2, MPI_INT64_T, 0, ranks.communicator);
    return span;
  };
  const auto serve = [&](const Span& span) {
    const auto own = [&](std::int64_t at) {
      return std::clamp<std::int64_t>(at - start, 0, shard().size());
    };
    HostGaussians<T> items;
    together(ranks.communicator,
             [&] { items = shard().copy_rows(own(span[0]), own(span[1]) - own(span[0])); });
    if (!has_own_ids()) items.ids.clear();
    for (std::vector<T>* values : {&items.centres, &items.spreads, &items.log_weights})
      ranks.collect(*values);
    ranks.collect(items.ids);
    return items;
  };
  std::exception_ptr failure;
  if (ranks.own == 0) {
    try {
      use([&](std::int64_t first, std::int64_t count) {
        const std::int64_t most = (std::int64_t{1} << 26) / dimension();
        if (first < 0 || count < 0 || count > std::min(size() - first, most)) {
          call.fail("count", "is " + std::to_string(count) + " from item " + std::to_string(first),
                    "up to " + std::to_string(most) + " items below " + std::to_string(size()));
        }
        return serve(announce({first, first + count}));
      });
    } catch (...) {
      failure = std::current_exception();
    }
    announce({-1, -1});
  } else {
    for (Span span = announce({}); span[0] >= 0; span = announce({})) {
      try {
        serve(span);
      } catch (const Error&) {
        // Rank 0 has met the same error, and decides what comes of it.
      }
    }
  }
  together(ranks.communicator, [&] {
    if (failure) std::rethrow_exception(failure);
  });
}

#define ISOKERN_INSTANTIATE(Space, T)                            \
  template class ShardedBase<GaussianIndex<T, Space>, T, Space>; \
  template class ShardedBase<VectorIndex<T, Space>, T, Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::mpi

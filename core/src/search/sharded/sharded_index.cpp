#include "isokern/mpi/sharded_index.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "backends/runtime/buffer.hpp"
#include "core/src/common/divide_workspace.hpp"
#include "core/src/common/random.hpp"
#include "core/src/common/reductions.hpp"
#include "core/src/search/index/search_state.hpp"
#include "core/src/search/parameters.hpp"

namespace isokern::mpi {
namespace {

using detail::Matrix;
using detail::search::Hit;

/// Items whose ids are consecutive both in a shard and overall.
struct IdRun {
  std::int64_t local;
  std::int64_t global;
  std::int64_t count;
};

struct CopyFlags {
  Matrix<const std::uint8_t> global;
  std::uint8_t* local;
  IdRun run;

  ISOKERN_INLINE void operator()(std::int64_t i) const {
    local[run.local + i] = global(run.global + i, 0);
  }
};

struct BitSum {
  std::uint64_t bits = 0;

  ISOKERN_INLINE void join(const BitSum& other) { bits += other.bits; }
};

/// These let the ranks see cheaply whether they were given the same queries and flags.
template <class T>
struct Fingerprint {
  using Result = BitSum;
  detail::search::Batch<T> queries;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    using Bits = backend::BitsOf<T>;
    Result sum;
    for (std::int64_t at = share.first; at < share.last; at += share.step) {
      const auto query = detail::search::Moments<T>::at(queries, at / queries.centres.columns,
                                                        at % queries.centres.columns);
      sum.bits += detail::random_bits(detail::random_bits(at, backend::bit_cast<Bits>(query.mean)),
                                      backend::bit_cast<Bits>(query.variance));
    }
    return sum;
  }
};

struct FlagsFingerprint {
  using Result = BitSum;
  Matrix<const std::uint8_t> flags;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    Result sum;
    for (std::int64_t id = share.first; id < share.last; id += share.step)
      sum.bits += flags(id, 0) != 0 ? detail::random_bits(1, id) : 0;
    return sum;
  }
};

template <class T>
struct SplitHits {
  Matrix<Hit<T>> hits;
  Matrix<T> scores;
  Matrix<std::int64_t> ids;

  ISOKERN_INLINE void operator()(std::int64_t at) const {
    scores(at / hits.columns, at % hits.columns) = hits.data[at].score;
    ids(at / hits.columns, at % hits.columns) = hits.data[at].id;
  }
};

bool all_agree(MPI_Comm communicator, const std::vector<std::uint64_t>& own) {
  std::vector<std::uint64_t> first = own;
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_UINT64_T, 0, communicator);
  int agrees = first == own ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &agrees, 1, MPI_INT, MPI_MIN, communicator);
  return agrees != 0;
}

/// Ranks that each load their own part of a file must have opened the same file.
void check_share_files(MPI_Comm communicator,
                       const std::vector<detail::search::LoadedPart>& parts) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(communicator, &rank);
  MPI_Comm_size(communicator, &ranks);
  std::uint64_t fingerprint = 0;
  for (const detail::search::LoadedPart& part : parts) {
    if (part.index == rank && part.count == ranks)
      fingerprint = detail::random_bits(fingerprint, part.file_fingerprint);
  }
  if (!all_agree(communicator, {fingerprint})) {
    detail::Call("ShardedIndex::extend")
        .fail("file", "is not the same on every rank", "all to load parts of one index");
  }
}

/// Merges the ranks' sorted rows of k hits, and leaves the best k of each in every rank's `hits`.
template <class T>
void merge_over_ranks(MPI_Comm communicator, std::vector<Hit<T>>& hits, std::int64_t k) {
  constexpr std::int64_t hits_at_once = 1 << 16;
  constexpr int words_each = sizeof(Hit<T>) / sizeof(std::uint64_t);
  int ranks = 0;
  MPI_Comm_size(communicator, &ranks);
  const auto size = static_cast<std::int64_t>(hits.size());
  const std::int64_t step = std::min(std::max<std::int64_t>(hits_at_once / k, 1) * k, size);
  std::vector<Hit<T>> all;
  std::vector<Hit<T>> merged;
  together(communicator, [&] {
    all.resize(step * ranks);
    merged.resize(2 * k);
  });
  for (std::int64_t first = 0; first < size; first += step) {
    const std::int64_t count = std::min(step, size - first);
    const auto words = static_cast<int>(count * words_each);
    MPI_Allgather(&hits[first], words, MPI_UINT64_T, all.data(), words, MPI_UINT64_T, communicator);
    for (std::int64_t row = 0; row < count; row += k) {
      Hit<T>* const best = &hits[first + row];
      std::copy_n(&all[row], k, best);
      for (int rank = 1; rank < ranks; ++rank) {
        const Hit<T>* const theirs = &all[rank * count + row];
        // Missing hits score -inf and real ones do not, so they sort last.
        std::merge(best, best + k, theirs, theirs + k, merged.begin());
        std::copy_n(merged.begin(), k, best);
      }
    }
  }
}

}  // namespace

template <class T, class Space>
struct ShardedIndex<T, Space>::State {
  Space exec;
  MPI_Comm communicator;
  GaussianIndex<T, Space> shard;
  std::vector<IdRun> runs{};
  std::int64_t size = 0;
  Workspace<Space> workspace{};

  std::int64_t global_id(std::int64_t local) const {
    if (local < 0) return local;
    const auto run = std::partition_point(
        runs.begin(), runs.end(), [&](const IdRun& r) { return r.local + r.count <= local; });
    return run->global + local - run->local;
  }
};

template <class T, class Space>
ShardedIndex<T, Space>::ShardedIndex(const Space& exec, MPI_Comm communicator,
                                     std::int64_t dimension, const GaussianIndexOptions& options) {
  const detail::Call call("ShardedIndex");
  int is_running = 0;
  MPI_Initialized(&is_running);
  if (is_running == 0 || communicator == MPI_COMM_NULL)
    call.fail("communicator", "cannot be used", "one that holds this rank, after MPI_Init");
  together(communicator, [&] {
    state_ = std::make_unique<State>(
        State{exec, communicator, GaussianIndex<T, Space>(exec, dimension, options)});
  });
  if (!all_agree(communicator, {static_cast<std::uint64_t>(dimension),
                                static_cast<std::uint64_t>(options.variances), sizeof(T)})) {
    call.fail("dimension", "or the type or kind of variances differs between ranks",
              "the same on all");
  }
}

template <class T, class Space>
ShardedIndex<T, Space>::ShardedIndex(ShardedIndex&&) noexcept = default;

template <class T, class Space>
ShardedIndex<T, Space>& ShardedIndex<T, Space>::operator=(ShardedIndex&&) noexcept = default;

template <class T, class Space>
ShardedIndex<T, Space>::~ShardedIndex() = default;

template <class T, class Space>
std::int64_t ShardedIndex<T, Space>::size() const {
  return state_->size;
}

template <class T, class Space>
const GaussianIndex<T, Space>& ShardedIndex<T, Space>::shard() const {
  return state_->shard;
}

template <class T, class Space>
void ShardedIndex<T, Space>::on_progress(const ProgressListener& listener) {
  state_->shard.on_progress(listener);
}

template <class T, class Space>
void ShardedIndex<T, Space>::extend(const std::function<void(GaussianIndex<T, Space>&)>& fill) {
  State& state = *state_;
  const detail::Call call("ShardedIndex::extend");
  const std::int64_t old_size = state.shard.size();
  state.shard.loaded_parts_.clear();
  try {
    together(state.communicator, [&] {
      fill(state.shard);
      if (state.shard.size() < old_size) call.fail("fill", "removed items", "it only to add");
    });
    check_share_files(state.communicator, state.shard.loaded_parts_);
  } catch (const Error&) {
    state.shard.truncate(std::min(old_size, state.shard.size()));
    throw;
  }
  const std::int64_t added = state.shard.size() - old_size;
  std::int64_t up_to_here = 0;
  std::int64_t in_all = 0;
  MPI_Scan(&added, &up_to_here, 1, MPI_INT64_T, MPI_SUM, state.communicator);
  MPI_Allreduce(&added, &in_all, 1, MPI_INT64_T, MPI_SUM, state.communicator);
  if (added > 0) state.runs.push_back({old_size, state.size + up_to_here - added, added});
  state.size += in_all;
}

template <class T, class Space>
void ShardedIndex<T, Space>::search_batch(const detail::search::Batch<T>& queries,
                                          const Matrix<T>& scores, const Matrix<std::int64_t>& ids,
                                          const SearchOptions<Space>& options) {
  using Transfer = backend::Transfer<Space>;
  State& state = *state_;
  const detail::Call call("ShardedIndex::search");
  const std::int64_t rows = queries.centres.rows;
  const std::int64_t k = scores.columns;
  auto own_scores = detail::unplaced<T>(rows, k);
  auto own_ids = detail::unplaced<std::int64_t>(rows, k);
  auto merged = detail::unplaced<Hit<T>>(rows, k);
  std::vector<Hit<T>> hits;
  std::uint64_t fingerprint = 0;
  together(state.communicator, [&] {
    const detail::Argument best_scores("scores", scores);
    const detail::Argument best_ids("ids", ids);
    detail::search::check_results(call, rows, scores, ids, k);
    detail::search::Parameters<Space, T>{state.exec, call, queries, detail::search::Role::queries}
        .check_shapes(state.shard.dimension(), detail::Arguments{best_scores, best_ids});
    auto flags = detail::unplaced<std::uint8_t>(options.allowed ? state.shard.size() : 0, 1);
    detail::divide_workspace(state.exec, state.workspace, own_scores, own_ids, merged, flags);
    SearchOptions<Space> own_options = options;
    if (options.allowed) {
      call.check_extents(detail::search::flags_argument(*matrix_of(options.allowed)), state.size,
                         "one for each item on any rank");
      for (const IdRun& run : state.runs) {
        backend::for_each(state.exec, "isokern::search::copy_flags", run.count,
                          CopyFlags{*matrix_of(options.allowed), flags.data, run});
      }
      using Flags =
          typename backend::Buffer<std::uint8_t, Space>::template View<std::uint8_t*,
                                                                       Kokkos::LayoutRight>;
      own_options.allowed = Flags(flags.data, flags.rows);
      fingerprint = backend::ordered_reduce(state.exec, "isokern::search::fingerprint", state.size,
                                            1, FlagsFingerprint{*matrix_of(options.allowed)})
                        .bits;
    }
    state.shard.search_batch(queries, own_scores, own_ids, own_options);
    fingerprint +=
        backend::ordered_reduce(state.exec, "isokern::search::fingerprint",
                                rows * queries.centres.columns, sizeof(T), Fingerprint<T>{queries})
            .bits;
    const std::vector<T> found_scores = Transfer::to_host(state.exec, own_scores.data, rows * k);
    const std::vector<std::int64_t> found_ids =
        Transfer::to_host(state.exec, own_ids.data, rows * k);
    hits.resize(rows * k);
    for (std::size_t i = 0; i < hits.size(); ++i)
      hits[i] = {state.global_id(found_ids[i]), found_scores[i]};
  });
  if (!all_agree(state.communicator,
                 {fingerprint, static_cast<std::uint64_t>(k),
                  static_cast<std::uint64_t>(options.score), static_cast<bool>(options.allowed)})) {
    call.fail("queries", "or k or the options differ between ranks", "the same on all");
  }
  if (hits.empty()) return;
  merge_over_ranks(state.communicator, hits, k);
  Transfer::to_device(state.exec, merged.data, hits);
  backend::for_each(state.exec, "isokern::search::split_hits", rows * k,
                    SplitHits<T>{merged, scores, ids});
  backend::fence(state.exec, "isokern::search::split_hits");
}

#define ISOKERN_INSTANTIATE(Space, T) template class ShardedIndex<T, Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::mpi

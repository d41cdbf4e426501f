// Checks the calls of a GaussianIndex.
#include <algorithm>
#include <string>

#include "backends/runtime/buffer.hpp"
#include "core/src/common/divide_workspace.hpp"
#include "core/src/common/progress.hpp"
#include "core/src/search/index/searcher.hpp"
#include "core/src/search/parameters.hpp"
#include "isokern/gaussian_index.hpp"

namespace isokern {
namespace detail::search {
namespace {

constexpr std::int64_t dimension_limit = 1 << 16;

std::int64_t checked_dimension(std::int64_t dimension) {
  const Call call("GaussianIndex");
  if (dimension < 1 || dimension > dimension_limit) {
    call.fail("dimension", "is " + std::to_string(dimension),
              "1 to " + std::to_string(dimension_limit));
  }
  return dimension;
}

/// The shapes of Gaussians in host memory, as if they were on the device.
template <class T>
Batch<T> outline_of(const Call& call, const HostGaussians<T>& items, std::int64_t dimension) {
  const auto shaped = [&](const char* name, const std::vector<T>& values, std::int64_t columns) {
    const auto size = static_cast<std::int64_t>(values.size());
    if (size % columns != 0)
      call.fail(name, "has " + std::to_string(size) + " values",
                "a multiple of the dimension, " + std::to_string(columns));
    return Matrix<const T>{values.data(), size / columns, columns, columns, 1};
  };
  const bool is_diagonal = items.variances == Variances::diagonal;
  Batch<T> batch{
      items.form,
      items.variances,
      shaped("items.centres", items.centres, dimension),
      shaped("items.spreads", items.spreads, is_diagonal ? dimension : 1),
      !items.log_weights.empty(),
      {items.log_weights.data(), static_cast<std::int64_t>(items.log_weights.size()), 1}};
  if (!is_diagonal) batch.spreads.column_stride = 0;
  return batch;
}

}  // namespace
}  // namespace detail::search

template <class T, class Space>
struct GaussianIndex<T, Space>::State {
  using Parameters = detail::search::Parameters<Space, T>;

  Space exec;
  GaussianIndexOptions options;
  detail::search::ItemStore<Space, T> store;
  Workspace<Space> workspace;
  ProgressListener listener;

  State(const Space& instance, std::int64_t dimension, const GaussianIndexOptions& chosen)
      : exec(instance),
        options(chosen),
        store(detail::search::checked_dimension(dimension), chosen.variances) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (workspace.bytes() + store.bytes() > 0) backend::fence(exec, "isokern::search::release");
  }

  void check_and_make_room(const detail::Call& call, const detail::search::Batch<T>& items) {
    const Parameters parameters{exec, call, items, detail::search::Role::items};
    parameters.check_shapes(store.arrays().dimension, detail::Arguments{});
    if (items.variances == Variances::diagonal && options.variances != Variances::diagonal) {
      call.fail(parameters.spreads_name(), "has a value for each dimension",
                "one for each item, since the index is isotropic");
    }
    store.make_room(exec, call, items.centres.rows);
  }

  detail::search::Searcher<Space, T> checked_searcher(const detail::Call& call,
                                                      const detail::search::Batch<T>& queries,
                                                      detail::Arguments outputs,
                                                      const SearchOptions<Space>& asked) {
    const Parameters parameters{exec, call, queries, detail::search::Role::queries};
    parameters.check_shapes(store.arrays().dimension, outputs);
    if (asked.score == Score::posterior &&
        (queries.variances == Variances::diagonal || options.variances == Variances::diagonal)) {
      call.fail("options.score", "is posterior",
                "overlap or codec, since the variances are diagonal");
    }
    const auto allowed = matrix_of(asked.allowed).value_or(detail::Matrix<const std::uint8_t>{});
    const detail::Argument flags = detail::search::flags_argument(allowed);
    if (asked.allowed) call.check_extents(flags, store.size(), "one for each item");
    call.check_separate(outputs, detail::Arguments{flags});
    return {exec,    call, store, queries, asked.score, allowed, workspace, options.workspace_limit,
            listener};
  }
};

template <class T, class Space>
GaussianIndex<T, Space>::GaussianIndex(const Space& exec, std::int64_t dimension,
                                       const GaussianIndexOptions& options)
    : state_(std::make_unique<State>(exec, dimension, options)) {}

template <class T, class Space>
GaussianIndex<T, Space>::GaussianIndex(GaussianIndex&&) noexcept = default;

template <class T, class Space>
GaussianIndex<T, Space>& GaussianIndex<T, Space>::operator=(GaussianIndex&&) noexcept = default;

template <class T, class Space>
GaussianIndex<T, Space>::~GaussianIndex() = default;

template <class T, class Space>
std::int64_t GaussianIndex<T, Space>::dimension() const {
  return state_->store.arrays().dimension;
}

template <class T, class Space>
Variances GaussianIndex<T, Space>::variances() const {
  return state_->options.variances;
}

template <class T, class Space>
std::int64_t GaussianIndex<T, Space>::size() const {
  return state_->store.size();
}

template <class T, class Space>
std::int64_t GaussianIndex<T, Space>::capacity() const {
  return state_->store.capacity();
}

template <class T, class Space>
std::size_t GaussianIndex<T, Space>::storage_bytes() const {
  return state_->store.bytes();
}

template <class T, class Space>
std::size_t GaussianIndex<T, Space>::workspace_bytes() const {
  return state_->workspace.bytes();
}

template <class T, class Space>
void GaussianIndex<T, Space>::on_progress(const ProgressListener& listener) {
  state_->listener = listener;
}

template <class T, class Space>
void GaussianIndex<T, Space>::reserve(std::int64_t capacity) {
  const detail::Call call("GaussianIndex::reserve");
  if (capacity >= 0 && state_->store.try_reserve(state_->exec, capacity)) return;
  call.fail("capacity", "is " + std::to_string(capacity),
            "from 0 to as many items as the free memory holds",
            capacity < 0 ? ErrorKind::argument : ErrorKind::memory);
}

template <class T, class Space>
void GaussianIndex<T, Space>::truncate(std::int64_t size) {
  if (size < 0 || size > this->size()) {
    detail::Call("GaussianIndex::truncate")
        .fail("size", "is " + std::to_string(size), "0 to " + std::to_string(this->size()));
  }
  state_->store.truncate(size);
}

template <class T, class Space>
void GaussianIndex<T, Space>::add_batch(const detail::search::Batch<T>& items) {
  const detail::Call call("GaussianIndex::add");
  state_->check_and_make_room(call, items);
  state_->store.append(state_->exec, call, items);
}

template <class T, class Space>
void GaussianIndex<T, Space>::add_batch(const HostGaussians<T>& items) {
  State& state = *state_;
  const detail::Call call("GaussianIndex::add");
  const detail::search::Batch<T> all = detail::search::outline_of(call, items, dimension());
  state.check_and_make_room(call, all);
  const std::int64_t rows = all.centres.rows;
  const auto block_bytes =
      static_cast<std::int64_t>(std::min<std::size_t>(state.options.workspace_limit / 4, 1 << 24));
  const std::int64_t block =
      std::max<std::int64_t>(block_bytes / (dimension() * static_cast<std::int64_t>(sizeof(T))), 1);
  const detail::Progress<Space> progress(state.exec, state.listener, 1);
  const std::int64_t old_size = size();
  try {
    for (std::int64_t first = 0; first < rows; first += block) {
      const std::int64_t count = std::min(block, rows - first);
      auto centres = detail::unplaced<T>(count, dimension());
      auto spreads = detail::unplaced<T>(count, all.spreads.columns);
      auto weights = detail::unplaced<T>(count, all.has_weights ? 1 : 0);
      detail::divide_workspace(state.exec, state.workspace, centres, spreads, weights);
      const auto staged = [&](const detail::Matrix<T>& to, const std::vector<T>& from) {
        backend::Transfer<Space>::bytes_to_device(
            state.exec, to.data, from.data() + first * to.columns, count * to.columns * sizeof(T));
        return to.data;
      };
      detail::search::Batch<T> part = all;
      part.centres.rows = part.spreads.rows = count;
      part.centres.data = staged(centres, items.centres);
      part.spreads.data = staged(spreads, items.spreads);
      part.log_weights = {staged(weights, items.log_weights), count, 1};
      state.store.append(state.exec, call, part, first);
      progress.report(static_cast<double>(first + count) / static_cast<double>(rows));
    }
  } catch (...) {
    state.store.truncate(old_size);
    throw;
  }
}

template <class T, class Space>
HostGaussians<T> GaussianIndex<T, Space>::copy_to_host(std::int64_t first,
                                                       std::int64_t count) const {
  const detail::Call call("GaussianIndex::copy_to_host");
  if (first < 0 || count < 0 || count > size() - first) {
    call.fail("count", "is " + std::to_string(count) + " from id " + std::to_string(first),
              "ids below " + std::to_string(size()));
  }
  const detail::search::ItemArrays<T>& items = state_->store.arrays();
  const auto copy = [&](const T* values, std::int64_t each) {
    return backend::Transfer<Space>::to_host(state_->exec, values + first * each, count * each);
  };
  return {copy(items.means, items.dimension), copy(items.variances, items.variances_each),
          copy(items.log_weights, 1), variances()};
}

template <class T, class Space>
void GaussianIndex<T, Space>::score_batch(const detail::search::Batch<T>& queries,
                                          const detail::Matrix<T>& scores,
                                          const SearchOptions<Space>& options) {
  const detail::Call call("GaussianIndex::score");
  const detail::Argument out("scores", scores);
  call.check_extents(out, queries.centres.rows, size(), "queries x items");
  state_->checked_searcher(call, queries, detail::Arguments{out}, options).write_all(scores);
}

template <class T, class Space>
void GaussianIndex<T, Space>::search_batch(const detail::search::Batch<T>& queries,
                                           const detail::Matrix<T>& scores,
                                           const detail::Matrix<std::int64_t>& ids,
                                           const SearchOptions<Space>& options) {
  const detail::Call call("GaussianIndex::search");
  const detail::Argument best_scores("scores", scores);
  const detail::Argument best_ids("ids", ids);
  detail::search::check_results(call, queries.centres.rows, scores, ids,
                                std::min(ids.columns, size()));
  state_->checked_searcher(call, queries, detail::Arguments{best_scores, best_ids}, options)
      .write_best(scores, ids);
}

#define ISOKERN_INSTANTIATE(Space, T) template class GaussianIndex<T, Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern

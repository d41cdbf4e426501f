// Checks the calls of an index.
#include <algorithm>
#include <string>

#include "backends/runtime/buffer.hpp"
#include "core/src/common/progress.hpp"
#include "core/src/search/index_state.hpp"

namespace isokern {
namespace detail::search {
namespace {

constexpr std::int64_t dimension_limit = 1 << 16;

/// The shapes of items in host memory, as if they were on the device.
template <class T>
Batch<T> outline_of(const Call& call, const HostItems<T>& items, std::int64_t dimension,
                    const IndexKind& kind) {
  const auto shaped = [&](const char* name, const std::vector<T>& values, std::int64_t columns) {
    const auto size = static_cast<std::int64_t>(values.size());
    if (size % columns != 0)
      call.fail(name, "has " + std::to_string(size) + " values",
                "a multiple of the dimension, " + std::to_string(columns));
    return Matrix<const T>{values.data(), size / columns, columns, columns, 1};
  };
  if (items.gaussians == nullptr) {
    Batch<T> batch{
        Form::moments, Variances::isotropic, shaped("items.values", items.centres, dimension), {}};
    batch.kind = kind.metric == Metric::cosine ? RowKind::directions : RowKind::vectors;
    return batch;
  }
  const HostGaussians<T>& given = *items.gaussians;
  const bool is_diagonal = given.variances == Variances::diagonal;
  Batch<T> batch{
      given.form,
      given.variances,
      shaped("items.centres", given.centres, dimension),
      shaped("items.spreads", given.spreads, is_diagonal ? dimension : 1),
      !given.log_weights.empty(),
      {given.log_weights.data(), static_cast<std::int64_t>(given.log_weights.size()), 1}};
  if (!is_diagonal) batch.spreads.column_stride = 0;
  return batch;
}

template <class Space, class T>
void check_and_make_room(IndexState<Space, T>& state, const Call& call, const Batch<T>& items,
                         const std::optional<Ids>& ids) {
  const Parameters<Space, T> parameters{state.exec, call, items, Role::items};
  parameters.check_shapes(state.dimension(), Arguments{});
  if (ids) call.check_extents(Argument("ids", *ids), items.centres.rows, "one for each item");
  if (items.variances == Variances::diagonal && state.kind.variances != Variances::diagonal) {
    call.fail(parameters.spreads_name(), "has a value for each dimension",
              "one for each item, since the index is isotropic");
  }
  state.items.store.make_room(state.exec, call, items.centres.rows);
}

/// Adds `count` rows from the `first` on, of a batch and of ids that lie in host memory.
template <class Space, class T>
void add_block(IndexState<Space, T>& state, const Call& call, Batch<T> batch,
               std::optional<Ids> ids, std::int64_t first, std::int64_t count) {
  auto centres = unplaced<T>(count, batch.centres.columns);
  auto spreads = unplaced<T>(count, batch.spreads.columns);
  auto weights = unplaced<T>(count, batch.has_weights ? 1 : 0);
  auto given = unplaced<std::int64_t>(count, ids ? 1 : 0);
  divide_workspace(state.exec, state.workspace, centres, spreads, weights, given);
  const auto staged = [&](const auto& to, const auto* from) {
    backend::Transfer<Space>::bytes_to_device(state.exec, to.data, from + first * to.columns,
                                              count * to.columns * sizeof(*from));
    return to.data;
  };
  batch.centres.rows = batch.spreads.rows = count;
  batch.centres.data = staged(centres, batch.centres.data);
  batch.spreads.data = staged(spreads, batch.spreads.data);
  batch.log_weights = {staged(weights, batch.log_weights.data), count, 1};
  if (ids) ids = {staged(given, ids->data), count, 1};
  state.items.append(call, batch, ids, first);
}

}  // namespace
}  // namespace detail::search

using detail::search::IndexCall;

template <class T, class Space>
IndexBase<T, Space>::IndexBase(const Space& exec, std::int64_t dimension,
                               const detail::search::IndexKind& kind) {
  using detail::search::dimension_limit;
  const IndexCall call("GaussianIndex", "VectorIndex", kind, "");
  if (dimension < 1 || dimension > dimension_limit) {
    call.fail("dimension", "is " + std::to_string(dimension),
              "1 to " + std::to_string(dimension_limit));
  }
  if (const Metric metric = kind.metric.value_or(Metric{});
      metric < Metric{} || !detail::search::Formulas::has(detail::search::formula_id(metric)))
    call.fail("options.metric", "is " + std::to_string(static_cast<int>(metric)), "a Metric");
  state_ = std::make_unique<detail::search::IndexState<Space, T>>(exec, dimension, kind);
}

template <class T, class Space>
IndexBase<T, Space>::IndexBase(IndexBase&&) noexcept = default;

template <class T, class Space>
IndexBase<T, Space>& IndexBase<T, Space>::operator=(IndexBase&&) noexcept = default;

template <class T, class Space>
IndexBase<T, Space>::~IndexBase() = default;

template <class T, class Space>
const detail::search::IndexKind& IndexBase<T, Space>::kind() const {
  return state_->kind;
}

template <class T, class Space>
std::int64_t IndexBase<T, Space>::dimension() const {
  return state_->dimension();
}

template <class T, class Space>
std::int64_t IndexBase<T, Space>::size() const {
  return state_->items.store.size();
}

template <class T, class Space>
std::int64_t IndexBase<T, Space>::capacity() const {
  return state_->items.store.capacity();
}

template <class T, class Space>
std::size_t IndexBase<T, Space>::storage_bytes() const {
  return state_->items.store.bytes();
}

template <class T, class Space>
std::size_t IndexBase<T, Space>::workspace_bytes() const {
  return state_->workspace_bytes();
}

template <class T, class Space>
std::int64_t IndexBase<T, Space>::next_id() const {
  return state_->items.next_id();
}

template <class T, class Space>
bool IndexBase<T, Space>::has_own_ids() const {
  return state_->items.has_own_ids();
}

template <class T, class Space>
void IndexBase<T, Space>::on_progress(const ProgressListener& listener) {
  state_->listener = listener;
}

template <class T, class Space>
void IndexBase<T, Space>::note_loaded(const detail::search::LoadedPart& part) {
  state_->items.note_loaded(part);
}

template <class T, class Space>
void IndexBase<T, Space>::reserve(std::int64_t capacity) {
  const IndexCall call = state_->call("::reserve");
  if (capacity >= 0 && state_->items.store.try_reserve(state_->exec, capacity)) return;
  call.fail("capacity", "is " + std::to_string(capacity),
            "from 0 to as many items as the free memory holds",
            capacity < 0 ? ErrorKind::argument : ErrorKind::memory);
}

template <class T, class Space>
void IndexBase<T, Space>::truncate(std::int64_t size) {
  state_->items.truncate(state_->call("::truncate"), size);
}

template <class T, class Space>
std::int64_t IndexBase<T, Space>::remove_ids(const detail::search::Ids& ids) {
  const IndexCall call = state_->call("::remove");
  state_->check_list_length(call, {"ids", ids});
  return state_->items.remove(call, ids, state_->workspace, state_->block_rows());
}

template <class T, class Space>
void IndexBase<T, Space>::extend(const std::function<void()>& fill) {
  state_->items.extend(state_->call("::extend"), fill);
}

template <class T, class Space>
void IndexBase<T, Space>::add_batch(const Batch& items,
                                    const std::optional<detail::search::Ids>& ids) {
  const IndexCall call = state_->call("::add");
  detail::search::check_and_make_room(*state_, call, items, ids);
  state_->items.extend(call, [&] { state_->items.append(call, items, ids, 0); });
}

template <class T, class Space>
void IndexBase<T, Space>::add_host(const detail::search::HostItems<T>& items) {
  const IndexCall call = state_->call("::add");
  const Batch all = detail::search::outline_of(call, items, dimension(), kind());
  std::optional<detail::search::Ids> ids;
  if (!items.ids.empty()) ids = {items.ids.data(), static_cast<std::int64_t>(items.ids.size()), 1};
  detail::search::check_and_make_room(*state_, call, all, ids);
  const std::int64_t rows = all.centres.rows;
  const detail::Progress<Space> progress(state_->exec, state_->listener, 1);
  state_->items.extend(call, [&] {
    for (std::int64_t first = 0; first < rows; first += state_->block_rows()) {
      const std::int64_t count = std::min(state_->block_rows(), rows - first);
      detail::search::add_block(*state_, call, all, ids, first, count);
      progress.report(static_cast<double>(first + count) / static_cast<double>(rows));
    }
  });
}

template <class T, class Space>
HostGaussians<T> IndexBase<T, Space>::copy_rows(std::int64_t first, std::int64_t count) const {
  const IndexCall call = state_->call("::copy_to_host");
  if (first < 0 || count < 0 || count > size() - first) {
    call.fail("count", "is " + std::to_string(count) + " from item " + std::to_string(first),
              "items below " + std::to_string(size()));
  }
  const detail::search::Rows<T>& rows = state_->items.store.rows();
  // Rows lose their padding.
  const auto copy = [&](const auto* from, std::int64_t pitch) {
    auto values =
        backend::Transfer<Space>::to_host(state_->exec, from + first * pitch, count * pitch);
    const std::int64_t kept = std::min<std::int64_t>(pitch, rows.dimension);
    for (std::int64_t row = 1; kept < pitch && row < count; ++row) {
      for (std::int64_t k = 0; k < kept; ++k) values[row * kept + k] = values[row * pitch + k];
    }
    values.resize(count * kept);
    return values;
  };
  return {copy(rows.means.data, rows.means.columns),
          copy(rows.variances.data, rows.variances.columns),
          copy(rows.log_weights.data, rows.log_weights.columns),
          kind().variances,
          Form::moments,
          copy(state_->items.store.ids(), has_own_ids() ? 1 : 0)};
}

template <class T, class Space>
void IndexBase<T, Space>::score_batch(const Batch& queries, const detail::Matrix<T>& scores,
                                      const Request& request) {
  const IndexCall call = state_->call("::score");
  const detail::Argument out("scores", scores);
  call.check_extents(out, queries.centres.rows, size(), "queries x items");
  state_->checked_searcher(call, queries, detail::Arguments{out}, request).write_all(scores);
}

template <class T, class Space>
void IndexBase<T, Space>::search_batch(const Batch& queries,
                                       const detail::search::Results<T>& results,
                                       const Request& request) {
  const IndexCall call = state_->call("::search");
  const detail::Argument scores("scores", results.scores);
  const detail::Argument ids("ids", results.ids);
  detail::search::check_results(call, queries.centres.rows, results.scores, results.ids,
                                std::min(results.ids.columns, size()));
  state_->checked_searcher(call, queries, detail::Arguments{scores, ids}, request)
      .write_best(results);
}

template <class T, class Space>
Matches<T> IndexBase<T, Space>::match_batch(const Batch& queries, T threshold,
                                            const Request& request) {
  const IndexCall call = state_->call("::search_beyond");
  return detail::search::matches_of<T>(state_->find_beyond(call, queries, threshold, request),
                                       state_->formula_for(queries, request));
}

#define ISOKERN_INSTANTIATE(Space, T) template class IndexBase<T, Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern

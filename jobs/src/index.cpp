#include "isokern/jobs/index.hpp"

#include "backends/runtime/buffer.hpp"
#include "core/src/common/call.hpp"
#include "isokern/io/index.hpp"

#if ISOKERN_HAS_MPI
#include "isokern/mpi/sharded_index.hpp"
#endif

namespace isokern::jobs {
namespace {

ProgressListener step_of(const StepListener& listener, const char* step) {
  if (!listener) return {};
  return [&listener, step](double fraction) { listener(step, fraction); };
}

/// Returns use(an empty index of the kind that a shape has). `place` comes before its dimension.
template <class OfGaussians, class OfVectors, class Use, class... Place>
auto with_index(const io::IndexShape& shape, const Use& use, const Place&... place) {
  if (shape.metric) {
    OfVectors index(ExecutionSpace(), place..., shape.dimension, {*shape.metric});
    return use(index);
  }
  OfGaussians index(ExecutionSpace(), place..., shape.dimension, {shape.variances});
  return use(index);
}

template <class T>
void add_items(GaussianIndex<T>& index, const HostGaussians<T>& items) {
  index.add(items);
}

template <class T>
void add_items(VectorIndex<T>& index, HostGaussians<T>& items) {
  index.add(HostVectors<T>{std::move(items.centres), std::move(items.ids)});
}

template <class T>
io::IndexShape save_changed(const io::Destination& file, const io::IndexShape& shape,
                            const io::IndexReader* old, IndexChange<T>& change) {
  return with_index<GaussianIndex<T>, VectorIndex<T>>(shape, [&](auto& index) {
    index.reserve(shape.size +
                  static_cast<std::int64_t>(change.added.centres.size()) / shape.dimension);
    if (old != nullptr) io::add_saved(*old, index, io::Part(), step_of(change.listener, "loading"));
    if (!change.removed.empty())
      index.remove(backend::Buffer<std::int64_t>(change.removed).vector());
    index.on_progress(step_of(change.listener, "adding"));
    add_items(index, change.added);
    io::save_index(file, index, step_of(change.listener, "saving"));
    return io::detail::shape_of(index);
  });
}

template <class T>
class DeviceSearch {
  template <class Base>
  using OfGaussians = detail::search::GaussianCalls<Base, T, ExecutionSpace>;
  template <class Base>
  using OfVectors = detail::search::VectorCalls<Base, T, ExecutionSpace>;

 public:
  DeviceSearch(const SearchRequest<T>& request, std::int64_t dimension)
      : request_(request),
        dimension_(dimension),
        rows_(request.queries.centres.size() / dimension),
        k_(request.threshold ? 0 : request.k),
        centres_(request.queries.centres),
        spreads_(request.queries.spreads),
        flags_(request.allowed.flags.value_or(std::vector<std::uint8_t>())),
        allowed_ids_(request.allowed.ids.value_or(std::vector<std::int64_t>())),
        scores_(rows_ * k_),
        ids_(rows_ * k_) {}

  template <class Base>
  Matches<T> run(OfVectors<Base>& index) const {
    return search(index, centres_.matrix(rows_, dimension_), VectorSearchOptions<>());
  }

  template <class Base>
  Matches<T> run(OfGaussians<Base>& index) const {
    const auto search_with = [&](const auto& spreads) {
      auto queries = gaussians(centres_.matrix(rows_, dimension_), spreads);
      queries.form = request_.queries.form;
      return search(index, queries, SearchOptions<>{request_.score});
    };
    return request_.queries.variances == Variances::diagonal
               ? search_with(spreads_.matrix(spreads_.size() / dimension_, dimension_))
               : search_with(spreads_.vector());
  }

 private:
  template <class Index, class Queries, class Options>
  Matches<T> search(Index& index, const Queries& queries, Options options) const {
    index.on_progress(step_of(request_.listener, "searching"));
    if (request_.allowed.flags) options.allowed = flags_.vector();
    if (request_.allowed.ids) options.allowed_ids = allowed_ids_.vector();
    if (request_.threshold) return index.search_beyond(queries, *request_.threshold, options);
    index.search(queries, scores_.matrix(rows_, k_), ids_.matrix(rows_, k_), options);
    Matches<T> matches{{}, scores_.to_host(), ids_.to_host()};
    for (std::size_t query = 0; query <= rows_; ++query)
      matches.offsets.push_back(static_cast<std::int64_t>(query * k_));
    return matches;
  }

  const SearchRequest<T>& request_;
  std::size_t dimension_;
  std::size_t rows_;
  std::size_t k_;
  backend::Buffer<T> centres_;
  backend::Buffer<T> spreads_;
  backend::Buffer<std::uint8_t> flags_;
  backend::Buffer<std::int64_t> allowed_ids_;
  backend::Buffer<T> scores_;
  backend::Buffer<std::int64_t> ids_;
};

}  // namespace

template <class T>
io::IndexShape create_index(const io::Destination& file, std::int64_t dimension,
                            std::optional<Metric> metric, IndexChange<T> change) {
  return save_changed(file, {0, dimension, change.added.variances, metric}, nullptr, change);
}

template <class T>
io::IndexShape change_index(const io::Destination& file, const io::IndexReader& old,
                            IndexChange<T> change) {
  return save_changed(file, old.shape(), &old, change);
}

template <class T>
Matches<T> search_saved(const io::IndexReader& saved, const SearchRequest<T>& request) {
  const detail::Call call("jobs::search_saved");
  const io::IndexShape& shape = saved.shape();
  if (request.k < 0 || request.queries.centres.size() % shape.dimension != 0)
    call.fail("request", "has a negative k or a part of a query", "neither");
  const ProgressListener loading = step_of(request.listener, "loading");
  if (!request.is_sharded) {
    return with_index<GaussianIndex<T>, VectorIndex<T>>(shape, [&](auto& index) {
      io::add_saved(saved, index, io::Part(), loading);
      return DeviceSearch<T>(request, shape.dimension).run(index);
    });
  }
#if ISOKERN_HAS_MPI
  std::optional<DeviceSearch<T>> search;
  mpi::together(MPI_COMM_WORLD, [&] { search.emplace(request, shape.dimension); });
  const auto search_shards = [&](auto& index) {
    index.extend([&](auto& shard) {
      io::add_saved(saved, shard, {index.rank(), index.ranks()}, loading);
    });
    return search->run(index);
  };
  return with_index<mpi::ShardedIndex<T>, mpi::ShardedVectorIndex<T>>(shape, search_shards,
                                                                      MPI_COMM_WORLD);
#else
  call.fail("request.is_sharded", "is set", "a build with MPI for that");
#endif
}

#define ISOKERN_INSTANTIATE(T)                                                         \
  template io::IndexShape create_index(const io::Destination&, std::int64_t,           \
                                       std::optional<Metric>, IndexChange<T>);         \
  template io::IndexShape change_index(const io::Destination&, const io::IndexReader&, \
                                       IndexChange<T>);                                \
  template Matches<T> search_saved(const io::IndexReader&, const SearchRequest<T>&);
ISOKERN_INSTANTIATE(float)
ISOKERN_INSTANTIATE(double)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::jobs

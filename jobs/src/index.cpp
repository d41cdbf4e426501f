#include "isokern/jobs/index.hpp"

#include <optional>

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

template <class T>
class DeviceSearch {
 public:
  DeviceSearch(const SearchRequest<T>& request, std::int64_t dimension)
      : request_(request),
        dimension_(dimension),
        rows_(request.queries.centres.size() / dimension),
        centres_(request.queries.centres),
        spreads_(request.queries.spreads),
        allowed_(request.allowed),
        scores_(rows_ * request.k),
        ids_(rows_ * request.k) {}

  template <class Index>
  SearchResults<T> run(Index& index) const {
    index.on_progress(step_of(request_.listener, "searching"));
    SearchOptions<> options{request_.score};
    if (allowed_.size() > 0) options.allowed = allowed_.vector();
    const auto search_with = [&](const auto& spreads) {
      auto queries = gaussians(centres_.matrix(rows_, dimension_), spreads);
      queries.form = request_.queries.form;
      index.search(queries, scores_.matrix(rows_, request_.k), ids_.matrix(rows_, request_.k),
                   options);
    };
    if (request_.queries.variances == Variances::diagonal) {
      search_with(spreads_.matrix(spreads_.size() / dimension_, dimension_));
    } else {
      search_with(spreads_.vector());
    }
    return {scores_.to_host(), ids_.to_host()};
  }

 private:
  const SearchRequest<T>& request_;
  std::size_t dimension_;
  std::size_t rows_;
  backend::Buffer<T> centres_;
  backend::Buffer<T> spreads_;
  backend::Buffer<std::uint8_t> allowed_;
  backend::Buffer<T> scores_;
  backend::Buffer<std::int64_t> ids_;
};

}  // namespace

template <class T>
io::IndexShape save_items(const io::Destination& file, const io::IndexReader* old,
                          const HostGaussians<T>& items, std::int64_t dimension,
                          const StepListener& listener) {
  const io::IndexShape before =
      old != nullptr ? old->shape() : io::IndexShape{0, dimension, items.variances};
  GaussianIndex<T> index(ExecutionSpace(), dimension, GaussianIndexOptions{before.variances});
  index.reserve(before.size + static_cast<std::int64_t>(items.centres.size()) / dimension);
  if (old != nullptr) io::add_saved(*old, index, io::Part(), step_of(listener, "loading"));
  index.on_progress(step_of(listener, "adding"));
  index.add(items);
  io::save_index(file, index, step_of(listener, "saving"));
  return {index.size(), dimension, before.variances};
}

template <class T>
SearchResults<T> search_saved(const io::IndexReader& saved, const SearchRequest<T>& request) {
  const detail::Call call("jobs::search_saved");
  const io::IndexShape& shape = saved.shape();
  if (request.k < 0 || request.queries.centres.size() % shape.dimension != 0)
    call.fail("request", "has a negative k or a part of a query", "neither");
  const GaussianIndexOptions options{shape.variances};
  const ProgressListener loading = step_of(request.listener, "loading");
  if (!request.is_sharded) {
    GaussianIndex<T> index(ExecutionSpace(), shape.dimension, options);
    io::add_saved(saved, index, io::Part(), loading);
    return DeviceSearch<T>(request, shape.dimension).run(index);
  }
#if ISOKERN_HAS_MPI
  io::Part part;
  MPI_Comm_rank(MPI_COMM_WORLD, &part.index);
  MPI_Comm_size(MPI_COMM_WORLD, &part.count);
  std::optional<DeviceSearch<T>> search;
  mpi::together(MPI_COMM_WORLD, [&] { search.emplace(request, shape.dimension); });
  mpi::ShardedIndex<T> sharded(ExecutionSpace(), MPI_COMM_WORLD, shape.dimension, options);
  sharded.extend([&](GaussianIndex<T>& shard) { io::add_saved(saved, shard, part, loading); });
  return search->run(sharded);
#else
  call.fail("request.is_sharded", "is set", "a build with MPI for that");
#endif
}

#define ISOKERN_INSTANTIATE(T)                                                                    \
  template io::IndexShape save_items(const io::Destination&, const io::IndexReader*,              \
                                     const HostGaussians<T>&, std::int64_t, const StepListener&); \
  template SearchResults<T> search_saved(const io::IndexReader&, const SearchRequest<T>&);
ISOKERN_INSTANTIATE(float)
ISOKERN_INSTANTIATE(double)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::jobs

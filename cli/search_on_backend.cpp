#include "cli/search_on_backend.hpp"

#include <optional>

#include "backends/buffer.hpp"
#include "cli/progress_line.hpp"
#include "isokern/config.hpp"
#include "isokern/io/index.hpp"

#if ISOKERN_HAS_MPI
#include "isokern/mpi/sharded_index.hpp"
#endif

namespace isokern::cli {
namespace {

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
  SearchResults<T> run(Index& index, const ProgressListener& listener) const {
    index.on_progress(listener);
    SearchOptions<> options{request_.score};
    if (allowed_.size() > 0) options.allowed = allowed_.vector();
    const auto search_with = [&](const auto& spreads) {
      auto queries = gaussians(centres_.matrix(rows_, dimension_), spreads);
      queries.form = request_.queries.form;
      index.search(queries, scores_.matrix(rows_, request_.k), ids_.matrix(rows_, request_.k),
                   options);
    };
    if (request_.queries.variances == Variances::diagonal) {
      search_with(spreads_.matrix(rows_, dimension_));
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
io::IndexShape index_on_backend(const io::Destination& file, const io::IndexReader* old,
                                const HostGaussians<T>& items, std::int64_t dimension) {
  const io::IndexShape before =
      old != nullptr ? old->shape() : io::IndexShape{0, dimension, items.variances};
  GaussianIndex<T> index(ExecutionSpace(), dimension, GaussianIndexOptions{before.variances});
  index.reserve(before.size + static_cast<std::int64_t>(items.centres.size()) / dimension);
  if (old != nullptr) io::add_saved(*old, index, io::Part(), ProgressLine("loading").listener());
  ProgressLine adding("adding");
  index.on_progress(adding.listener());
  index.add(items);
  io::save_index(file, index, ProgressLine("saving").listener());
  return {index.size(), dimension, before.variances};
}

template <class T>
SearchResults<T> search_on_backend(const Ranks& ranks, const io::IndexReader& saved,
                                   const SearchRequest<T>& request) {
  const io::IndexShape& shape = saved.shape();
  const auto listener_of = [&](ProgressLine& line) {
    return ranks.rank() == 0 ? line.listener() : ProgressListener();
  };
  const auto load = [&](GaussianIndex<T>& index) {
    ProgressLine loading("loading");
    io::add_saved(saved, index, io::Part{ranks.rank(), ranks.count()}, listener_of(loading));
  };
  std::optional<DeviceSearch<T>> search;
  ranks.together([&] { search.emplace(request, shape.dimension); });
  ProgressLine searching("searching");
#if ISOKERN_HAS_MPI
  if (ranks.uses_mpi()) {
    mpi::ShardedIndex<T> sharded(ExecutionSpace(), MPI_COMM_WORLD, shape.dimension,
                                 GaussianIndexOptions{shape.variances});
    sharded.extend(load);
    return search->run(sharded, listener_of(searching));
  }
#endif
  GaussianIndex<T> index(ExecutionSpace(), shape.dimension, GaussianIndexOptions{shape.variances});
  load(index);
  return search->run(index, listener_of(searching));
}

template io::IndexShape index_on_backend(const io::Destination&, const io::IndexReader*,
                                         const HostGaussians<float>&, std::int64_t);
template io::IndexShape index_on_backend(const io::Destination&, const io::IndexReader*,
                                         const HostGaussians<double>&, std::int64_t);
template SearchResults<float> search_on_backend(const Ranks&, const io::IndexReader&,
                                                const SearchRequest<float>&);
template SearchResults<double> search_on_backend(const Ranks&, const io::IndexReader&,
                                                 const SearchRequest<double>&);

}  // namespace isokern::cli

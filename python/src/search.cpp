#include <atomic>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/unique_ptr.h>

#include "isokern/io/index.hpp"
#include "python/src/bindings.hpp"
#include "python/src/call.hpp"
#include "python/src/lifetime.hpp"
#include "python/src/options.hpp"

namespace isokern::python {
namespace {

const Names metric_names{"inner_product", "cosine", "l2"};
const Names score_names{"overlap", "codec", "posterior", "wasserstein", "kl", "reverse_kl"};

/// Under "centres", and where given "variances", "log_weights", "ids", "allowed" and "allowed_ids".
using Rows = std::map<std::string, Input>;

template <class Filters>
Filters filters_in(Call& call, const Rows& rows) {
  Filters filters;
  if (rows.count("allowed") > 0) filters.allowed = call.read<std::uint8_t, 1>(rows.at("allowed"));
  if (rows.count("allowed_ids") > 0)
    filters.allowed_ids = call.read<std::int64_t, 1>(rows.at("allowed_ids"));
  return filters;
}

template <class T>
struct OfVectors {
  using Value = T;
  using Index = VectorIndex<T>;

  static Index* create(std::int64_t dimension, std::optional<Metric> metric, Variances /*unused*/) {
    return new Index(backend::exec(), dimension, {metric.value_or(Metric{})});
  }

  /// Calls use(queries, options).
  template <class Use>
  static void with_queries(Call& call, const Rows& rows, Score /*unused*/, const Use& use) {
    use(call.read<T, 2>(rows.at("centres")), filters_in<VectorSearchOptions<>>(call, rows));
  }

  template <class Use>
  static void with_items(Call& call, const Rows& rows, const Use& use) {
    use(call.read<T, 2>(rows.at("centres")));
  }
};

template <class T>
struct OfGaussians {
  using Value = T;
  using Index = GaussianIndex<T>;

  static Index* create(std::int64_t dimension, std::optional<Metric> /*unused*/,
                       Variances variances) {
    return new Index(backend::exec(), dimension, {variances});
  }

  template <class Use>
  static void with_queries(Call& call, const Rows& rows, Score score, const Use& use) {
    auto options = filters_in<SearchOptions<>>(call, rows);
    options.score = score;
    with_gaussians(call, rows, [&](const auto& queries) { use(queries, options); });
  }

  template <class Use>
  static void with_items(Call& call, const Rows& rows, const Use& use) {
    with_gaussians(call, rows, [&](const auto& items) {
      if (rows.count("log_weights") == 0) return use(items);
      use(gaussians(items.centres, items.spreads, call.read<T, 1>(rows.at("log_weights"))));
    });
  }

  template <class Use>
  static void with_gaussians(Call& call, const Rows& rows, const Use& use) {
    const auto means = call.read<T, 2>(rows.at("centres"));
    const Input& variances = rows.at("variances");
    if (variances.ndim() == 2) return use(gaussians(means, call.read<T, 2>(variances)));
    use(gaussians(means, call.read<T, 1>(variances)));
  }
};

template <class Kind>
class BoundIndex {
 public:
  using T = typename Kind::Value;

  explicit BoundIndex(const io::IndexShape& shape) : dimension_(shape.dimension) {
    Call::run({0}, [&](Call& /*call*/) {
      core_.reset(Kind::create(shape.dimension, shape.metric, shape.variances));
    });
  }

  std::int64_t size() const { return size_; }

  void reserve(std::int64_t capacity) {
    use(1, {}, [&](Call& /*call*/) { core_->reserve(capacity); });
  }

  void add(const Rows& rows) {
    const auto values = static_cast<double>(rows.at("centres").size());
    change(values, {}, [&](Call& call) {
      Kind::with_items(call, rows, [&](const auto& items) {
        if (rows.count("ids") == 0) return core_->add(items);
        core_->add(items, call.read<std::int64_t, 1>(rows.at("ids")));
      });
    });
  }

  std::int64_t remove(const Input& ids) {
    std::int64_t count = 0;
    use(1, {}, [&](Call& call) { count = core_->remove(call.read<std::int64_t, 1>(ids)); });
    return count;
  }

  void search(const nb::dict& options, const Rows& rows, const Output& scores, const Output& ids) {
    ask(rows, options, [&](Call& call, const auto& queries, const auto& filters) {
      core_->search(queries, call.write<T, 2>(scores), call.write<std::int64_t, 2>(ids), filters);
    });
  }

  nb::tuple search_beyond(const nb::dict& options, T threshold, const Rows& rows) {
    Matches<T> found;
    ask(rows, options, [&](Call& /*call*/, const auto& queries, const auto& filters) {
      found = core_->search_beyond(queries, threshold, filters);
    });
    return nb::make_tuple(to_numpy(std::move(found.offsets)), to_numpy(std::move(found.scores)),
                          to_numpy(std::move(found.ids)));
  }

  void score(const nb::dict& options, const Rows& rows, const Output& scores) {
    ask(rows, options, [&](Call& call, const auto& queries, const auto& filters) {
      core_->score(queries, call.write<T, 2>(scores), filters);
    });
  }

  void save(const std::filesystem::path& file, nb::handle progress) {
    change(Work::unknown, progress,
           [&](Call& call) { io::save_index(file, *core_, call.listener()); });
  }

  void add_saved(const std::filesystem::path& file, nb::handle progress) {
    change(Work::unknown, progress,
           [&](Call& call) { io::add_saved(io::IndexReader(file), *core_, {}, call.listener()); });
  }

 private:
  template <class Job>
  void change(double operations, nb::handle progress, const Job& job) {
    Call::run({operations, &turns_, progress}, [&](Call& call) {
      core_->on_progress({});
      job(call);
      size_ = core_->size();
    });
  }

  /// For a job that passes so many times over all items.
  template <class Job>
  void use(double passes, nb::handle progress, const Job& job) {
    change(passes * static_cast<double>(size_ * dimension_), progress, job);
  }

  template <class Job>
  void ask(const Rows& rows, const nb::dict& options, const Job& job) {
    Score chosen = Score::overlap;
    Options(options).choose("score", chosen, score_names);
    const nb::object progress = options["progress"];
    use(static_cast<double>(rows.at("centres").shape(0)), progress, [&](Call& call) {
      core_->on_progress(call.listener());
      Kind::with_queries(call, rows, chosen, [&](const auto& queries, const auto& filters) {
        job(call, queries, filters);
      });
    });
  }

  Owned<typename Kind::Index> core_;
  std::timed_mutex turns_;
  std::int64_t dimension_;
  /// A copy that can be read during another thread's turn.
  std::atomic<std::int64_t> size_{0};
};

template <class Kind>
void bind_index(nb::module_& module, const char* name) {
  using Bound = BoundIndex<Kind>;
  nb::class_<Bound>(module, name)
      .def("size", &Bound::size)
      .def("reserve", &Bound::reserve)
      .def("add", &Bound::add)
      .def("remove", &Bound::remove)
      .def("search", &Bound::search)
      .def("search_beyond", &Bound::search_beyond)
      .def("score", &Bound::score)
      .def("save", &Bound::save, nb::arg(), nb::arg().none())
      .def("add_saved", &Bound::add_saved, nb::arg(), nb::arg().none());
}

template <template <class> class Kind>
nb::object new_index_of(const io::IndexShape& shape, bool holds_doubles) {
  if (holds_doubles) return nb::cast(std::make_unique<BoundIndex<Kind<double>>>(shape));
  return nb::cast(std::make_unique<BoundIndex<Kind<float>>>(shape));
}

/// With a metric it holds vectors, and else Gaussians.
nb::object new_index(const nb::dict& given, bool holds_doubles) {
  const Options options(given);
  io::IndexShape shape;
  options.read("dimension", shape.dimension);
  options.choose("variances", shape.variances, {"isotropic", "diagonal"});
  if (!options.has("metric")) return new_index_of<OfGaussians>(shape, holds_doubles);
  options.choose("metric", shape.metric.emplace(), metric_names);
  return new_index_of<OfVectors>(shape, holds_doubles);
}

/// The arguments of the Python class that fits a file.
nb::dict describe_index(const std::filesystem::path& file) {
  const io::IndexReader saved(file);
  const io::IndexShape& shape = saved.shape();
  nb::dict arguments;
  arguments["dimension"] = shape.dimension;
  arguments["dtype"] = saved.holds_doubles() ? "float64" : "float32";
  if (shape.metric) {
    arguments["metric"] = metric_names.at(static_cast<std::size_t>(*shape.metric));
  } else {
    arguments["variances"] = shape.variances == Variances::diagonal ? "diagonal" : "isotropic";
  }
  return arguments;
}

}  // namespace

void bind_search(nb::module_& module) {
  bind_index<OfVectors<float>>(module, "Vectors32");
  bind_index<OfVectors<double>>(module, "Vectors64");
  bind_index<OfGaussians<float>>(module, "Gaussians32");
  bind_index<OfGaussians<double>>(module, "Gaussians64");
  module.def("new_index", new_index);
  module.def("describe_index", describe_index);
}

}  // namespace isokern::python

#include "isokern/network.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/unique_ptr.h>

#include "isokern/io/model_file.hpp"
#include "python/src/bindings.hpp"
#include "python/src/call.hpp"
#include "python/src/lifetime.hpp"
#include "python/src/options.hpp"
#include "python/src/training.hpp"

namespace isokern::python {
namespace {

NetworkSetup setup_in(const Options& given) {
  NetworkSetup setup;
  Topology& topology = setup.topology;
  given.read("widths", topology.widths);
  given.read("gated", topology.gated);
  given.read("space_hidden", topology.space_hidden);
  given.choose("activation", topology.activation, activation_names);
  given.choose("loss", topology.loss, {"sigmoid_squared_error", "squared_error", "cross_entropy"});
  given.read("seed", setup.seed);
  given.read("held_out", setup.held_out);
  given.read("rate", setup.rate);
  given.read("decay", setup.decay);
  given.read("dropout", setup.dropout);
  return setup;
}

TrainOptions train_options_in(const Options& given) {
  TrainOptions options;
  given.choose("optimizer", options.optimizer, {"adaptive_steps", "adamw"});
  given.read("batch", options.batch);
  given.read("schedule_epochs", options.schedule_epochs);
  given.read("patience", options.patience);
  given.read("scale", options.scale);
  given.read("bfloat16", options.allows_bfloat16);
  return options;
}

nb::tuple fields_of(const TrainStatus& status) {
  const char* stops[] = {"not_yet", "goal", "patience", "finished"};
  return nb::make_tuple(status.error, status.validation_error, status.epochs, status.best_epoch,
                        stops[static_cast<int>(status.stop)], status.has_diverged);
}

template <class T>
class BoundNetwork {
 public:
  explicit BoundNetwork(io::SavedModel<T> saved) : saved_(std::move(saved)) {
    Call::run({0}, [&](Call& /*call*/) {
      core_.reset(new Network<T>(backend::exec(), saved_.members()));
    });
  }

  int outputs() const { return saved_.model.topology.widths.back(); }

  void predict(const Input& rows, const Output& results) {
    constexpr double usual_neurons = 1000;
    Call::run({usual_neurons * static_cast<double>(rows.size()), &turns_}, [&](Call& call) {
      core_->predict(call.read<T, 2>(rows), call.write<T, 2>(results));
    });
  }

  void save(const std::filesystem::path& file) const { io::save_model(file, saved_); }

 private:
  io::SavedModel<T> saved_;
  Owned<Network<T>> core_;
  std::timed_mutex turns_;
};

template <class T>
class BoundTrainer {
 public:
  /// The arrays are the inputs, the targets and perhaps the rows' weights.
  BoundTrainer(const std::vector<Input>& arrays, const std::vector<nb::dict>& networks,
               const nb::dict& given) {
    std::vector<NetworkSetup> setups;
    setups.reserve(networks.size());
    for (const nb::dict& network : networks) setups.push_back(setup_in(Options(network)));
    const TrainOptions options = train_options_in(Options(given));
    Call::run({Work::unknown}, [&](Call& call) {
      const auto x = call.read<T, 2>(arrays.at(0));
      const auto y = call.read<T, 2>(arrays.at(1));
      core_.reset(arrays.size() > 2 ? new Trainer<T>(backend::exec(), x, y, setups, options,
                                                     call.read<T, 1>(arrays[2]))
                                    : new Trainer<T>(backend::exec(), x, y, setups, options));
    });
  }

  void train(std::int64_t epochs, std::optional<double> goal, nb::handle progress) {
    Call::run({Work::unknown, &turns_, progress}, [&](Call& call) {
      const double before = most_epochs(statuses_now());
      // Stopped rather than thrown out of, a Trainer can go on later.
      std::exception_ptr interruption;
      core_->on_progress([&](const std::vector<TrainStatus>& statuses) {
        try {
          call.report((most_epochs(statuses) - before) / static_cast<double>(epochs));
        } catch (...) {
          interruption = std::current_exception();
        }
        return !interruption;
      });
      core_->train(epochs, goal);
      if (interruption) std::rethrow_exception(interruption);
    });
  }

  nb::list statuses() {
    nb::list listed;
    for (const TrainStatus& status : ask([&] { return statuses_now(); }))
      listed.append(fields_of(status));
    return listed;
  }

  std::size_t best() {
    return ask([&] { return core_->best(); });
  }

  nb::object history(std::size_t which) {
    std::vector<double> errors;
    for (const EpochErrors& epoch : ask([&] { return core_->history(which); }))
      errors.insert(errors.end(), {epoch.training, epoch.validation});
    return to_numpy(std::move(errors));
  }

  std::unique_ptr<BoundNetwork<T>> network(const std::vector<std::size_t>& members) {
    return std::make_unique<BoundNetwork<T>>(ask([&] {
      io::SavedModel<T> saved{core_->model(members.at(0))};
      for (std::size_t n = 1; n < members.size(); ++n)
        saved.others.push_back(core_->model(members[n]));
      return saved;
    }));
  }

 private:
  template <class Question>
  auto ask(const Question& question) {
    decltype(question()) answer{};
    Call::run({0, &turns_}, [&](Call& /*call*/) { answer = question(); });
    return answer;
  }

  std::vector<TrainStatus> statuses_now() const {
    std::vector<TrainStatus> all(core_->size());
    for (std::size_t which = 0; which < all.size(); ++which) all[which] = core_->status(which);
    return all;
  }

  Owned<Trainer<T>> core_;
  std::timed_mutex turns_;
};

template <class T>
void bind_types(nb::module_& module, const char* network, const char* trainer) {
  nb::class_<BoundNetwork<T>>(module, network)
      .def_static("load",
                  [](const std::filesystem::path& file) {
                    return std::make_unique<BoundNetwork<T>>(io::load_model<T>(file));
                  })
      .def("outputs", &BoundNetwork<T>::outputs)
      .def("predict", &BoundNetwork<T>::predict)
      .def("save", &BoundNetwork<T>::save);
  nb::class_<BoundTrainer<T>>(module, trainer)
      .def(nb::init<std::vector<Input>, std::vector<nb::dict>, nb::dict>())
      .def("train", &BoundTrainer<T>::train, nb::arg(), nb::arg().none(), nb::arg().none())
      .def("statuses", &BoundTrainer<T>::statuses)
      .def("best", &BoundTrainer<T>::best)
      .def("history", &BoundTrainer<T>::history)
      .def("network", &BoundTrainer<T>::network);
}

}  // namespace

void bind_network(nb::module_& module) {
  bind_types<float>(module, "Network32", "Trainer32");
  bind_types<double>(module, "Network64", "Trainer64");
  module.def("model_holds_doubles", io::model_holds_doubles);
}

}  // namespace isokern::python

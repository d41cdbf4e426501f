#include "isokern/jobs/table.hpp"

#include <nanobind/stl/filesystem.h>

#include "python/src/bindings.hpp"
#include "python/src/call.hpp"
#include "python/src/options.hpp"
#include "python/src/training.hpp"

namespace isokern::python {
namespace {

using Table = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
using TableModel = io::SavedModel<float>;

io::Schema schema_in(const Options& given) {
  io::Schema schema;
  given.read("columns", schema.columns);
  given.read("names", schema.names);
  given.read("inputs", schema.inputs);
  given.read("target", schema.target);
  given.read("labels", schema.labels);
  given.read("categories", schema.categories);
  return schema;
}

nb::dict schema_of_model(const TableModel& saved) {
  const io::Schema& schema = saved.schema;
  nb::dict fields;
  fields["columns"] = schema.columns;
  fields["names"] = schema.names;
  fields["inputs"] = schema.inputs;
  fields["target"] = schema.target;
  fields["labels"] = schema.labels;
  fields["categories"] = schema.categories;
  fields["weight"] = schema.weight;
  return fields;
}

nb::dict shape_of_model(const TableModel& saved) {
  const Topology& topology = saved.model.topology;
  nb::dict fields;
  fields["hidden"] = std::vector(topology.widths.begin() + 1, topology.widths.end() - 1);
  fields["activation"] = activation_names.at(static_cast<std::size_t>(topology.activation));
  fields["networks"] = 1 + saved.others.size();
  return fields;
}

jobs::FitSetup fit_setup_in(const Options& given) {
  jobs::FitSetup setup;
  jobs::EnsembleOptions& ensemble = setup.ensemble;
  given.read("hidden", setup.hidden);
  given.read("networks", setup.networks);
  given.read("random_state", setup.seed);
  given.read("validation", setup.validation);
  given.choose("activation", ensemble.activation, activation_names);
  given.read("rate", ensemble.rates);
  given.read("decay", ensemble.decays);
  given.read("dropout", ensemble.dropouts);
  given.read("batch", ensemble.batch);
  given.read("updates", ensemble.updates);
  given.read("class_weight", ensemble.class_weights);
  given.read("is_balanced", ensemble.balances_classes);
  given.read("bfloat16", ensemble.allows_bfloat16);
  return setup;
}

io::Dataset<double> rows_in(const Table& inputs) {
  return {static_cast<std::int64_t>(inputs.shape(0)),
          {inputs.data(), inputs.data() + inputs.size()}};
}

/// Returns the model, its loss on the rows that members held out, and whether any diverged.
nb::tuple fit(const Table& inputs, const Table& targets, const Table& weights,
              const nb::dict& columns, const nb::dict& options, nb::handle progress) {
  const io::Schema schema = schema_in(Options(columns));
  const jobs::FitSetup setup = fit_setup_in(Options(options));
  TableModel saved;
  jobs::FitReport report;
  Call::run({Work::unknown, nullptr, progress}, [&](Call& call) {
    io::Dataset<double> data = rows_in(inputs);
    data.weights.assign(weights.data(), weights.data() + weights.size());
    if (schema.labels.empty()) {
      data.targets.assign(targets.data(), targets.data() + targets.size());
    } else {
      data.classes.assign(targets.data(), targets.data() + targets.size());
    }
    saved = jobs::untrained_model(schema, data, setup);
    jobs::FitRun run;
    run.on_progress = [&](const std::vector<TrainStatus>& statuses) {
      call.report(most_epochs(statuses) /
                  static_cast<double>(saved.training.options.schedule_epochs));
      return true;
    };
    report = jobs::fit_table(data, saved, run);
  });
  const auto& states = saved.training.states;
  const bool has_diverged = std::any_of(
      states.begin(), states.end(), [](const auto& state) { return state.status.has_diverged; });
  return nb::make_tuple(std::move(saved), report.validation.value_or(jobs::Assessment()).loss,
                        has_diverged);
}

/// Returns the numbers, classes or probabilities, row after row, and the warnings.
nb::tuple predict_with(const TableModel& saved, const Table& inputs, bool wants_probabilities) {
  std::vector<double> found;
  std::vector<std::string> warnings;
  Call::run({Work::unknown}, [&](Call& call) {
    const io::Dataset<double> data = rows_in(inputs);
    warnings = jobs::surprises_in(saved, data);
    const auto take = [&](const std::vector<float>& probabilities) {
      found.insert(found.end(), probabilities.begin(), probabilities.end());
    };
    if (wants_probabilities) return jobs::predict_probabilities(saved, data, take, call.listener());
    found = jobs::predict_table(saved, data, call.listener());
  });
  return nb::make_tuple(to_numpy(std::move(found)), warnings);
}

}  // namespace

void bind_table(nb::module_& module) {
  nb::class_<TableModel>(module, "TableModel")
      .def_static("fit", fit, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
                  nb::arg().none())
      .def_static("load", io::load_model<float>)
      .def("schema", schema_of_model)
      .def("shape", shape_of_model)
      .def("predict", predict_with)
      .def("save", [](const TableModel& saved, const std::filesystem::path& file) {
        io::save_model(file, saved);
      });
  module.def("categories_among", io::categories_among);
}

}  // namespace isokern::python

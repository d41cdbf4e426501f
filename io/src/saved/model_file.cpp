// A model's weights and ranges are tensors, and all that describes them is JSON in the metadata.
#include "isokern/io/model_file.hpp"

#include <algorithm>
#include <cmath>

#include "io/src/saved/tensor_set.hpp"
#include "isokern/detail/model_rules.hpp"

namespace isokern::io {
namespace {

using detail::NetworkRecord;
using detail::OthersRecord;
using detail::TensorSet;
using detail::TrainingRecord;
using isokern::detail::network::arrays_of;
using isokern::detail::network::empty_weights;
using isokern::detail::network::fault_of;
using isokern::detail::network::for_each_array;
using isokern::detail::network::misfit_of;

constexpr std::int64_t feature_fields = 5;
constexpr std::int64_t setting_fields = 3;
constexpr std::int64_t range_fields = 4;
constexpr std::int64_t status_fields = 9;

/// Counts and row numbers are stored as doubles.
bool is_exact_count(double value) { return value >= 0 && value < 0x1p53; }

/// Writes each different encoding once.
class EncodingWriter {
 public:
  explicit EncodingWriter(TensorSet& tensors) : tensors_(tensors) {}

  std::size_t number_of(const Encoding& encoding) {
    const std::size_t number = std::find(known_.begin(), known_.end(), encoding) - known_.begin();
    if (number < known_.size()) return number;
    known_.push_back(encoding);
    std::vector<double> features;
    std::vector<double> embeddings;
    for (const Feature& f : encoding.features)
      features.insert(features.end(),
                      {1.0 * static_cast<int>(f.kind), 1.0 * f.column, f.low, f.high, f.mean});
    for (const Embedding& e : encoding.embeddings)
      embeddings.insert(embeddings.end(), {1.0 * e.column, 1.0 * e.categories});
    tensors_.put("features." + std::to_string(number), features, feature_fields);
    tensors_.put("embeddings." + std::to_string(number), embeddings, 2);
    return number;
  }

 private:
  TensorSet& tensors_;
  std::vector<Encoding> known_;
};

/// Adds its encoding to a topology from the JSON, and checks it.
Topology completed(const TensorSet& tensors, Topology topology, std::uint64_t number) {
  const auto whole = [](double value) {
    return std::abs(value) < 1e9 ? static_cast<int>(value) : -1;
  };
  if (topology.is_encoded()) {
    const auto features = tensors.get<double>("features." + std::to_string(number), feature_fields);
    const auto embeddings = tensors.get<double>("embeddings." + std::to_string(number), 2);
    for (auto f = features.begin(); f != features.end(); f += feature_fields) {
      topology.encoding.features.push_back({static_cast<Feature::Kind>(whole(f[0])), whole(f[1]),
                                            static_cast<float>(f[2]), static_cast<float>(f[3]),
                                            static_cast<float>(f[4])});
    }
    for (auto e = embeddings.begin(); e != embeddings.end(); e += 2)
      topology.encoding.embeddings.push_back({whole(e[0]), whole(e[1])});
  }
  if (fault_of(topology)) tensors.fail("has an impossible topology");
  return topology;
}

std::vector<double> fields_of(const TrainStatus& s) {
  const auto real = [](auto count) {
    return static_cast<double>(static_cast<std::int64_t>(count));
  };
  return {s.error,           s.validation_error, s.first_error,
          s.latest_error,    real(s.epochs),     real(s.best_epoch),
          real(s.rollbacks), real(s.stop),       real(s.has_diverged)};
}

bool is_status(const std::vector<double>& fields) {
  return fields.size() == status_fields &&
         std::all_of(fields.begin() + 4, fields.end(), is_exact_count) &&
         fields[7] <= static_cast<int>(Stop::finished);
}

/// A state's six arrays lie side by side, in one tensor, so a thousand networks keep the header
/// small.
template <class T>
void put_state(TensorSet& tensors, const std::string& name, const Topology& topology,
               const TrainState<T>& state) {
  std::vector<T> all;
  for (const Weights<T>* part : arrays_of(state)) {
    for_each_array(topology, false, *part, [&](const auto& /*name*/, const auto& values, auto...) {
      all.insert(all.end(), values.begin(), values.end());
    });
  }
  tensors.put(name + ".arrays", all, 1);
  tensors.put(name + ".status", fields_of(state.status), status_fields);
}

template <class T>
TrainState<T> get_state(const TensorSet& tensors, const std::string& name, const Topology& topology,
                        bool has_missing) {
  const std::vector<double> s = tensors.get<double>(name + ".status", status_fields);
  if (!is_status(s)) tensors.fail("has a damaged " + name + ".status");
  const auto count = [&](int field) { return static_cast<std::int64_t>(s[field]); };
  TrainState<T> state{{s[0], s[1], s[2], s[3], count(4), count(5), count(6),
                       static_cast<Stop>(count(7)), s[8] != 0}};
  const std::vector<T> all = tensors.get<T>(name + ".arrays", 1);
  auto next = all.begin();
  const auto take = [&](const auto& /*name*/, std::vector<T>& values, std::int64_t size, auto) {
    if (size > all.end() - next) tensors.fail("has too few values in " + name + ".arrays");
    values.assign(next, next + size);
    next += size;
  };
  for (Weights<T>* part : arrays_of(state)) {
    *part = empty_weights<T>(topology);
    for_each_array(topology, has_missing, *part, take);
  }
  return state;
}

void put_ranges(TensorSet& tensors, const std::string& name,
                const std::vector<ColumnRange>& ranges) {
  std::vector<double> fields;
  for (const ColumnRange& range : ranges)
    fields.insert(fields.end(),
                  {range.low, range.high, range.mean, range.may_be_missing ? 1.0 : 0.0});
  tensors.put(name, fields, range_fields);
}

std::vector<ColumnRange> get_ranges(const TensorSet& tensors, const std::string& name) {
  const std::vector<double> fields = tensors.get<double>(name, range_fields);
  std::vector<ColumnRange> ranges;
  for (auto field = fields.begin(); field != fields.end(); field += range_fields)
    ranges.push_back({field[0], field[1], field[2], field[3] != 0});
  return ranges;
}

template <class T>
bool fits(const Weights<T>& weights, const Topology& topology) {
  return !fault_of(topology) && !misfit_of(weights, topology, !weights.main.missing.empty());
}

/// All members must take the columns of the first, and give its outputs.
template <class T>
bool fits(const Model<T>& model, const Topology& first) {
  const auto& [inputs, targets] = model.scaling;
  const Topology& topology = model.topology;
  return fits(model.weights, topology) && topology.input_columns() == first.input_columns() &&
         topology.widths.back() == first.widths.back() &&
         ((inputs.empty() && targets.empty()) ||
          (inputs.size() == static_cast<std::size_t>(topology.input_columns()) &&
           targets.size() == static_cast<std::size_t>(topology.widths.back())));
}

bool fits(const Schema& schema, const Topology& topology) {
  return schema.columns == 0 || (detail::is_sound(schema) && schema.fits(topology));
}

/// The tensors of the first member have no prefix.
std::string prefix_of(std::size_t member) {
  return member == 0 ? "" : "member." + std::to_string(member) + ".";
}

template <class T>
void put_model(TensorSet& tensors, const std::string& prefix, const Model<T>& model) {
  for_each_array(model.topology, false, model.weights,
                 [&](const std::string& name, const auto& values, auto /*size*/, auto columns) {
                   if (!values.empty()) tensors.put(prefix + name, values, columns);
                 });
  put_ranges(tensors, prefix + "input_ranges", model.scaling.inputs);
  put_ranges(tensors, prefix + "target_ranges", model.scaling.targets);
}

template <class T>
Model<T> get_model(const TensorSet& tensors, const std::string& prefix, const Topology& topology,
                   const Topology& first) {
  Model<T> model{topology,
                 empty_weights<T>(topology),
                 {get_ranges(tensors, prefix + "input_ranges"),
                  get_ranges(tensors, prefix + "target_ranges")}};
  for_each_array(topology, false, model.weights,
                 [&](const std::string& name, auto& values, std::size_t size, auto columns) {
                   if (size > 0 || tensors.has(prefix + name))
                     values = tensors.get<T>(prefix + name, columns);
                 });
  if (!fits(model, first)) tensors.fail("has weights or ranges that do not fit its topology");
  return model;
}

template <class T>
TensorSet tensors_of(const std::filesystem::path& file, const SavedModel<T>& saved) {
  const Topology& first = saved.model.topology;
  const SavedTraining<T>& training = saved.training;
  const auto check = [&](bool holds, const std::string& fault) {
    if (!holds) detail::fail(file, "cannot be written: " + fault);
  };
  const std::string misfit = "the weights, schema and states do not all fit their topologies";
  check(fits(saved.model, first) && fits(saved.schema, first) &&
            training.networks.size() == training.states.size(),
        misfit);
  TrainingRecord record{training.options, {}, training.data_fingerprint};
  check(detail::from_json_text<TrainingRecord>(detail::to_json_text(record)).has_value(),
        "a training option is not finite, or names no regime");
  TensorSet tensors;
  EncodingWriter encodings(tensors);
  encodings.number_of(first.encoding);
  tensors.describe("topology", first);
  tensors.describe("schema", saved.schema);
  put_model(tensors, prefix_of(0), saved.model);
  OthersRecord others;
  for (const Model<T>& model : saved.others) {
    check(fits(model, first), misfit);
    others.members.push_back({model.topology, encodings.number_of(model.topology.encoding)});
    put_model(tensors, prefix_of(others.members.size()), model);
  }
  tensors.describe("others", others);

  std::map<std::vector<std::int64_t>, std::size_t> splits;
  std::vector<double> settings;
  for (std::size_t which = 0; which < training.networks.size(); ++which) {
    const NetworkSetup& network = training.networks[which];
    const TrainState<T>& state = training.states[which];
    for (const Weights<T>* part : arrays_of(state))
      check(fits(*part, network.topology) &&
                part->main.missing.size() == state.current.main.missing.size(),
            misfit);
    check(is_status(fields_of(state.status)), "a training status is out of range");
    const std::size_t split = splits.emplace(network.held_out, splits.size()).first->second;
    record.networks.push_back({network.topology, network.seed, split,
                               !state.current.main.missing.empty(),
                               encodings.number_of(network.topology.encoding)});
    settings.insert(settings.end(), {network.rate, network.decay, network.dropout});
    put_state(tensors, "state." + std::to_string(which), network.topology, state);
  }
  for (const auto& [rows, split] : splits) {
    const std::vector<double> stored(rows.begin(), rows.end());
    check(std::all_of(stored.begin(), stored.end(), is_exact_count),
          "a held-out row is out of range");
    tensors.put("held_out." + std::to_string(split), stored, 1);
  }
  tensors.put("settings", settings, setting_fields);
  tensors.put("class_weights", training.class_weights, 1);
  tensors.describe("training", record);
  return tensors;
}

/// Version 1 has no settings and no class weights.
template <class T>
SavedTraining<T> get_training(TensorSet& tensors) {
  const auto record = tensors.description<TrainingRecord>("training");
  SavedTraining<T> training{record.options, {}, {}, record.data};
  for (const NetworkRecord& entry : record.networks) {
    NetworkSetup network{completed(tensors, entry.topology, entry.encoding), entry.seed};
    for (const double row : tensors.get<double>("held_out." + std::to_string(entry.held_out), 1)) {
      if (!is_exact_count(row)) tensors.fail("has an impossible held-out row");
      network.held_out.push_back(static_cast<std::int64_t>(row));
    }
    training.states.push_back(get_state<T>(tensors,
                                           "state." + std::to_string(training.states.size()),
                                           network.topology, entry.has_missing));
    training.networks.push_back(std::move(network));
  }
  if (!tensors.has("settings")) return training;
  training.class_weights = tensors.get<double>("class_weights", 1);
  const std::vector<double> settings = tensors.get<double>("settings", setting_fields);
  if (settings.size() != setting_fields * training.networks.size())
    tensors.fail("has settings that do not fit its networks");
  auto next = settings.begin();
  for (NetworkSetup& network : training.networks) {
    for (double* setting : {&network.rate, &network.decay, &network.dropout}) *setting = *next++;
  }
  return training;
}

}  // namespace

bool model_holds_doubles(const std::filesystem::path& file) {
  const auto header =
      detail::TensorHeader::read(detail::InputFile(file), "model", detail::model_version);
  const auto first_layer = header.tensors.find("main.1");
  return first_layer != header.tensors.end() && first_layer->second.type == "F64";
}

void check_can_save(const std::filesystem::path& file, const SavedModel<float>& saved) {
  tensors_of(file, saved).lay_out(file);
}

template <class T>
void save_model(const Destination& file, const SavedModel<T>& saved) {
  tensors_of(file.path(), saved).save(file);
}

template <class T>
SavedModel<T> load_model(const std::filesystem::path& file) {
  const detail::InputFile input(file);
  TensorSet tensors(input);
  const Topology first = completed(tensors, tensors.description<Topology>("topology"), 0);
  SavedModel<T> saved{{}, tensors.description<Schema>("schema")};
  if (!fits(saved.schema, first)) input.fail("has columns or labels that do not fit its network");
  saved.model = get_model<T>(tensors, prefix_of(0), first, first);
  const auto others =
      tensors.describes("others") ? tensors.description<OthersRecord>("others") : OthersRecord();
  for (const auto& [topology, encoding] : others.members) {
    saved.others.push_back(get_model<T>(tensors, prefix_of(saved.others.size() + 1),
                                        completed(tensors, topology, encoding), first));
  }
  saved.training = get_training<T>(tensors);
  return saved;
}

template void save_model(const Destination&, const SavedModel<float>&);
template void save_model(const Destination&, const SavedModel<double>&);
template SavedModel<float> load_model(const std::filesystem::path&);
template SavedModel<double> load_model(const std::filesystem::path&);

}  // namespace isokern::io

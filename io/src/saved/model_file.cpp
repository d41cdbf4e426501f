// A model's weights and ranges are tensors, and all that describes them is JSON in the metadata.
#include "isokern/io/model_file.hpp"

#include <algorithm>
#include <cstring>

#include "io/src/saved/model_json.hpp"
#include "io/src/saved/safetensors.hpp"
#include "isokern/detail/model_rules.hpp"

namespace isokern::io {
namespace {

using detail::NetworkRecord;
using detail::TensorHeader;
using detail::TrainingRecord;
using isokern::detail::network::arrays_of;
using isokern::detail::network::fault_of;

constexpr int model_version = 1;
constexpr std::int64_t range_fields = 4;
constexpr std::int64_t status_fields = 9;

/// Counts and row numbers are stored as doubles.
bool is_exact_count(double value) { return value >= 0 && value < 0x1p53; }

/// A file's tensors in memory.
class TensorSet {
 public:
  TensorSet() = default;

  explicit TensorSet(const detail::InputFile& file)
      : header_(TensorHeader::read(file, "model", model_version)), file_(&file) {
    for (const auto& [name, tensor] : header_.tensors) {
      std::string& bytes = bytes_[name];
      bytes.resize(tensor.bytes());
      file.read(tensor.offset, bytes.data(), bytes.size());
    }
    if (header_.metadata["checksums"] != checksum())
      file.fail("has been altered: its values fail their checksum");
  }

  std::string lay_out(const std::filesystem::path& file) {
    header_.metadata["checksums"] = checksum();
    return header_.lay_out(file, "model", model_version);
  }

  void save(const Destination& file) {
    detail::OutputFile output(file);
    output.write(0, lay_out(file.path()));
    for (const auto& [name, tensor] : header_.tensors) output.write(tensor.offset, bytes_[name]);
    output.commit();
  }

  template <class Record>
  void describe(const std::string& key, const Record& record) {
    header_.metadata[key] = detail::to_json_text(record);
  }

  template <class Record>
  Record description(const std::string& key) {
    std::optional<Record> record = detail::from_json_text<Record>(header_.metadata[key]);
    if (!record) file_->fail("has a damaged description of its " + key);
    return *std::move(record);
  }

  template <class T>
  void put(const std::string& name, const std::vector<T>& values, std::int64_t columns) {
    header_.tensors[name] = {std::is_same_v<T, float> ? "F32" : "F64",
                             {static_cast<std::int64_t>(values.size()) / columns, columns}};
    bytes_[name].assign(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  }

  bool has(const std::string& name) const { return bytes_.count(name) > 0; }

  template <class T>
  std::vector<T> get(const std::string& name, std::int64_t columns) const {
    if (!has(name) || header_.tensors.at(name).type == "I64" ||
        header_.tensors.at(name).shape.size() != 2 ||
        header_.tensors.at(name).shape[1] != columns) {
      file_->fail("lacks " + name + " with " + std::to_string(columns) + " columns");
    }
    const auto read_as = [&](auto type) {
      const std::string& bytes = bytes_.at(name);
      std::vector<decltype(type)> stored(bytes.size() / sizeof(type));
      std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(stored.data()));
      return std::vector<T>(stored.begin(), stored.end());
    };
    return header_.tensors.at(name).type == "F32" ? read_as(float{}) : read_as(double{});
  }

 private:
  std::string checksum() const {
    std::uint32_t sum = 0;
    for (const auto& entry : bytes_)
      sum = detail::checksum(entry.second.data(), entry.second.size(), sum);
    return detail::checksum_text(sum);
  }

  TensorHeader header_;
  std::map<std::string, std::string> bytes_;
  const detail::InputFile* file_ = nullptr;
};

/// Calls visit(name, values, columns) for each layer, and for the weights of missing inputs.
template <class Given, class Visit>
void for_each_array(const Topology& topology, Given& weights, const Visit& visit) {
  const auto visit_chain = [&](const std::string& name, const std::vector<int>& widths,
                               auto& chain) {
    for (std::size_t l = 1; l < widths.size(); ++l)
      visit(name + std::to_string(l), chain.layers.at(l - 1), widths[l - 1] + std::int64_t{1});
    visit(name + "missing", chain.missing, 2);
  };
  visit_chain("main.", topology.widths, weights.main);
  visit_chain("space.", topology.space_widths(), weights.space);
}

template <class T>
Weights<T> empty_weights(const Topology& topology) {
  Weights<T> weights;
  weights.main.layers.resize(topology.widths.size() - 1);
  weights.space.layers.resize(std::max<std::size_t>(topology.space_widths().size(), 1) - 1);
  return weights;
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
         std::all_of(fields.begin() + 4, fields.end(), is_exact_count) && fields[7] <= 2;
}

/// A state's six arrays lie side by side, in one tensor, so a thousand networks keep the header
/// small.
template <class T>
void put_state(TensorSet& tensors, const std::string& name, const Topology& topology,
               const TrainState<T>& state) {
  std::vector<T> all;
  for (const Weights<T>* part : arrays_of(state)) {
    for_each_array(
        topology, *part,
        [&](const std::string& /*name*/, const std::vector<T>& values, std::int64_t /*columns*/) {
          all.insert(all.end(), values.begin(), values.end());
        });
  }
  tensors.put(name + ".arrays", all, 1);
  tensors.put(name + ".status", fields_of(state.status), status_fields);
}

template <class T>
TrainState<T> get_state(const detail::InputFile& file, const TensorSet& tensors,
                        const std::string& name, const Topology& topology, bool has_missing) {
  const std::vector<double> s = tensors.get<double>(name + ".status", status_fields);
  if (!is_status(s)) file.fail("has a damaged " + name + ".status");
  const auto count = [&](int field) { return static_cast<std::int64_t>(s[field]); };
  TrainState<T> state{{s[0], s[1], s[2], s[3], count(4), count(5), count(6),
                       static_cast<Stop>(count(7)), s[8] != 0}};
  const std::vector<T> all = tensors.get<T>(name + ".arrays", 1);
  auto next = all.begin();
  const auto take = [&](std::int64_t size) {
    if (size > all.end() - next) file.fail("has too few values in " + name + ".arrays");
    next += size;
    return std::vector<T>(next - size, next);
  };
  const auto take_chain = [&](const std::vector<int>& widths) {
    ChainWeights<T> chain;
    for (std::size_t l = 1; l < widths.size(); ++l)
      chain.layers.push_back(take(widths[l] * (widths[l - 1] + std::int64_t{1})));
    if (has_missing && !widths.empty()) chain.missing = take(std::int64_t{2} * widths[0]);
    return chain;
  };
  for (Weights<T>* part : arrays_of(state))
    *part = {take_chain(topology.widths), take_chain(topology.space_widths())};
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
  const bool has_missing = !weights.main.missing.empty();
  const auto fits_chain = [&](const ChainWeights<T>& chain, const std::vector<int>& widths) {
    if (widths.empty()) return chain == ChainWeights<T>();
    if (chain.layers.size() + 1 != widths.size()) return false;
    for (std::size_t l = 1; l < widths.size(); ++l) {
      if (chain.layers[l - 1].size() != widths[l] * (widths[l - 1] + std::size_t{1})) return false;
    }
    return chain.missing.size() == (has_missing ? std::size_t{2} * widths[0] : 0);
  };
  return !fault_of(topology) && fits_chain(weights.main, topology.widths) &&
         fits_chain(weights.space, topology.space_widths());
}

template <class T>
bool fits(const Model<T>& model) {
  const auto& [inputs, targets] = model.scaling;
  const std::vector<int>& widths = model.topology.widths;
  return fits(model.weights, model.topology) &&
         ((inputs.empty() && targets.empty()) ||
          (inputs.size() == static_cast<std::size_t>(widths.front()) &&
           targets.size() == static_cast<std::size_t>(widths.back())));
}

bool fits(const Schema& schema, const Topology& topology) {
  return schema.columns == 0 ||
         (detail::is_sound(schema) &&
          schema.inputs.size() == static_cast<std::size_t>(topology.widths.front()) &&
          schema.outputs() == topology.widths.back());
}

template <class T>
TensorSet tensors_of(const std::filesystem::path& file, const SavedModel<T>& saved) {
  const Model<T>& model = saved.model;
  const SavedTraining<T>& training = saved.training;
  const auto check = [&](bool holds, const std::string& fault) {
    if (!holds) detail::fail(file, "cannot be written: " + fault);
  };
  const std::string misfit = "the weights, schema and states do not all fit their topologies";
  check(fits(model) && fits(saved.schema, model.topology) &&
            training.networks.size() == training.states.size(),
        misfit);
  TrainingRecord record{training.options, {}, training.data_fingerprint};
  check(detail::from_json_text<TrainingRecord>(detail::to_json_text(record)).has_value(),
        "a training option is not finite, or names no regime");
  TensorSet tensors;
  tensors.describe("topology", model.topology);
  tensors.describe("schema", saved.schema);
  for_each_array(model.topology, model.weights,
                 [&](const std::string& name, const std::vector<T>& values, std::int64_t columns) {
                   tensors.put(name, values, columns);
                 });
  put_ranges(tensors, "input_ranges", model.scaling.inputs);
  put_ranges(tensors, "target_ranges", model.scaling.targets);

  std::map<std::vector<std::int64_t>, std::size_t> splits;
  for (std::size_t which = 0; which < training.networks.size(); ++which) {
    const NetworkSetup& network = training.networks[which];
    const TrainState<T>& state = training.states[which];
    for (const Weights<T>* part : arrays_of(state))
      check(fits(*part, network.topology) &&
                part->main.missing.size() == state.current.main.missing.size(),
            misfit);
    check(is_status(fields_of(state.status)), "a training status is out of range");
    const std::size_t split = splits.emplace(network.held_out, splits.size()).first->second;
    record.networks.push_back(
        {network.topology, network.seed, split, !state.current.main.missing.empty()});
    put_state(tensors, "state." + std::to_string(which), network.topology, state);
  }
  for (const auto& [rows, split] : splits) {
    const std::vector<double> stored(rows.begin(), rows.end());
    check(std::all_of(stored.begin(), stored.end(), is_exact_count),
          "a held-out row is out of range");
    tensors.put("held_out." + std::to_string(split), stored, 1);
  }
  tensors.describe("training", record);
  return tensors;
}

}  // namespace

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
  const auto checked = [&](const Topology& topology) {
    if (fault_of(topology)) input.fail("has an impossible topology");
    return topology;
  };
  const Topology topology = checked(tensors.description<Topology>("topology"));
  SavedModel<T> saved{{topology,
                       empty_weights<T>(topology),
                       {get_ranges(tensors, "input_ranges"), get_ranges(tensors, "target_ranges")}},
                      tensors.description<Schema>("schema")};
  if (!fits(saved.schema, topology))
    input.fail("has columns or labels that do not fit its network");
  for_each_array(topology, saved.model.weights,
                 [&](const std::string& name, std::vector<T>& values, std::int64_t columns) {
                   values = tensors.get<T>(name, columns);
                 });
  if (!fits(saved.model)) input.fail("has weights or ranges that do not fit its topology");

  const auto record = tensors.description<TrainingRecord>("training");
  SavedTraining<T>& training = saved.training;
  training.options = record.options;
  training.data_fingerprint = record.data;
  for (const NetworkRecord& entry : record.networks) {
    NetworkSetup network{checked(entry.topology), entry.seed};
    for (const double row : tensors.get<double>("held_out." + std::to_string(entry.held_out), 1)) {
      if (!is_exact_count(row)) input.fail("has an impossible held-out row");
      network.held_out.push_back(static_cast<std::int64_t>(row));
    }
    training.states.push_back(get_state<T>(input, tensors,
                                           "state." + std::to_string(training.states.size()),
                                           network.topology, entry.has_missing));
    training.networks.push_back(std::move(network));
  }
  return saved;
}

template void save_model(const Destination&, const SavedModel<float>&);
template void save_model(const Destination&, const SavedModel<double>&);
template SavedModel<float> load_model(const std::filesystem::path&);
template SavedModel<double> load_model(const std::filesystem::path&);

}  // namespace isokern::io

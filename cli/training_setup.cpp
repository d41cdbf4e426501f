#include "cli/training_setup.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace isokern::cli {
namespace {

/// FNV-1a over the values as they are trained on, so any spelling of one table has the same.
std::string fingerprint_of(const io::Dataset<double>& data, const TableRecentring& recentring) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](std::uint64_t bits) { hash = (hash ^ bits) * 0x100000001b3; };
  const auto add_columns = [&](const std::vector<double>& values,
                               const std::vector<Recentring>& columns) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      const float value = columns[at % columns.size()].apply(values[at]);
      std::uint32_t bits = ~0U;
      if (!std::isnan(value)) std::memcpy(&bits, &value, sizeof(bits));
      add(bits);
    }
    for (const Recentring& column : columns) {
      const double origin = column.origin();
      std::uint64_t bits = 0;
      std::memcpy(&bits, &origin, sizeof(bits));
      if (origin != 0 || column.exponent() != 0) add(bits + column.exponent());
    }
  };
  add_columns(data.inputs, recentring.inputs);
  add_columns(data.targets, recentring.targets);
  return std::to_string(hash);
}

/// Rows spread evenly over the classes, since many tables are sorted by class.
RowList validation_rows(const io::Dataset<double>& data, double fraction, std::uint64_t seed) {
  if (fraction == 0) return {};
  if (data.rows < 2) throw Error("--validation needs at least two rows");
  const auto count = std::clamp<std::int64_t>(
      std::llround(fraction * static_cast<double>(data.rows)), 1, data.rows - 1);
  // The standard fixes this engine's output, but not that of std::shuffle.
  std::mt19937_64 engine(seed);
  std::vector<std::tuple<std::size_t, std::uint64_t, std::int64_t>> shuffled(data.rows);
  for (std::int64_t row = 0; row < data.rows; ++row)
    shuffled[row] = {data.classes.empty() ? 0 : data.classes[row], engine(), row};
  std::sort(shuffled.begin(), shuffled.end());
  RowList rows(count);
  for (std::int64_t n = 0; n < count; ++n)
    rows[n] = std::get<2>(shuffled[(2 * n + 1) * data.rows / (2 * count)]);
  std::sort(rows.begin(), rows.end());
  return rows;
}

Topology topology_of(const TrainArguments& arguments, const io::Schema& schema) {
  Topology topology{arguments.hidden, arguments.gated, arguments.space_hidden};
  if (topology.widths == std::vector{0}) topology.widths.clear();
  topology.widths.insert(topology.widths.begin(), static_cast<int>(schema.inputs.size()));
  topology.widths.push_back(schema.outputs());
  return topology;
}

}  // namespace

io::SavedTraining<float> new_training(const TrainArguments& arguments, const io::Schema& schema,
                                      const io::Dataset<double>& data,
                                      const TableRecentring& recentring) {
  constexpr double usual_validation = 0.2;
  const std::int64_t count = arguments.networks;
  const std::uint64_t seed = arguments.seed;
  const RowList held_out =
      validation_rows(data, arguments.validation.value_or(count > 1 ? usual_validation : 0), seed);
  io::SavedTraining<float> training{arguments.options, {}, {}, fingerprint_of(data, recentring)};
  for (std::int64_t which = 0; which < count; ++which)
    training.networks.push_back({topology_of(arguments, schema), seed + which, held_out});
  return training;
}

TableRecentring resumed_recentring(const TrainArguments& arguments,
                                   const io::SavedModel<float>& saved,
                                   const io::Dataset<double>& data) {
  TableRecentring recentring = TableRecentring::of(data);
  if (saved.training.data_fingerprint == fingerprint_of(data, recentring)) return recentring;
  // The models that 1.0.0 saved were trained on the values as they are.
  for (auto* columns : {&recentring.inputs, &recentring.targets})
    columns->assign(columns->size(), Recentring());
  if (saved.training.data_fingerprint == fingerprint_of(data, recentring)) return recentring;
  throw Error(arguments.data + ": is not the data that " + arguments.model + " was trained on");
}

void check_flags_are_unchanged(const TrainArguments& arguments, io::CsvTable& table,
                               const io::SavedModel<float>& saved,
                               const io::Dataset<double>& data) {
  const io::SavedTraining<float>& training = saved.training;
  const auto check = [&](const std::string& flag, bool is_same) {
    if (arguments.given_flags.count(flag) == 0 || is_same) return;
    throw Error(flag + " differs from what " + arguments.model +
                " was trained with; expected the same, or none");
  };
  const NetworkSetup& first = training.networks[0];
  check("--hidden", topology_of(arguments, saved.schema).widths == first.topology.widths);
  check("--gated", arguments.gated == first.topology.gated);
  check("--space-hidden", arguments.space_hidden == first.topology.space_hidden);
  check("--seed", static_cast<std::uint64_t>(arguments.seed) == first.seed);
  check("--networks", static_cast<std::size_t>(arguments.networks) == training.networks.size());
  check("--validation",
        validation_rows(data, arguments.validation.value_or(0), first.seed) == first.held_out);
  check("--step", arguments.options.step == training.options.step);
  check("--up", arguments.options.up == training.options.up);
  check("--down", arguments.options.down == training.options.down);
  check("--momentum", arguments.options.momentum == training.options.momentum);
  check("--patience", arguments.options.patience == training.options.patience);
  const io::Schema& schema = saved.schema;
  const io::ColumnChoice& choice = arguments.columns;
  check("--task", (choice.task == io::Task::regress) == schema.labels.empty());
  // Asking for regression spares the search for classes; only the columns matter here.
  if (!choice.target.empty())
    check("--target",
          io::schema_of(table, {choice.target, {}, io::Task::regress}).target == schema.target);
  if (!choice.ignored.empty()) {
    const std::string target = std::to_string(schema.target + 1);
    check("--ignore", io::schema_of(table, {target, choice.ignored, io::Task::regress}).inputs ==
                          schema.inputs);
  }
}

}  // namespace isokern::cli

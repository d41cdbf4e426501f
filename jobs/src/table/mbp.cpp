// Sets a table up for Multiple Back-Propagation.
#include <algorithm>
#include <cmath>

#include "jobs/src/table/methods.hpp"
#include "jobs/src/table/recentring.hpp"

namespace isokern::jobs {
namespace {

/// With a target for each output.
io::Dataset<double> with_targets(const io::Schema& schema, io::Dataset<double> data) {
  if (schema.labels.empty()) return data;
  const std::size_t outputs = schema.outputs();
  data.targets.resize(data.rows * outputs);
  for (std::size_t at = 0; at < data.targets.size(); ++at)
    data.targets[at] = data.classes[at / outputs] == (outputs > 1 ? at % outputs : 1) ? 1 : 0;
  return data;
}

std::string fingerprint_of(const io::Dataset<double>& data, const TableRecentring& recentring) {
  Fingerprint fingerprint;
  const auto add_columns = [&](const std::vector<double>& values,
                               const std::vector<Recentring>& columns) {
    for (std::size_t at = 0; at < values.size(); ++at)
      fingerprint.add(columns[at % columns.size()].apply(values[at]));
    for (const Recentring& column : columns) {
      const double origin = column.origin();
      std::uint64_t bits = 0;
      std::memcpy(&bits, &origin, sizeof(bits));
      if (origin != 0 || column.exponent() != 0) fingerprint.add(bits + column.exponent());
    }
  };
  add_columns(data.inputs, recentring.inputs);
  add_columns(data.targets, recentring.targets);
  return fingerprint.text();
}

RowList validation_rows(const io::Dataset<double>& data, double fraction, std::uint64_t seed) {
  if (fraction == 0) return {};
  const auto count = std::clamp<std::int64_t>(
      std::llround(fraction * static_cast<double>(data.rows)), 1, data.rows - 1);
  const RowList shuffled = shuffled_by_class(data, seed);
  RowList rows(count);
  for (std::int64_t n = 0; n < count; ++n)
    rows[n] = shuffled[(2 * n + 1) * data.rows / (2 * count)];
  std::sort(rows.begin(), rows.end());
  return rows;
}

}  // namespace

io::SavedModel<float> untrained_mbp(const detail::Call& call, const io::Schema& schema,
                                    const io::Dataset<double>& data, const FitSetup& setup) {
  for (std::size_t input = 0; input < schema.inputs.size(); ++input) {
    if (!schema.is_text(input)) continue;
    call.fail("data", "has text in " + column_text(schema, input) + ", which MBP cannot take",
              "the ensemble as the method, or that column to be ignored");
  }
  if (!data.weights.empty())
    call.fail("data", "has weights", "none, or the ensemble as the method");
  constexpr double usual_validation = 0.2;
  const std::int64_t networks = setup.networks.value_or(1);
  const RowList held_out = validation_rows(
      data, setup.validation.value_or(networks > 1 ? usual_validation : 0), setup.seed);
  Topology topology{setup.hidden.value_or(std::vector<int>()), setup.gated, setup.space_hidden};
  topology.widths.insert(topology.widths.begin(), static_cast<int>(schema.inputs.size()));
  topology.widths.push_back(schema.outputs());
  const io::Dataset<double> whole = with_targets(schema, data);
  io::SavedModel<float> saved{
      {}, schema, {setup.mbp, {}, {}, fingerprint_of(whole, TableRecentring::of(whole))}};
  for (std::int64_t which = 0; which < networks; ++which)
    saved.training.networks.push_back({topology, setup.seed + which, held_out});
  return saved;
}

std::optional<PreparedTable> prepare_for_mbp(const io::SavedModel<float>& saved,
                                             const io::Dataset<double>& data) {
  const io::Dataset<double> whole = with_targets(saved.schema, data);
  TableRecentring recentring = TableRecentring::of(whole);
  if (saved.training.data_fingerprint != fingerprint_of(whole, recentring)) {
    // The models that 1.0.0 saved were trained on the values as they are.
    for (auto* columns : {&recentring.inputs, &recentring.targets})
      columns->assign(columns->size(), Recentring());
    if (saved.training.data_fingerprint != fingerprint_of(whole, recentring)) return std::nullopt;
  }
  return PreparedTable{recentring.apply(whole),
                       [recentring](const Scaling& scaling) { return recentring.undo(scaling); }};
}

}  // namespace isokern::jobs

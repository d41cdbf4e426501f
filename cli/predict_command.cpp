#include <numeric>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/on_backend.hpp"
#include "cli/terminal.hpp"

namespace isokern::cli {

ExitStatus run_predict(const PredictArguments& arguments, bool json) {
  const auto saved = io::load_model<float>(arguments.model);
  const io::Schema& schema = saved.schema;
  if (schema.columns == 0)
    throw Error(arguments.model +
                ": does not say which columns it takes; expected a model from isokern train");
  io::CsvTable table(arguments.data, arguments.csv);
  const auto data = io::inputs_of<double>(table, schema);
  warn(table.warnings());
  RowList rows(data.rows);
  std::iota(rows.begin(), rows.end(), 0);
  const std::vector<ColumnRange>& ranges = saved.model.scaling.targets;
  const Recentring target = ranges.empty() ? Recentring() : Recentring(ranges[0]);

  Json predictions = Json::array();
  const auto put_number = [&](double number) {
    if (json) return predictions.push_back(json_number(number));
    std::cout << detail::to_text(number) << '\n';
  };
  const auto put_label = [&](const std::string& label) {
    if (json) return predictions.push_back(label);
    std::cout << io::detail::csv_cell(prints_to_terminal() ? printable(label) : label) << '\n';
  };
  const Runtime runtime;
  predict_on_backend(saved.model, data, rows, [&](std::int64_t /*row*/, const double* outputs) {
    if (schema.labels.empty()) return put_number(target.rounded(*outputs));
    put_label(schema.labels[schema.class_of(outputs)]);
  });
  if (json) print_json({{"predictions", predictions}});
  return done;
}

}  // namespace isokern::cli

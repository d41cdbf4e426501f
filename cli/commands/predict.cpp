#include "cli/commands/commands.hpp"
#include "cli/support/json.hpp"
#include "cli/support/terminal.hpp"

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
  const Runtime runtime;
  Json predictions = Json::array();
  for (const double prediction : jobs::predict_table(saved, data)) {
    const std::string* label =
        schema.labels.empty() ? nullptr : &schema.labels[static_cast<std::size_t>(prediction)];
    if (json) {
      predictions.push_back(label != nullptr ? Json(*label) : json_number(prediction));
    } else if (label != nullptr) {
      std::cout << io::csv_cell(prints_to_terminal() ? printable(*label) : *label) << '\n';
    } else {
      std::cout << to_text(prediction) << '\n';
    }
  }
  if (json) print_json({{"predictions", predictions}});
  return done;
}

}  // namespace isokern::cli

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/on_backend.hpp"

namespace isokern::cli {

ExitStatus run_predict(const PredictArguments& arguments, bool json) {
  const auto saved = io::load_model<float>(arguments.model);
  const io::Schema& schema = saved.schema;
  if (schema.columns == 0)
    throw Error(arguments.model +
                ": does not say which columns it takes; expected a model from isokern train");
  io::CsvTable table(arguments.data);
  const auto data = io::inputs_of<float>(table, schema);
  const Runtime runtime;
  const std::vector<float> outputs = predict_on_backend(saved.model, data);
  Json predictions = Json::array();
  for (std::int64_t row = 0; row < data.rows; ++row) {
    const float* const own = &outputs[row * schema.outputs()];
    if (schema.labels.empty() && json) predictions.push_back(json_number(*own));
    if (schema.labels.empty() && !json) std::cout << detail::to_text(*own) << '\n';
    if (schema.labels.empty()) continue;
    const std::string& label = schema.labels[schema.class_of(own)];
    if (json) {
      predictions.push_back(label);
    } else {
      std::cout << io::detail::csv_cell(label) << '\n';
    }
  }
  if (json) print_json({{"predictions", predictions}});
  return done;
}

}  // namespace isokern::cli

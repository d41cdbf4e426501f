#include <charconv>

#include "cli/commands/commands.hpp"
#include "cli/support/in_terms_of.hpp"
#include "cli/support/json.hpp"
#include "cli/support/terminal.hpp"

namespace isokern::cli {
namespace {

std::string label_cell(const std::string& label) {
  return io::csv_cell(prints_to_terminal() ? printable(label) : label);
}

Json print_predictions(const io::SavedModel<float>& saved, const io::Dataset<double>& data,
                       bool json) {
  const std::vector<std::string>& labels = saved.schema.labels;
  Json predictions = Json::array();
  for (const double prediction : jobs::predict_table(saved, data)) {
    const std::string* label =
        labels.empty() ? nullptr : &labels[static_cast<std::size_t>(prediction)];
    if (json) {
      predictions.push_back(label != nullptr ? Json(*label) : json_number(prediction));
    } else {
      std::cout << (label != nullptr ? label_cell(*label) : to_text(prediction)) << '\n';
    }
  }
  return {{"predictions", predictions}};
}

Json print_probabilities(const io::SavedModel<float>& saved, const io::Dataset<double>& data,
                         bool json) {
  const std::vector<std::string>& labels = saved.schema.labels;
  const auto print_line = [](const auto& values, const auto& text_of) {
    for (const auto& value : values)
      std::cout << (&value == values.data() ? "" : ",") << text_of(value);
    std::cout << '\n';
  };
  Json rows = Json::array();
  bool needs_header = true;
  jobs::predict_probabilities(saved, data, [&](const std::vector<float>& probabilities) {
    if (!json) {
      if (std::exchange(needs_header, false)) print_line(labels, label_cell);
      return print_line(probabilities, [](float probability) { return to_text(probability); });
    }
    Json& row = rows.emplace_back(Json::array());
    for (const float probability : probabilities) {
      // Through its text, it gets only the digits that a float has.
      const std::string text = to_text(probability);
      double number = 0;
      std::from_chars(text.data(), text.data() + text.size(), number);
      row.push_back(json_number(number));
    }
  });
  return {{"labels", labels}, {"probabilities", rows}};
}

}  // namespace

ExitStatus run_predict(const PredictArguments& arguments, bool json) {
  const auto saved = io::load_model<float>(arguments.model);
  if (saved.schema.columns == 0)
    throw Error(arguments.model +
                ": does not say which columns it takes; expected a model from isokern train");
  io::CsvTable table(arguments.data, arguments.csv);
  const auto data = io::inputs_of<double>(table, saved.schema);
  std::vector<std::string> warnings = table.warnings();
  const Runtime runtime;
  for (const std::string& surprise : jobs::surprises_in(saved, data))
    warnings.push_back(printable(arguments.data) + ": " + surprise);
  warn(warnings);
  Json object = in_terms_of({{"saved", arguments.model + ":"}}, [&] {
    return (arguments.wants_probabilities ? print_probabilities : print_predictions)(saved, data,
                                                                                     json);
  });
  object["warnings"] = warnings;
  if (json) print_json(object);
  return done;
}

}  // namespace isokern::cli

#include "io/src/saved/model_json.hpp"

#include <nlohmann/json.hpp>

#include "isokern/io/dataset.hpp"

namespace isokern {

NLOHMANN_JSON_SERIALIZE_ENUM(Regime, {{Regime::automatic, "automatic"},
                                      {Regime::small, "small"},
                                      {Regime::tall, "tall"},
                                      {Regime::wide, "wide"},
                                      {Regime::layered, "layered"},
                                      {Regime::fused, "fused"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Activation, {{Activation::sigmoid, "sigmoid"},
                                          {Activation::tanh, "tanh"},
                                          {Activation::relu, "relu"},
                                          {Activation::silu, "silu"},
                                          {Activation::linear, "linear"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Loss, {{Loss::sigmoid_squared_error, "sigmoid_squared_error"},
                                    {Loss::squared_error, "squared_error"},
                                    {Loss::cross_entropy, "cross_entropy"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Optimizer, {{Optimizer::adaptive_steps, "adaptive_steps"},
                                         {Optimizer::adamw, "adamw"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Encoding, columns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Topology, widths, gated, space_hidden, activation,
                                                loss, encoding)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TrainOptions, step, up, down, max_step, momentum,
                                                robust, scale, patience, regime, optimizer, batch,
                                                epoch_batches, schedule_epochs, allows_bfloat16)

namespace io {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Schema, columns, names, inputs, target, labels,
                                                merges_spellings, categories, weight)
}  // namespace io
}  // namespace isokern

namespace isokern::io::detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(NetworkRecord, topology, seed, held_out,
                                                has_missing, encoding)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(MemberRecord, topology, encoding)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(OthersRecord, members)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TrainingRecord, options, networks, data)

using Json = nlohmann::json;

template <class Record>
std::string to_json_text(const Record& record) {
  return Json(record).dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Json::get casts any number to any type, so a value counts only if it comes back the same.
template <class Record>
std::optional<Record> from_json_text(const std::string& text) try {
  constexpr int deepest = 8;
  bool is_sound = true;
  Json json = Json::parse(text, [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    return is_sound &= depth <= deepest;
  });
  if (!is_sound || !json.is_object()) return std::nullopt;
  // 1.0.0 did so, and did not say.
  if (std::is_same_v<Record, Schema>) json.emplace("merges_spellings", true);
  const Json given = json.flatten();
  const Json blank = Json(Record()).flatten();
  const auto is_real = [&](const std::string& key) {
    return blank.value(key, Json()).is_number_float();
  };
  for (const auto& [key, value] : given.items()) {
    if (value.is_number_float() && !is_real(key)) return std::nullopt;
  }
  const auto record = json.get<Record>();
  const Json taken = Json(record).flatten();
  for (const auto& [key, value] : given.items()) {
    if (!is_real(key) && taken.value(key, value).dump() != value.dump()) return std::nullopt;
  }
  return record;
} catch (const Json::exception&) {
  return std::nullopt;
}

template std::string to_json_text(const Topology&);
template std::string to_json_text(const Schema&);
template std::string to_json_text(const TrainingRecord&);
template std::string to_json_text(const OthersRecord&);
template std::optional<OthersRecord> from_json_text(const std::string&);
template std::optional<Topology> from_json_text(const std::string&);
template std::optional<Schema> from_json_text(const std::string&);
template std::optional<TrainingRecord> from_json_text(const std::string&);

}  // namespace isokern::io::detail

#include "core/src/io/model_json.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>

#include <nlohmann/json.hpp>

#include "isokern/io/dataset.hpp"

namespace isokern::io::detail {
namespace {

using Json = nlohmann::json;

template <class Value>
constexpr bool is_json_list = false;
template <class Element>
constexpr bool is_json_list<std::vector<Element>> = true;

constexpr std::array<std::pair<Regime, const char*>, 4> regime_names{
    {{Regime::automatic, "automatic"},
     {Regime::small, "small"},
     {Regime::tall, "tall"},
     {Regime::wide, "wide"}}};

/// Calls visit(name, field) for each field of a record, which may be const.
template <class Given, class Visit>
void for_each_json_field(Given& record, const Visit& visit) {
  using Record = std::remove_const_t<Given>;
  if constexpr (std::is_same_v<Record, Topology>) {
    visit("widths", record.widths);
    visit("gated", record.gated);
    visit("space_hidden", record.space_hidden);
  } else if constexpr (std::is_same_v<Record, Schema>) {
    visit("columns", record.columns);
    visit("names", record.names);
    visit("inputs", record.inputs);
    visit("target", record.target);
    visit("labels", record.labels);
    visit("merges_spellings", record.merges_spellings);
  } else if constexpr (std::is_same_v<Record, TrainOptions>) {
    visit("step", record.step);
    visit("up", record.up);
    visit("down", record.down);
    visit("max_step", record.max_step);
    visit("momentum", record.momentum);
    visit("robust", record.robust);
    visit("scale", record.scale);
    visit("patience", record.patience);
    visit("regime", record.regime);
  } else if constexpr (std::is_same_v<Record, NetworkRecord>) {
    visit("topology", record.topology);
    visit("seed", record.seed);
    visit("held_out", record.held_out);
    visit("has_missing", record.has_missing);
  } else {
    visit("options", record.options);
    visit("networks", record.networks);
    visit("data", record.data);
  }
}

template <class Value>
Json json_of(const Value& value) {
  Json json;
  if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
    json = value;
  } else if constexpr (std::is_same_v<Value, Regime>) {
    for (const auto& [regime, name] : regime_names) {
      if (regime == value) json = name;
    }
  } else if constexpr (is_json_list<Value>) {
    json = Json::array();
    for (const auto& element : value) json.push_back(json_of(element));
  } else {
    for_each_json_field(value,
                        [&](const char* name, const auto& field) { json[name] = json_of(field); });
  }
  return json;
}

/// Json::get casts any number to any type, whether or not it fits.
template <class Value>
bool fits_in(const Json& json) {
  if constexpr (std::is_same_v<Value, std::string>) {
    return json.is_string();
  } else if constexpr (std::is_same_v<Value, bool>) {
    return json.is_boolean();
  } else if constexpr (std::is_floating_point_v<Value>) {
    return json.is_number();
  } else {
    using Limits = std::numeric_limits<Value>;
    if (json.is_number_unsigned()) return json.get<std::uint64_t>() <= std::uint64_t{Limits::max()};
    return json.is_number_integer() && json.get<std::int64_t>() >= std::int64_t{Limits::min()};
  }
}

template <class Value>
bool take_from(const Json& json, Value& value) {
  if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
    if (!fits_in<Value>(json)) return false;
    json.get_to(value);
    return true;
  } else if constexpr (std::is_same_v<Value, Regime>) {
    const auto named = std::find_if(regime_names.begin(), regime_names.end(),
                                    [&](const auto& entry) { return json == entry.second; });
    if (named == regime_names.end()) return false;
    value = named->first;
    return true;
  } else if constexpr (is_json_list<Value>) {
    return json.is_array() && std::all_of(json.begin(), json.end(), [&](const Json& element) {
             return take_from(element, value.emplace_back());
           });
  } else {
    bool is_whole = true;
    for_each_json_field(value, [&](const char* name, auto& field) {
      is_whole = is_whole && json.contains(name) && take_from(json.at(name), field);
    });
    return is_whole;
  }
}

}  // namespace

template <class Record>
std::string to_json_text(const Record& record) {
  return json_of(record).dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <class Record>
std::optional<Record> from_json_text(const std::string& text) {
  Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  // 1.0.0 did so, and did not say.
  if (std::is_same_v<Record, Schema> && json.is_object()) json.emplace("merges_spellings", true);
  Record record;
  if (!take_from(json, record)) return std::nullopt;
  return record;
}

template std::string to_json_text(const Topology&);
template std::string to_json_text(const Schema&);
template std::string to_json_text(const TrainingRecord&);
template std::optional<Topology> from_json_text(const std::string&);
template std::optional<Schema> from_json_text(const std::string&);
template std::optional<TrainingRecord> from_json_text(const std::string&);

}  // namespace isokern::io::detail

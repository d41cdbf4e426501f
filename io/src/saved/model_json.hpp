// What a model file says in JSON: its Topology, its Schema and its records.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isokern/model.hpp"

namespace isokern::io::detail {

/// The JSON of a Topology tells only the columns of its encoding. The rest is in numbered tensors.
struct MemberRecord {
  Topology topology;
  std::uint64_t encoding = 0;
};

/// The models after the first, whose encoding is number 0.
struct OthersRecord {
  std::vector<MemberRecord> members;
};

struct NetworkRecord {
  Topology topology;
  std::uint64_t seed = 0;
  /// Which tensor lists its held-out rows.
  std::uint64_t held_out = 0;
  bool has_missing = false;
  std::uint64_t encoding = 0;
};

struct TrainingRecord {
  TrainOptions options;
  std::vector<NetworkRecord> networks;
  std::string data;
};

template <class Record>
std::string to_json_text(const Record& record);

/// Empty unless every field is there, with a value that its type can hold.
template <class Record>
std::optional<Record> from_json_text(const std::string& text);

}  // namespace isokern::io::detail

// Reads tables that are given as their bytes.
#pragma once

#include <cmath>

#include "isokern/io/dataset.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace test {

namespace io = isokern::io;
using Texts = std::vector<std::string>;

inline io::CsvTable table_of(const std::string& bytes, const io::CsvOptions& options = {}) {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", bytes);
  return io::CsvTable(folder / "t.csv", options);
}

/// With -9 for a missing input.
inline std::vector<float> inputs_in(const std::string& bytes, const io::Schema& schema,
                                    bool with_targets = false) {
  io::CsvTable table = table_of(bytes);
  std::vector<float> inputs =
      (with_targets ? io::dataset_of<float>(table, schema) : io::inputs_of<float>(table, schema))
          .inputs;
  for (float& input : inputs) input = std::isnan(input) ? -9 : input;
  return inputs;
}

inline io::Schema schema_for(const std::string& bytes, const io::ColumnChoice& choice = {}) {
  io::CsvTable table = table_of(bytes);
  return io::schema_of(table, choice);
}

/// Why one cannot train on this table.
inline std::string refusal(const std::string& bytes, const io::ColumnChoice& choice = {}) {
  return error_of([&] { inputs_in(bytes, schema_for(bytes, choice), true); });
}

}  // namespace test

// Chooses how an ensemble sees a table's inputs.
#pragma once

#include "isokern/io/dataset.hpp"

namespace isokern::jobs {

struct TableEncoding {
  /// They centre each number on its median, in units of its quartiles' distance.
  std::vector<ColumnRange> ranges;
  /// Of the scaled columns.
  Encoding encoding;
};

TableEncoding encoding_for(const io::Schema& schema, const io::Dataset<double>& data);

}  // namespace isokern::jobs

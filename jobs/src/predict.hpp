#pragma once

#include "core/src/common/call.hpp"
#include "isokern/jobs/table.hpp"

namespace isokern::jobs {

using RowList = std::vector<std::int64_t>;

RowList rows_except(std::int64_t count, const RowList& left_out);

/// That the data have the schema's widths.
void check_data(const detail::Call& call, const io::Schema& schema, const io::Dataset<double>& data,
                bool with_targets);

Assessment assess_rows(const io::SavedModel<float>& saved, const io::Dataset<double>& data,
                       const RowList& rows);

}  // namespace isokern::jobs

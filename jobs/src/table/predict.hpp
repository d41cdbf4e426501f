#pragma once

#include "core/src/common/call.hpp"
#include "isokern/jobs/table.hpp"

namespace isokern::jobs {

using RowList = std::vector<std::int64_t>;

RowList rows_except(std::int64_t count, const RowList& left_out);

/// Such as "column 2 ('age')".
std::string column_text(const io::Schema& schema, std::size_t input);

/// That the data have the schema's widths, and that the model has.
void check_data(const detail::Call& call, const io::Schema& schema, const io::Dataset<double>& data,
                bool with_targets);
void check_model(const detail::Call& call, const io::SavedModel<float>& saved);

/// Calls take(row, outputs) for each of these rows in turn, and holds only a block of them.
void predict_rows(std::vector<Model<float>> models, const io::Dataset<double>& data,
                  const RowList& rows, const std::function<void(std::int64_t, const double*)>& take,
                  const ProgressListener& listener = {});

/// The place among the labels that these outputs stand for.
std::size_t class_of(const io::SavedModel<float>& saved, const double* outputs);

}  // namespace isokern::jobs

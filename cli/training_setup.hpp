// From the flags of `train` to the networks that it trains, afresh or from a saved model.
#pragma once

#include "cli/commands.hpp"

namespace isokern::cli {

io::SavedTraining<float> new_training(const TrainArguments& arguments, const io::Schema& schema,
                                      const io::Dataset<double>& data,
                                      const TableRecentring& recentring);

/// The one that the saved training used. Other data than it had are an Error.
TableRecentring resumed_recentring(const TrainArguments& arguments,
                                   const io::SavedModel<float>& saved,
                                   const io::Dataset<double>& data);

/// The first call's flags may be given again, but not changed.
void check_flags_are_unchanged(const TrainArguments& arguments, io::CsvTable& table,
                               const io::SavedModel<float>& saved, const io::Dataset<double>& data);

}  // namespace isokern::cli

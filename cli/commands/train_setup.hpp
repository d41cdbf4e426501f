// What train's flags ask for, and whether a training that is resumed agrees with them.
#pragma once

#include "cli/commands/commands.hpp"

namespace isokern::cli {

/// `saved` is that of a training that is resumed. A flag of the other method is an Error.
jobs::FitMethod method_for(const TrainArguments& arguments, std::optional<jobs::FitMethod> saved);

jobs::FitSetup setup_for(const TrainArguments& arguments, jobs::FitMethod method,
                         const io::Schema& schema);

/// The first call's flags may be given again, but not changed.
void check_flags_are_unchanged(const TrainArguments& arguments, io::CsvTable& table,
                               const io::SavedModel<float>& saved, const io::Dataset<double>& data);

}  // namespace isokern::cli

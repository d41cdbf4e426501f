// The flags of each command.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/commands/commands.hpp"

namespace isokern::cli {

void add_options(CLI::App& command, CompareArguments& arguments);
void add_options(CLI::App& command, SmoothArguments& arguments);
void add_options(CLI::App& command, IndexArguments& arguments);
void add_options(CLI::App& command, SearchArguments& arguments);
void add_options(CLI::App& command, TrainArguments& arguments);
void add_options(CLI::App& command, PredictArguments& arguments);

}  // namespace isokern::cli

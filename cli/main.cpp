#include "cli/commands/commands.hpp"

int main(int argc, char** argv) { return isokern::cli::run_command_line(argc, argv); }

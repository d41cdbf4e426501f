#pragma once

namespace isokern::cli {

/// Makes a closed pipe, a full quota and a request to end each give a message and a status.
void catch_signals();

/// From now on SIGINT, SIGTERM and SIGHUP only ask to stop. After one of them, a SIGINT or SIGTERM
/// ends the program at once.
void defer_interrupts();
bool is_interrupted();

}  // namespace isokern::cli

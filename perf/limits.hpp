// What this machine's memory can do, measured with the plainest loops over packs.
#pragma once

#include <cstdint>

namespace isokern::perf {

/// A copy counts the bytes read and the bytes written.
/// No limit is measured for files.
enum class Traffic { read, write, copy, file };

/// The time of a loop that moves `bytes`, as the mean of `repeats` in a row.
double limit_milliseconds(Traffic traffic, std::int64_t bytes, int runs, int repeats);

}  // namespace isokern::perf

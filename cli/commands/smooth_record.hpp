// What a result's FITS header says of how it was made.
#pragma once

#include <string>

#include "cli/commands/commands.hpp"
#include "isokern/io/image.hpp"

namespace isokern::cli {

/// Follows the call in a radius map's history.
inline constexpr const char* radius_map_meaning = "the radius map, in pixels";

/// The call, with every default spelled out.
std::string history_of(const SmoothArguments& arguments, const jobs::SmoothSummary& summary);

/// Takes the kernel and its sampling from the history of a radius map that the kernel method made,
/// unless the call names its own.
void follow_record(const io::FitsHeader& radius_map, SmoothArguments& arguments);

/// A map that states no unit is taken to hold counts, or seconds.
std::string rate_unit(const io::FitsHeader& counts, const io::FitsHeader& exposure);

}  // namespace isokern::cli

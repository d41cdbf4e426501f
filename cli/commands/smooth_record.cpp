#include "cli/commands/smooth_record.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/support/choices.hpp"
#include "isokern/config.hpp"
#include "isokern/text.hpp"

namespace isokern::cli {
namespace {

/// A file that is passed on should not tell of its maker's folders.
std::string base_name(const std::string& file) { return std::filesystem::path(file).filename(); }

std::string radius_text(double radius) { return to_text(static_cast<float>(radius)); }

/// Cards may break a call anywhere, so it is read without its spaces.
std::string without_spaces(std::string text) {
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  return text;
}

}  // namespace

std::string history_of(const SmoothArguments& arguments, const jobs::SmoothSummary& summary) {
  const SmoothOptions& options = arguments.options;
  std::string text = "isokern " ISOKERN_VERSION " smooth " + base_name(arguments.input);
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) text += std::string(" --") + flag + " " + value;
  };
  add("hdu", arguments.hdu ? std::to_string(*arguments.hdu) : "");
  add("method", word_for(summary.method));
  const bool searches = arguments.given_radii.empty();
  if (summary.method == SmoothMethod::cascade) {
    add("snr", searches ? to_text(summary.snr) : "");
    add("max-radius", searches ? radius_text(summary.max_radius) : "");
  } else {
    if (searches) {
      add("counts", to_text(options.counts));
      add("min-radius", radius_text(options.min_radius));
      add("max-radius", radius_text(options.max_radius));
      add("radii", options.radius_count > 0 ? std::to_string(options.radius_count) : "");
      add("spacing", options.radius_count > 0 ? word_for(options.spacing) : "");
    }
    add("kernel", options.kernel == SmoothKernel::not_set ? "box" : word_for(options.kernel));
    add("sampling", word_for(options.sampling));
    add("edges", word_for(options.edges));
  }
  add("mask", base_name(arguments.mask));
  for (const std::string& region : arguments.regions) add("region", base_name(region));
  add("exposure", base_name(arguments.exposure));
  add("background", base_name(arguments.background));
  add("use-radius-map", base_name(arguments.given_radii));
  if (!options.normalize) text += " --no-norm";
  if (arguments.fills) text += " --fill";
  if (arguments.ignores_field) text += " --ignore-field-of-view";
  return text;
}

void follow_record(const io::FitsHeader& radius_map, SmoothArguments& arguments) {
  SmoothOptions& options = arguments.options;
  if (options.method == SmoothMethod::cascade || options.kernel != SmoothKernel::not_set) return;
  const std::string history = without_spaces(radius_map.history());
  const std::size_t end =
      history.rfind(without_spaces(std::string("This is ") + radius_map_meaning));
  if (end == std::string::npos) return;
  // Each earlier call, which the map has from its image, ended with such a sentence.
  const std::size_t start = end == 0 ? std::string::npos : history.rfind("Thisis", end - 1);
  const std::string call = history.substr(0, end).substr(start == std::string::npos ? 0 : start);
  for (const auto& [kernel_word, kernel] : choices_of(options.kernel)) {
    for (const auto& [sampling_word, sampling] : choices_of(options.sampling)) {
      const std::string flags =
          std::string("--kernel").append(kernel_word).append("--sampling").append(sampling_word);
      if (call.find(flags) == std::string::npos) continue;
      options.kernel = kernel;
      if (!arguments.names_sampling) options.sampling = sampling;
    }
  }
  if (options.kernel != SmoothKernel::not_set && !arguments.cascade_flag.empty()) {
    throw Error(arguments.given_radii + ": was made by the kernel method, which has no " +
                arguments.cascade_flag + "; expected a map from the cascade, or --method cascade");
  }
}

std::string rate_unit(const io::FitsHeader& counts, const io::FitsHeader& exposure) {
  const auto unit_of = [](const io::FitsHeader& header, const std::string& otherwise) {
    const std::string unit = header.text("BUNIT");
    return unit.empty() ? otherwise : unit;
  };
  const std::string above = unit_of(counts, "count");
  const std::string below = unit_of(exposure, "s");
  const bool is_compound = below.find_first_of(" */.") != std::string::npos;
  return above + "/" + (is_compound ? "(" + below + ")" : below);
}

}  // namespace isokern::cli

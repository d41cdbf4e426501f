#include "cli/commands/commands.hpp"
#include "cli/commands/smooth_summary.hpp"
#include "cli/support/choices.hpp"
#include "cli/support/in_terms_of.hpp"
#include "cli/support/outputs.hpp"
#include "cli/support/progress_line.hpp"
#include "isokern/config.hpp"
#include "isokern/io/preview.hpp"
#include "isokern/text.hpp"

namespace isokern::cli {
namespace {

io::Image read_input(const SmoothArguments& arguments, const std::string& file,
                     std::optional<int> hdu) {
  return io::read_image(file, hdu,
                        arguments.ignores_checksum ? io::Checksum::ignore : io::Checksum::verify);
}

/// A map that goes with the image. Nothing if no file was named.
std::optional<io::HostArray> read_map(const SmoothArguments& arguments, const std::string& file,
                                      const io::Image& image) {
  if (file.empty()) return {};
  io::Image map = read_input(arguments, file, {});
  const bool is_checked = !arguments.ignores_wcs && map.pixels.shape == image.pixels.shape;
  if (const auto difference = is_checked ? io::wcs_difference(image, map) : std::nullopt) {
    throw Error(file + ": its WCS differs from that of " + arguments.input + ": " + *difference +
                "; expected a map on the image's grid, or --ignore-wcs");
  }
  return std::move(map.pixels);
}

/// A file that is passed on should not tell of its maker's folders.
std::string base_name(const std::string& file) { return std::filesystem::path(file).filename(); }

/// The call, with every default spelled out.
std::string history_of(const SmoothArguments& arguments) {
  const SmoothOptions& options = arguments.options;
  std::string text = "isokern " ISOKERN_VERSION " smooth " + base_name(arguments.input);
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) text += std::string(" --") + flag + " " + value;
  };
  add("hdu", arguments.hdu ? std::to_string(*arguments.hdu) : "");
  if (arguments.given_radii.empty()) {
    add("counts", to_text(options.counts));
    add("min-radius", to_text(options.min_radius));
    add("max-radius", to_text(options.max_radius));
    add("radii", options.radius_count > 0 ? std::to_string(options.radius_count) : "");
    add("spacing", options.radius_count > 0 ? word_for(options.spacing) : "");
  }
  add("kernel", word_for(options.kernel));
  add("sampling", word_for(options.sampling));
  add("edges", word_for(options.edges));
  add("mask", base_name(arguments.mask));
  add("exposure", base_name(arguments.exposure));
  add("use-radius-map", base_name(arguments.given_radii));
  return options.normalize ? text : text + " --no-norm";
}

void write_results(const SmoothArguments& arguments, const Outputs& outputs, const io::Image& input,
                   jobs::SmoothedImage& smoothed) {
  const auto image_of = [&](io::HostArray& pixels, const std::string& meaning, bool keeps_unit) {
    io::Image image{std::move(pixels), input.header};
    if (!keeps_unit) image.header.remove("BUNIT");
    image.header.add_history(history_of(arguments));
    image.header.add_history("This is " + meaning + ".");
    return image;
  };
  const bool is_rate = !arguments.exposure.empty();
  const io::Image out =
      image_of(smoothed.out,
               is_rate ? "smoothed counts over smoothed exposure" : "the smoothed image", !is_rate);
  const io::Image radius = image_of(smoothed.radius, "the radius map, in pixels", false);
  // First, since it alone can refuse an image.
  if (!arguments.preview.empty()) {
    const auto stretch = io::LogStretch::of(out);
    io::write_preview(outputs[arguments.preview],
                      {{input, is_rate ? io::LogStretch::of(input) : stretch},
                       {out, stretch},
                       {radius, io::LogStretch::of(radius)}});
  }
  io::write_image(outputs[arguments.output], out);
  if (!arguments.radius_map.empty()) io::write_image(outputs[arguments.radius_map], radius);
  if (!arguments.norm_map.empty())
    io::write_image(outputs[arguments.norm_map], image_of(smoothed.norm, "the norm map", false));
  if (!arguments.sum_map.empty())
    io::write_image(outputs[arguments.sum_map],
                    image_of(smoothed.sum, "the sum under each pixel's kernel", true));
}

jobs::SmoothedImage smooth_with_maps(const SmoothArguments& arguments, const io::Image& input) {
  ProgressLine line;
  jobs::SmoothRequest request{arguments.options,
                              read_map(arguments, arguments.mask, input),
                              read_map(arguments, arguments.exposure, input),
                              read_map(arguments, arguments.given_radii, input),
                              !arguments.norm_map.empty(),
                              !arguments.sum_map.empty()};
  if (const auto listener = line.listener())
    request.listener = [=](double fraction) { listener("smoothing", fraction); };
  const Runtime runtime;
  return in_terms_of({{"pixels", arguments.input + ":"},
                      {"request.mask", arguments.mask + ":"},
                      {"request.exposure", arguments.exposure + ":"},
                      {"request.radius", arguments.given_radii + ":"},
                      {"image", arguments.input + ": pixel "},
                      {"inputs.exposure", arguments.exposure + ": pixel "},
                      {"inputs.radius", arguments.given_radii + ": pixel "},
                      {"options.counts", "--counts"},
                      {"options.min_radius", "--min-radius"},
                      {"options.max_radius", "--max-radius"},
                      {"options.radius_count", "--radii"},
                      {"options.edges", "--edges"}},
                     [&] { return jobs::smooth_image(input.pixels, request); });
}

}  // namespace

ExitStatus run_smooth(const SmoothArguments& arguments, bool json) {
  std::vector<std::string> names{arguments.output, arguments.radius_map, arguments.norm_map,
                                 arguments.sum_map};
  for (const std::string& name : names) {
    if (!name.empty()) io::check_image_name(name);
  }
  if (!arguments.preview.empty()) io::check_preview_name(arguments.preview);
  names.push_back(arguments.preview);
  const Outputs outputs(
      names, {arguments.input, arguments.mask, arguments.exposure, arguments.given_radii},
      overwrite_if(arguments.overwrites));
  const io::Image input = read_input(arguments, arguments.input, arguments.hdu);
  jobs::SmoothedImage smoothed = smooth_with_maps(arguments, input);
  write_results(arguments, outputs, input, smoothed);
  print(smoothed.summary, json);
  return done;
}

}  // namespace isokern::cli

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/commands/smooth_record.hpp"
#include "cli/commands/smooth_summary.hpp"
#include "cli/support/in_terms_of.hpp"
#include "cli/support/outputs.hpp"
#include "cli/support/progress_line.hpp"
#include "cli/support/terminal.hpp"
#include "isokern/io/preview.hpp"
#include "isokern/io/region.hpp"

namespace isokern::cli {
namespace {

io::Image read_input(const SmoothArguments& arguments, const std::string& file,
                     std::optional<int> hdu) {
  return io::read_image(file, hdu,
                        arguments.ignores_checksum ? io::Checksum::ignore : io::Checksum::verify);
}

/// Reads a map that goes with the image, if a file was named, and returns its header.
io::FitsHeader read_map(const SmoothArguments& arguments, const std::string& file,
                        const io::Image& image, std::optional<io::HostArray>& pixels) {
  if (file.empty()) return {};
  io::Image map = read_input(arguments, file, {});
  const bool is_checked = !arguments.ignores_wcs && map.pixels.shape == image.pixels.shape;
  if (const auto difference = is_checked ? io::wcs_difference(image, map) : std::nullopt) {
    throw Error(file + ": its WCS differs from that of " + arguments.input + ": " + *difference +
                "; expected a map on the image's grid, or --ignore-wcs");
  }
  pixels = std::move(map.pixels);
  return map.header;
}

io::Region checked_region(const std::string& file, const io::Image& image,
                          const std::string& encoding) {
  io::Region region = io::read_region(file, image, encoding);
  const auto& flags = std::get<std::vector<std::uint8_t>>(region.mask.values);
  if (std::find(flags.begin(), flags.end(), 0) == flags.end()) {
    warn({printable(file) + " leaves out no pixel of the image; its shapes are in physical "
                            "coordinates unless it names a frame, such as fk5 or image"});
  }
  return region;
}

double in_pixels(const Radius& radius, const std::string& file, const io::Image& image) {
  if (!radius.is_degrees) return radius.value;
  const std::optional<double> pixel = io::pixel_degrees(image);
  if (!pixel) throw Error(file + ": has no sky coordinates in its WCS; expected radii in pixels");
  // To a float's digits, so that a whole number of pixels stays whole.
  return static_cast<float>(radius.value / *pixel);
}

std::string flag_of(const std::string& flag, const Radius& radius) {
  return radius.is_degrees ? flag + ", in pixels," : flag;
}

struct Smoothed {
  jobs::SmoothedImage image;
  /// Empty unless the result is a rate.
  std::string rate_unit;
};

/// Completes the options from what the files say.
Smoothed smooth_with_maps(SmoothArguments& arguments, const io::Image& input) {
  arguments.options.min_radius = in_pixels(arguments.min_radius, arguments.input, input);
  arguments.options.max_radius = in_pixels(arguments.max_radius, arguments.input, input);
  jobs::SmoothRequest request;
  read_map(arguments, arguments.mask, input, request.mask);
  read_map(arguments, arguments.background, input, request.background);
  const io::FitsHeader exposure = read_map(arguments, arguments.exposure, input, request.exposure);
  follow_record(read_map(arguments, arguments.given_radii, input, request.radius), arguments);
  for (const std::string& file : arguments.regions)
    request.regions.push_back(checked_region(file, input, arguments.encoding));
  if (!arguments.ignores_field) request.field_of_view = io::field_of_view(input, arguments.input);
  request.options = arguments.options;
  request.wants_norm = !arguments.norm_map.empty();
  request.wants_sum = !arguments.sum_map.empty();
  request.wants_error = !arguments.error_map.empty();
  request.fills_holes = arguments.fills;
  ProgressLine line;
  if (const auto listener = line.listener())
    request.listener = [=](double fraction) { listener("smoothing", fraction); };
  const Runtime runtime;
  return {in_terms_of({{"pixels", arguments.input + ":"},
                       {"request.mask", arguments.mask + ":"},
                       {"request.exposure", arguments.exposure + ":"},
                       {"request.background", arguments.background + ":"},
                       {"request.radius", arguments.given_radii + ":"},
                       {"image", arguments.input + ": pixel "},
                       {"inputs.exposure", arguments.exposure + ": pixel "},
                       {"inputs.background", arguments.background + ": pixel "},
                       {"inputs.radius", arguments.given_radii + ": pixel "},
                       {"options.snr", "--snr"},
                       {"options.counts", "--counts"},
                       {"options.min_radius", flag_of("--min-radius", arguments.min_radius)},
                       {"options.max_radius", flag_of("--max-radius", arguments.max_radius)},
                       {"options.radius_count", "--radii"},
                       {"options.edges", "--edges"}},
                      [&] { return jobs::smooth_image(input.pixels, request); }),
          request.exposure ? rate_unit(input.header, exposure) : ""};
}

void write_results(const SmoothArguments& arguments, const Outputs& outputs, const io::Image& input,
                   Smoothed& result) {
  jobs::SmoothedImage& smoothed = result.image;
  const auto image_of = [&](io::HostArray& pixels, const std::string& meaning,
                            const std::string& unit) {
    io::Image image{std::move(pixels), input.header};
    if (unit.empty()) image.header.remove("BUNIT");
    if (unit != image.header.text("BUNIT")) image.header.set_text("BUNIT", unit);
    image.header.add_history(history_of(arguments, smoothed.summary));
    image.header.add_history("This is " + meaning + ".");
    return image;
  };
  const bool is_rate = !arguments.exposure.empty();
  const std::string counts_unit = input.header.text("BUNIT");
  const std::string unit = is_rate ? result.rate_unit : counts_unit;
  const io::Image out =
      image_of(smoothed.out,
               is_rate ? "smoothed counts over smoothed exposure" : "the smoothed image", unit);
  const io::Image radius = image_of(smoothed.radius, radius_map_meaning, "pixel");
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
  if (!arguments.error_map.empty())
    io::write_image(outputs[arguments.error_map],
                    image_of(smoothed.error, "an estimate of the error", unit));
  if (!arguments.norm_map.empty())
    io::write_image(outputs[arguments.norm_map], image_of(smoothed.norm, "the norm map", ""));
  if (!arguments.sum_map.empty())
    io::write_image(outputs[arguments.sum_map],
                    image_of(smoothed.sum, "the sum under each pixel's kernel", counts_unit));
}

}  // namespace

ExitStatus run_smooth(SmoothArguments arguments, bool json) {
  std::vector<std::string> names{arguments.output, arguments.radius_map, arguments.norm_map,
                                 arguments.sum_map, arguments.error_map};
  for (const std::string& name : names) {
    if (!name.empty()) io::check_image_name(name);
  }
  if (!arguments.preview.empty()) io::check_preview_name(arguments.preview);
  names.push_back(arguments.preview);
  std::vector<std::string> inputs{arguments.input, arguments.mask, arguments.exposure,
                                  arguments.background, arguments.given_radii};
  inputs.insert(inputs.end(), arguments.regions.begin(), arguments.regions.end());
  const Outputs outputs(names, inputs, overwrite_if(arguments.overwrites));
  const io::Image input = read_input(arguments, arguments.input, arguments.hdu);
  Smoothed result = smooth_with_maps(arguments, input);
  write_results(arguments, outputs, input, result);
  warn(result.image.summary.warnings);
  print(result.image.summary, io::pixel_degrees(input), json);
  return done;
}

}  // namespace isokern::cli

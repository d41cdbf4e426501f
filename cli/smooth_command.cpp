#include <algorithm>
#include <cmath>

#include "cli/choices.hpp"
#include "cli/commands.hpp"
#include "cli/in_terms_of.hpp"
#include "cli/on_backend.hpp"
#include "cli/outputs.hpp"
#include "cli/progress_line.hpp"
#include "cli/real_values.hpp"
#include "cli/smooth_summary.hpp"
#include "isokern/config.hpp"
#include "isokern/detail/text.hpp"
#include "isokern/io/preview.hpp"

namespace isokern::cli {
namespace {

io::Image read_input(const SmoothArguments& arguments, const std::string& file,
                     std::optional<int> hdu) {
  return io::read_image(file, hdu,
                        arguments.ignores_checksum ? io::Checksum::ignore : io::Checksum::verify);
}

/// A map that goes with the image. Nothing if no file was named.
template <class T>
std::vector<T> read_map(const SmoothArguments& arguments, const std::string& file,
                        const io::Image& image) {
  if (file.empty()) return {};
  io::Image map = read_input(arguments, file, {});
  if (map.pixels.shape != image.pixels.shape) {
    throw Error(file + ": has shape " + detail::shape_text(map.pixels.shape) +
                "; expected the image's, " + detail::shape_text(image.pixels.shape));
  }
  if (const auto difference =
          arguments.ignores_wcs ? std::nullopt : io::wcs_difference(image, map)) {
    throw Error(file + ": its WCS differs from that of " + arguments.input + ": " + *difference +
                "; expected a map on the image's grid, or --ignore-wcs");
  }
  return magnitudes_of<T>(file, std::move(map.pixels));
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
    add("counts", detail::to_text(options.counts));
    add("min-radius", detail::to_text(options.min_radius));
    add("max-radius", detail::to_text(options.max_radius));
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

template <class T>
SmoothSummary summary_of(const HostFrame<T>& frame, const SmoothedImage<T>& smoothed) {
  SmoothSummary summary{frame.shape};
  if (!frame.exposure.empty()) summary.unexposed_counts = smoothed.report.unexposed_counts;
  for (const float radius : smoothed.radii) summary.pixels_by_radius[radius] = 0;
  for (std::size_t i = 0; i < frame.image.size(); ++i) {
    if (std::isnan(smoothed.radius[i])) continue;
    summary.flux_in += frame.image[i];
    summary.flux_out += smoothed.out[i];
    ++summary.pixels_by_radius[static_cast<float>(smoothed.radius[i])];
  }
  return summary;
}

template <class T>
void write_results(const SmoothArguments& arguments, const Outputs& outputs, const io::Image& input,
                   SmoothedImage<T> smoothed) {
  const auto image_of = [&](std::vector<T>& values, const std::string& meaning, bool keeps_unit) {
    io::Image image{{std::move(values), input.pixels.shape}, input.header};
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

template <class T>
SmoothSummary smooth_file(const SmoothArguments& arguments, const Outputs& outputs,
                          const io::Image& input) {
  HostFrame<T> frame{input.pixels.shape,
                     io::real_values<T>(input.pixels),
                     {},
                     read_map<T>(arguments, arguments.exposure, input),
                     read_map<T>(arguments, arguments.given_radii, input),
                     !arguments.norm_map.empty(),
                     !arguments.sum_map.empty()};
  for (const double flag : read_map<double>(arguments, arguments.mask, input))
    frame.mask.push_back(flag != 0 && !std::isnan(flag) ? 1 : 0);
  SmoothedImage<T> smoothed =
      in_terms_of({{"image", arguments.input + ": pixel "},
                   {"inputs.exposure", arguments.exposure + ": pixel "},
                   {"inputs.radius", arguments.given_radii + ": pixel "},
                   {"options.counts", "--counts"},
                   {"options.min_radius", "--min-radius"},
                   {"options.max_radius", "--max-radius"},
                   {"options.radius_count", "--radii"},
                   {"options.edges", "--edges"}},
                  [&] {
                    ProgressLine line("smoothing");
                    return smooth_on_backend(frame, arguments.options, line.listener());
                  });
  SmoothSummary summary = summary_of(frame, smoothed);
  write_results(arguments, outputs, input, std::move(smoothed));
  return summary;
}

}  // namespace

ExitStatus run_smooth(const SmoothArguments& arguments, bool json) {
  std::vector<std::string> names{arguments.output, arguments.radius_map, arguments.norm_map,
                                 arguments.sum_map};
  for (const std::string& name : names) {
    if (!name.empty()) io::detail::check_image_name(name);
  }
  if (!arguments.preview.empty()) io::detail::check_preview_name(arguments.preview);
  names.push_back(arguments.preview);
  const Outputs outputs(
      names, {arguments.input, arguments.mask, arguments.exposure, arguments.given_radii},
      overwrite_if(arguments.overwrites));
  const io::Image input = read_input(arguments, arguments.input, arguments.hdu);
  // From here on, float skips whole numbers.
  constexpr double coarse = 1 << 24;
  const bool needs_double = input.pixels.stored_type == "float64" ||
                            io::detail::first_rounded<float>(input.pixels, coarse);
  const Runtime runtime;
  print(needs_double ? smooth_file<double>(arguments, outputs, input)
                     : smooth_file<float>(arguments, outputs, input),
        json);
  return done;
}

}  // namespace isokern::cli

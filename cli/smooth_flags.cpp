#include <cstdlib>
#include <cstring>
#include <map>

#include "cli/flags.hpp"
#include "cli/support/flag_kinds.hpp"

namespace isokern::cli {
namespace {

using Options = std::vector<CLI::Option*>;

Radius radius_in(const std::string& flag, const std::string& text) {
  const std::map<std::string, double> degrees{{"\"", 1.0 / 3600}, {"arcsec", 1.0 / 3600},
                                              {"'", 1.0 / 60},    {"arcmin", 1.0 / 60},
                                              {"d", 1},           {"deg", 1}};
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  const std::string unit = end + std::strspn(end, " ");
  if (!(value > 0) || (!unit.empty() && degrees.count(unit) == 0)) {
    throw CLI::ValidationError(
        flag + " is " + text +
        "; expected more than 0 pixels, or an angle such as 30arcsec or 2arcmin");
  }
  return {unit.empty() ? value : value * degrees.at(unit), !unit.empty()};
}

CLI::Option* add_radius(CLI::App& command, const std::string& flag, Radius& radius,
                        const std::string& help) {
  return command.add_option_function<std::string>(
      flag, [flag, &radius](const std::string& text) { radius = radius_in(flag, text); }, help);
}

/// The library takes 0 for a target that was left out.
CLI::Option* add_target(CLI::App& command, const std::string& flag, double& target,
                        const std::string& help) {
  const auto set = [flag, &target](double value) {
    if (value == 0) throw CLI::ValidationError(flag + " is 0; expected a finite value above 0");
    target = value;
  };
  return command.add_option_function<double>(flag, set, help);
}

Options in_group(const std::string& heading, const Options& options) {
  for (CLI::Option* option : options) option->group(heading);
  return options;
}

Options add_cascade_options(CLI::App& command, SmoothArguments& arguments) {
  return in_group("The cascade",
                  {add_target(command, "--snr", arguments.options.snr,
                              "The signal-to-noise ratio to reach (default: 5)")
                       ->excludes("--counts", "--use-radius-map"),
                   command.add_option("--background", arguments.background,
                                      "Expected background counts, to subtract"),
                   command.add_option("--error-map", arguments.error_map,
                                      "Also write each pixel's estimated error here")});
}

Options add_kernel_options(CLI::App& command, SmoothArguments& arguments) {
  SmoothOptions& options = arguments.options;
  return in_group(
      "The kernel method, which any of these chooses",
      {add_choice(command, "--kernel", options.kernel, "The kernel's profile")->default_str("box"),
       add_choice(command, "--sampling", options.sampling,
                  "ciao samples the profile as dmimgadapt does"),
       add_choice(command, "--edges", options.edges,
                  "clip keeps the flux; drop is HeCBench's rule"),
       add_radius(command, "--min-radius", arguments.min_radius, "Least radius")
           ->default_str("1")
           ->excludes("--use-radius-map"),
       command
           .add_option("--radii", options.radius_count,
                       "How many radii to try (default: steps of 1)")
           ->transform(CLI::Validator(check_whole_number, ""))
           ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""))
           ->excludes("--use-radius-map"),
       add_choice(command, "--spacing", options.spacing, "How those radii are spaced")
           ->needs("--radii"),
       command.add_flag_callback(
           "--no-norm", [&] { options.normalize = false; },
           "Take plain means, which do not keep the flux"),
       command.add_option("--norm-map", arguments.norm_map, "Also write the norm map here"),
       command.add_option("--sum-map", arguments.sum_map,
                          "Also write the counts under each kernel here")});
}

std::string first_given(const Options& options) {
  for (const CLI::Option* option : options) {
    if (!option->empty()) return option->get_name();
  }
  return "";
}

void settle_method(const CLI::App& command, const std::string& kernel_flag,
                   SmoothArguments& arguments) {
  SmoothMethod& method = arguments.options.method;
  if (method == SmoothMethod::cascade && !kernel_flag.empty())
    throw CLI::ValidationError(kernel_flag + " is for the kernel method, not --method cascade");
  if (method != SmoothMethod::kernel && kernel_flag.empty()) return;
  method = SmoothMethod::kernel;
  const std::string chooser = kernel_flag.empty() ? "--method kernel" : kernel_flag;
  if (!arguments.cascade_flag.empty()) {
    throw CLI::ValidationError(arguments.cascade_flag + " is for the cascade, and " + chooser +
                               " asks for the kernel method");
  }
  for (const std::string flag : {"--counts", "--max-radius"}) {
    if (command.count(flag) == 0 && arguments.given_radii.empty())
      throw CLI::ValidationError(flag + " is required by the kernel method");
  }
}

}  // namespace

void add_options(CLI::App& command, SmoothArguments& arguments) {
  SmoothOptions& options = arguments.options;
  command.add_option("input", arguments.input, "The counts: FITS or .npy")->required();
  command.add_option("output", arguments.output, "Where to write the result")->required();
  add_choice(command, "--method", options.method, "How to smooth")->default_str("cascade");
  auto* counts =
      add_target(command, "--counts", options.counts, "Counts that each pixel must gather");
  auto* greatest = add_radius(command, "--max-radius", arguments.max_radius,
                              "Greatest radius: pixels, or an angle such as 30arcsec");
  command.add_option("--hdu", arguments.hdu, "The input's HDU, from 0 (default: its first image)")
      ->transform(CLI::Validator(check_whole_number, ""));
  command.add_option("--exposure", arguments.exposure,
                     "An exposure map; the result is then a rate");
  command.add_option("--mask", arguments.mask, "An image that is 0 where pixels are left out");
  command
      .add_option("--region", arguments.regions,
                  "A DS9 or CIAO region file, as a mask; may be repeated")
      ->allow_extra_args(false);
  command.add_option("--encoding", arguments.encoding, "The encoding of region files")
      ->capture_default_str();
  command.add_flag("--fill", arguments.fills, "Give holes the values of their surroundings");
  command
      .add_option("--use-radius-map", arguments.given_radii,
                  "Take each pixel's radius from this image")
      ->excludes(counts, greatest);
  command.add_option("--radius-map", arguments.radius_map, "Also write each pixel's radius here");
  command.add_option("--preview", arguments.preview,
                     "Draw input, result and radii in this PNG file");
  command.add_flag("--ignore-checksum", arguments.ignores_checksum,
                   "Read FITS data that do not match their DATASUM");
  command.add_flag("--ignore-wcs", arguments.ignores_wcs,
                   "Use maps whose world coordinates differ from the image's");
  command.add_flag("--ignore-field-of-view", arguments.ignores_field,
                   "Use the pixels outside the header's sky region too");
  add_overwrite(command, arguments.overwrites);
  const Options of_cascade = add_cascade_options(command, arguments);
  const Options of_kernels = add_kernel_options(command, arguments);
  command.callback([=, &command, &arguments] {
    arguments.cascade_flag = first_given(of_cascade);
    arguments.names_sampling = command.count("--sampling") > 0;
    settle_method(command, first_given(of_kernels), arguments);
  });
}

}  // namespace isokern::cli

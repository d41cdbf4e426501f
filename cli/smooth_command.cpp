#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <map>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/on_backend.hpp"
#include "isokern/io/npy.hpp"

namespace isokern::cli {
namespace {

namespace fs = std::filesystem;

/// Finds faults in the names before the work starts, so that no file is written for a bad call.
void check_files(const SmoothArguments& arguments) {
  std::vector<std::string> seen{arguments.input};
  for (const std::string& output : {arguments.output, arguments.radius_map, arguments.norm_map}) {
    if (output.empty()) continue;
    if (fs::path(output).extension() != ".npy")
      throw Error(output + ": has an unknown extension; expected .npy");
    if (!fs::is_directory(fs::absolute(output).parent_path()))
      throw Error(output + ": its folder does not exist");
    if (fs::is_directory(output)) throw Error(output + ": is a folder; expected a file");
    for (const std::string& other : seen) {
      std::error_code either_is_missing;
      if (fs::equivalent(output, other, either_is_missing) ||
          fs::weakly_canonical(fs::absolute(output)) == fs::weakly_canonical(fs::absolute(other))) {
        throw Error(output + ": is also " +
                    (other == arguments.input ? "the input" : "another output") +
                    "; expected a file of its own");
      }
    }
    seen.push_back(output);
  }
}

template <class T>
double flux_of(const std::vector<T>& pixels) {
  double flux = 0;
  for (const T pixel : pixels) flux += std::isnan(pixel) ? 0 : pixel;
  return flux;
}

struct Summary {
  std::vector<std::int64_t> shape;
  double flux_in;
  double flux_out;
  std::map<float, std::int64_t> pixels_by_radius{};
};

void print(const Summary& summary, bool json) {
  if (json) {
    Json radii = Json::array();
    for (const auto& [radius, pixels] : summary.pixels_by_radius)
      radii.push_back({{"radius", radius}, {"pixels", pixels}});
    print_json({{"shape", summary.shape},
                {"flux_in", json_number(summary.flux_in)},
                {"flux_out", json_number(summary.flux_out)},
                {"radii", radii}});
    return;
  }
  constexpr int digits = 7;
  constexpr int column_width = 10;
  std::cout << std::setprecision(digits) << "smoothed " << detail::shape_text(summary.shape)
            << " pixels; flux in " << summary.flux_in << ", out " << summary.flux_out
            << "\n    radius     pixels\n";
  for (const auto& [radius, pixels] : summary.pixels_by_radius) {
    std::cout << std::setw(column_width) << radius << ' ' << std::setw(column_width) << pixels
              << '\n';
  }
}

template <class T>
Summary smooth_file(const SmoothArguments& arguments, const io::HostArray& image) {
  const std::vector<T> pixels = io::real_values<T>(image);
  const auto infinite =
      std::find_if(pixels.begin(), pixels.end(), [](T pixel) { return std::isinf(pixel); });
  if (infinite != pixels.end()) {
    const std::int64_t run = image.shape[image.is_column_major ? 0 : 1];
    std::vector<std::int64_t> at{(infinite - pixels.begin()) / run,
                                 (infinite - pixels.begin()) % run};
    if (image.is_column_major) std::swap(at[0], at[1]);
    throw Error(arguments.input + ": pixel " + detail::position_text(at) +
                " is infinite; expected a finite value, or NaN to leave it out");
  }
  SmoothedImage<T> smoothed = smooth_on_backend(pixels, image, arguments.options);
  Summary summary{image.shape, flux_of(pixels), flux_of(smoothed.out)};
  for (const float radius : smoothed.radii) summary.pixels_by_radius[radius] = 0;
  for (const T radius : smoothed.radius) {
    if (!std::isnan(radius)) ++summary.pixels_by_radius[static_cast<float>(radius)];
  }
  const auto write = [&](const std::string& file, std::vector<T>& values) {
    if (!file.empty()) io::write_npy(file, {std::move(values), image.shape, image.is_column_major});
  };
  write(arguments.output, smoothed.out);
  write(arguments.radius_map, smoothed.radius);
  write(arguments.norm_map, smoothed.norm);
  return summary;
}

}  // namespace

ExitStatus run_smooth(const SmoothArguments& arguments, bool json) {
  check_files(arguments);
  const io::HostArray image = io::read_npy(arguments.input);
  if (image.shape.size() != 2) {
    throw Error(arguments.input + ": has shape " + detail::shape_text(image.shape) +
                "; expected an image of rows x columns");
  }
  if (image.stored_type.rfind("complex", 0) == 0)
    throw Error(arguments.input + ": holds complex numbers; expected real counts");
  const Runtime runtime;
  print(image.stored_type == "float64" ? smooth_file<double>(arguments, image)
                                       : smooth_file<float>(arguments, image),
        json);
  return done;
}

}  // namespace isokern::cli

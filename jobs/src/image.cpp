#include "isokern/jobs/image.hpp"

#include <algorithm>
#include <cmath>

#include "backends/runtime/buffer.hpp"
#include "core/src/common/call.hpp"
#include "io/src/common/shapes.hpp"
#include "isokern/smooth.hpp"
#include "jobs/src/fill.hpp"
#include "jobs/src/image_summary.hpp"

namespace isokern::jobs {
namespace {

using backend::Buffer;
using Extents = std::vector<std::int64_t>;
using Flags = std::vector<std::uint8_t>;

/// Row-major. Where 0 has a meaning of its own, no value may be rounded to it.
template <class T>
std::vector<T> pixels_of(const detail::Call& call, const std::string& name,
                         const io::HostArray& array, const Extents& shape) {
  if (array.shape != shape || !io::detail::fills_its_shape(array))
    call.fail(name, "has shape " + shape_text(array.shape), "the image's, " + shape_text(shape));
  try {
    const auto convert = name == "pixels" || name == "request.background" ? io::real_values<T>
                                                                          : io::real_magnitudes<T>;
    return array.is_column_major ? convert(io::in_row_major_order(array)) : convert(array);
  } catch (const Error& error) {
    throw Error("isokern::jobs::smooth_image", name, std::string(error.fault()));
  }
}

/// Clears the flags of the pixels that a mask leaves out. No flags at all stand for all set.
void apply_mask(const detail::Call& call, const char* name, const io::HostArray& mask,
                const Extents& shape, Flags& flags) {
  const std::vector<double> values = pixels_of<double>(call, name, mask, shape);
  flags.resize(values.size(), 1);
  for (std::size_t i = 0; i < values.size(); ++i)
    flags[i] &= values[i] != 0 && !std::isnan(values[i]) ? 1 : 0;
}

struct Masks {
  Flags in_field;
  Flags kept;

  Masks(const detail::Call& call, const SmoothRequest& request, const Extents& shape) {
    if (request.field_of_view)
      apply_mask(call, "request.field_of_view", *request.field_of_view, shape, in_field);
    kept = in_field;
    if (request.mask) apply_mask(call, "request.mask", *request.mask, shape, kept);
    for (const io::Region& region : request.regions)
      apply_mask(call, "request.regions", region.mask, shape, kept);
  }

  template <class T>
  void summarise(const std::vector<T>& counts, SmoothSummary& summary) const {
    for (std::size_t i = 0; i < in_field.size(); ++i) {
      if (in_field[i] != 0) continue;
      ++summary.pixels_outside_field;
      summary.counts_outside_field += std::isfinite(counts[i]) ? counts[i] : 0;
    }
    summary.masked_pixels = std::count(kept.begin(), kept.end(), 0) - summary.pixels_outside_field;
  }

  /// The pixels that were observed and wanted, and then cut out.
  template <class T>
  Flags cut_out(const detail::Call& call, const SmoothRequest& request,
                const SmoothedPixels<T>& pixels, const Extents& shape) const {
    Flags flags = in_field;
    flags.resize(kept.size(), 1);
    for (const io::Region& region : request.regions)
      apply_mask(call, "request.regions", region.extent, shape, flags);
    for (std::size_t i = 0; i < kept.size(); ++i) {
      const bool is_exposed = pixels.exposure.empty() || pixels.exposure[i] > 0;
      flags[i] &= kept[i] == 0 && is_exposed && !std::isnan(pixels.counts[i]) ? 1 : 0;
    }
    return flags;
  }
};

template <class T>
SmoothedImage smooth_in(const detail::Call& call, const io::HostArray& given,
                        const SmoothRequest& request) {
  const Extents& shape = given.shape;
  const auto map_of = [&](const char* name, const std::optional<io::HostArray>& map) {
    return Buffer<T>(map ? pixels_of<T>(call, name, *map, shape) : std::vector<T>());
  };
  const Buffer<T> image(pixels_of<T>(call, "pixels", given, shape));
  const Masks masks(call, request, shape);
  const Buffer<std::uint8_t> mask(masks.kept);
  const Buffer<T> exposure = map_of("request.exposure", request.exposure);
  const Buffer<T> given_radius = map_of("request.radius", request.radius);
  const Buffer<T> background = map_of("request.background", request.background);
  const Buffer<T> out(image.size());
  const Buffer<T> radius(image.size());
  const Buffer<T> norm(request.wants_norm ? image.size() : 0);
  const Buffer<T> sum(request.wants_sum ? image.size() : 0);
  const Buffer<T> error(request.wants_error ? image.size() : 0);
  const auto view = [&](const auto& buffer) { return buffer.matrix(shape[0], shape[1]); };
  const auto give = [&](auto& optional, bool is_given, const auto& buffer) {
    if (is_given) optional = view(buffer);
  };
  SmoothInputs<T> inputs;
  give(inputs.mask, !masks.kept.empty(), mask);
  give(inputs.exposure, request.exposure.has_value(), exposure);
  give(inputs.radius, request.radius.has_value(), given_radius);
  give(inputs.background, request.background.has_value(), background);
  SmoothMaps<T> maps;
  give(maps.radius, true, radius);
  give(maps.norm, request.wants_norm, norm);
  give(maps.sum, request.wants_sum, sum);
  give(maps.error, request.wants_error, error);

  SmoothSummary summary{shape};
  std::vector<float> tried;
  {
    // Its workspace goes before the results are copied.
    Smoother<T> smoother(ExecutionSpace(), request.options);
    smoother.on_progress(request.listener);
    const SmoothReport report = smoother(view(image), inputs, view(out), maps);
    if (request.exposure) summary.unexposed_counts = report.unexposed_counts;
    summary.method = report.method;
    summary.snr = report.snr;
    summary.max_radius = report.max_radius;
    tried = smoother.radii();
  }
  std::vector<T> smoothed = out.to_host();
  std::vector<T> radii = radius.to_host();
  const SmoothedPixels<T> pixels{image.to_host(), exposure.to_host(), background.to_host(),
                                 smoothed, radii};
  summarise(pixels, request, tried, summary);
  masks.summarise(pixels.counts, summary);
  if (request.fills_holes)
    summary.filled_pixels =
        fill_holes(smoothed, shape[1], masks.cut_out(call, request, pixels, shape));
  if (request.fills_holes && summary.filled_pixels == 0)
    summary.warnings.emplace_back("nothing was filled, since the result has no hole");
  return {{std::move(smoothed), shape},
          {std::move(radii), shape},
          {norm.to_host(), shape},
          {sum.to_host(), shape},
          summary,
          {error.to_host(), shape}};
}

}  // namespace

SmoothedImage smooth_image(const io::HostArray& pixels, const SmoothRequest& request) {
  const detail::Call call("jobs::smooth_image");
  if (pixels.shape.size() != 2)
    call.fail("pixels", "has shape " + shape_text(pixels.shape), "rows x columns");
  // From here on, float skips whole numbers.
  constexpr double coarse = 1 << 24;
  const bool is_double = pixels.stored_type.empty()
                             ? std::holds_alternative<std::vector<double>>(pixels.values)
                             : pixels.stored_type == "float64";
  return is_double || io::first_rounded<float>(pixels, coarse)
             ? smooth_in<double>(call, pixels, request)
             : smooth_in<float>(call, pixels, request);
}

}  // namespace isokern::jobs

#include "isokern/jobs/image.hpp"

#include <cmath>

#include "backends/runtime/buffer.hpp"
#include "core/src/common/call.hpp"
#include "io/src/common/shapes.hpp"
#include "isokern/smooth.hpp"

namespace isokern::jobs {
namespace {

using backend::Buffer;
using Extents = std::vector<std::int64_t>;

/// Row-major. In a map, no value may be rounded to 0.
template <class T>
std::vector<T> pixels_of(const detail::Call& call, const std::string& name,
                         const io::HostArray& array, const Extents& shape) {
  if (array.shape != shape || !io::detail::fills_its_shape(array))
    call.fail(name, "has shape " + shape_text(array.shape), "the image's, " + shape_text(shape));
  try {
    const auto convert = name == "pixels" ? io::real_values<T> : io::real_magnitudes<T>;
    return array.is_column_major ? convert(io::in_row_major_order(array)) : convert(array);
  } catch (const Error& error) {
    throw Error("isokern::jobs::smooth_image", name, std::string(error.fault()));
  }
}

template <class T>
SmoothedImage smooth_in(const detail::Call& call, const io::HostArray& given,
                        const SmoothRequest& request) {
  const Extents& shape = given.shape;
  const auto map_of = [&](auto type, const char* name, const std::optional<io::HostArray>& map) {
    using Value = decltype(type);
    return map ? pixels_of<Value>(call, name, *map, shape) : std::vector<Value>();
  };
  const std::vector<T> pixels = pixels_of<T>(call, "pixels", given, shape);
  std::vector<std::uint8_t> flags;
  for (const double flag : map_of(double{}, "request.mask", request.mask))
    flags.push_back(flag != 0 && !std::isnan(flag) ? 1 : 0);
  const Buffer<T> image(pixels);
  const Buffer<std::uint8_t> mask(flags);
  const Buffer<T> exposure(map_of(T{}, "request.exposure", request.exposure));
  const Buffer<T> given_radius(map_of(T{}, "request.radius", request.radius));
  const Buffer<T> out(image.size());
  const Buffer<T> radius(image.size());
  const Buffer<T> norm(request.wants_norm ? image.size() : 0);
  const Buffer<T> sum(request.wants_sum ? image.size() : 0);
  const auto view = [&](const auto& buffer) { return buffer.matrix(shape[0], shape[1]); };
  const auto give = [&](auto& optional, const auto& buffer) {
    if (buffer.size() == image.size()) optional = view(buffer);
  };
  SmoothInputs<T> inputs;
  give(inputs.mask, mask);
  give(inputs.exposure, exposure);
  give(inputs.radius, given_radius);
  SmoothMaps<T> maps;
  give(maps.radius, radius);
  give(maps.norm, norm);
  give(maps.sum, sum);
  Smoother<T> smoother(ExecutionSpace(), request.options);
  smoother.on_progress(request.listener);
  const SmoothReport report = smoother(view(image), inputs, view(out), maps);

  std::vector<T> smoothed = out.to_host();
  std::vector<T> radii = radius.to_host();
  SmoothSummary summary{shape};
  if (request.exposure) summary.unexposed_counts = report.unexposed_counts;
  for (const float tried : smoother.radii()) summary.pixels_by_radius[tried] = 0;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    if (std::isnan(radii[i])) continue;
    summary.flux_in += pixels[i];
    summary.flux_out += smoothed[i];
    ++summary.pixels_by_radius[static_cast<float>(radii[i])];
  }
  return {{std::move(smoothed), shape},
          {std::move(radii), shape},
          {norm.to_host(), shape},
          {sum.to_host(), shape},
          summary};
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

#include "cli/on_backend.hpp"

#include "backends/buffer.hpp"
#include "isokern/isokern.hpp"

namespace isokern::cli {
namespace {

using backend::Buffer;

detail::Shape shape_of(const io::HostArray& array) {
  detail::Shape shape;
  shape.rank = static_cast<int>(array.shape.size());
  std::int64_t stride = 1;
  for (int step = 0; step < shape.rank; ++step) {
    const int d = array.is_column_major ? step : shape.rank - 1 - step;
    shape.extents[d] = array.shape[d];
    shape.strides[d] = stride;
    stride *= array.shape[d];
  }
  return shape;
}

}  // namespace

Runtime::Runtime() {
  if (const auto reason = why_unavailable()) {
    throw Error("this " ISOKERN_BACKEND_NAME " build cannot run here: " + *reason);
  }
  // Kokkos' advice on thread binding would break the rule of one line on standard error.
  std::vector<std::string> words = detail::flags_for_ranks();
  words.insert(words.begin(), {"isokern", "--kokkos-disable-warnings"});
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  auto count = static_cast<int>(words.size());
  Kokkos::initialize(count, arguments.data());
}

Runtime::~Runtime() { Kokkos::finalize(); }

// A file's rank is known only at run time, so this goes past the front end that takes Views.
template <class T>
CompareReport<T> compare_on_backend(const io::HostArray& actual, const io::HostArray& expected,
                                    const Tolerance& tolerance) {
  std::vector<Buffer<T>> copies;
  const auto reachable = [&](const io::HostArray& array) -> const T* {
    const auto& values = std::get<std::vector<T>>(array.values);
    if (Kokkos::SpaceAccessibility<ExecutionSpace, Kokkos::HostSpace>::accessible)
      return values.data();
    return copies.emplace_back(values).data();
  };
  const detail::Comparison comparison{{reachable(actual), shape_of(actual)},
                                      {reachable(expected), shape_of(expected)},
                                      detail::element_kind<T>(),
                                      sizeof(T),
                                      tolerance};
  return detail::typed_report<T>(
      detail::Compare<ExecutionSpace>::report(ExecutionSpace(), comparison));
}

template <class T>
SmoothedImage<T> smooth_on_backend(const HostFrame<T>& frame, const SmoothOptions& options,
                                   const ProgressListener& listener) {
  const auto view = [&](const auto& buffer) {
    return buffer.matrix(frame.shape[0], frame.shape[1]);
  };
  const auto give = [&](auto& optional, const auto& buffer) {
    if (buffer.size() == frame.image.size()) optional = view(buffer);
  };
  const Buffer<T> image(frame.image);
  const Buffer<std::uint8_t> mask(frame.mask);
  const Buffer<T> exposure(frame.exposure);
  const Buffer<T> given_radius(frame.radius);
  const Buffer<T> out(image.size());
  const Buffer<T> radius(image.size());
  const Buffer<T> norm(frame.wants_norm ? image.size() : 0);
  const Buffer<T> sum(frame.wants_sum ? image.size() : 0);
  SmoothInputs<T> inputs;
  give(inputs.mask, mask);
  give(inputs.exposure, exposure);
  give(inputs.radius, given_radius);
  SmoothMaps<T> maps;
  give(maps.radius, radius);
  give(maps.norm, norm);
  give(maps.sum, sum);
  Smoother<T> smoother(ExecutionSpace(), options);
  smoother.on_progress(listener);
  const SmoothReport report = smoother(view(image), inputs, view(out), maps);
  return {out.to_host(), radius.to_host(), norm.to_host(), sum.to_host(), smoother.radii(), report};
}

#define ISOKERN_COMPARE(T)                                                                 \
  template CompareReport<T> compare_on_backend(const io::HostArray&, const io::HostArray&, \
                                               const Tolerance&)
ISOKERN_COMPARE(float);
ISOKERN_COMPARE(double);
ISOKERN_COMPARE(std::complex<float>);
ISOKERN_COMPARE(std::complex<double>);
ISOKERN_COMPARE(std::int8_t);
ISOKERN_COMPARE(std::int16_t);
ISOKERN_COMPARE(std::int32_t);
ISOKERN_COMPARE(std::int64_t);
ISOKERN_COMPARE(std::uint8_t);
ISOKERN_COMPARE(std::uint16_t);
ISOKERN_COMPARE(std::uint32_t);
ISOKERN_COMPARE(std::uint64_t);

template SmoothedImage<float> smooth_on_backend(const HostFrame<float>&, const SmoothOptions&,
                                                const ProgressListener&);
template SmoothedImage<double> smooth_on_backend(const HostFrame<double>&, const SmoothOptions&,
                                                 const ProgressListener&);

}  // namespace isokern::cli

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
  std::string program = "isokern";
  std::string quiet = "--kokkos-disable-warnings";
  char* arguments[] = {program.data(), quiet.data(), nullptr};
  int count = 2;
  Kokkos::initialize(count, arguments);
}

Runtime::~Runtime() { Kokkos::finalize(); }

// A file's rank is known only at run time, so this goes past the front end that takes Views.
template <class T>
CompareReport<T> compare_on_backend(const io::HostArray& actual, const io::HostArray& expected,
                                    const Tolerance& tolerance) {
  const Buffer<T> left(std::get<std::vector<T>>(actual.values));
  const Buffer<T> right(std::get<std::vector<T>>(expected.values));
  const detail::Comparison comparison{{left.data(), shape_of(actual)},
                                      {right.data(), shape_of(expected)},
                                      detail::element_kind<T>(),
                                      sizeof(T),
                                      tolerance};
  return detail::typed_report<T>(
      detail::Compare<ExecutionSpace>::report(ExecutionSpace(), comparison));
}

template <class T>
SmoothedImage<T> smooth_on_backend(const std::vector<T>& pixels, const io::HostArray& like,
                                   const SmoothOptions& options) {
  const detail::Shape shape = shape_of(like);
  const Kokkos::LayoutStride layout(shape.extents[0], shape.strides[0], shape.extents[1],
                                    shape.strides[1]);
  const auto view = [&](const Buffer<T>& buffer) {
    return typename Buffer<T>::template View<T**, Kokkos::LayoutStride>(buffer.data(), layout);
  };
  const Buffer<T> image(pixels);
  const Buffer<T> out(pixels.size());
  const Buffer<T> radius(pixels.size());
  const Buffer<T> norm(pixels.size());
  SmoothMaps<T> maps;
  maps.radius = view(radius);
  maps.norm = view(norm);
  Smoother<T> smoother(ExecutionSpace(), options);
  smoother(view(image), view(out), maps);
  return {out.to_host(), radius.to_host(), norm.to_host(), smoother.radii()};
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

template SmoothedImage<float> smooth_on_backend(const std::vector<float>&, const io::HostArray&,
                                                const SmoothOptions&);
template SmoothedImage<double> smooth_on_backend(const std::vector<double>&, const io::HostArray&,
                                                 const SmoothOptions&);

}  // namespace isokern::cli

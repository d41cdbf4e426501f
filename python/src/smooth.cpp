#include "isokern/smooth.hpp"

#include <map>

#include <nanobind/stl/map.h>

#include "python/src/bindings.hpp"
#include "python/src/call.hpp"
#include "python/src/lifetime.hpp"
#include "python/src/options.hpp"

namespace isokern::python {
namespace {

SmoothOptions smooth_options_in(const Options& given) {
  Names kernels;
  while (*name_of(static_cast<SmoothKernel>(kernels.size())) != '\0')
    kernels.emplace_back(name_of(static_cast<SmoothKernel>(kernels.size())));
  SmoothOptions options;
  given.choose("method", options.method, {"automatic", "cascade", "kernel"});
  given.read("snr", options.snr);
  given.read("counts", options.counts);
  given.read("max_radius", options.max_radius);
  given.read("min_radius", options.min_radius);
  given.read("radius_count", options.radius_count);
  given.read("normalize", options.normalize);
  given.choose("kernel", options.kernel, kernels);
  given.choose("edges", options.edges, {"clip", "drop"});
  given.choose("sampling", options.sampling, {"centred", "ciao"});
  given.choose("spacing", options.spacing, {"linear", "log"});
  return options;
}

template <class T>
class BoundSmoother {
 public:
  explicit BoundSmoother(const nb::dict& options) : options_(smooth_options_in(Options(options))) {
    Call::run({0},
              [&](Call& /*call*/) { core_.reset(new Smoother<T>(backend::exec(), options_)); });
  }

  /// The arrays go by the names of their fields, and the result as "image".
  nb::tuple run(const std::map<std::string, Input>& given,
                const std::map<std::string, Output>& wanted, nb::handle progress) {
    SmoothReport report;
    const double pixels = static_cast<double>(given.at("image").size());
    Call::run({pixels * work_of_pixel(), &turns_, progress}, [&](Call& call) {
      SmoothInputs<T> inputs;
      SmoothMaps<T> maps;
      if (given.count("mask") > 0) inputs.mask = call.read<std::uint8_t, 2>(given.at("mask"));
      const auto read = [&](const char* name, auto& map) {
        if (given.count(name) > 0) map = call.read<T, 2>(given.at(name));
      };
      const auto write = [&](const char* name, auto& map) {
        if (wanted.count(name) > 0) map = call.write<T, 2>(wanted.at(name));
      };
      read("exposure", inputs.exposure);
      read("background", inputs.background);
      read("radius", inputs.radius);
      write("radius", maps.radius);
      write("error", maps.error);
      write("norm", maps.norm);
      write("sum", maps.sum);
      core_->on_progress(call.listener());
      report = (*core_)(call.read<T, 2>(given.at("image")), inputs,
                        call.write<T, 2>(wanted.at("image")), maps);
    });
    return nb::make_tuple(report.snr, report.max_radius, report.unexposed_counts);
  }

 private:
  double work_of_pixel() const {
    constexpr double of_cascade = 500;
    constexpr double usual_radius = 64;
    const double radius = options_.max_radius > 0 ? options_.max_radius : usual_radius;
    return options_.method == SmoothMethod::kernel ? 100 * radius * radius : of_cascade;
  }

  SmoothOptions options_;
  Owned<Smoother<T>> core_;
  std::timed_mutex turns_;
};

template <class T>
void bind_smoother(nb::module_& module, const char* name) {
  nb::class_<BoundSmoother<T>>(module, name)
      .def(nb::init<nb::dict>())
      .def("run", &BoundSmoother<T>::run, nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace

void bind_smooth(nb::module_& module) {
  bind_smoother<float>(module, "Smoother32");
  bind_smoother<double>(module, "Smoother64");
}

}  // namespace isokern::python

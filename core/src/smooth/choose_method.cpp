#include "core/src/smooth/choose_method.hpp"

#include <initializer_list>
#include <string>
#include <utility>

#include "core/src/smooth/inputs.hpp"

namespace isokern::detail::smooth {
namespace {

using Settings = std::initializer_list<std::pair<bool, const char*>>;

const char* first_set(Settings settings) {
  for (const auto& [is_set, name] : settings) {
    if (is_set) return name;
  }
  return nullptr;
}

void check_cascade(const Call& call, const SmoothOptions& options) {
  const auto check = [&](const char* name, double value, double limit) {
    if (!(value >= 0 && value <= limit))
      call.fail(name, "is " + to_text(value), "more than 0 and at most " + to_text(limit));
  };
  constexpr double snr_limit = 1e15;
  check("options.snr", options.snr, snr_limit);
  check("options.counts", options.counts, snr_limit * snr_limit);
  check("options.max_radius", options.max_radius, radius_limit);
  if (options.snr > 0 && options.counts > 0)
    call.fail("options.snr", "is set, and so is options.counts", "one target");
}

}  // namespace

SmoothMethod checked_method(const Call& call, const SmoothOptions& options,
                            const MapsGiven& given) {
  const SmoothOptions unset;
  const char* of_kernels =
      first_set(Settings{{options.method == SmoothMethod::kernel, "options.method"},
                         {options.kernel != unset.kernel, "options.kernel"},
                         {options.sampling != unset.sampling, "options.sampling"},
                         {options.edges != unset.edges, "options.edges"},
                         {options.min_radius != unset.min_radius, "options.min_radius"},
                         {options.radius_count != unset.radius_count, "options.radius_count"},
                         {options.spacing != unset.spacing, "options.spacing"},
                         {!options.normalize, "options.normalize"},
                         {given.norm, "maps.norm"},
                         {given.sum, "maps.sum"}});
  const char* of_cascade = first_set(Settings{{options.snr != 0, "options.snr"},
                                              {given.background, "inputs.background"},
                                              {given.error, "maps.error"}});
  if (options.method < SmoothMethod::automatic || options.method > SmoothMethod::kernel)
    call.fail("options.method", "is unknown", "a SmoothMethod");
  if (of_kernels == nullptr) {
    check_cascade(call, options);
    return SmoothMethod::cascade;
  }
  if (options.method == SmoothMethod::cascade)
    call.fail(of_kernels, "is set, which only the kernel method has", "none with the cascade");
  if (of_cascade != nullptr) {
    call.fail(of_cascade, "is set, which only the cascade has",
              std::string("none with the kernel method, which ") + of_kernels + " asks for");
  }
  return SmoothMethod::kernel;
}

}  // namespace isokern::detail::smooth

#include "core/src/smooth/radii.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/src/common/call.hpp"
#include "core/src/smooth/inputs.hpp"
#include "core/src/smooth/stencil.hpp"

namespace isokern::detail::smooth {
namespace {

void check_search(const Call& call, const SmoothOptions& options) {
  if (!(options.counts > 0) || std::isinf(options.counts)) {
    call.fail("options.counts", "is " + to_text(options.counts), "a finite value above 0");
  }
  const auto least = static_cast<float>(options.min_radius);
  const auto greatest = static_cast<float>(options.max_radius);
  if (!(least > 0))
    call.fail("options.min_radius", "is " + to_text(options.min_radius), "more than 0");
  if (!(greatest >= least && greatest <= radius_limit)) {
    call.fail("options.max_radius", "is " + to_text(options.max_radius),
              "the least radius (" + to_text(options.min_radius) + ") to " +
                  std::to_string(radius_limit));
  }
  const bool may_step_by_one = options.spacing == Spacing::linear;
  const int fewest = greatest > least ? 2 : 1;
  const int count = options.radius_count;
  if (count > radius_count_limit || (count < fewest && !(count == 0 && may_step_by_one))) {
    call.fail("options.radius_count", "is " + std::to_string(count),
              std::to_string(fewest) + " to " + std::to_string(radius_count_limit) +
                  (may_step_by_one ? ", or 0 for steps of 1" : " with log spacing"));
  }
}

double nth_radius(const SmoothOptions& options, int n) {
  const double least = options.min_radius;
  if (options.radius_count == 0) return least + n;
  const double along = n / std::max(options.radius_count - 1.0, 1.0);
  return options.spacing == Spacing::log
             ? least * backend::exp(along * backend::log(options.max_radius / least))
             : least + (options.max_radius - least) * along;
}

}  // namespace

std::vector<float> checked_radii(const SmoothOptions& options) {
  const Call call("smooth");
  if (!Profiles::has(options.kernel)) call.fail("options.kernel", "is unknown", "a SmoothKernel");
  if (options.edges == Edges::drop && options.kernel != SmoothKernel::box) {
    call.fail("options.edges", "is drop", "clip, since only the box can be dropped");
  }
  if (options.counts == 0 && options.max_radius == 0) return {};
  check_search(call, options);
  const auto greatest = static_cast<float>(options.max_radius);
  std::vector<float> radii;
  for (int n = 0; n + 1 != options.radius_count; ++n) {
    const auto radius = static_cast<float>(nth_radius(options, n));
    if (radius >= greatest) break;
    radii.push_back(radius);
  }
  radii.push_back(greatest);
  radii.erase(std::unique(radii.begin(), radii.end()), radii.end());
  return radii;
}

}  // namespace isokern::detail::smooth

const char* isokern::name_of(SmoothKernel kernel) {
  return detail::smooth::Profiles::get(kernel, "", [](auto profile) { return profile.name; });
}

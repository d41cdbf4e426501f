#include "jobs/src/image_summary.hpp"

#include <cmath>
#include <iterator>

#include "isokern/text.hpp"

namespace isokern::jobs {
namespace {

/// The cascade's radii are continuous, so they are counted up to each power of two.
std::vector<float> cascade_bins(double max_radius) {
  std::vector<float> bins;
  for (int radius = 1; radius < max_radius; radius *= 2) bins.push_back(static_cast<float>(radius));
  bins.push_back(static_cast<float>(max_radius));
  return bins;
}

void warn_of_faint_image(double total, double target, SmoothSummary& summary) {
  if (total >= target / 2) return;
  summary.warnings.push_back(
      "the whole image holds " + to_text(static_cast<float>(total)) + " counts, far below the " +
      to_text(static_cast<float>(target)) +
      " that a pixel is to gather, so every pixel takes the greatest radius; if the image is in "
      "flux units, smooth its counts with their exposure map");
}

}  // namespace

template <class T>
void summarise(const SmoothedPixels<T>& pixels, const SmoothRequest& request,
               const std::vector<float>& tried, SmoothSummary& summary) {
  const bool is_cascade = summary.method == SmoothMethod::cascade;
  auto& by_radius = summary.pixels_by_radius;
  // GCC 14 falsely warns of a bad free if a conditional expression chooses these.
  std::vector<float> bins = tried;
  if (is_cascade) bins = cascade_bins(summary.max_radius);
  for (const float radius : bins) by_radius[radius] = 0;
  double gross = 0;
  for (std::size_t i = 0; i < pixels.counts.size(); ++i) {
    const auto radius = static_cast<float>(pixels.radius[i]);
    if (std::isnan(radius)) continue;
    const double counts = pixels.counts[i];
    const double out = pixels.out[i];
    ++summary.valid_pixels;
    gross += std::abs(counts);
    summary.flux_in += counts;
    summary.flux_out += out;
    summary.net_counts_in += pixels.background.empty() ? counts : counts - pixels.background[i];
    summary.net_counts_out += pixels.exposure.empty() ? out : out * pixels.exposure[i];
    if (is_cascade) {
      const auto bin = by_radius.lower_bound(radius);
      ++(bin == by_radius.end() ? std::prev(bin) : bin)->second;
      summary.pixels_at_max_radius += radius >= by_radius.rbegin()->first ? 1 : 0;
    } else {
      ++by_radius[radius];
    }
  }
  if (!is_cascade && !by_radius.empty()) summary.pixels_at_max_radius = by_radius.rbegin()->second;
  if (summary.valid_pixels == 0 && !pixels.counts.empty())
    summary.warnings.emplace_back("every pixel is left out, so the result is all NaN");
  else if (!request.radius && !pixels.counts.empty())
    warn_of_faint_image(gross, is_cascade ? summary.snr * summary.snr : request.options.counts,
                        summary);
}

template void summarise(const SmoothedPixels<float>&, const SmoothRequest&,
                        const std::vector<float>&, SmoothSummary&);
template void summarise(const SmoothedPixels<double>&, const SmoothRequest&,
                        const std::vector<float>&, SmoothSummary&);

}  // namespace isokern::jobs

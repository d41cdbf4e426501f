// Finds what is typical of each dimension: the median of a few groups' means, which an outlier does
// not move. Results never depend on it; only how much the screen drops does.
#include "core/src/search/screen/screens.hpp"

namespace isokern::detail::search {
namespace {

template <class Space, class T>
struct FindFrame {
  using Team = backend::Team<Space>;
  static constexpr int groups = 5;
  static constexpr int group_size = 32;
  static constexpr int samples = groups * group_size;

  struct Scratch {
    double factors[samples];
  };

  Rows<T> items;
  std::int64_t size;
  bool normalizes;
  Frame frame;

  ISOKERN_INLINE std::int64_t row_of(int sample) const { return sample * size / samples; }

  template <class OfGroup>
  ISOKERN_INLINE static double median(const OfGroup& of_group) {
    double values[groups];
    for (int group = 0; group < groups; ++group) {
      int place = group;
      const double value = of_group(group);
      for (; place > 0 && value < values[place - 1]; --place) values[place] = values[place - 1];
      values[place] = value;
    }
    return values[groups / 2];
  }

  /// Each group is spread over the whole index.
  template <class OfSample>
  ISOKERN_INLINE static double typical(const OfSample& of_sample) {
    return median([&](int group) {
      double mean = 0;
      for (int sample = group; sample < samples; sample += groups)
        mean += of_sample(sample) / group_size;
      return mean;
    });
  }

  ISOKERN_INLINE Axis axis_of(const Scratch& scratch, int k) const {
    const auto mean_of = [&](int sample) {
      return items.means(row_of(sample), k) * scratch.factors[sample];
    };
    const double origin = typical(mean_of);
    const double spread = typical(
        [&](int sample) { return (mean_of(sample) - origin) * (mean_of(sample) - origin); });
    // One of the items' own, since most may have just that one.
    const double found =
        median([&](int group) { return items.variance(row_of(group * group_size), k); });
    const double variance = backend::min(backend::max(found, 1 / largest_scalar), largest_scalar);
    const double moment = variance + (spread < largest_factor ? spread : largest_factor);
    return {origin,
            variance,
            std::sqrt(variance),
            backend::log(variance),
            moment,
            1 / std::sqrt(2 * moment * variance)};
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    for (int sample = team.rank(); sample < samples; sample += Team::size) {
      double square = 0;
      for (int k = 0; normalizes && k < items.dimension; ++k)
        square += double{items.means(row_of(sample), k)} * items.means(row_of(sample), k);
      scratch.factors[sample] = normalizes ? 1 / std::sqrt(square) : 1;
    }
    team.barrier();
    for (int k = team.rank(); k < frame.axes.columns; k += Team::size) {
      const auto members = backend::bit_cast<backend::Pack<double, Frame::members>>(
          axis_of(scratch, backend::min(k, items.dimension - 1)));
      for (int member = 0; member < Frame::members; ++member)
        frame.axes(member, k) = members[member];
    }
  }
};

}  // namespace

template <class Space, class T>
void find_frame(const Space& exec, const Rows<T>& items, std::int64_t size, bool normalizes,
                const Frame& frame) {
  backend::for_each_team(exec, "isokern::search::find_frame", 1,
                         FindFrame<Space, T>{items, size, normalizes, frame});
}

#define ISOKERN_INSTANTIATE(Space, T) \
  template void find_frame(const Space&, const Rows<T>&, std::int64_t, bool, const Frame&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search

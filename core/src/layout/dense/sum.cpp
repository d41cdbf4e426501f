#include <algorithm>

#include "backends/kernel.hpp"
#include "core/src/common/reductions.hpp"
#include "core/src/common/tiling.hpp"
#include "core/src/layout/points.hpp"
#include "core/src/layout/sums.hpp"

namespace isokern::detail::layout {
namespace {

template <class Space, class T>
struct Sum {
  using Result = Total;
  using Tile =
      RowTile<Space, T, std::min(backend::Tuning<Space>::packs_per_tile, longest_native_sum)>;
  using Pack = backend::Pack<T, Tile::lanes>;

  RowWalk<Tile, const T> walk;

  ISOKERN_INLINE Total operator()(backend::Share share) const {
    backend::Pack<double, Tile::lanes> totals{};
    Pack sum{};
    walk.read(
        share, [&](const Pack& pack) { sum += pack; },
        [&] {
          totals += sum;
          sum = {};
        });
    return {backend::lane_sum(totals)};
  }
};

}  // namespace

template <class Space, class T>
T Layout<Space, T>::sum(const Space& exec, const Array<const T>& values) {
  using Tile = typename Sum<Space, T>::Tile;
  const Call call("sum");
  if (values.shape.size() == 0) return 0;
  const RowWalk<Tile, const T> walk(values.data, values.shape);
  const Total total = backend::ordered_reduce(exec, "isokern::layout::sum", walk.items(),
                                              walk.item_bytes(), Sum<Space, T>{walk});
  return static_cast<T>(total.value);
}

#define ISOKERN_INSTANTIATE(Space, T) \
  template T Layout<Space, T>::sum(const Space&, const Array<const T>&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::layout

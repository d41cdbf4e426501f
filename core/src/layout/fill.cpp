#include "backends/launch.hpp"
#include "core/src/layout/points.hpp"
#include "core/src/primitives/tiling.hpp"

namespace isokern::detail {
namespace {

template <class Space, class T>
struct Fill {
  using Tile = RowTile<Space, T, backend::Traits<Space>::packs_per_step / 2>;

  static constexpr int resident_teams = 8;

  T value;
  RowWalk<Tile, T> walk;

  ISOKERN_INLINE void operator()(std::int64_t item) const {
    walk.write(item, backend::broadcast<Tile::lanes>(value));
  }
};

}  // namespace

template <class Space, class T>
void Layout<Space, T>::fill(const Space& exec, T value, const Array<T>& target) {
  using Tile = typename Fill<Space, T>::Tile;
  Checks("fill").separate(Arguments{Argument("target", target)}, Arguments{});
  if (target.shape.size() == 0) return;
  const RowWalk<Tile, T> walk(target.data, target.shape);
  backend::for_each(exec, "isokern::layout::fill", walk.items(), Fill<Space, T>{value, walk});
}

template <class Space, class T>
void Layout<Space, T>::fill_blocks(const Space& exec, T value, Out target) {
  const std::int64_t width = run_length(target);
  const std::int64_t in_last_block = target.size % width;
  const std::int64_t in_whole_blocks = (target.size - in_last_block) * target.components;
  fill(exec, value, {target.data, {1, {in_whole_blocks, 1, 1, 1}, {1}}});
  fill(exec, value,
       {target.data + in_whole_blocks, {2, {target.components, in_last_block, 1, 1}, {width, 1}}});
}

#define ISOKERN_INSTANTIATE(Space, T)                                     \
  template void Layout<Space, T>::fill(const Space&, T, const Array<T>&); \
  template void Layout<Space, T>::fill_blocks(const Space&, T, Out);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)

}  // namespace isokern::detail

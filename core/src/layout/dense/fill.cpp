#include "backends/kernel.hpp"
#include "core/src/common/tiling.hpp"
#include "core/src/layout/points.hpp"

namespace isokern::detail::layout {
namespace {

template <class Space, class T>
struct Fill {
  using Tile = RowTile<Space, T, backend::Tuning<Space>::packs_per_tile>;

  T value;
  RowWalk<Tile, T> walk;

  ISOKERN_INLINE void operator()(std::int64_t item) const {
    walk.write(item, backend::broadcast<Tile::lanes>(value));
  }
};

/// A thread that stores a single pack cannot afford to carry a whole walk.
template <class Space, class T>
struct FillPacks {
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  T value;
  T* data;
  std::int64_t size;

  ISOKERN_INLINE void operator()(std::int64_t pack) const {
    const std::int64_t first = pack * lanes;
    if (first + lanes <= size)
      return backend::store_wide(data + first, backend::broadcast<lanes>(value));
    backend::store_some(data, first, 1, size - first, backend::broadcast<lanes>(value));
  }
};

}  // namespace

template <class Space, class T>
void Layout<Space, T>::fill(const Space& exec, T value, const Array<T>& target) {
  using Tile = typename Fill<Space, T>::Tile;
  const Call call("fill");
  call.check_separate(Arguments{Argument("target", target)}, Arguments{});
  if (target.shape.size() == 0) return;
  const RowWalk<Tile, T> walk(target.data, target.shape);
  constexpr const char* label = "isokern::layout::fill";
  if (walk.is_flat()) {
    backend::for_each(exec, label, walk.items(),
                      FillPacks<Space, T>{value, target.data, target.shape.size()});
  } else {
    backend::for_each(exec, label, walk.items(), Fill<Space, T>{value, walk});
  }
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
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::layout

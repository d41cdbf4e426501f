#include "backends/kernel.hpp"
#include "core/src/common/tiling.hpp"
#include "core/src/layout/records.hpp"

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

template <class Space, class Word>
void fill_words(const Space& exec, Word value, Word* data, const Shape& shape) {
  if (shape.size() == 0) return;
  const RowWalk<typename Fill<Space, Word>::Tile, Word> walk(data, shape);
  constexpr const char* label = "isokern::layout::fill";
  if (walk.is_flat()) {
    backend::for_each(exec, label, walk.items(), FillPacks<Space, Word>{value, data, shape.size()});
  } else {
    backend::for_each(exec, label, walk.items(), Fill<Space, Word>{value, walk});
  }
}

template <class Space>
void fill_elements(const Space& exec, const void* value, int bytes, void* data, Shape shape) {
  with_word(bytes, data, data, [&](auto zero) {
    using Word = decltype(zero);
    for (std::int64_t& stride : shape.strides) stride *= bytes / sizeof(Word);
    for_each_word<Word>(value, bytes, [&](Word word, std::size_t place) {
      fill_words(exec, word, static_cast<Word*>(data) + place, shape);
    });
  });
}

}  // namespace

template <class Space>
void Moves<Space>::fill(const Space& exec, const void* value, const Field<void>& target) {
  const Call call("fill");
  call.check_separate(Arguments{argument("target", target)}, Arguments{});
  const int bytes = target.element_bytes;
  const std::int64_t width = target.block_width;
  if (target.shape.size() == 0) return;
  if (width == 0) return fill_elements(exec, value, bytes, target.data, target.shape);
  const std::int64_t in_last_block = target.shape.extents[0] % width;
  const std::int64_t in_whole_blocks = target.offset(target.shape.extents[0] - in_last_block);
  fill_elements(exec, value, bytes, target.data, {1, {in_whole_blocks}, {1}});
  fill_elements(exec, value, bytes, static_cast<char*>(target.data) + in_whole_blocks * bytes,
                {2, {target.shape.extents[1], in_last_block}, {width, 1}});
}

#define ISOKERN_INSTANTIATE(Space) \
  template void Moves<Space>::fill(const Space&, const void*, const Field<void>&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::layout

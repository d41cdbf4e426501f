// A chunk of one factor of a tile product in shared memory, and its way there.
//
// A place is a row or a column of the tile. With `IsAlongDepth`, k runs along the factor's lines in
// memory, and else the places do. Packs are copied as they lie, from sm_80 on in the background.
#pragma once

#include "backends/generic/tile_product.hpp"

namespace isokern::backend::cuda {

/// Starts to copy a pack to shared memory, or zeros if it is not inside the factor.
template <class T>
ISOKERN_INLINE void start_copy(Pack<T, 4>& to, const T* from, bool is_inside) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  ISOKERN_UNROLL
  for (int lane = 0; lane < 4; lane += 16 / sizeof(T)) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(
                     static_cast<unsigned>(__cvta_generic_to_shared(&to[lane]))),
                 "l"(from + lane), "r"(is_inside ? 16 : 0)
                 : "memory");
  }
#else
  store_wide(to.lanes, is_inside ? load_wide<4>(from) : Pack<T, 4>{});
#endif
}

/// Makes a group of the copies that this thread has started since the last one.
ISOKERN_INLINE void group_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits until at most so many groups are under way.
template <int Left>
ISOKERN_INLINE void await_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Left) : "memory");
#endif
}

/// It is cut into blocks of 4 x 4 values: along k into strips, and along the places into quads.
/// Each line of a block is one pack.
template <class T, int Extent>
struct Panel {
  static constexpr int strips = 16 / sizeof(T);
  static constexpr int depth = 4 * strips;
  static constexpr int quads = Extent / 4;

  alignas(128) Pack<T, 4> packs[strips * Extent];

  /// A copy is quick only if neighbours in device memory stay within 128 bytes. So packs are
  /// swizzled within those, to spread the reads over the banks.
  template <bool IsAlongDepth>
  ISOKERN_INLINE static unsigned index_of(unsigned strip, unsigned quad, unsigned line) {
    const unsigned slot = line * quads + quad;
    return IsAlongDepth ? slot * strips + (strip ^ slot * strips / 8 % strips)
                        : strip * Extent + (slot ^ 2 * strip);
  }

  /// The four k of a strip for each of so many places, of which `place` is a multiple.
  template <bool IsAlongDepth, int Places>
  ISOKERN_INLINE Pack<Pack<T, 4>, Places> read(unsigned strip, unsigned place) const {
    static_assert(Extent >= 32 || (IsAlongDepth && Places == 1), "all lines are swizzled alike");
    const Pack<T, 4>* const first =
        packs + index_of<IsAlongDepth>(strip, place / 4, IsAlongDepth ? place % 4 : 0);
    Pack<Pack<T, 4>, Places> values;
    ISOKERN_UNROLL
    for (int line = 0; line < (IsAlongDepth ? Places : 4); ++line) {
      if constexpr (IsAlongDepth) {
        values[line] = load_wide<4>(first[line * quads * strips].lanes);
      } else {
        const auto across = load_wide<Places>(first[line * quads].lanes + place % 4);
        ISOKERN_UNROLL
        for (int n = 0; n < Places; ++n) values[n][line] = across[n];
      }
    }
    return values;
  }
};

/// A thread's share in filling Panels, one after another, with `count` places from `first` on.
/// Further places, and k past the factor's depth, get zeros.
template <class T, int Extent, bool IsAlongDepth>
class PanelLoader {
  using Target = Panel<T, Extent>;
  static constexpr int packs = Target::strips * Extent;

 public:
  ISOKERN_INLINE PanelLoader(unsigned rank, const Lines<T>& lines, int first, int count, int depth)
      : has_work_(packs >= Block::size || rank < packs), pitch_(lines.pitch) {
    ISOKERN_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      // Neighbouring threads take neighbours in device memory.
      const unsigned item = rank + turn * Block::size;
      const unsigned strip = IsAlongDepth ? item % Target::strips : item / Extent;
      const unsigned slot = IsAlongDepth ? item / Target::strips : item % Extent;
      const int line = slot / Target::quads;
      const int quad = slot % Target::quads;
      const int k = 4 * strip + (IsAlongDepth ? 0 : line);
      const int place = 4 * quad + (IsAlongDepth ? line : 0);
      Copy& copy = copies_[turn];
      copy.to = Target::template index_of<IsAlongDepth>(strip, quad, line);
      copy.left = place < count ? depth - k : 0;
      copy.k = k;
      copy.from =
          IsAlongDepth ? lines[first + min(place, count - 1)] + k : lines.data + first + place;
    }
    picked_ = IsAlongDepth ? nullptr : lines.picked;
    find_lines();
  }

  ISOKERN_INLINE void start_next(Target& panel) {
    if (!has_work_) return;
    ISOKERN_UNROLL
    for (Copy& copy : copies_) {
      start_copy(panel.packs[copy.to], copy.from + std::size_t{pitch_} * copy.line, copy.left > 0);
      copy.left -= Target::depth;
      copy.k += Target::depth;
      if (IsAlongDepth) copy.from += Target::depth;
    }
    find_lines();
  }

 private:
  static constexpr int turns = divide_up(packs, Block::size);

  struct Copy {
    const T* from;
    unsigned to;
    /// The next k, and the depth from there on.
    int k;
    int left;
    /// The line of that k, if it has one.
    unsigned line = 0;
  };

  /// A chunk ahead, so that no copy waits for the list.
  ISOKERN_INLINE void find_lines() {
    if constexpr (!IsAlongDepth) {
      ISOKERN_UNROLL
      for (Copy& copy : copies_)
        copy.line = picked_ != nullptr && copy.left > 0 ? on_device(picked_)[copy.k] : copy.k;
    }
  }

  bool has_work_;
  unsigned pitch_;
  const int* picked_;
  Copy copies_[turns];
};

}  // namespace isokern::backend::cuda

// A Field as words, which is all that moving it needs to know of its elements.
#pragma once

#include <cstdint>

#include "core/src/layout/points.hpp"
#include "isokern/detail/field.hpp"

namespace isokern::detail::layout {

/// Calls action with a 0 of the widest word, up to 8 bytes, that divides all these sizes and
/// addresses.
template <class Action>
void with_word(int element_bytes, const void* first, const void* second, const Action& action) {
  const auto bits = reinterpret_cast<std::uintptr_t>(first) |
                    reinterpret_cast<std::uintptr_t>(second) | element_bytes;
  if (bits % sizeof(std::uint64_t) == 0) return action(0ULL);
  if (bits % sizeof(std::uint32_t) == 0) return action(std::uint32_t{});
  if (bits % sizeof(std::uint16_t) == 0) return action(std::uint16_t{});
  action(std::uint8_t{});
}

/// The entries along a field's dimension 0.
template <class Word>
struct Records {
  /// Finds a record's first word. Its `components` are all the words of a record.
  Points<Word> starts;
  /// The words of an element, and then a record's own dimensions, with strides in words.
  Shape inner;

  template <class Void>
  explicit Records(const Field<Void>& field) : inner{field.shape.rank} {
    const auto words = static_cast<std::int64_t>(field.element_bytes / sizeof(Word));
    for (int d = 0; d < inner.rank; ++d) {
      inner.extents[d] = d == 0 ? words : field.shape.extents[d];
      inner.strides[d] = d == 0 ? 1 : field.shape.strides[d] * words;
    }
    starts = {static_cast<Word*>(field.data),
              field.shape.extents[0],
              inner.size(),
              field.shape.strides[0] * words,
              0,
              field.block_width == 0 ? Points<Word>::endless : log2_of(field.block_width)};
  }
};

template <class Void>
Argument argument(const char* name, const Field<Void>& field) {
  const auto bytes = static_cast<std::size_t>(field.element_bytes);
  if (field.block_width == 0) return {name, field.data, bytes, field.shape};
  const auto components = static_cast<int>(field.shape.extents[1]);
  return {name,
          field.data,
          bytes,
          {1, {aosoa_storage_size(field.shape.extents[0], components, field.block_width)}, {1}}};
}

/// A fill takes a pass for each word of its value. Calls pass(word, the words before it) for each.
template <class Word, class Pass>
void for_each_word(const void* value, int bytes, const Pass& pass) {
  for (std::size_t place = 0; place < bytes / sizeof(Word); ++place) {
    Word word;
    memcpy(&word, static_cast<const char*>(value) + place * sizeof(Word), sizeof(Word));
    pass(word, place);
  }
}

}  // namespace isokern::detail::layout

// Looks at eight bytes of text at once, which spares a branch for each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace isokern::io::detail {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte must be its lowest");

using Word = std::uint64_t;

/// A word may start anywhere in a text, so this many bytes must follow its end.
inline constexpr std::size_t word_bytes = sizeof(Word);

inline Word word_at(const char* text) {
  Word word = 0;
  std::memcpy(&word, text, word_bytes);
  return word;
}

constexpr Word repeated(unsigned char byte) { return ~Word{0} / 0xff * byte; }

/// Sets the top bit of each byte above `most`, which is below 128.
constexpr Word flag_all_above(Word word, unsigned char most) {
  return (((word & repeated(0x7f)) + repeated(0x7f - most)) | word) & repeated(0x80);
}

/// Sets the top bit of the first byte below `limit`, which is at most 128, and perhaps of later
/// ones.
constexpr Word flag_first_below(Word word, unsigned char limit) {
  return (word - repeated(limit)) & ~word & repeated(0x80);
}

constexpr Word flag_first(Word word, char byte) {
  return flag_first_below(word ^ repeated(byte), 1);
}

/// `flags` is not 0.
constexpr std::size_t first_flagged(Word flags) { return __builtin_ctzll(flags) / 8U; }

}  // namespace isokern::io::detail

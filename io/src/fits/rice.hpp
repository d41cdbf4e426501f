#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>
#include <string_view>

namespace isokern::io::detail {

/// How a tile is Rice-coded: its first pixel, and then blocks that each start with their own width.
struct RiceCode {
  std::int64_t block_pixels = 0;
  /// 1, 2 or 4.
  std::int64_t pixel_bytes = 0;

  /// Whether the codes of all pixels end within `bytes`. CFITSIO looks only after each block, and
  /// by then may have followed a run of zeros out of its memory.
  bool fits_in(std::string_view bytes, std::int64_t pixels) const {
    const auto end = static_cast<std::int64_t>(bytes.size()) * CHAR_BIT;
    const int width_bits = pixel_bytes == 1 ? 3 : pixel_bytes == 2 ? 4 : 5;
    const int uncoded = pixel_bytes == 1 ? 7 : pixel_bytes == 2 ? 15 : 26;
    std::int64_t at = pixel_bytes * CHAR_BIT;
    // Past the end all bits are 1, which ends every run.
    const auto next_bit = [&] {
      const std::int64_t bit = at++;
      return bit >= end ? 1 : bytes[bit / CHAR_BIT] >> (CHAR_BIT - 1 - bit % CHAR_BIT) & 1;
    };
    for (std::int64_t first = 0; first < pixels && at <= end; first += block_pixels) {
      const std::int64_t count = std::min(block_pixels, pixels - first);
      int width = 0;
      for (int bit = 0; bit < width_bits; ++bit) width = 2 * width + next_bit();
      if (width == uncoded) {
        at += count * pixel_bytes * CHAR_BIT;
      } else if (width > 0) {
        for (std::int64_t pixel = 0; pixel < count; ++pixel, at += width - 1) {
          while (next_bit() == 0) {
          }
        }
      }
    }
    return at <= end;
  }
};

}  // namespace isokern::io::detail

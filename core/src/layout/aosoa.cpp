#include "isokern/aosoa.hpp"

#include <string>

#include "backends/kernel.hpp"
#include "core/src/common/call.hpp"
#include "isokern/detail/points.hpp"

namespace isokern::detail::layout {

std::int64_t aosoa_storage_size(std::int64_t size, int components, std::int64_t width,
                                std::int64_t available) {
  // Far past any memory, and low enough that no size in bytes overflows.
  constexpr std::int64_t limit = std::int64_t{1} << 56;
  const Call call("Aosoa");
  if (size < 0 || size > limit) call.fail("size", "is " + std::to_string(size), "0 to 2^56");
  if (components < 2 || components > max_components) {
    call.fail("components", "is " + std::to_string(components), "2, 3 or 4");
  }
  if (width < 1 || width > limit || (width & (width - 1)) != 0) {
    call.fail("width", "is " + std::to_string(width), "a power of two up to 2^56");
  }
  const std::int64_t needed = backend::divide_up(size, width) * width * components;
  if (available >= 0 && available < needed) {
    call.fail("storage", "has " + std::to_string(available) + " values",
              "at least " + std::to_string(needed) + " (whole blocks)");
  }
  return needed;
}

}  // namespace isokern::detail::layout

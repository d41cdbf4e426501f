// Finds which kernels a given radius map calls for.
#include <algorithm>
#include <cmath>

#include "backends/kernel.hpp"
#include "backends/runtime/buffer.hpp"
#include "core/src/common/clear.hpp"
#include "core/src/common/random.hpp"
#include "core/src/smooth/planes/pixel_runs.hpp"
#include "core/src/smooth/planes/pixels.hpp"

namespace isokern::detail::smooth {
namespace {

template <class T>
struct ReadRadius {
  Matrix<const T> map;
  Planes planes;
  SmoothKernel kernel;
  Sampling sampling;

  /// 0 for an invalid pixel. Radii that give a flat kernel the same cells read as one.
  ISOKERN_INLINE float read(std::int64_t row, std::int64_t column) const {
    if (planes.levels[planes.index(row, column)] == invalid_level) return 0;
    const auto radius = static_cast<float>(map(row, column));
    if (kernel == SmoothKernel::box) return std::floor(2 * radius) / 2 + 0.25F;
    // From here on a float cannot tell neighbouring squared radii apart.
    constexpr float coarse_radius = 1024;
    if (kernel == SmoothKernel::tophat && sampling == Sampling::centred && radius < coarse_radius) {
      return static_cast<float>(std::sqrt(std::floor(double{radius} * radius) + 0.5));
    }
    return radius;
  }
};

/// Puts the radii into a hash set, until it holds more than `limit`.
template <class T>
struct CollectRadii : ReadRadius<T> {
  unsigned* slots;
  unsigned capacity;
  int* count;
  int limit;

  ISOKERN_INLINE void use(std::int64_t /*row*/, std::int64_t /*column*/, float radius) const {
    const auto key = backend::bit_cast<unsigned>(radius);
    if (key == 0) return;
    for (auto slot = static_cast<unsigned>(random_bits(0, key)) % capacity;;
         slot = (slot + 1) % capacity) {
      unsigned found = backend::read_shared(slots[slot]);
      if (found == key || backend::read_shared(*count) > limit) return;
      if (found == 0) found = backend::atomic_claim(slots[slot], key);
      if (found == 0) backend::atomic_add(*count, 1);
      if (found == 0 || found == key) return;
    }
  }
};

template <class T>
struct AssignLevels : ReadRadius<T> {
  ScaleTables scales;

  ISOKERN_INLINE void use(std::int64_t row, std::int64_t column, float radius) const {
    if (radius == 0) return;
    int low = 0;
    for (int high = scales.size - 1; low < high;) {
      const int middle = (low + high) / 2;
      if (scales.levels[middle].radius < radius) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    this->planes.levels[this->planes.index(row, column)] = static_cast<std::int16_t>(low);
  }
};

template <class T>
struct CopyRadii : ReadRadius<T> {
  ISOKERN_INLINE void use(std::int64_t row, std::int64_t column, float radius) const {
    this->planes.spare[this->planes.index(row, column)] = radius;
  }
};

}  // namespace

template <class Space, class T>
std::optional<std::vector<float>> GivenRadii<Space, T>::distinct(int limit) const {
  const std::int64_t capacity = 2 * std::min<std::int64_t>(planes.rows * planes.columns, limit + 1);
  auto* const slots = reinterpret_cast<unsigned*>(planes.spare);
  auto* const count = reinterpret_cast<int*>(planes.results);
  clear(exec, slots, capacity);
  clear(exec, count, 1);
  run_over_pixels(
      exec, "isokern::smooth::collect_radii",
      CollectRadii<T>{
          {map, planes, kernel, sampling}, slots, static_cast<unsigned>(capacity), count, limit});
  std::vector<float> radii =
      backend::Transfer<Space>::to_host(exec, reinterpret_cast<const float*>(slots), capacity);
  radii.erase(std::remove(radii.begin(), radii.end(), 0.0F), radii.end());
  if (static_cast<int>(radii.size()) > limit) return std::nullopt;
  std::sort(radii.begin(), radii.end());
  return radii;
}

template <class Space, class T>
void GivenRadii<Space, T>::assign_levels(const ScaleTables& scales) const {
  run_over_pixels(exec, "isokern::smooth::assign_levels",
                  AssignLevels<T>{{map, planes, kernel, sampling}, scales});
}

template <class Space, class T>
void GivenRadii<Space, T>::copy_to_spare() const {
  run_over_pixels(exec, "isokern::smooth::copy_radii",
                  CopyRadii<T>{{map, planes, kernel, sampling}});
}

#define ISOKERN_INSTANTIATE(Space, T) template struct GivenRadii<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::smooth

// Three-component points in each layout, over a flat buffer.
#pragma once

#include <cstdint>
#include <string>

#include "isokern/layout.hpp"
#include "perf/data.hpp"

namespace isokern::perf {

inline constexpr int xyz = 3;

enum class Arrangement { aos, soa, aosoa, padded };

inline constexpr Arrangement dense_arrangements[] = {Arrangement::aos, Arrangement::soa,
                                                     Arrangement::aosoa};

inline std::string name_of(Arrangement arrangement) {
  constexpr const char* names[] = {"aos", "soa", "aosoa", "padded"};
  return names[static_cast<int>(arrangement)];
}

/// Plain indexing for the checks: every layout is blocks of some width.
struct PlainPoints {
  float* data;
  std::int64_t width;
  std::int64_t slots;

  KOKKOS_INLINE_FUNCTION float& operator()(std::int64_t point, int component) const {
    return data[(point / width * slots + component) * width + point % width];
  }
};

class TestPoints {
 public:
  /// The width of the blocks in ISPC's perfbench.
  static constexpr int block_width = 8;

  TestPoints() = default;

  /// Component c of point i is value(seed, i, c). A padded point takes the room of four values.
  TestPoints(Arrangement arrangement, std::int64_t size, std::uint64_t seed);

  KOKKOS_INLINE_FUNCTION static float value(std::uint64_t seed, std::int64_t point, int component) {
    return 1 + random_unit(seed, point * xyz + component);
  }

  const PlainPoints& plain() const { return plain_; }

  /// Calls action with the points as a user would hold them.
  template <class Action>
  auto visit(const Action& action) const {
    if (arrangement_ == Arrangement::aosoa)
      return action(Aosoa<float>(buffer_.vector(), size_, xyz, block_width));
    const std::int64_t point_stride = arrangement_ == Arrangement::soa ? 1 : plain_.slots;
    return action(Floats::View<float**, Kokkos::LayoutStride>(
        plain_.data, Kokkos::LayoutStride(size_, point_stride, xyz, plain_.width)));
  }

 private:
  Arrangement arrangement_ = Arrangement::aos;
  std::int64_t size_ = 0;
  Floats buffer_{0};
  PlainPoints plain_{};
};

bool are_generated(PlainPoints points, std::int64_t size, std::uint64_t seed);
bool are_generated_units(PlainPoints points, std::int64_t size, std::uint64_t seed);
bool are_generated_sums(const ComponentSums<float>& sums, std::int64_t size, std::uint64_t seed);

}  // namespace isokern::perf

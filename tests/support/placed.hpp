// Puts test arrays into memory in awkward ways, with sentinels in every gap.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "backends/runtime/buffer.hpp"
#include "isokern/catch2.hpp"
#include "tests/reference/grid.hpp"
#include "tests/support/catch.hpp"

namespace test {

using isokern::ExecutionSpace;
using isokern::IsCloseTo;
using isokern::ReferenceSpace;
using isokern::Tolerance;
using Extents = std::vector<std::int64_t>;
using std::int64_t;

struct Placement {
  const char* name;
  bool is_column_major;
  /// Elements before the first, after each contiguous run, and from one element to the next.
  int lead;
  int padding;
  int step;
};

inline constexpr Placement right{"right", false, 0, 0, 1};
inline constexpr Placement left{"left", true, 0, 0, 1};
inline constexpr Placement placements[] = {right,
                                           left,
                                           {"unaligned right", false, 1, 0, 1},
                                           {"unaligned left", true, 3, 0, 1},
                                           {"padded right", false, 0, 1, 1},
                                           {"padded left", true, 4, 4, 1},
                                           {"strided", false, 2, 1, 2}};

/// 0, 1, primes, and one either side of every pack, gang, tile and team width.
const Extents& awkward_sizes();

/// Where each element of a row-major array goes.
struct Arrangement {
  Arrangement(const Extents& shape, const Placement& placement);

  Extents extents;
  Extents strides;
  Extents offsets;
  int64_t lead;
  int64_t span;

  Kokkos::LayoutStride layout() const;
};

class Random {
 public:
  explicit Random(std::uint32_t seed) : seed_(seed) {}

  double real(double low, double high);
  int64_t below(int64_t limit) { return static_cast<int64_t>(real(0, static_cast<double>(limit))); }

  /// Values that float holds exactly, so that one oracle serves both types.
  reference::Grid grid(int64_t rows, int64_t columns, double low, double high);

  template <class Choices>
  const auto& pick(const Choices& choices) {
    return choices[below(static_cast<int64_t>(std::size(choices)))];
  }

 private:
  std::uint64_t seed_;
  std::uint64_t count_ = 0;
};

template <class T, class Space = ExecutionSpace>
class Placed {
  using Buffer = isokern::backend::Buffer<T, Space>;

 public:
  Placed(const std::vector<T>& values, Arrangement arrangement)
      : arrangement_(std::move(arrangement)), buffer_(spread_out(values)) {}
  Placed(const std::vector<T>& values, const Extents& shape, const Placement& placement = right)
      : Placed(values, Arrangement(shape, placement)) {}
  explicit Placed(const std::vector<T>& values, const Placement& placement = right)
      : Placed(values, Extents(1, static_cast<int64_t>(values.size())), placement) {}
  explicit Placed(const reference::Grid& grid, const Placement& placement = right)
      : Placed(std::vector<T>(grid.values.begin(), grid.values.end()),
               Extents{grid.rows, grid.columns}, placement) {}

  T* data() const { return buffer_.data() + arrangement_.lead; }

  template <class Data>
  auto view() const {
    return
        typename Buffer::template View<Data, Kokkos::LayoutStride>(data(), arrangement_.layout());
  }
  auto vector() const { return view<T*>(); }
  auto matrix() const { return view<T**>(); }

  /// The elements in row-major order. Throws if anything wrote between them.
  std::vector<T> values() const {
    const std::vector<T> memory = buffer_.to_host();
    std::vector<T> found;
    found.reserve(arrangement_.offsets.size());
    for (const int64_t offset : arrangement_.offsets) found.push_back(memory[offset]);
    if (std::memcmp(memory.data(), spread_out(found).data(), memory.size() * sizeof(T)) != 0) {
      throw std::logic_error("a gap in the array was overwritten");
    }
    return found;
  }

 private:
  /// Sentinels differ from one array to the next, so that comparing gaps shows too.
  std::vector<T> spread_out(const std::vector<T>& values) const {
    std::vector<T> memory(arrangement_.span, static_cast<T>(sentinel_));
    for (std::size_t i = 0; i < values.size(); ++i) memory[arrangement_.offsets[i]] = values[i];
    return memory;
  }

  inline static int made = 0;
  int sentinel_ = 100 + made++ % 20;
  Arrangement arrangement_;
  Buffer buffer_;
};

/// The same bits, NaNs included.
template <class T>
bool identical(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

inline constexpr bool is_host_backend =
    std::is_same_v<ExecutionSpace::memory_space, Kokkos::HostSpace>;

/// In training, only OpenMP with teams of one thread must give Serial's very bits.
inline constexpr bool has_serial_bits =
    ISOKERN_PORTABLE != 0 ? std::is_same_v<ExecutionSpace, ReferenceSpace> : is_host_backend;

template <class T>
constexpr double by_type(double for_float, double for_double) {
  return std::is_same_v<T, float> ? for_float : for_double;
}

}  // namespace test

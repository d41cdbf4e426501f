// The kernels that a frame's pixels can take, by rising radius. A level is a place in that list.
#pragma once

#include <cstdint>
#include <vector>

#include "core/src/smooth/stencil.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail::smooth {

/// The offsets above < v <= bottom and before < u <= right, in one word since each is read often.
struct Rectangle {
  std::int64_t above : 14;
  std::int64_t bottom : 14;
  std::int64_t before : 14;
  std::int64_t right : 14;
  std::int64_t weight : 8;
};

struct alignas(16) Level {
  /// Which rectangles make up a flat kernel, and the sum and the greatest of their cells' weights.
  int begin;
  int end;
  int total;
  int peak;
  /// The least and greatest offset of a cell.
  int first;
  int last;
  /// Up to this level no cell gets lighter, so no sum of pixels that are not negative falls.
  int nested_until;
  float radius;
};

/// The same in device memory.
struct ScaleTables {
  const Level* levels = nullptr;
  const Rectangle* rectangles = nullptr;
  int size = 0;
};

template <class Space>
class Scales {
 public:
  Scales(SmoothKernel kernel, Sampling sampling) : kernel_(kernel), sampling_(sampling) {}

  /// Does nothing if these are its radii already.
  void assign(const Space& exec, const std::vector<float>& radii);

  int size() const { return static_cast<int>(levels_.size()); }
  const Level& operator[](int level) const { return levels_[level]; }
  Stencil stencil(int level) const {
    return Stencil::of(kernel_, sampling_, levels_[level].radius);
  }

  /// The sum of a stencil's weights. It is worked out when first asked for.
  double total_weight(int level);

  /// Bounds on Level::total and Level::peak.
  double greatest_total() const { return greatest_total_; }
  double greatest_peak() const { return greatest_peak_; }

  const ScaleTables& tables() const { return tables_; }
  std::size_t bytes() const { return memory_.bytes(); }

 private:
  SmoothKernel kernel_;
  Sampling sampling_;
  std::vector<float> radii_;
  std::vector<Level> levels_;
  std::vector<double> total_weights_;
  int greatest_total_ = 0;
  int greatest_peak_ = 0;
  Workspace<Space> memory_;
  ScaleTables tables_;
};

}  // namespace isokern::detail::smooth

// Small boxes in three passes over tiles: choose radii, sum the norm, average.
#include "core/src/smooth/box_tiles.hpp"

#include <cstdint>
#include <type_traits>

#include "backends/launch.hpp"
#include "core/src/primitives/divide_workspace.hpp"
#include "core/src/smooth/progress.hpp"
#include "core/src/smooth/survey.hpp"
#include "core/src/smooth/tiles.hpp"

namespace isokern::detail {
namespace {

/// A pixel's box in 16 bits: its half-width, and how many valid pixels it holds. A dropped box
/// holds none, and so does that of an invalid pixel.
using Box = std::uint16_t;
constexpr int radius_bits = 4;
constexpr int invalid_radius = (1 << radius_bits) - 1;

ISOKERN_INLINE Box make_box(int radius, int count) {
  return static_cast<Box>(count << radius_bits | radius);
}
ISOKERN_INLINE int radius_of(Box box) { return box & invalid_radius; }
ISOKERN_INLINE int count_of(Box box) { return box >> radius_bits; }

template <class T>
struct BoxFrame {
  Matrix<const T> image;
  Matrix<T> out;
  Matrix<T> radius;
  Matrix<T> norm;
  double counts;
  Edges edges;

  /// Whether the edge rule discards a box.
  ISOKERN_INLINE bool drops(std::int64_t row, std::int64_t column, std::int64_t half_width) const {
    return edges == Edges::drop &&
           (row < half_width || column < half_width || row + half_width >= image.rows ||
            column + half_width >= image.columns);
  }

  /// Writes the norm map, and returns the share of a pixel that each unit of weight takes.
  ISOKERN_INLINE T share_of(std::int64_t row, std::int64_t column, T pixel, T total_weight) const {
    const bool is_valid = !backend::is_nan(pixel);
    if (norm.data != nullptr) norm(row, column) = is_valid ? total_weight : pixel;
    return is_valid ? pixel / (total_weight == 0 ? T{1} : total_weight) : T{0};
  }
};

/// For each half-width the least radius that has it, or 0 if none does.
struct BoxRadii {
  float radius[max_tiled_radius + 1] = {};
  float last_radius;
  int last;

  explicit BoxRadii(const std::vector<float>& radii)
      : last_radius(radii.back()), last(static_cast<int>(radii.back())) {
    for (auto it = radii.rbegin(); it != radii.rend(); ++it) radius[static_cast<int>(*it)] = *it;
  }
};

template <class Space, class T>
struct ChooseBoxes {
  using Scratch = Patch<double>;
  static constexpr int resident_teams = 3;
  static constexpr int lanes = Tile<Space>::lanes;

  BoxFrame<T> frame;
  BoxRadii ladder;
  Matrix<Box> boxes;

  /// The least radius at which each box holds enough counts, or 0.
  using Radii = backend::Pack<float, lanes>[strip_rows];

  ISOKERN_INLINE void search(const Scratch& patch, int row, int column, Radii& radii) const {
    GrowingBoxes<double, lanes> growing(patch, row, column);
    ISOKERN_UNROLL
    for (int half_width = 0; half_width <= max_tiled_radius; ++half_width) {
      growing.grow_to(half_width);
      const float radius = ladder.radius[half_width];
      if (radius == 0) continue;
      backend::Pack<int, lanes> is_short{};
      ISOKERN_UNROLL
      for (int j = 0; j < strip_rows; ++j) {
        const auto sums = growing.sums(j, half_width);
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane) {
          const float found = radii[j][lane];
          radii[j][lane] = (found == 0) & (sums[lane] >= frame.counts) ? radius : found;
          is_short[lane] |= radii[j][lane] == 0 ? 1 : 0;
        }
      }
      if (half_width == ladder.last || !backend::any_lane(is_short)) break;
    }
  }

  template <bool IsInterior>
  ISOKERN_INLINE void record(const Tile<Space>& tile, int row, int column,
                             const Radii& radii) const {
    const std::int64_t top = tile.top + row;
    const std::int64_t left = tile.left + column;
    const Matrix<T> map = frame.radius;
    Box* const first_box = &boxes(top, left);
    const auto is_dropped = [&](int j, int lane, float radius) {
      return !IsInterior && frame.drops(top + j, left + lane, static_cast<int>(radius));
    };
    tile.for_each_in_strip(row, column, [&](int j, int lane) {
      float radius = radii[j][lane];
      if (radius == 0 || is_dropped(j, lane, radius)) radius = ladder.last_radius;
      const auto half_width = static_cast<int>(radius);
      const int side = 2 * half_width + 1;
      const int area = IsInterior ? side * side : tile.area(row + j, column + lane, half_width);
      first_box[j * boxes.row_stride + lane] =
          make_box(half_width, is_dropped(j, lane, radius) ? 0 : area);
      if (map.data != nullptr) map(top + j, left + lane) = radius;
    });
  }

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, Scratch& patch) const {
    const Tile<Space> tile(team, frame.image);
    tile.load(patch, frame.image,
              [](T pixel) { return double{backend::is_nan(pixel) ? 0 : pixel}; });
    team.barrier();
    tile.for_each_strip([&](int row, int column) {
      Radii radii = {};
      search(patch, row, column, radii);
      if (tile.is_interior()) {
        record<true>(tile, row, column, radii);
      } else {
        record<false>(tile, row, column, radii);
      }
    });
  }
};

/// Calls use(row, column, box, sum of the patch over that box) for each pixel of a tile.
template <class Space, class Value, class Use>
ISOKERN_INLINE void sum_over_boxes(const Tile<Space>& tile, const Patch<Value>& patch,
                                   const Matrix<Box>& boxes, const Use& use) {
  constexpr int lanes = Tile<Space>::lanes;
  tile.for_each_strip([&](int row, int column) {
    const Box* const first_box = &boxes(tile.top + row, tile.left + column);
    backend::Pack<int, lanes> chosen[strip_rows] = {};
    int widest = 0;
    tile.for_each_in_strip(row, column, [&](int j, int lane) {
      const Box box = first_box[j * boxes.row_stride + lane];
      chosen[j][lane] = box;
      widest = backend::max(widest, count_of(box) > 0 ? radius_of(box) : 0);
    });

    backend::Pack<Value, lanes> totals[strip_rows] = {};
    GrowingBoxes<Value, lanes> growing(patch, row, column);
    ISOKERN_UNROLL
    for (int radius = 0; radius <= max_tiled_radius; ++radius) {
      if (radius > widest) break;
      growing.grow_to(radius);
      ISOKERN_UNROLL
      for (int j = 0; j < strip_rows; ++j) {
        const auto sums = growing.sums(j, radius);
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane) {
          totals[j][lane] =
              (chosen[j][lane] & invalid_radius) == radius ? sums[lane] : totals[j][lane];
        }
      }
    }
    tile.for_each_in_strip(row, column, [&](int j, int lane) {
      use(tile.top + row + j, tile.left + column + lane, static_cast<Box>(chosen[j][lane]),
          totals[j][lane]);
    });
  });
}

/// Corrects the boxes of an image that has invalid pixels.
template <class Space, class T>
struct CountValid {
  using Scratch = Patch<float>;

  BoxFrame<T> frame;
  Matrix<Box> boxes;

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, Scratch& patch) const {
    const Tile<Space> tile(team, frame.image);
    tile.load(patch, frame.image, [](T pixel) { return backend::is_nan(pixel) ? 0.0F : 1.0F; });
    team.barrier();
    sum_over_boxes(tile, patch, boxes,
                   [&](std::int64_t row, std::int64_t column, Box box, float valid) {
                     if (patch.at[halo + row - tile.top][halo + column - tile.left] == 0) {
                       boxes(row, column) = make_box(invalid_radius, 0);
                       if (frame.radius.data != nullptr)
                         frame.radius(row, column) = backend::not_a_number<T>;
                     } else if (count_of(box) > 0) {
                       boxes(row, column) = make_box(radius_of(box), static_cast<int>(valid));
                     }
                   });
  }
};

/// Each box marks its four corners in a difference array, whose running sums are the norm. They are
/// fixed-point integers, so the order of arrival changes nothing.
template <class Space, class T>
struct SumNorm {
  using Team = backend::Team<Space>;
  using Fixed = std::conditional_t<std::is_same_v<T, float>, unsigned, unsigned long long>;
  /// In each quadrant around a pixel, the k-th nearest box that reaches it holds at least k valid
  /// pixels. So a norm is under 4 (1 + 1/2 + ... + 1/81) < 2^5.
  static constexpr Fixed one = Fixed{1} << (8 * sizeof(Fixed) - 5);
  static constexpr int resident_teams = 6;
  static constexpr int lanes = Tile<Space>::lanes;
  static constexpr int pitch = tile_columns + 1;

  struct Scratch {
    Fixed at[(tile_rows + 1) * pitch];
  };

  BoxFrame<T> frame;
  Matrix<Box> boxes;
  Matrix<T> shares;

  ISOKERN_INLINE static void mark(const Team& team, Scratch& marks, int row, int column, Box box) {
    const int radius = radius_of(box);
    const int top = backend::max(row - radius, 0);
    const int bottom = backend::min(row + radius + 1, tile_rows);
    const int left = backend::max(column - radius, 0);
    const int right = backend::min(column + radius + 1, tile_columns);
    if (count_of(box) == 0 || top >= bottom || left >= right) return;
    const auto weight =
        static_cast<Fixed>(static_cast<T>(one) / static_cast<T>(count_of(box)) + T{0.5});
    team.add(marks.at[top * pitch + left], weight);
    team.add(marks.at[top * pitch + right], -weight);
    team.add(marks.at[bottom * pitch + left], -weight);
    team.add(marks.at[bottom * pitch + right], weight);
  }

  ISOKERN_INLINE void mark_all(const Team& team, const Tile<Space>& tile, Scratch& marks) const {
    const Box* corner = &boxes(tile.top, tile.left);
    Box read[patch_rows * patch_columns / Team::size];
    int next = 0;
    if (tile.is_interior()) {
      tile.for_each_in_patch(
          [&](int row, int column) { read[next++] = corner[row * boxes.row_stride + column]; });
    } else {
      tile.for_each_in_patch([&](int row, int column) {
        read[next++] =
            tile.contains(row, column) ? corner[row * boxes.row_stride + column] : Box{0};
      });
    }
    for (int cell = team.rank(); cell < (tile_rows + 1) * pitch; cell += Team::size)
      marks.at[cell] = 0;
    team.barrier();
    next = 0;
    tile.for_each_in_patch(
        [&](int row, int column) { mark(team, marks, row, column, read[next++]); });
  }

  ISOKERN_INLINE void write_strip(const Tile<Space>& tile, const Scratch& marks, int row,
                                  int column) const {
    const std::int64_t top = tile.top + row;
    const std::int64_t left = tile.left + column;
    backend::Pack<T, lanes> pixels[strip_rows];
    tile.for_each_in_strip(
        row, column, [&](int j, int lane) { pixels[j][lane] = frame.image(top + j, left + lane); });
    backend::Pack<Fixed, lanes> norm{};
    for (int above = 0; above < row; ++above) {
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane)
        norm[lane] += marks.at[above * pitch + column + lane];
    }
    T* const first_share = &shares(top, left);
    tile.for_each_in_strip(row, column, [&](int j, int lane) {
      norm[lane] += marks.at[(row + j) * pitch + column + lane];
      first_share[j * shares.row_stride + lane] = frame.share_of(
          top + j, left + lane, pixels[j][lane], static_cast<T>(norm[lane]) / static_cast<T>(one));
    });
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& marks) const {
    const Tile<Space> tile(team, frame.image);
    mark_all(team, tile, marks);
    team.barrier();
    for (int row = team.rank(); row < tile_rows; row += Team::size) {
      Fixed running = 0;
      ISOKERN_UNROLL
      for (int column = 0; column < tile_columns; ++column) {
        running += marks.at[row * pitch + column];
        marks.at[row * pitch + column] = running;
      }
    }
    team.barrier();
    tile.for_each_strip([&](int row, int column) { write_strip(tile, marks, row, column); });
  }
};

template <class Space, class T>
struct Average {
  using Scratch = Patch<T>;

  BoxFrame<T> frame;
  Matrix<Box> boxes;
  Matrix<T> shares;

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, Scratch& patch) const {
    const Tile<Space> tile(team, shares);
    tile.load(patch, shares, [](T share) { return share; });
    team.barrier();
    const Matrix<T> out = frame.out;
    sum_over_boxes(
        tile, patch, boxes, [&](std::int64_t row, std::int64_t column, Box box, T total) {
          const T without_box = radius_of(box) == invalid_radius ? backend::not_a_number<T> : T{0};
          const T mean = total / static_cast<T>(backend::max(count_of(box), 1));
          out(row, column) = count_of(box) > 0 ? mean : without_box;
        });
  }
};

}  // namespace

template <class Space, class T>
bool try_box_tiles(const Space& exec, const Frame<T>& given, const SmoothOptions& options,
                   const std::vector<float>& radii, Workspace<Space>& workspace) {
  const bool is_plain = given.mask.data == nullptr && given.exposure.data == nullptr &&
                        given.given_radius.data == nullptr && given.sum.data == nullptr;
  if (!is_plain || options.kernel != SmoothKernel::box || options.sampling != Sampling::centred ||
      !options.normalize || radii.back() >= max_tiled_radius + 1) {
    return false;
  }
  constexpr T headroom = 0x1p-32;
  const ImageSurvey<T> found = survey(exec, given.image);
  if (found.largest_magnitude > backend::largest<T> * headroom) return false;

  const BoxFrame<T> frame{given.image, given.out,      given.radius,
                          given.norm,  options.counts, options.edges};
  auto boxes = unplaced<Box>(frame.image.rows, frame.image.columns);
  auto shares = unplaced<T>(frame.image.rows, frame.image.columns);
  divide_workspace(exec, workspace, boxes, shares);

  const std::int64_t tiles = tile_count(frame.image.rows, frame.image.columns);
  Progress<Space> progress(exec, options.progress, 3);
  backend::for_each_team(exec, "isokern::smooth::choose_boxes", tiles,
                         ChooseBoxes<Space, T>{frame, BoxRadii(radii), boxes});
  if (found.has_nan != 0) {
    backend::for_each_team(exec, "isokern::smooth::count_valid", tiles,
                           CountValid<Space, T>{frame, boxes});
  }
  progress.finish_step();
  backend::for_each_team(exec, "isokern::smooth::sum_norm", tiles,
                         SumNorm<Space, T>{frame, boxes, shares});
  progress.finish_step();
  backend::for_each_team(exec, "isokern::smooth::average", tiles,
                         Average<Space, T>{frame, boxes, shares});
  progress.finish_step();
  return true;
}

#define ISOKERN_INSTANTIATE(Space, T)                                              \
  template bool try_box_tiles(const Space&, const Frame<T>&, const SmoothOptions&, \
                              const std::vector<float>&, Workspace<Space>&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail

// Rounds one vector's features to bytes, and measures what that loses.
#pragma once

#include "backends/kernel/byte_product.hpp"
#include "core/src/search/exact/row_sums.hpp"

namespace isokern::detail::search {

/// A unit of the first plane is so many of the second.
template <class Space>
inline constexpr int plane_ratio = 2 * (backend::ByteProduct<Space>::largest_byte + 1);

struct Encoded {
  Side side;
  /// The features are about `scale` times the bytes, with an error at right angles to those. The
  /// others are at least the lengths of that error, and of the features.
  double scale;
  double residual;
  double length;
};

template <class Space, class Features, class T, bool IsQuery>
class Encoder {
  using Team = backend::Team<Space>;
  using Product = backend::ByteProduct<Space>;

 public:
  /// Those that share a vector. There are few queries, and the search waits for them.
  static constexpr int threads = std::min(IsQuery ? 32 : 8, backend::Tuning<Space>::warp_size);

  static_assert(Product::largest_byte >= 63, "close_gain() relies on it");

  Rows<T> rows;
  Frame frame;
  Codes codes;

  /// Writes a row's bytes as vector `slot` of the codes. The whole warp must call.
  ISOKERN_INLINE Encoded operator()(const Team& team, std::int64_t row, std::int64_t slot) const {
    const int start = team.rank() % threads * lanes;
    const double factor = Features::normalizes ? 1 / std::sqrt(square_of(team, row, start)) : 1;

    Doubles greatest{};
    for_features(row, start, factor,
                 [&](int, const Doubles& values, const Doubles&, const Doubles&) {
                   ISOKERN_SIMD
                   for (int lane = 0; lane < lanes; ++lane)
                     greatest[lane] = backend::max(greatest[lane], std::fabs(values[lane]));
                 });
    const auto larger = [](double a, double b) { return backend::max(a, b); };
    const double scale = join_partials<threads>(team, greatest, larger) / Product::largest_byte;

    Partials own{};
    Partials size{};
    Partials lengths{};
    Partials residuals{};
    Partials products{};
    for_features(row, start, factor,
                 [&](int first, const Doubles& values, const Doubles& owns, const Doubles& sizes) {
                   add(own, owns);
                   add(size, sizes);
                   Doubles missed = values;
                   put_plane(0, slot, first, scale, missed);
                   if (codes.planes.rows > 1)
                     put_plane(1, slot, first, scale / plane_ratio<Space>, missed);
                   add_products(lengths, values, values);
                   add_products(residuals, missed, missed);
                   add_products(products, values, missed);
                 });
    const double x_dot_x = add_partials<threads>(team, lengths);
    const double e_dot_e = add_partials<threads>(team, residuals);
    const double x_dot_e = add_partials<threads>(team, products);
    // The features x were rounded to a = x - e. Least squares stretch that by x.a / a.a, which only
    // shortens the error.
    const double a_dot_a = x_dot_x - 2 * x_dot_e + e_dot_e;
    const double stretch = a_dot_a > 0 ? (x_dot_x - x_dot_e) / a_dot_a : 1;
    const Side side{static_cast<double>(rows.dimension),
                    frame[0].variance,
                    rows.variance(row),
                    backend::max<double>(rows.log_weight(row), -largest_scalar),
                    add_partials<threads>(team, own),
                    add_partials<threads>(team, size),
                    Features::has_square ? square_of(team, row, start) : 0};
    return {side, scale * stretch, std::sqrt(e_dot_e), std::sqrt(x_dot_x)};
  }

 private:
  static constexpr int lanes = std::max(4, dimension_step / threads);
  static constexpr int step = threads * lanes;
  using Doubles = backend::Pack<double, lanes>;
  /// Bounds may be summed in any order, so four lanes share each sum, which spares registers.
  static constexpr int sum_lanes = lanes / 4;
  using Partials = backend::Pack<double, sum_lanes>;

  ISOKERN_INLINE Doubles read(const Matrix<T>& from, std::int64_t row, int k) const {
    const T* const start = from.data + row * from.row_stride;
    if (lanes > row_alignment)
      return backend::converted<double>(
          backend::load_run<lanes>(start, k, 1, rows.dimension - k, true));
    // A short pack that starts within a row ends within its padding.
    return k < rows.dimension ? backend::converted<double>(backend::load_wide<lanes>(start + k))
                              : Doubles{};
  }

  ISOKERN_INLINE double square_of(const Team& team, std::int64_t row, int start) const {
    Partials squares{};
    for (int k = start; k < rows.dimension; k += step) {
      const Doubles means = read(rows.means, row, k);
      add_products(squares, means, means);
    }
    return add_partials<threads>(team, squares);
  }

  ISOKERN_INLINE static void add(Partials& sums, const Doubles& terms) {
    add_products(sums, terms, backend::broadcast<lanes>(1.0));
  }

  ISOKERN_INLINE static void add_products(Partials& sums, const Doubles& a, const Doubles& b) {
    ISOKERN_FLATTEN
    for (int first = 0; first < lanes; first += sum_lanes) {
      ISOKERN_SIMD
      for (int lane = 0; lane < sum_lanes; ++lane)
        backend::add_product(sums[lane], a[first + lane], b[first + lane]);
    }
  }

  /// Calls visit(first, values, owns, sizes) for this thread's runs of features. Padding is 0.
  template <class Visit>
  ISOKERN_INLINE void for_features(std::int64_t row, int start, double factor,
                                   const Visit& visit) const {
    const auto end = static_cast<int>(padded_dimension(rows.dimension));
    for (int k = start; k < end; k += step) {
      const Doubles means = read(rows.means, row, k);
      const Doubles variances = Features::count > 1 && rows.variances.columns > 1
                                    ? read(rows.variances, row, k)
                                    : backend::broadcast<lanes, double>(rows.variance(row));
      ISOKERN_FLATTEN
      for (int which = 0; which < Features::count; ++which) {
        Doubles values;
        Doubles owns;
        Doubles sizes;
        const auto set_lane = [&](int lane) {
          const Feature feature = Features::of(
              IsQuery, which, {means[lane] * factor, variances[lane]}, frame[k + lane]);
          const bool is_real = k + lane < rows.dimension;
          values[lane] = is_real ? feature.value : 0;
          owns[lane] = is_real ? feature.own : 0;
          sizes[lane] = is_real ? feature.size : 0;
        };
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane) set_lane(lane);
        visit(which * end + k, values, owns, sizes);
      }
    }
  }

  /// Stores the nearest multiples of `unit`, and leaves in `values` what they miss.
  ISOKERN_INLINE void put_plane(int plane, std::int64_t slot, int first, double unit,
                                Doubles& values) const {
    constexpr double largest = Product::largest_byte;
    constexpr int tile = IsQuery ? Product::tile_columns : Product::tile_rows;
    const double inverse = 1 / unit;
    backend::Pack<std::uint32_t, lanes> bytes;
    ISOKERN_SIMD
    for (int lane = 0; lane < lanes; ++lane) {
      // NaN fails the comparison, and any byte will do for it.
      const double units = values[lane] * inverse;
      const double kept = units > -largest ? (units < largest ? units : largest) : -largest;
      // Adding this rounds to a whole number, and leaves that in the low bits.
      constexpr double shift = 0x1.8p52 + (IsQuery ? 0 : Product::row_offset);
      const double shifted = kept + shift;
      backend::add_product(values[lane], shift - shifted, unit);
      bytes[lane] = static_cast<std::uint32_t>(backend::bit_cast<std::uint64_t>(shifted));
    }
    const auto words = backend::bit_cast<backend::Pack<std::uint32_t, lanes / 4>>(
        backend::converted<std::uint8_t>(bytes));
    std::uint32_t* const to = &codes.planes(plane, slot / tile * tile * codes.words);
    const auto in_tile = static_cast<int>(slot % tile);
    ISOKERN_UNROLL
    for (int n = 0; n < lanes / 4; ++n) {
      to[IsQuery ? Product::column_word(in_tile, first / 4 + n, codes.words)
                 : Product::row_word(in_tile, first / 4 + n, codes.words)] = words[n];
    }
  }
};

}  // namespace isokern::detail::search

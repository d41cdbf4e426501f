#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace isokern::io {

/// The contents of an array file, in host memory.
struct HostArray {
  using Values =
      std::variant<std::vector<float>, std::vector<double>, std::vector<std::complex<float>>,
                   std::vector<std::complex<double>>, std::vector<std::int8_t>,
                   std::vector<std::int16_t>, std::vector<std::int32_t>, std::vector<std::int64_t>,
                   std::vector<std::uint8_t>, std::vector<std::uint16_t>,
                   std::vector<std::uint32_t>, std::vector<std::uint64_t>>;

  Values values;
  std::vector<std::int64_t> shape;
  /// Whether the first index varies fastest, as in Fortran and Kokkos::LayoutLeft.
  bool is_column_major = false;
  /// NumPy's name for the type in the file that was read; writers ignore it. "bool" is held as
  /// uint8 and "float16" as float. For FITS it names BITPIX, and the scaled values are held as
  /// real.
  std::string stored_type{};
};

/// The values as float or double, rounded if need be. Complex ones, and finite ones too large for
/// T, are an Error.
template <class T>
std::vector<T> real_values(const HostArray& array);

/// The same where 0 has a meaning of its own, so that rounding a value to 0 is an Error too.
template <class T>
std::vector<T> real_magnitudes(const HostArray& array);

/// The same array, with its last index varying fastest.
HostArray in_row_major_order(HostArray array);

/// The first real value of this magnitude or more that T, float or double, would round, as text.
template <class T>
std::optional<std::string> first_rounded(const HostArray& array, double least = 0);

/// Gives two arrays one element type that holds every value of both exactly. Where none does,
/// returns false and changes nothing.
bool to_common_type(HostArray& first, HostArray& second);

}  // namespace isokern::io

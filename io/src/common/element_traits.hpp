#pragma once

#include <complex>
#include <type_traits>

namespace isokern::io::detail {

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<std::complex<T>> = true;

/// The element type of a std::vector, however it is qualified.
template <class Values>
using ElementOf = typename std::decay_t<Values>::value_type;

}  // namespace isokern::io::detail

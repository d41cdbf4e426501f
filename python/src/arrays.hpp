// Arrays as Python hands them over, and their element types.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "isokern/execution_space.hpp"

namespace isokern::python {

namespace nb = nanobind;

using Input = nb::ndarray<nb::ro>;
using Output = nb::ndarray<>;

inline constexpr int any_rank = 8;

template <class T, int Rank>
struct WithRank {
  using Type = typename WithRank<T*, Rank - 1>::Type;
};
template <class T>
struct WithRank<T, 0> {
  using Type = T;
};

/// An array of lower rank is padded with extents of 1.
template <class T, int Rank>
using View = Kokkos::View<typename WithRank<T, Rank>::Type, Kokkos::LayoutStride,
                          ExecutionSpace::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class T>
nb::dlpack::dtype dtype_of(T /*example*/) {
  return nb::dtype<T>();
}
template <class T>
nb::dlpack::dtype dtype_of(std::complex<T> /*example*/) {
  return {static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex), 16 * sizeof(T), 1};
}

/// A bool counts as a byte.
template <class T>
bool holds(nb::dlpack::dtype type) {
  return type == dtype_of(T{}) || (std::is_same_v<T, std::uint8_t> && type == nb::dtype<bool>());
}

/// Calls action(T{}) for the one of `Types` that is `type`.
template <class... Types, class Action>
void with_one_of(nb::dlpack::dtype type, const Action& action) {
  if (!((holds<Types>(type) && (action(Types{}), true)) || ...))
    throw nb::type_error("this call does not take arrays of that type");
}

template <class Action>
void with_real(nb::dlpack::dtype type, const Action& action) {
  with_one_of<float, double>(type, action);
}

template <class Action>
void with_number(nb::dlpack::dtype type, const Action& action) {
  with_one_of<float, double, std::complex<float>, std::complex<double>, std::int8_t, std::int16_t,
              std::int32_t, std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t,
              std::uint64_t>(type, action);
}

/// A NumPy array that takes the values over. It needs the GIL.
template <class T>
nb::object to_numpy(std::vector<T> values) {
  auto* held = new std::vector<T>(std::move(values));
  const nb::capsule owner(held,
                          [](void* data) noexcept { delete static_cast<std::vector<T>*>(data); });
  return nb::cast(nb::ndarray<nb::numpy, T>(held->data(), {held->size()}, owner));
}

}  // namespace isokern::python

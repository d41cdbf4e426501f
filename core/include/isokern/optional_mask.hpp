#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "isokern/detail/array.hpp"

namespace isokern {

/// Flags that may be left out. Assign it a View of bool or of a one-byte integer, in any layout;
/// all but 0 mean yes. It does not keep the View's memory alive.
template <int Rank, class Space = ExecutionSpace>
class OptionalMask : public std::optional<detail::Matrix<const std::uint8_t>> {
 public:
  OptionalMask() = default;

  template <class Data, class... Properties>
  OptionalMask(const Kokkos::View<Data, Properties...>& view) {
    using View = Kokkos::View<Data, Properties...>;
    using Flag = detail::ValueOf<View>;
    static_assert(detail::rank_of<View> == Rank, "isokern: this mask has the wrong rank");
    static_assert(std::is_integral_v<Flag> && sizeof(Flag) == 1,
                  "isokern: expected a mask of bool or of one-byte integers");
    const auto [data, shape] = detail::as_array<const Flag, Space>(view);
    emplace(detail::Matrix<const std::uint8_t>{reinterpret_cast<const std::uint8_t*>(data),
                                               shape.extents[0], shape.extents[1], shape.strides[0],
                                               shape.strides[1]});
  }
};

}  // namespace isokern

#pragma once

#include <cstdint>
#include <type_traits>

#include "isokern/detail/optional_view.hpp"

namespace isokern {

/// Flags that may be left out. Assign it a View of bool or of a one-byte integer, in any layout;
/// all but 0 mean yes. It is true once it has one.
template <int Rank, class Space = ExecutionSpace>
class OptionalMask : public detail::OptionalView<const std::uint8_t> {
 public:
  OptionalMask() = default;

  template <class Data, class... Properties>
  OptionalMask(const Kokkos::View<Data, Properties...>& view)
      : detail::OptionalView<const std::uint8_t>(view, flags_in(view)) {}

 private:
  template <class View>
  static detail::Matrix<const std::uint8_t> flags_in(const View& view) {
    using Flag = detail::ValueOf<View>;
    static_assert(detail::rank_of<View> == Rank, "isokern: this mask has the wrong rank");
    static_assert(std::is_integral_v<Flag> && sizeof(Flag) == 1,
                  "isokern: expected a mask of bool or of one-byte integers");
    const auto [data, shape] = detail::as_array<const Flag, Space>(view);
    return {reinterpret_cast<const std::uint8_t*>(data), shape.extents[0], shape.extents[1],
            shape.strides[0], shape.strides[1]};
  }
};

}  // namespace isokern

#pragma once

#include <memory>
#include <optional>

#include "isokern/detail/array.hpp"

namespace isokern::detail {

/// A View that may be left out, as the compiled code sees it.
template <class T>
class OptionalView {
 public:
  explicit operator bool() const { return matrix_.has_value(); }

  friend const std::optional<Matrix<T>>& matrix_of(const OptionalView& view) {
    return view.matrix_;
  }

 protected:
  OptionalView() = default;

  template <class View>
  OptionalView(const View& view, const Matrix<T>& matrix)
      : matrix_(matrix), owner_(std::make_shared<View>(view)) {}

 private:
  std::optional<Matrix<T>> matrix_;
  /// A copy of the View, which keeps its memory alive.
  std::shared_ptr<const void> owner_;
};

}  // namespace isokern::detail

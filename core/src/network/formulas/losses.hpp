// Each loss takes one row's outputs y. predict() tells put(j, prediction). compare() returns the
// row's loss, and tells pass_back(j, b) the error b that reaches each output: the way downhill.
#pragma once

#include <cmath>
#include <type_traits>

#include "backends/kernel.hpp"
#include "isokern/model.hpp"

namespace isokern::detail::network {

/// The mean of b^2, with b = target - y. Training descends the sum of b^2 / 2.
struct SquaredError {
  static constexpr Loss id = Loss::squared_error;
  static constexpr Activation output = Activation::linear;

  template <class Outputs, class Put>
  ISOKERN_INLINE static void predict(const Outputs& outputs, int count, const Put& put) {
    for (int j = 0; j < count; ++j) put(j, outputs[j]);
  }

  template <class Outputs, class Target, class PassBack>
  ISOKERN_INLINE static auto compare(const Outputs& outputs, int count, const Target& target,
                                     const PassBack& pass_back) {
    using T = std::decay_t<decltype(outputs[0])>;
    T squares = 0;
    for (int j = 0; j < count; ++j) {
      const T error = target(j) - outputs[j];
      backend::add_product(squares, error, error);
      pass_back(j, error);
    }
    return squares / static_cast<T>(count);
  }

  /// What is reported for a mean loss.
  ISOKERN_INLINE static double error_of(double loss) { return std::sqrt(loss); }
};

struct SigmoidSquaredError : SquaredError {
  static constexpr Loss id = Loss::sigmoid_squared_error;
  static constexpr Activation output = Activation::sigmoid;
};

/// -ln p of the true class, with p = e^y / sum e^y. Then b is 1 - p for that class, and else -p.
struct CrossEntropy {
  static constexpr Loss id = Loss::cross_entropy;
  static constexpr Activation output = Activation::linear;

  /// Returns ln sum e^y.
  template <class Outputs, class Put>
  ISOKERN_INLINE static auto predict(const Outputs& outputs, int count, const Put& put) {
    auto peak = outputs[0];
    for (int j = 1; j < count; ++j) peak = outputs[j] > peak ? outputs[j] : peak;
    decltype(peak) sum = 0;
    for (int j = 0; j < count; ++j) sum += backend::exp(outputs[j] - peak);
    for (int j = 0; j < count; ++j) put(j, backend::exp(outputs[j] - peak) / sum);
    return peak + backend::log(sum);
  }

  template <class Outputs, class Target, class PassBack>
  ISOKERN_INLINE static auto compare(const Outputs& outputs, int count, const Target& target,
                                     const PassBack& pass_back) {
    const auto truth = static_cast<int>(target(0));
    return predict(outputs, count, [&](int j, auto p) { pass_back(j, (j == truth ? 1 : 0) - p); }) -
           outputs[truth];
  }

  ISOKERN_INLINE static double error_of(double loss) { return loss; }
};

}  // namespace isokern::detail::network

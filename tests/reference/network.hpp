#pragma once

#include <cmath>

#include "tests/reference/grid.hpp"

namespace reference {

struct Layer {
  Grid outputs;
  Grid gradient;
  Grid gate_gradient;
  double squared_error = 0;
};

inline Layer output_layer(const Grid& inputs, const Grid& weights, const Grid& targets,
                          const Grid& gates) {
  const Grid blank(inputs.rows, weights.rows);
  Layer layer{blank, blank, blank};
  for (std::int64_t p = 0; p < inputs.rows; ++p) {
    for (std::int64_t j = 0; j < weights.rows; ++j) {
      double sum = weights(j, 0);
      for (std::int64_t k = 0; k < inputs.columns; ++k) sum += weights(j, k + 1) * inputs(p, k);
      const double f = 1 / (1 + std::exp(-sum));
      const double m = gates(p, j);
      const double b = targets(p, j) - m * f;
      layer.outputs(p, j) = m * f;
      layer.gradient(p, j) = b * m * f * (1 - f);
      layer.gate_gradient(p, j) = b * f * m * (1 - m);
      layer.squared_error += b * b;
    }
  }
  return layer;
}

}  // namespace reference

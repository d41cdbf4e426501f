// The mathematics of training, and the lists that its options choose from.
#pragma once

#include "core/src/common/formula_list.hpp"
#include "core/src/network/formulas/activations.hpp"
#include "core/src/network/formulas/inputs.hpp"
#include "core/src/network/formulas/losses.hpp"
#include "core/src/network/formulas/optimizers.hpp"

namespace isokern::detail::network {

using Activations = FormulaList<Sigmoid, Tanh, Relu, Silu, Linear>;
using Losses = FormulaList<SigmoidSquaredError, SquaredError, CrossEntropy>;
using Optimizers = FormulaList<AdaptiveSteps, AdamW>;

}  // namespace isokern::detail::network

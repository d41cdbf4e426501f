#pragma once

#include <cstddef>

namespace isokern::perf {

bool has_armadillo();

/// Armadillo's approx_equal on two host arrays, by its "both" rule, which is our "either".
bool armadillo_approx_equal(float* actual, float* expected, std::size_t size, float abs, float rel);

}  // namespace isokern::perf

#include "perf/peers/armadillo_peer.hpp"

#ifdef ISOKERN_HAS_ARMADILLO
#define ARMA_DONT_USE_WRAPPER
#include <armadillo>
#else
#include <stdexcept>
#endif

namespace isokern::perf {

#ifdef ISOKERN_HAS_ARMADILLO
bool has_armadillo() { return true; }

bool armadillo_approx_equal(float* actual, float* expected, std::size_t size, float abs,
                            float rel) {
  constexpr bool copy = false;
  return arma::approx_equal(arma::fvec(actual, size, copy), arma::fvec(expected, size, copy),
                            "both", abs, rel);
}
#else
bool has_armadillo() { return false; }

bool armadillo_approx_equal(float* /*actual*/, float* /*expected*/, std::size_t /*size*/,
                            float /*abs*/, float /*rel*/) {
  throw std::logic_error("built without Armadillo");
}
#endif

}  // namespace isokern::perf

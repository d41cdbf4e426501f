#include "backends/runtime/gemm.hpp"

#include <future>

#include "tests/support/placed.hpp"

namespace test {
namespace {

/// A square matrix of small whole numbers, so that products are exact in any order.
struct Square {
  static constexpr int64_t side = 101;
  std::vector<float> values = std::vector<float>(side * side);

  explicit Square(int seed) {
    Random random(seed);
    for (float& value : values) value = static_cast<float>(random.below(9));
  }

  std::vector<float> plainly_squared() const {
    std::vector<double> sums(values.size());
    for (int64_t i = 0; i < side; ++i) {
      for (int64_t k = 0; k < side; ++k) {
        for (int64_t j = 0; j < side; ++j)
          sums[i * side + j] += double{values[i * side + k]} * values[k * side + j];
      }
    }
    return {sums.begin(), sums.end()};
  }

  template <class Space>
  std::vector<float> squared() const {
    std::vector<float> product(values.size());
    const isokern::backend::Rows<const float> factor{values.data(), side, side, side};
    isokern::backend::gemm<Space, float>(Space(), isokern::backend::Product::a_b, factor, factor,
                                         {product.data(), side, side, side});
    return product;
  }
};

using HostBackend = std::conditional_t<is_host_backend, ExecutionSpace, ReferenceSpace>;

TEMPLATE_TEST_CASE("host threads can multiply at once, with or without a BLAS", "[common]",
                   HostBackend, ReferenceSpace) {
  const auto wrong_products = [](int seed) {
    const Square square(seed);
    const std::vector<float> expected = square.plainly_squared();
    int wrong = 0;
    for (int n = 0; n < 50; ++n) wrong += square.squared<TestType>() == expected ? 0 : 1;
    return wrong;
  };
  auto second = std::async(std::launch::async, wrong_products, 2);
  auto third = std::async(std::launch::async, wrong_products, 3);
  CHECK(wrong_products(1) == 0);
  CHECK(second.get() == 0);
  CHECK(third.get() == 0);
}

}  // namespace
}  // namespace test

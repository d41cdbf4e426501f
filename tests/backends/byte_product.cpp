// A search takes the best instructions that the processor has, so the others are tried here.
#include "backends/kernel/byte_product.hpp"

#include <random>
#include <vector>

#include "tests/support/catch.hpp"

#if defined(__x86_64__) && !defined(__CUDACC__) && !ISOKERN_PORTABLE
namespace test {

TEST_CASE("each set of instructions gives the exact products of bytes", "[search]") {
  using Product = isokern::backend::serial::X86Product;
  using isokern::backend::LaneProducts;
  const int words = GENERATE(8, 24, 1000);
  const int least = GENERATE(-Product::largest_byte, +Product::largest_byte);
  std::mt19937 random(words);
  std::uniform_int_distribution<int> draw(least, Product::largest_byte);
  const auto tile_of = [&](int vectors, int offset) {
    std::vector<std::uint32_t> tile(static_cast<std::size_t>(vectors) * words);
    for (std::uint32_t& word : tile) {
      for (int byte = 0; byte < 4; ++byte) word = word << 8 | ((draw(random) + offset) & 0xff);
    }
    return tile;
  };
  const std::vector<std::uint32_t> rows = tile_of(Product::own_rows, Product::row_offset);
  const std::vector<std::uint32_t> columns = tile_of(Product::own_columns, 0);

  const auto check = [&](const auto& add_products) {
    LaneProducts sums = isokern::backend::broadcast<64>(7);
    add_products(sums, rows.data(), columns.data(), words);
    for (int pair = 0; pair < 64; ++pair) {
      int expected = 7;
      for (int k = 0; k < 4 * words; ++k) {
        const int shift = k % 4 * 8;
        const auto of_row = rows[Product::row_word(pair % Product::own_rows, k / 4, words)];
        const auto of_column =
            columns[Product::column_word(pair / Product::own_rows, k / 4, words)];
        expected += (static_cast<std::uint8_t>(of_row >> shift) - Product::row_offset) *
                    static_cast<std::int8_t>(of_column >> shift);
      }
      REQUIRE(sums[pair] == expected);
    }
  };
  check([](auto&&... arguments) { Product::ByteProduct::add_products(arguments..., 0); });
  if (Product::has_avx2()) check(Product::with_avx2);
  if (Product::has_vnni()) check(Product::with_vnni);
}

}  // namespace test
#endif

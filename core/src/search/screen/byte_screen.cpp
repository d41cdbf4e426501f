// Multiplies the codes of items and queries, and tests each product's bound while it is still in a
// register.
#include <algorithm>

#include "core/src/search/screen/encoder.hpp"
#include "core/src/search/screen/screens.hpp"

namespace isokern::detail::search {
namespace {

template <class Space, class Bound>
struct ByteScreen {
  using Team = backend::Team<Space>;
  using Product = backend::ByteProduct<Space>;
  static constexpr int registers = 128;
  static constexpr bool fuses = true;
  static constexpr int own_rows = Product::own_rows;
  static constexpr int own_columns = Product::own_columns;
  static_assert(Product::tile_rows == tile_rows);

  ItemCodes items;
  bool holds_all;
  QueryGroup queries;
  ItemRange range;
  float per_log2;
  /// A team takes 2^down_bits tiles of items and `across` tiles of queries. So many teams share
  /// those items.
  int down_bits;
  int across;
  int sharing_teams;

  /// With two planes, this is the product of the finer codes in the units of the coarser, rounded
  /// up.
  ISOKERN_INLINE backend::LaneProducts multiply(std::int64_t row_tile, int column_tile,
                                                int lane) const {
    const int words = items.codes.words;
    const std::uint32_t* const rows = items.codes.planes.data + row_tile * tile_rows * words;
    const std::uint32_t* const columns =
        queries.codes.planes.data + std::int64_t{column_tile} * Product::tile_columns * words;
    backend::LaneProducts products{};
    // The bits of `planes` name the two factors' planes.
    ISOKERN_NO_UNROLL
    for (int planes = items.codes.planes.rows > 1 ? 3 : 0;; --planes) {
      Product::add_products(products, rows + planes / 2 * items.codes.planes.row_stride,
                            columns + planes % 2 * queries.codes.planes.row_stride, words, lane);
      if (planes == 0) return products;
      if (planes == 2) continue;
      // Division rounds towards 0, so one more is never too little.
      ISOKERN_SIMD
      for (int n = 0; n < own_rows * own_columns; ++n)
        products[n] = products[n] / plane_ratio<Space> + 1;
    }
  }

  /// A bit for each of the lane's pairs that may be kept, in the order of the products. Its rows
  /// share their greatest error, which spares registers and arithmetic.
  ISOKERN_INLINE std::uint64_t test(const backend::LaneProducts& products, std::int64_t first_slot,
                                    int first_query) const {
    const auto terms = items.terms_from<own_rows>(first_slot);
    const ItemTerms greatest =
        ItemCodes::collect([&](int member) { return backend::lane_max(terms.members[member]); });
    std::uint64_t pairs = 0;
    ISOKERN_UNROLL
    for (int j = 0; j < own_columns; ++j) {
      const QueryTerms query = queries.terms_of(first_query + j * Product::column_step);
      const auto keeps = [&](int i) {
        ItemTerms item = terms[i];
        item.residual = greatest.residual;
        item.length = greatest.length;
        const float most = gain(products[j * own_rows + i], item, query);
        return !Bound::of(most, item, query, per_log2).is_below(query.threshold);
      };
      backend::Pack<unsigned, own_rows> kept;
      ISOKERN_SIMD
      for (int i = 0; i < own_rows; ++i) kept[i] = keeps(i) ? 1U << i : 0;
      pairs |= std::uint64_t{backend::lane_sum(kept)} << j * own_rows;
    }
    return pairs;
  }

  ISOKERN_INLINE void screen(int number, int column_tile, int lane) const {
    const std::int64_t tile = range.tile(number);
    const std::int64_t code_tile = holds_all ? tile : number;
    const std::int64_t first_slot = code_tile * tile_rows + Product::first_row(lane);
    const int first_query = column_tile * Product::tile_columns + Product::first_column(lane);
    const backend::LaneProducts products = multiply(code_tile, column_tile, lane);
    std::uint64_t pairs = test(products, first_slot, first_query);
    if (pairs == 0) return;

    constexpr std::uint64_t first_column = (1U << own_rows) - 1;
    constexpr std::uint64_t first_row = ~std::uint64_t{0} / first_column;
    pairs &= (range.wanted_in(tile) >> Product::first_row(lane) & first_column) * first_row;
    while (pairs != 0) {
      const int pair = backend::lowest_bit(pairs);
      const int i = pair % own_rows;
      const int query = first_query + pair / own_rows * Product::column_step;
      if (query >= queries.count) return;
      const QueryTerms asked = queries.terms_of(query);
      const ItemTerms item =
          ItemCodes::collect([&](int member) { return *items.term(member, first_slot + i); });
      const Fraction bound =
          Bound::of(close_gain(backend::pick(products, pair), item, asked), item, asked, per_log2);
      const bool has_room =
          bound.is_below(asked.threshold) ||
          queries.propose(query, tile * tile_rows + Product::first_row(lane) + i, bound.value());
      pairs &= has_room ? pairs - 1 : ~(first_column << (pair - i));
    }
  }

  ISOKERN_INLINE void operator()(const Team& team) const {
    if (team.any(backend::read_shared(queries.counts->overflowed) ==
                 static_cast<unsigned>(queries.count)))
      return;
    const auto index = static_cast<unsigned>(team.index());
    const int first_tile = index / sharing_teams << down_bits;
    const int first_column = index % sharing_teams * across;
    const int columns = backend::min(
        across, (queries.count + Product::tile_columns - 1) / Product::tile_columns - first_column);
    ISOKERN_NO_UNROLL
    for (unsigned task = team.rank();
         task < static_cast<unsigned>(columns * Product::lanes << down_bits); task += Team::size) {
      const int pair = task / Product::lanes;
      const int number = first_tile + (pair & ((1 << down_bits) - 1));
      if (number < range.tiles)
        screen(number, first_column + (pair >> down_bits), task % Product::lanes);
    }
  }
};

template <class Space, class Bound>
void launch_byte_screen(const Space& exec, const ItemCodes& items, bool holds_all,
                        const QueryGroup& queries, const ItemRange& range) {
  using Product = backend::ByteProduct<Space>;
  using Tuning = typename backend::Tuning<Space>::Search;
  constexpr int at_once = backend::divide_up(backend::Team<Space>::size, Product::lanes);
  const std::int64_t columns = backend::divide_up(queries.count, Product::tile_columns);
  // A team's items should stay in its cache while the queries pass, and no warp should be idle.
  const std::int64_t cached = std::min<std::int64_t>(
      Tuning::screened_tiles, Tuning::screened_bytes / (4 * items.codes.words * tile_rows));
  const std::int64_t down =
      std::max({cached, backend::divide_up(at_once, columns), at_once / std::int64_t{4}});
  int down_bits = 0;
  while (2 << down_bits <= down) ++down_bits;
  const std::int64_t blocks = backend::divide_up(range.tiles, 1 << down_bits);
  const std::int64_t pass = std::max(at_once >> down_bits, 1);
  const std::int64_t across =
      pass * backend::divide_up(columns, pass * backend::divide_up(Tuning::filling_teams, blocks));
  const std::int64_t sharing_teams = backend::divide_up(columns, across);
  backend::for_each_team(exec, "isokern::search::screen_codes", blocks * sharing_teams,
                         ByteScreen<Space, Bound>{
                             items, holds_all, queries, range, per_log2_of(queries.rows.dimension),
                             down_bits, static_cast<int>(across), static_cast<int>(sharing_teams)});
}

}  // namespace

template <class Space>
void screen_codes(const Space& exec, const ItemCodes& items, bool holds_all,
                  const QueryGroup& queries, const ItemRange& range) {
  Formulas::on_host(queries.formula, [&](auto formula) {
    using Formula = decltype(formula);
    if constexpr (has_features<Formula>)
      launch_byte_screen<Space, typename Formula::Bound>(exec, items, holds_all, queries, range);
  });
}

#define ISOKERN_INSTANTIATE(Space)                                                    \
  template void screen_codes(const Space&, const ItemCodes&, bool, const QueryGroup&, \
                             const ItemRange&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search

// Multiplies the codes of items and queries, and writes down every product's bound.
#include "core/src/search/screen/encoder.hpp"
#include "core/src/search/screen/screens.hpp"

namespace isokern::detail::search {
namespace {

/// A team takes a few tiles of items, and one of queries.
template <class Space, class Bound>
struct ByteSurvey {
  using Team = backend::Team<Space>;
  using Product = backend::ByteProduct<Space>;
  static constexpr int registers = 128;
  static constexpr bool fuses = true;
  static constexpr int own_rows = Product::own_rows;
  static constexpr int columns = Product::tile_columns;
  static constexpr int tiles = backend::divide_up(Team::size, Product::lanes);

  struct Scratch {
    /// The greatest bound that each lane has found.
    backend::Pack<float, tile_rows / own_rows> greatest[tiles][columns];
  };

  ItemCodes items;
  QueryGroup queries;
  ItemRange range;
  float per_log2;
  int column_tiles;

  /// Calls note(column, the greatest of the lane's bounds) for each of its queries.
  template <class Note>
  ISOKERN_INLINE void survey(std::int64_t tile, int first_query, int lane, const Note& note) const {
    const int words = items.codes.words;
    backend::LaneProducts products{};
    Product::add_products(products, items.codes.planes.data + tile * tile_rows * words,
                          queries.codes.planes.data + std::int64_t{first_query} * words, words,
                          lane);
    const std::int64_t first_row = tile * tile_rows + Product::first_row(lane);
    const std::uint64_t wanted = range.wanted_in(tile) >> Product::first_row(lane);
    const auto terms = items.terms_from<own_rows>(first_row);
    ISOKERN_UNROLL
    for (int j = 0; j < Product::own_columns; ++j) {
      const int column = Product::first_column(lane) + j * Product::column_step;
      if (first_query + column >= queries.count) break;
      const QueryTerms query = queries.terms_of(first_query + column);
      backend::Pack<float, own_rows> bounds;
      float greatest = -backend::infinity<float>;
      ISOKERN_UNROLL
      for (int i = 0; i < own_rows; ++i) {
        const ItemTerms item = terms[i];
        const float most = close_gain(products[j * own_rows + i], item, query);
        const bool is_wanted = (wanted >> i & 1) != 0;
        bounds[i] = is_wanted ? Bound::of(most, item, query, per_log2).value() : Survey::settled;
        greatest = bounds[i] > greatest ? bounds[i] : greatest;
      }
      backend::store_wide(&queries.survey.bounds(first_query + column, first_row), bounds);
      note(column, greatest);
    }
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    const auto index = static_cast<unsigned>(team.index());
    const int first = index / column_tiles * tiles;
    const int first_query = index % column_tiles * columns;
    ISOKERN_NO_UNROLL
    for (int task = team.rank(); task < tiles * Product::lanes; task += Team::size) {
      const int n = task / Product::lanes;
      const int lane = task % Product::lanes;
      if (first + n >= range.tiles) break;
      survey(range.tile(first + n), first_query, lane, [&](int column, float greatest) {
        scratch.greatest[n][column][Product::first_row(lane) / own_rows] = greatest;
      });
    }
    team.barrier();
    for (int at = team.rank(); at < tiles * columns; at += Team::size) {
      const int n = at % tiles;
      const int column = at / tiles;
      if (first + n >= range.tiles || first_query + column >= queries.count) continue;
      queries.survey.greatest(first_query + column, range.tile(first + n)) =
          backend::lane_max(scratch.greatest[n][column]);
    }
  }
};

}  // namespace

template <class Space>
void survey_codes(const Space& exec, const ItemCodes& items, const QueryGroup& queries,
                  const ItemRange& range) {
  Formulas::on_host(queries.formula, [&](auto formula) {
    using Formula = decltype(formula);
    if constexpr (has_features<Formula>) {
      using Kernel = ByteSurvey<Space, typename Formula::Bound>;
      const auto column_tiles =
          static_cast<int>(backend::divide_up(queries.count, Kernel::columns));
      backend::for_each_team(
          exec, "isokern::search::survey_codes",
          backend::divide_up(range.tiles, Kernel::tiles) * column_tiles,
          Kernel{items, queries, range, per_log2_of(queries.rows.dimension), column_tiles});
    }
  });
}

#define ISOKERN_INSTANTIATE(Space) \
  template void survey_codes(const Space&, const ItemCodes&, const QueryGroup&, const ItemRange&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search

// Writes the codes and the terms of items and of queries. formulas/bounds.hpp explains the margins.
#include "core/src/search/screen/encoder.hpp"
#include "core/src/search/screen/screens.hpp"

namespace isokern::detail::search {
namespace {

ISOKERN_INLINE float raised(double term) {
  return static_cast<float>(term + margin * std::fabs(term) + least_term);
}

/// A side's features with the formula's factor, and how they fit the ranges of a bound.
struct Scaled {
  double scale;
  double residual;
  double length;
  bool is_in_range;

  template <class Formula, class Part>
  ISOKERN_INLINE static Scaled of(const Encoded& encoded, const Part& part, double weight) {
    const double variance = Formula::Summand::is_diagonal ? 1 : encoded.side.variance;
    const double length = encoded.length * part.factor;
    return {encoded.scale * part.factor, encoded.residual * part.factor + margin * length, length,
            length <= largest_factor && std::fabs(part.spread) <= largest_factor &&
                std::fabs(part.own) <= largest_factor * largest_factor &&
                part.square <= largest_scalar * largest_scalar && weight <= largest_scalar &&
                variance <= largest_scalar && variance >= 1 / largest_scalar};
  }

  ISOKERN_INLINE bool is_tiny() const { return scale < least_factor; }
};

ISOKERN_INLINE ItemTerms terms_of(const Scaled& scaled, const ItemPart& part, double dimension) {
  const double dropped = scaled.is_tiny() ? scaled.length * largest_factor : 0;
  ItemTerms terms{scaled.is_in_range ? 0 : backend::not_a_number<float>,
                  0,
                  0,
                  raised(part.own + slack_of(part.size, dimension) + dropped),
                  static_cast<float>(part.spread),
                  raised(part.weight),
                  raised(part.square)};
  if (!scaled.is_in_range || scaled.is_tiny()) return terms;
  terms.scale = static_cast<float>(scaled.scale);
  terms.residual = raised(scaled.residual / scaled.scale);
  terms.length = raised(scaled.length / scaled.scale);
  return terms;
}

ISOKERN_INLINE QueryTerms terms_of(const Scaled& scaled, const QueryPart& part, float threshold) {
  const double residual = scaled.residual + (scaled.is_tiny() ? scaled.length : 0);
  return {scaled.is_tiny() ? 0 : static_cast<float>(scaled.scale),
          raised(residual + least_factor),
          scaled.is_in_range ? raised(scaled.length + least_factor) : backend::not_a_number<float>,
          threshold,
          raised(part.own),
          static_cast<float>(part.spread),
          static_cast<float>(part.extra),
          raised(part.square)};
}

template <class Space, class Formula, class T>
struct EncodeItems {
  using Encode = Encoder<Space, typename Formula::Features, T, false>;
  static constexpr int registers = 64 * Formula::Features::count;
  static constexpr bool fuses = true;

  Encode encode;
  ItemCodes to;
  ItemRange range;
  std::int64_t first_slot;

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, std::int64_t thread) const {
    // The last item also fills the rest of its tile.
    const std::int64_t position = thread / Encode::threads;
    const Encoded item =
        encode(team, backend::min(range.row(position), range.size - 1), first_slot + position);
    if (thread % Encode::threads != 0) return;
    const ItemPart part = Formula::item_part(item.side);
    const auto terms = backend::bit_cast<backend::Pack<float, ItemCodes::members>>(
        terms_of(Scaled::of<Formula>(item, part, item.side.log_weight), part, item.side.dimension));
    ISOKERN_UNROLL
    for (int member = 0; member < ItemCodes::members; ++member)
      *to.term(member, first_slot + position) = terms[member];
  }
};

template <class Space, class Formula>
struct EncodeQueries {
  using Encode = Encoder<Space, typename Formula::Features, double, true>;
  static constexpr int registers = 128;
  static constexpr bool fuses = true;

  Encode encode;
  QueryGroup group;

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, std::int64_t thread) const {
    const auto slot = static_cast<int>(thread / Encode::threads);
    const Encoded query = encode(team, backend::min(slot, group.count - 1), slot);
    if (thread % Encode::threads != 0) return;
    if (slot >= group.count) {
      group.terms[slot] = {0, 0, 0, backend::infinity<float>, 0, 1, 0, 0};
      return;
    }
    const QueryPart part = Formula::query_part(query.side);
    QueryState& state = group.states[slot];
    state.constant = part.constant;
    state.slack = slack_of(part.size, query.side.dimension);
    group.terms[slot] = terms_of(Scaled::of<Formula>(query, part, 0), part, state.level());
  }
};

}  // namespace

template <class Space, class T>
void encode_items(const Space& exec, FormulaId formula, const Rows<T>& items,
                  const ItemRange& range, const Frame& frame, const ItemCodes& to,
                  std::int64_t first_tile) {
  Formulas::on_host(formula, [&](auto chosen) {
    if constexpr (has_features<decltype(chosen)>) {
      using Kernel = EncodeItems<Space, decltype(chosen), T>;
      backend::for_each(exec, "isokern::search::encode_items",
                        range.positions() * Kernel::Encode::threads,
                        Kernel{{items, frame, to.codes}, to, range, first_tile * tile_rows});
    }
  });
}

template <class Space>
void encode_queries(const Space& exec, const QueryGroup& queries, const Frame& frame) {
  Formulas::on_host(queries.formula, [&](auto chosen) {
    if constexpr (has_features<decltype(chosen)>) {
      using Kernel = EncodeQueries<Space, decltype(chosen)>;
      backend::for_each(
          exec, "isokern::search::encode_queries",
          queries.codes.planes.columns / queries.codes.words * Kernel::Encode::threads,
          Kernel{{queries.rows, frame, queries.codes}, queries});
    }
  });
}

#define ISOKERN_INSTANTIATE(Space, T)                                                   \
  template void encode_items(const Space&, FormulaId, const Rows<T>&, const ItemRange&, \
                             const Frame&, const ItemCodes&, std::int64_t);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE
#define ISOKERN_INSTANTIATE(Space) \
  template void encode_queries(const Space&, const QueryGroup&, const Frame&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search

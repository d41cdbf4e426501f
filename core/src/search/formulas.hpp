// Every score and metric. A formula is a struct with
//   id                         what chooses it
//   Summand, key()             the exact score, from sums over the dimensions
//   Features, Bound,           an upper bound on that, from an inner product
//   item_part(), query_part()
#pragma once

#include "core/src/common/formula_list.hpp"
#include "core/src/search/formulas/diagonal.hpp"
#include "core/src/search/formulas/isotropic.hpp"
#include "core/src/search/formulas/vectors.hpp"

namespace isokern::detail::search {

template <class... More>
using IsotropicAnd = FormulaList<Overlap<Score::overlap>, Overlap<Score::codec>, Posterior,
                                 Wasserstein, Kl, ReverseKl, More...>;

using IsotropicFormulas = IsotropicAnd<>;
using Formulas = IsotropicAnd<DiagonalOverlap<Score::overlap>, DiagonalOverlap<Score::codec>,
                              DiagonalWasserstein, DiagonalKl<Score::kl>,
                              DiagonalKl<Score::reverse_kl>, InnerProduct, Cosine, SquaredL2>;

template <class Formula>
inline constexpr bool has_features = !std::is_void_v<typename Formula::Features>;

/// For each dimension; 0 for a formula that has none.
inline int features_of(FormulaId id) {
  return Formulas::get(id, 0, [](auto formula) {
    int count = 0;
    if constexpr (has_features<decltype(formula)>) count = decltype(formula)::Features::count;
    return count;
  });
}

inline bool is_diagonal(FormulaId id) {
  return Formulas::get(id, false,
                       [](auto formula) { return decltype(formula)::Summand::is_diagonal; });
}

/// Keys fall where distances rise. The subtraction keeps a distance of 0 positive.
template <class T>
ISOKERN_INLINE T reported_score(FormulaId id, double key) {
  return static_cast<T>(id == SquaredL2::id ? 0 - key : key);
}

}  // namespace isokern::detail::search

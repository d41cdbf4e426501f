// Keeps an index's codes up to date with its items, and with the formula in use.
#pragma once

#include <optional>

#include "core/src/search/screen/screens.hpp"
#include "core/src/search/store/item_store.hpp"

namespace isokern::detail::search {

template <class Space, class T>
class CodeCache {
 public:
  /// Making codes takes as long as scoring a few queries, so it waits for a batch, or for a second
  /// search by the same formula.
  bool is_worth_using(FormulaId formula, bool is_batch) {
    const bool is_worth = is_batch || formula == last_asked_ || formula == formula_;
    last_asked_ = formula;
    return is_worth;
  }

  /// It is found again when the index has doubled, so it follows items that drift.
  const Frame& frame(const Space& exec, const ItemStore<Space, T>& store, FormulaId formula) {
    if (store.version() != version_ || store.size() >= 2 * framed_) {
      find_frame(exec, store.rows(), store.size(), formula == Cosine::id, store.frame());
      version_ = store.version();
      framed_ = store.size();
      encoded_ = 0;
    }
    return store.frame();
  }

  const ItemCodes& codes(const Space& exec, const ItemStore<Space, T>& store, FormulaId formula) {
    frame(exec, store, formula);
    if (formula != formula_) encoded_ = 0;
    formula_ = formula;
    if (encoded_ < store.size()) {
      const auto first = static_cast<int>(encoded_ / tile_rows);
      const ItemRange added{store.size(), nullptr, first, store.tiles() - first};
      encode_items(exec, formula, store.rows(), added, store.frame(), store.codes(), first);
      encoded_ = store.size();
    }
    return store.codes();
  }

 private:
  std::optional<FormulaId> last_asked_;
  std::optional<FormulaId> formula_;
  std::int64_t version_ = 0;
  /// The index's size when the frame was found, and when codes were last made.
  std::int64_t framed_ = 0;
  std::int64_t encoded_ = 0;
};

}  // namespace isokern::detail::search

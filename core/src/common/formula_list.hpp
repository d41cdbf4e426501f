#pragma once

#include "backends/kernel.hpp"

namespace isokern::detail {

/// The formulas that an option chooses among. Each has the option's value as its `id`.
template <class... Formulas>
struct FormulaList {
  template <class Id>
  static bool has(Id id) {
    return ((id == Formulas::id) || ...);
  }

  /// Calls use(formula) with the one that has this id.
  template <class Id, class Use>
  ISOKERN_INLINE static void with(Id id, const Use& use) {
    ((id == Formulas::id ? use(Formulas{}) : void()), ...);
  }

  /// The same for code that runs on the host alone.
  template <class Id, class Use>
  static void on_host(Id id, const Use& use) {
    ((id == Formulas::id ? use(Formulas{}) : void()), ...);
  }

  /// Returns get(formula) on the host, or `otherwise` if none has this id.
  template <class Id, class Value, class Get>
  static Value get(Id id, Value otherwise, const Get& get) {
    ((id == Formulas::id ? void(otherwise = get(Formulas{})) : void()), ...);
    return otherwise;
  }
};

}  // namespace isokern::detail

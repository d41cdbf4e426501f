#include "core/src/search/parameters.hpp"

#include "core/src/common/fetch.hpp"
#include "core/src/search/formulas.hpp"

namespace isokern::detail::search {
namespace {

template <class T>
struct IsNotFinite {
  Vector<const T> values;

  ISOKERN_INLINE bool operator()(std::int64_t k) const { return !backend::is_finite(values[k]); }
};

/// The elements in row-major order, from those of `first_row` on.
template <class T>
struct BatchElements {
  Batch<T> batch;
  std::int64_t first_row;

  ISOKERN_INLINE Moments<T> operator[](std::int64_t at) const {
    return Moments<T>::at(batch, first_row + at / batch.centres.columns,
                          at % batch.centres.columns);
  }
  ISOKERN_INLINE bool operator()(std::int64_t at) const {
    return !(*this)[at].is_valid() ||
           (at % batch.centres.columns == 0 &&
            lacks_direction(batch, first_row + at / batch.centres.columns));
  }
};

template <class T>
Vector<const T> row_of(const Matrix<const T>& matrix, std::int64_t row) {
  return {&matrix(row, 0), matrix.columns, matrix.column_stride};
}

}  // namespace

void check_score(const Call& call, Score score) {
  if (static_cast<int>(score) < 0 || !IsotropicFormulas::has(formula_id(score)))
    call.fail("options.score", "is " + std::to_string(static_cast<int>(score)), "a Score");
}

const char* valid_spread_text(Form form) {
  return form == Form::natural ? "a finite value below 0" : "a finite value above 0";
}

template <class Space, class T>
std::string Parameters<Space, T>::centres_name() const {
  if (batch.kind != RowKind::gaussians) return role == Role::queries ? "queries" : "vectors";
  return std::string(role == Role::queries ? "query_" : "") +
         (batch.form == Form::natural ? "b" : "means");
}

template <class Space, class T>
std::string Parameters<Space, T>::spreads_name() const {
  return std::string(role == Role::queries ? "query_" : "") +
         (batch.form == Form::natural ? "a" : "variances");
}

template <class Space, class T>
void Parameters<Space, T>::check_shapes(std::int64_t dimension, Arguments outputs) const {
  const std::int64_t rows = batch.centres.rows;
  const std::string of_centres = centres_name();
  const std::string of_spreads = spreads_name();
  const bool is_diagonal = batch.variances == Variances::diagonal;
  const Argument centres(of_centres.c_str(), batch.centres);
  const Argument spreads =
      is_diagonal
          ? Argument(of_spreads.c_str(), batch.spreads)
          : Argument(of_spreads.c_str(), Vector<const T>{batch.spreads.data, batch.spreads.rows,
                                                         batch.spreads.row_stride});
  const Argument weights("log_weights", batch.log_weights);
  if (dimension == 0) call.fail(of_centres, "has 0 columns", "at least 1");
  call.check_extents(centres, rows, dimension, "the index's dimension");
  const char* const each = role == Role::queries ? "one for each query" : "one for each item";
  if (is_diagonal) {
    call.check_extents(spreads, rows, dimension, "one for each mean");
  } else if (batch.kind == RowKind::gaussians) {
    call.check_extents(spreads, rows, each);
  }
  if (batch.has_weights) call.check_extents(weights, rows, each);
  call.check_separate(outputs, Arguments{centres, spreads, weights});
}

template <class Space, class T>
void Parameters<Space, T>::check_moments() const {
  const std::int64_t columns = batch.centres.columns;
  const First bad = find_first(exec, "isokern::search::find_invalid", batch.centres.rows * columns,
                               BatchElements<T>{batch, 0});
  if (bad.found()) fail_at(bad.position / columns);
}

template <class Space, class T>
void Parameters<Space, T>::check_finite(const std::string& prefix,
                                        const Vector<const T>& values) const {
  const First bad =
      find_first(exec, "isokern::search::find_invalid", values.size, IsNotFinite<T>{values});
  if (!bad.found()) return;
  call.fail(prefix + std::to_string(bad.position) + ")",
            "is " + to_text(fetch_element(exec, values, bad.position)), "a finite value");
}

template <class Space, class T>
void Parameters<Space, T>::fail_at(std::int64_t row) const {
  const std::string at = "(" + std::to_string(first_row + row);
  const BatchElements<T> elements{batch, row};
  const First bad =
      find_first(exec, "isokern::search::find_invalid", batch.centres.columns, elements);
  if (!bad.found()) {
    call.fail("log_weights" + at + ")",
              "is " + to_text(fetch_element(exec, batch.log_weights, row)),
              "a finite value or -inf");
  }
  if (fetch_element(exec, elements, bad.position).is_valid()) {
    call.fail(centres_name() + at + ")",
              std::is_same_v<T, float> ? "is all zeros" : "has no value of 1e-150 or more",
              "a vector with a direction, since the metric is cosine");
  }
  const std::string column = ", " + std::to_string(bad.position) + ")";
  if (!fetch_element(exec, elements, bad.position).has_valid_variance()) {
    const T spread = fetch_element(exec, row_of(batch.spreads, row), bad.position);
    call.fail(spreads_name() + at + (batch.variances == Variances::diagonal ? column : ")"),
              "is " + to_text(spread),
              spread < 0 && batch.form == Form::natural && backend::is_finite(spread)
                  ? "a value whose variance, -1 / 2a, is finite"
                  : valid_spread_text(batch.form));
  }
  const T centre = fetch_element(exec, row_of(batch.centres, row), bad.position);
  call.fail(centres_name() + at + column, "is " + to_text(centre),
            !backend::is_finite(centre)        ? "a finite value"
            : batch.kind == RowKind::gaussians ? "a value whose mean, -b / 2a, is finite"
                                               : "a value within 1e150 of 0");
}

#define ISOKERN_INSTANTIATE(Space, T) template struct Parameters<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search

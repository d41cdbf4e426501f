#include "core/src/network/samples.hpp"

#include "backends/runtime/buffer.hpp"
#include "core/src/common/clear.hpp"
#include "core/src/common/fetch.hpp"
#include "core/src/network/ordered_join.hpp"

namespace isokern::detail::network {
namespace {

/// The values in row-major order.
template <class T>
struct SampleValues {
  Matrix<const T> values;
  Column kind;
  int classes = 0;

  ISOKERN_INLINE T operator[](std::int64_t at) const {
    return values(at / values.columns, at % values.columns);
  }
  ISOKERN_INLINE bool operator()(std::int64_t at) const {
    const T value = (*this)[at];
    if (classes > 0) return category_of(value, classes) < 0;
    return !backend::is_finite(value) && !(kind == Column::input && backend::is_nan(value));
  }
};

template <class Space, class T>
void check_all(const Space& exec, const Call& call, const char* name, const SampleValues<T>& all,
               const std::string& expected) {
  const std::int64_t columns = all.values.columns;
  const First bad =
      find_first(exec, "isokern::network::find_invalid", all.values.rows * columns, all);
  if (!bad.found()) return;
  call.fail(name + position_text({bad.position / columns, bad.position % columns}),
            "is " + to_text(fetch_element(exec, all, bad.position)), expected);
}

struct ColumnSummary {
  double low = backend::infinity<double>;
  double high = -backend::infinity<double>;
  /// Over the number of rows, so that it stays finite.
  double sum = 0;
  double present = 0;

  ISOKERN_INLINE void join(const ColumnSummary& other) {
    *this = {backend::min(low, other.low), backend::max(high, other.high), sum + other.sum,
             present + other.present};
  }
};

/// A team to a column.
template <class Space, class T>
struct FindRanges {
  using Team = backend::Team<Space>;
  using Scratch = OrderedJoin<Space, ColumnSummary>;

  StackedRows<T> rows;
  RowOrder order;
  ColumnRange unscaled;
  bool scales;
  ColumnRange* ranges;

  ISOKERN_INLINE void operator()(const Team& team, Scratch& join) const {
    const auto count = static_cast<double>(order.count);
    ColumnSummary all = join(team, order.count, [&](ColumnSummary& own, std::int64_t n) {
      const double value = rows(order[n], team.index());
      if (!backend::is_nan(value)) own.join({value, value, value / count, 1});
    });
    if (team.rank() != 0) return;
    if (all.present == 0) all = {0, 0, 0, 0};
    const double mean =
        all.present > 0
            ? backend::min(backend::max(all.sum * (count / all.present), all.low), all.high)
            : 0;
    ranges[team.index()] = {scales ? all.low : unscaled.low, scales ? all.high : unscaled.high,
                            mean, all.present < count};
  }
};

template <class T>
struct ScaleColumns {
  StackedRows<T> rows;
  RowOrder order;
  Column kind;
  const ColumnRange* ranges;
  T* to;
  std::int64_t pitch;

  ISOKERN_INLINE void operator()(std::int64_t at) const {
    const std::int64_t column = at / pitch;
    const std::int64_t n = at % pitch;
    to[at] = column == rows.first.columns ? 1
             : n < order.count            ? scaled<T>(rows(order[n], column), ranges[column], kind)
                                          : 0;
  }
};

template <class T>
struct ScaleLines {
  StackedRows<T> rows;
  std::int64_t first;
  const ColumnRange* ranges;
  Matrix<T> to;

  ISOKERN_INLINE void operator()(std::int64_t at) const {
    const std::int64_t column = at % to.columns;
    const bool is_real = column < rows.first.columns;
    const T value = is_real ? rows(first + at / to.columns, column) : 0;
    to.data[at] =
        is_real && ranges != nullptr ? scaled<T>(value, ranges[column], Column::input) : value;
  }
};

template <class T>
struct SquaresAboutMeans {
  using Result = Total;
  Matrix<T> targets;
  RowOrder order;
  const ColumnRange* ranges;

  ISOKERN_INLINE Total operator()(backend::Share share) const {
    Total sum;
    for (std::int64_t at = share.first; at < share.last; at += share.step) {
      const ColumnRange& range = ranges[at / order.count];
      const double offset =
          scaled<T>(targets(order[at % order.count], at / order.count), range, Column::target) -
          scaled<T>(range.mean, range, Column::target);
      sum.value += offset * offset;
    }
    return sum;
  }
};

}  // namespace

template <class Space, class T>
void SampleKernels<Space, T>::check_values(const Call& call, const char* name,
                                           const Matrix<const T>& values, Column kind) const {
  check_all(exec, call, name, SampleValues<T>{values, kind},
            kind == Column::input ? "a finite value, or NaN if it is missing"
                                  : "a finite value, since a target cannot be missing");
}

template <class Space, class T>
void SampleKernels<Space, T>::check_classes(const Call& call, const char* name,
                                            const Matrix<const T>& values, int classes) const {
  check_all(exec, call, name, SampleValues<T>{values, Column::target, classes},
            "the number of a class, from 0 to " + std::to_string(classes - 1));
}

template <class Space, class T>
std::vector<ColumnRange> SampleKernels<Space, T>::find_ranges(const StackedRows<T>& rows,
                                                              RowOrder order, Column kind,
                                                              bool scales,
                                                              ColumnRange* ranges) const {
  const ColumnRange unscaled{kind == Column::input ? -1.0 : 0.0, 1};
  // Their padding goes to the host too.
  clear(exec, reinterpret_cast<unsigned char*>(ranges),
        rows.first.columns * std::int64_t{sizeof(ColumnRange)});
  backend::for_each_team(exec, "isokern::network::find_ranges", rows.first.columns,
                         FindRanges<Space, T>{rows, order, unscaled, scales, ranges});
  return backend::Transfer<Space>::to_host(exec, ranges, rows.first.columns);
}

template <class Space, class T>
void SampleKernels<Space, T>::scale(const StackedRows<T>& rows, RowOrder order, Column kind,
                                    const ColumnRange* ranges, T* to, std::int64_t pitch) const {
  backend::for_each(exec, "isokern::network::scale_columns",
                    (rows.first.columns + (kind == Column::input ? 1 : 0)) * pitch,
                    ScaleColumns<T>{rows, order, kind, ranges, to, pitch});
}

template <class Space, class T>
void SampleKernels<Space, T>::scale_lines(const StackedRows<T>& rows, std::int64_t first,
                                          const ColumnRange* ranges, const Matrix<T>& to) const {
  backend::for_each(exec, "isokern::network::scale_lines", to.rows * to.columns,
                    ScaleLines<T>{rows, first, ranges, to});
}

template <class Space, class T>
double SampleKernels<Space, T>::constant_error(const Matrix<T>& targets, RowOrder order,
                                               const ColumnRange* ranges) const {
  const std::int64_t count = order.count * targets.columns;
  const Total squares =
      backend::ordered_reduce(exec, "isokern::network::constant_error", count, sizeof(T),
                              SquaresAboutMeans<T>{targets, order, ranges});
  return std::sqrt(squares.value / static_cast<double>(count));
}

#define ISOKERN_INSTANTIATE(Space, T) template struct SampleKernels<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::network

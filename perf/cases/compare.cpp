#include "isokern/compare.hpp"

#include <stdexcept>

#include "perf/bench.hpp"
#include "perf/data.hpp"
#include "perf/peers/armadillo_peer.hpp"

namespace isokern::perf {
namespace {

/// Two matrices whose elements are all close under every rule below, though few are equal.
class Pair {
 public:
  static constexpr double abs = 1e-6;
  static constexpr double rel = 1e-5;
  static constexpr int ulps = 16;
  static constexpr float far_off = 8;

  /// `actual` is LayoutLeft, and so is `expected` unless they are crossed.
  Pair(std::int64_t rows, std::int64_t columns, bool is_crossed = false)
      : rows_(rows), columns_(columns), is_crossed_(is_crossed) {}

  /// Makes every `spoil_step`-th element of `actual` far off, from `spoil_first` on in memory.
  void prepare(std::int64_t spoil_first = 0, std::int64_t spoil_step = 0) {
    const std::int64_t rows = rows_;
    const std::int64_t row_stride = is_crossed_ ? columns_ : 1;
    const std::int64_t column_stride = is_crossed_ ? 1 : rows_;
    if (actual_.size() == 0) {
      actual_ = Floats(size());
      expected_ = Floats(size());
    }
    float* actual = actual_.data();
    float* expected = expected_.data();
    for_all(
        size(), KOKKOS_LAMBDA(std::int64_t i) {
          const float value = 2 * random_unit(1, i) - 1;
          const bool is_spoilt =
              spoil_step > 0 && i >= spoil_first && (i - spoil_first) % spoil_step == 0;
          expected[i % rows * row_stride + i / rows * column_stride] = value;
          actual[i] = is_spoilt ? far_off : value + value * 4e-7F * (2 * random_unit(2, i) - 1);
        });
  }

  std::int64_t size() const { return rows_ * columns_; }
  double bytes() const { return 2.0 * sizeof(float) * static_cast<double>(size()); }

  bool verdict(const Tolerance& tolerance) const {
    return approx_equal(ExecutionSpace(), actual(), expected(), tolerance);
  }
  CompareReport<float> report(const Tolerance& tolerance) const {
    return compare(ExecutionSpace(), actual(), expected(), tolerance);
  }
  bool armadillo_verdict() const {
    return armadillo_approx_equal(actual_.data(), expected_.data(), size(), abs, rel);
  }

  /// Whether the largest difference is what a plain loop finds.
  bool has_largest(double difference) const {
    const auto x = actual();
    const auto y = expected();
    const std::int64_t rows = rows_;
    const double excess = sum_of(
        size(), KOKKOS_LAMBDA(std::int64_t i) {
          const double found = std::fabs(double{x(i % rows, i / rows)} - y(i % rows, i / rows));
          return found > difference ? -HUGE_VAL : found == difference ? 1.0 : 0.0;
        });
    return excess > 0;
  }

 private:
  using Strided = Floats::View<float**, Kokkos::LayoutStride>;

  Strided actual() const { return actual_.matrix<Kokkos::LayoutLeft>(rows_, columns_); }
  Strided expected() const {
    if (is_crossed_) return expected_.matrix<Kokkos::LayoutRight>(rows_, columns_);
    return expected_.matrix<Kokkos::LayoutLeft>(rows_, columns_);
  }

  std::int64_t rows_;
  std::int64_t columns_;
  bool is_crossed_;
  Floats actual_{0};
  Floats expected_{0};
};

void equal_case(Bench& bench, const std::string& name, Pair& pair, const Tolerance& tolerance) {
  bool is_equal = false;
  // A verdict of "equal" proves little, so the check also spoils the last element.
  const auto check = [&] {
    pair.prepare(pair.size() - 1, 1);
    return is_equal && !pair.verdict(tolerance);
  };
  Case work{name,
            Traffic::read,
            pair.bytes(),
            [&] { pair.prepare(); },
            [&] { is_equal = pair.verdict(tolerance); },
            check};
  if (!on_gpu && has_armadillo() && name == "compare.equal/either") {
    work.peer = "Armadillo";
    work.time_peer = [&] {
      pair.prepare();
      return bench.time([&] {
        if (!pair.armadillo_verdict()) throw std::logic_error("Armadillo found a mismatch");
      });
    };
  }
  bench.run(work);
}

void report_case(Bench& bench, const std::string& name, Pair& pair, std::int64_t spoil_step = 0,
                 const Tolerance& tolerance = Tolerance::either(Pair::abs, Pair::rel)) {
  CompareReport<float> report;
  const std::int64_t mismatches = spoil_step == 0 ? 0 : (pair.size() - 1) / spoil_step + 1;
  bench.run({name, Traffic::read, pair.bytes(), [&] { pair.prepare(0, spoil_step); },
             [&] { report = pair.report(tolerance); },
             [&] {
               return report.mismatches == mismatches &&
                      pair.has_largest(report.largest_absolute.value);
             }});
}

void matched_cases(Bench& bench, std::int64_t rows, std::int64_t columns) {
  Pair pair(rows, columns);
  for (const Tolerance& tolerance :
       {Tolerance::absolute(Pair::abs), Tolerance::relative(Pair::rel),
        Tolerance::either(Pair::abs, Pair::rel), Tolerance::both(Pair::abs, Pair::rel),
        Tolerance::numpy(Pair::abs, Pair::rel), Tolerance::ulp(Pair::ulps), Tolerance()}) {
    equal_case(bench, std::string("compare.equal/") + name_of(tolerance.rule), pair, tolerance);
  }
  bool is_equal = true;
  bench.run({"compare.early", Traffic::read, 0, [&] { pair.prepare(0, rows); },
             [&] { is_equal = pair.verdict({}); }, [&] { return !is_equal; }});
  report_case(bench, "compare.report", pair);
  report_case(bench, "compare.report.automatic", pair, 0, Tolerance());
  report_case(bench, "compare.report.rare_mismatches", pair, 100'003);
  report_case(bench, "compare.report.all_mismatch", pair, 1);
}

void other_layout_cases(Bench& bench, const std::string& suffix, Pair pair) {
  equal_case(bench, "compare.equal" + suffix, pair, Tolerance::either(Pair::abs, Pair::rel));
  report_case(bench, "compare.report" + suffix, pair);
}

}  // namespace

void run_compare_cases(Bench& bench) {
  constexpr std::int64_t rows = 16384;
  constexpr std::int64_t columns = scaled(32768);
  matched_cases(bench, rows, columns);
  other_layout_cases(bench, ".crossed", Pair(rows, columns, true));
  other_layout_cases(bench, ".odd", Pair(rows - 1, columns + 1));
  other_layout_cases(bench, ".odd_crossed", Pair(rows - 1, columns + 1, true));
}

}  // namespace isokern::perf

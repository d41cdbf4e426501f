#include "isokern/jobs/arrays.hpp"

#include "backends/runtime/buffer.hpp"
#include "backends/runtime/faults.hpp"
#include "io/src/common/shapes.hpp"
#include "isokern/compare.hpp"

namespace isokern::jobs {
namespace {

Tolerance rule_and_bounds_of(const ToleranceChoice& choice) {
  constexpr const char* function = "isokern::jobs::tolerance_of";
  const double abs = choice.abs.value_or(Tolerance::default_abs);
  const double rel = choice.rel.value_or(Tolerance::default_rel);
  if (choice.ulps && (choice.rel || !choice.rule.empty()))
    throw Error(function, "ulps",
                " is given with a rule or a relative tolerance; expected neither");
  if (choice.ulps) return Tolerance::ulp(*choice.ulps, choice.abs.value_or(0));
  if (choice.rule == "both") return Tolerance::both(abs, rel);
  if (choice.rule == "numpy") return Tolerance::numpy(abs, rel);
  if (choice.rule == "either") return Tolerance::either(abs, rel);
  if (!choice.rule.empty())
    throw Error(function, "rule", " is unknown; expected either, both or numpy");
  if (choice.abs) return choice.rel ? Tolerance::either(abs, rel) : Tolerance::absolute(abs);
  return choice.rel ? Tolerance::relative(rel) : Tolerance();
}

}  // namespace

Tolerance tolerance_of(const ToleranceChoice& choice) {
  const Tolerance tolerance = rule_and_bounds_of(choice);
  return choice.equal_nan ? tolerance.with_equal_nan() : tolerance;
}

// An array's rank is known only at run time, so this goes past the front end that takes Views.
template <class T>
CompareReport<T> compare_arrays(const io::HostArray& actual, const io::HostArray& expected,
                                const Tolerance& tolerance) {
  backend::check_kokkos_runs("jobs::compare_arrays");
  std::vector<backend::Buffer<T>> copies;
  const auto reachable = [&](const char* name, const io::HostArray& array) {
    const auto* values = std::get_if<std::vector<T>>(&array.values);
    // Arrays of different shapes are not read.
    const bool is_read = actual.shape == expected.shape;
    if (array.shape.size() > detail::max_rank) {
      throw Error("isokern::jobs::compare_arrays", name,
                  " has " + std::to_string(array.shape.size()) + " dimensions; expected at most " +
                      std::to_string(detail::max_rank));
    }
    if (values == nullptr || (is_read && !io::detail::fills_its_shape(array)))
      throw Error("isokern::jobs::compare_arrays", name, " does not fill its shape with this type");
    detail::Field<const void> found{
        values->data(), sizeof(T), {static_cast<int>(array.shape.size())}};
    std::int64_t stride = 1;
    for (int step = 0; step < found.shape.rank; ++step) {
      const int d = array.is_column_major ? step : found.shape.rank - 1 - step;
      found.shape.extents[d] = array.shape[d];
      found.shape.strides[d] = std::exchange(stride, stride * array.shape[d]);
    }
    if (!Kokkos::SpaceAccessibility<ExecutionSpace, Kokkos::HostSpace>::accessible)
      found.data = copies.emplace_back(*values).data();
    return found;
  };
  namespace compare = detail::compare;
  return compare::typed_report<T>(compare::Compare<ExecutionSpace>::report(
      ExecutionSpace(), {reachable("actual", actual), reachable("expected", expected),
                         compare::element_kind<T>(), tolerance}));
}

#define ISOKERN_COMPARE(T)                                                             \
  template CompareReport<T> compare_arrays(const io::HostArray&, const io::HostArray&, \
                                           const Tolerance&)
ISOKERN_COMPARE(float);
ISOKERN_COMPARE(double);
ISOKERN_COMPARE(std::complex<float>);
ISOKERN_COMPARE(std::complex<double>);
ISOKERN_COMPARE(std::int8_t);
ISOKERN_COMPARE(std::int16_t);
ISOKERN_COMPARE(std::int32_t);
ISOKERN_COMPARE(std::int64_t);
ISOKERN_COMPARE(std::uint8_t);
ISOKERN_COMPARE(std::uint16_t);
ISOKERN_COMPARE(std::uint32_t);
ISOKERN_COMPARE(std::uint64_t);

}  // namespace isokern::jobs

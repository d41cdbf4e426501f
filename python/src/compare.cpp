#include "isokern/compare.hpp"

#include <sstream>

#include <nanobind/stl/complex.h>

#include "isokern/jobs/arrays.hpp"
#include "python/src/bindings.hpp"
#include "python/src/call.hpp"
#include "python/src/options.hpp"

namespace isokern::python {
namespace {

Tolerance tolerance_in(const Options& options) {
  jobs::ToleranceChoice choice;
  options.read("atol", choice.abs);
  options.read("rtol", choice.rel);
  options.read("ulps", choice.ulps);
  options.read("equal_nan", choice.equal_nan);
  options.read("rule", choice.rule);
  return jobs::tolerance_of(choice);
}

/// Takes off what the Views were padded with.
template <class T>
void restore_ranks(CompareReport<T>& report, std::size_t actual, std::size_t expected) {
  report.actual_shape.resize(actual);
  report.expected_shape.resize(expected);
  if (report.first_mismatch) report.first_mismatch->position.resize(actual);
  for (Coordinates* position : {&report.largest_absolute.position, &report.largest_ulps.position,
                                &report.largest_relative.position})
    position->resize(std::min(position->size(), actual));
}

template <class T>
nb::tuple fields_of(const CompareReport<T>& report) {
  const auto pair_of = [](const auto& largest) {
    return nb::make_tuple(largest.value, nb::tuple(nb::cast(largest.position)));
  };
  nb::object mismatch = nb::none();
  if (const auto& first = report.first_mismatch)
    mismatch = nb::make_tuple(nb::tuple(nb::cast(first->position)), first->actual, first->expected);
  std::ostringstream text;
  text << report;
  return nb::make_tuple(
      report.equal(), report.elements, report.mismatches, mismatch,
      nb::make_tuple(pair_of(report.largest_absolute), pair_of(report.largest_relative),
                     pair_of(report.largest_ulps)),
      text.str());
}

template <class Actual, class Expected>
nb::tuple report_on(const Input& actual, const Input& expected, const Tolerance& tolerance) {
  CompareReport<std::conditional_t<std::is_same_v<Actual, Expected>, Actual, double>> report;
  // Padded, the shapes 3 and 3 x 1 would pass for the same.
  if (actual.ndim() == expected.ndim()) {
    Call::run({static_cast<double>(actual.size())}, [&](Call& call) {
      report = compare(backend::exec(), call.read<Actual, any_rank>(actual),
                       call.read<Expected, any_rank>(expected), tolerance);
    });
  } else {
    report.actual_shape.assign(actual.shape_ptr(), actual.shape_ptr() + actual.ndim());
    report.expected_shape.assign(expected.shape_ptr(), expected.shape_ptr() + expected.ndim());
  }
  restore_ranks(report, actual.ndim(), expected.ndim());
  return fields_of(report);
}

nb::tuple compare_arrays(const nb::dict& options, const Input& actual, const Input& expected) {
  const Tolerance tolerance = tolerance_in(Options(options));
  if (holds<float>(actual.dtype()) && holds<double>(expected.dtype()))
    return report_on<float, double>(actual, expected, tolerance);
  if (holds<double>(actual.dtype()) && holds<float>(expected.dtype()))
    return report_on<double, float>(actual, expected, tolerance);
  nb::tuple fields;
  with_number(actual.dtype(), [&](auto type) {
    fields = report_on<decltype(type), decltype(type)>(actual, expected, tolerance);
  });
  return fields;
}

}  // namespace

void bind_compare(nb::module_& module) { module.def("compare", compare_arrays); }

}  // namespace isokern::python

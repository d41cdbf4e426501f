#include "cli/commands/commands.hpp"
#include "cli/support/in_terms_of.hpp"
#include "cli/support/json.hpp"
#include "isokern/io/npy.hpp"

namespace isokern::cli {
namespace {

void unify_types(const CompareArguments& arguments, io::HostArray& actual,
                 io::HostArray& expected) {
  const std::string types = arguments.actual + " holds " + actual.stored_type + " and " +
                            arguments.expected + " holds " + expected.stored_type;
  const bool is_real = actual.stored_type == "float32" || actual.stored_type == "float64";
  if (arguments.tolerance.ulps && !(is_real && actual.stored_type == expected.stored_type)) {
    throw Error(types + "; --ulp needs float32 in both, or float64 in both");
  }
  if (actual.shape != expected.shape) {
    // No value will be read, so their types cannot clash.
    for (io::HostArray* array : {&actual, &expected}) array->values = std::vector<float>();
  } else if (!io::to_common_type(actual, expected)) {
    throw Error(types + "; no one type holds the values of both exactly");
  }
}

template <class Value>
Json to_json(const LargestDifference<Value>& largest) {
  return {{"value", json_number(largest.value)}, {"position", largest.position}};
}

Json to_json(const NonFiniteCounts& counts) {
  return {{"nan", counts.nan}, {"infinite", counts.infinite}};
}

Json to_json(const Tolerance& tolerance) {
  return {{"rule", name_of(tolerance.rule)},
          {"abs", json_number(tolerance.abs)},
          {"rel", json_number(tolerance.rel)},
          {"ulps", tolerance.ulps},
          {"equal_nan", tolerance.equal_nan}};
}

Json to_json(const CompareSummary& summary, const Json& first_mismatch,
             const Json& largest_absolute) {
  return {{"equal", summary.equal()},
          {"same_shape", summary.same_shape()},
          {"actual_shape", summary.actual_shape},
          {"expected_shape", summary.expected_shape},
          {"tolerance", to_json(summary.tolerance)},
          {"elements", summary.elements},
          {"mismatches", summary.mismatches},
          {"first_mismatch", first_mismatch},
          {"largest_absolute", largest_absolute},
          {"largest_relative", to_json(summary.largest_relative)},
          {"largest_ulps",
           summary.tolerance.rule == Rule::ulp ? to_json(summary.largest_ulps) : Json()},
          {"in_actual", to_json(summary.in_actual)},
          {"in_expected", to_json(summary.in_expected)}};
}

template <class T>
Json to_json(const std::optional<Mismatch<T>>& first) {
  if (!first) return nullptr;
  return {{"position", first->position},
          {"actual", json_number(first->actual)},
          {"expected", json_number(first->expected)}};
}

}  // namespace

ExitStatus run_compare(const CompareArguments& arguments, bool json) {
  const Tolerance tolerance = jobs::tolerance_of(arguments.tolerance);
  io::HostArray actual = io::read_npy(arguments.actual);
  io::HostArray expected = io::read_npy(arguments.expected);
  unify_types(arguments, actual, expected);

  const Runtime runtime;
  return std::visit(
      [&](const auto& values) {
        using T = typename std::decay_t<decltype(values)>::value_type;
        const CompareReport<T> report = in_terms_of(
            {{"actual", arguments.actual + ":"}, {"expected", arguments.expected + ":"}},
            [&] { return jobs::compare_arrays<T>(actual, expected, tolerance); });
        if (json) {
          print_json(
              to_json(report, to_json(report.first_mismatch), to_json(report.largest_absolute)));
        } else {
          std::cout << report;
        }
        return report ? done : differs;
      },
      actual.values);
}

}  // namespace isokern::cli

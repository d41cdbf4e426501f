#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "isokern/compare_report.hpp"
#include "isokern/io/host_array.hpp"

namespace isokern::jobs {

/// A tolerance as a user gives it, part by part.
struct ToleranceChoice {
  std::optional<double> abs{};
  std::optional<double> rel{};
  std::optional<std::int64_t> ulps{};
  /// "either", "both" or "numpy". Without one, the parts that are given tell the rule.
  std::string rule{};
  bool equal_nan = false;
};

Tolerance tolerance_of(const ToleranceChoice& choice);

/// isokern::compare for arrays of rank 0 to 4 that both hold T; io::to_common_type sees to that.
template <class T>
CompareReport<T> compare_arrays(const io::HostArray& actual, const io::HostArray& expected,
                                const Tolerance& tolerance = {});

}  // namespace isokern::jobs

#pragma once

#include "isokern/compare_report.hpp"
#include "isokern/io/host_array.hpp"

namespace isokern::jobs {

/// isokern::compare for arrays of rank 0 to 4 that both hold T; io::to_common_type sees to that.
template <class T>
CompareReport<T> compare_arrays(const io::HostArray& actual, const io::HostArray& expected,
                                const Tolerance& tolerance = {});

}  // namespace isokern::jobs

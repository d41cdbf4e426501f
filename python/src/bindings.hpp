// Each adds a workload to isokern._native. Shapes and types are checked in Python, which also
// makes the arrays for the results.
#pragma once

#include <nanobind/nanobind.h>

namespace isokern::python {

void bind_layout(nanobind::module_& module);
void bind_compare(nanobind::module_& module);
void bind_smooth(nanobind::module_& module);
void bind_search(nanobind::module_& module);
void bind_network(nanobind::module_& module);
void bind_table(nanobind::module_& module);

}  // namespace isokern::python

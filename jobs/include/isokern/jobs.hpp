// Whole jobs on data in host memory, as the isokern program runs them on the backend. Link
// isokern::jobs. These headers need no Kokkos, but it must be running: see isokern::Runtime.
#pragma once

#include "isokern/jobs/arrays.hpp"
#include "isokern/jobs/demo.hpp"
#include "isokern/jobs/image.hpp"
#include "isokern/jobs/index.hpp"
#include "isokern/jobs/table.hpp"
#include "isokern/machine.hpp"

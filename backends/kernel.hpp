// All that kernels are written in. docs/architecture.md walks through one.
#pragma once

#include "backends/kernel/cells.hpp"
#include "backends/kernel/elementary.hpp"
#include "backends/kernel/launch.hpp"
#include "backends/kernel/math.hpp"
#include "backends/kernel/pack.hpp"
#include "backends/kernel/team.hpp"
#include "backends/kernel/thread.hpp"

// Chooses Tuning, Team and Launcher for each space: the generic ones, unless it has its own.
#pragma once

#include "backends/generic/launcher.hpp"
#include "isokern/execution_space.hpp"

#if !ISOKERN_PORTABLE
#include "backends/serial/backend.hpp"
#if defined(ISOKERN_BACKEND_CUDA)
#include "backends/cuda/backend.hpp"
#elif defined(ISOKERN_BACKEND_OPENMP)
#include "backends/openmp/backend.hpp"
#endif
#endif

// Expands MACRO(Space) for every space that this build compiles.
#ifdef ISOKERN_BACKEND_SERIAL
#define ISOKERN_FOR_EACH_SPACE(MACRO) MACRO(ReferenceSpace)
#else
#define ISOKERN_FOR_EACH_SPACE(MACRO) MACRO(ExecutionSpace) MACRO(ReferenceSpace)
#endif

// Given as MACRO above, expands the file's own ISOKERN_INSTANTIATE(Space, T) for float and double.
#define ISOKERN_FOR_REALS(Space) \
  ISOKERN_INSTANTIATE(Space, float) ISOKERN_INSTANTIATE(Space, double)

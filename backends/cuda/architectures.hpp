// What a multiprocessor of each NVIDIA architecture holds, and so how many teams fit on one. This
// needs no CUDA.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>

namespace isokern::backend::cuda {

struct Architecture {
  /// 90 for sm_90.
  int capability;
  int threads;
  int shared_bytes;
};

inline constexpr std::array<Architecture, 13> architectures{{{70, 2048, 96 << 10},
                                                             {75, 1024, 64 << 10},
                                                             {80, 2048, 164 << 10},
                                                             {86, 1536, 100 << 10},
                                                             {87, 1536, 164 << 10},
                                                             {88, 1536, 100 << 10},
                                                             {89, 1536, 100 << 10},
                                                             {90, 2048, 228 << 10},
                                                             {100, 2048, 228 << 10},
                                                             {103, 2048, 228 << 10},
                                                             {110, 1536, 228 << 10},
                                                             {120, 1536, 100 << 10},
                                                             {121, 1536, 100 << 10}}};

/// One that is not listed gets the tightest limits of those that are.
constexpr Architecture architecture_of(int capability) {
  Architecture tightest{capability, architectures[0].threads, architectures[0].shared_bytes};
  for (const Architecture& listed : architectures) {
    if (listed.capability == capability) return listed;
    tightest.threads = std::min(tightest.threads, listed.threads);
    tightest.shared_bytes = std::min(tightest.shared_bytes, listed.shared_bytes);
  }
  return tightest;
}

/// What this file is being compiled for. The capability is 0 if the compiler does not tell.
#ifdef __CUDA_ARCH_LIST__
inline constexpr Architecture built = architecture_of(std::min({__CUDA_ARCH_LIST__}) / 10);
#else
inline constexpr Architecture built = architecture_of(0);
#endif

inline constexpr int registers_per_multiprocessor = 1 << 16;

/// How many teams one multiprocessor holds at once, if registers allow.
constexpr int teams_that_fit(const Architecture& architecture, int team_size, int scratch_bytes) {
  // Kokkos takes a double for each thread and two more. The driver takes 1 KiB, and a reduction's
  // partial results less than that.
  const int overhead = (team_size + 2) * static_cast<int>(sizeof(double)) + 2048;
  return std::min(architecture.threads / team_size,
                  architecture.shared_bytes / (scratch_bytes + overhead));
}

/// Why code for the first cannot run on the second, if it cannot. Kokkos 3 insists on one
/// generation.
inline std::optional<std::string> mismatch_of(const Architecture& code, const Architecture& device,
                                              bool needs_same_generation) {
  const bool is_same_generation = code.capability / 10 == device.capability / 10;
  if (device.capability >= code.capability && (is_same_generation || !needs_same_generation) &&
      device.threads >= code.threads && device.shared_bytes >= code.shared_bytes) {
    return std::nullopt;
  }
  const std::string needed = std::to_string(device.capability);
  return "it was compiled for sm_" + std::to_string(code.capability) + " and the GPU is sm_" +
         needed + "; build with -DISOKERN_CUDA_ARCH=" + needed + ", or with a Kokkos for that GPU";
}

}  // namespace isokern::backend::cuda

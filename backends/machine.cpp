#include "isokern/machine.hpp"

#include <KokkosKernels_config.h>
#include <fstream>

#include "backends/bridge.hpp"
#include "backends/runtime.hpp"

namespace isokern {
namespace {

#ifdef ISOKERN_BACKEND_CUDA
std::string device_name() { return ExecutionSpace().cuda_device_prop().name; }
#else
std::string device_name() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    const auto separator = line.find(": ");
    if (line.rfind("model name", 0) == 0 && separator != std::string::npos) {
      return line.substr(separator + 2);
    }
  }
  return "CPU";
}
#endif

std::string blas_name() {
#if defined(ISOKERN_BACKEND_CUDA) && defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS)
  return "cuBLAS";
#elif !defined(ISOKERN_BACKEND_CUDA) && defined(KOKKOSKERNELS_ENABLE_TPL_BLAS)
  return "host BLAS";
#else
  return "Kokkos Kernels' own";
#endif
}

}  // namespace

Machine machine() {
  backend::check_kokkos_runs("machine");
  return {ISOKERN_BACKEND_NAME, device_name(),
          static_cast<int>(backend::concurrency(ExecutionSpace())), backend::kokkos_version(),
          blas_name()};
}

std::vector<std::string> detail::flags_for_ranks() {
  // Later versions do it unasked.
#if defined(ISOKERN_BACKEND_CUDA) && KOKKOS_VERSION < 30700
  int devices = 0;
  if (cudaGetDeviceCount(&devices) == cudaSuccess)
    return {"--kokkos-num-devices=" + std::to_string(devices)};
#endif
  return {};
}

std::optional<std::string> why_unavailable() {
#ifdef ISOKERN_BACKEND_CUDA
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (status != cudaSuccess) {
    const bool is_absent =
        status == cudaErrorNoDevice || status == cudaErrorStubLibrary || driver == 0;
    return is_absent ? std::string("no GPU")
                     : std::string("the GPU cannot be used: ") + cudaGetErrorString(status);
  }
#endif
  return std::nullopt;
}

}  // namespace isokern

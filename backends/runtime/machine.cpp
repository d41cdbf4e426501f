#include "isokern/machine.hpp"

#include <KokkosKernels_config.h>
#include <cstdlib>
#include <fstream>

#include "backends/cuda/architectures.hpp"
#include "backends/runtime/bridge.hpp"
#include "backends/runtime/faults.hpp"

namespace isokern {
namespace {

#ifdef ISOKERN_BACKEND_CUDA
std::string device_name() { return ExecutionSpace().cuda_device_prop().name; }

/// The GPU that the user names, or else that of this rank, taking those of the node in turn.
int chosen_device(int devices) {
  if (const char* named = std::getenv("KOKKOS_DEVICE_ID"))
    return static_cast<int>(std::strtol(named, nullptr, 10));
  // A launcher inside a Slurm job knows better than Slurm, so that comes last.
  for (const char* variable :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
        "PMI_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
    if (const char* rank = std::getenv(variable))
      return static_cast<int>(std::strtoul(rank, nullptr, 10) % devices);
  }
  return 0;
}

backend::cuda::Architecture architecture_of_device(int device) {
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    cudaDeviceGetAttribute(&value, which, device);
    return value;
  };
  return {10 * attribute(cudaDevAttrComputeCapabilityMajor) +
              attribute(cudaDevAttrComputeCapabilityMinor),
          attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
          attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor)};
}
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

Runtime::Runtime() {
  if (const auto reason = why_unavailable()) {
    throw Error(ErrorKind::device,
                "isokern: this " ISOKERN_BACKEND_NAME " build cannot run here: " + *reason);
  }
  std::vector<std::string> words{"isokern", "--kokkos-disable-warnings"};
#ifdef ISOKERN_BACKEND_CUDA
  int devices = 0;
  cudaGetDeviceCount(&devices);
  words.push_back("--kokkos-device-id=" + std::to_string(chosen_device(devices)));
#endif
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  auto count = static_cast<int>(words.size());
  backend::with_device_errors([&] { Kokkos::initialize(count, arguments.data()); });
}

Runtime::~Runtime() { Kokkos::finalize(); }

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
  const int device = chosen_device(devices);
  if (device < 0 || device >= devices) {
    return "KOKKOS_DEVICE_ID is " + std::to_string(device) + "; expected 0 to " +
           std::to_string(devices - 1);
  }
  if (backend::cuda::built.capability > 0) {
    return backend::cuda::mismatch_of(backend::cuda::built, architecture_of_device(device),
                                      KOKKOS_VERSION < 40000);
  }
#endif
  return std::nullopt;
}

}  // namespace isokern

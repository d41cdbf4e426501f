// Runs library calls on arrays that the program holds in host memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isokern/compare_report.hpp"
#include "isokern/io/host_array.hpp"
#include "isokern/progress.hpp"
#include "isokern/smooth_options.hpp"

namespace isokern::cli {

/// Keeps Kokkos running.
class Runtime {
 public:
  Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();
};

inline constexpr std::size_t max_compared_rank = 4;

/// Both arrays must hold T.
template <class T>
CompareReport<T> compare_on_backend(const io::HostArray& actual, const io::HostArray& expected,
                                    const Tolerance& tolerance);

/// Row-major. An input that was not given is empty.
template <class T>
struct HostFrame {
  std::vector<std::int64_t> shape;
  std::vector<T> image;
  std::vector<std::uint8_t> mask;
  std::vector<T> exposure;
  std::vector<T> radius;
  bool wants_norm;
  bool wants_sum;
};

template <class T>
struct SmoothedImage {
  std::vector<T> out;
  std::vector<T> radius;
  std::vector<T> norm;
  std::vector<T> sum;
  std::vector<float> radii;
  SmoothReport report;
};

template <class T>
SmoothedImage<T> smooth_on_backend(const HostFrame<T>& frame, const SmoothOptions& options,
                                   const ProgressListener& listener);

struct DemoRow {
  std::string workload;
  std::string work;
  double ms;
  double bytes;
  bool passed;
};

std::vector<DemoRow> run_demo_workloads();

}  // namespace isokern::cli

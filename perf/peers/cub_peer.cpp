// Times the cases that CUB has a call for, and prints a line of JSON for each.
#include <cstdio>
#include <stdexcept>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include "backends/runtime/stopwatch.hpp"
#include "perf/data.hpp"

namespace isokern::perf {
namespace {

constexpr int points = 1 << 27;
constexpr int values = 1 << 29;

struct Xyz {
  float x;
  float y;
  float z;

  __host__ __device__ Xyz operator+(const Xyz& other) const {
    return {x + other.x, y + other.y, z + other.z};
  }
};

using Triple = thrust::tuple<float, float, float>;

struct FromTriple {
  __host__ __device__ Xyz operator()(const Triple& t) const {
    return {thrust::get<0>(t), thrust::get<1>(t), thrust::get<2>(t)};
  }
};

struct ToTriple {
  __host__ __device__ Triple operator()(const Xyz& p) const { return {p.x, p.y, p.z}; }
};

struct Normalized {
  __host__ __device__ Xyz operator()(const Xyz& p) const {
    const float scale = 1 / fmaxf(sqrtf(p.x * p.x + p.y * p.y + p.z * p.z), 1e-30F);
    return {p.x * scale, p.y * scale, p.z * scale};
  }
};

struct CountMismatches {
  const float4* actual;
  const float4* expected;

  __host__ __device__ static int differ(float a, float b) {
    return fabsf(a - b) <= fmaxf(1e-6F, 1e-5F * fmaxf(fabsf(a), fabsf(b))) ? 0 : 1;
  }
  __host__ __device__ float operator()(int i) const {
    const float4 a = actual[i];
    const float4 b = expected[i];
    return differ(a.x, b.x) + differ(a.y, b.y) + differ(a.z, b.z) + differ(a.w, b.w);
  }
};

void check(bool holds) {
  if (!holds) throw std::runtime_error("CUB gave a wrong result");
}

template <class Call>
double time_of(const Call& call) {
  return backend::median_milliseconds(ExecutionSpace(), 15, [&] { check(call() == cudaSuccess); });
}

/// Leaves the result on the device, and checks its first number afterwards.
template <class Value, class Input>
double time_sum(Input input, int count, double expected) {
  std::size_t bytes = 1 << 24;
  const backend::Buffer<char> workspace(bytes);
  const Floats result(3);
  const double ms = time_of([&] {
    return cub::DeviceReduce::Reduce(workspace.data(), bytes, input,
                                     reinterpret_cast<Value*>(result.data()), count,
                                     cuda::std::plus<Value>(), Value{});
  });
  check(std::abs(result.to_host(0, 1)[0] - expected) <= 1e-3 * expected);
  return ms;
}

template <class Input, class Output, class Change = cuda::std::identity>
double time_transform(Input input, Output output, Change change = {}) {
  return time_of([&] { return cub::DeviceTransform::Transform(input, output, points, change); });
}

void print(const char* name, double ms) {
  std::printf(R"({"name": "%s", "peer": "CUB", "ms": %g, "version": "%d.%d.%d"})"
              "\n",
              name, ms, CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION);
}

void run() {
  const Floats first = random_floats(values, 1);
  const Floats second = random_floats(values, 1);
  print("layout.sum", time_sum<float>(first.data(), values, values / 2));

  const auto mismatches = thrust::make_transform_iterator(
      thrust::counting_iterator<int>(0), CountMismatches{reinterpret_cast<float4*>(first.data()),
                                                         reinterpret_cast<float4*>(second.data())});
  print("compare.equal", time_sum<float>(mismatches, values / 4, 0));
  const std::vector<float> far_off{8};
  backend::Transfer<ExecutionSpace>::to_device(ExecutionSpace(), first.data(), far_off);
  print("compare.early", time_sum<float>(mismatches, values / 4, 1));

  Xyz* const aos = reinterpret_cast<Xyz*>(first.data());
  const auto columns =
      thrust::make_zip_iterator(second.data(), second.data() + points, second.data() + 2 * points);
  const auto from_soa = thrust::make_transform_iterator(columns, FromTriple());
  const auto to_soa = thrust::make_transform_output_iterator(columns, ToTriple());
  print("layout.xyz_sum", std::max(time_sum<Xyz>(aos, points, points / 2),
                                   time_sum<Xyz>(from_soa, points, points / 2)));
  print("layout.convert", std::max(time_transform(aos, to_soa), time_transform(from_soa, aos)));
  print("layout.normalize", std::max(time_transform(aos, aos, Normalized()),
                                     time_transform(from_soa, to_soa, Normalized())));
}

}  // namespace
}  // namespace isokern::perf

int main() {
  const Kokkos::ScopeGuard kokkos;
  isokern::perf::run();
}

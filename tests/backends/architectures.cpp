// Holds the kernels to the limits of GPUs that are not at hand.
#include "backends/cuda/architectures.hpp"

#include <algorithm>
#include <iostream>
#include <regex>

#include "tests/support/catch.hpp"

namespace test {
namespace {

namespace cuda = isokern::backend::cuda;

/// For one multiprocessor, from the CUDA programming guide's table of compute capabilities.
struct Limits {
  int capability;
  int warps;
  int blocks;
  int shared_kib;
};

constexpr Limits published[] = {{70, 64, 32, 96},   {75, 32, 16, 64},   {80, 64, 32, 164},
                                {86, 48, 16, 100},  {87, 48, 16, 164},  {88, 48, 16, 100},
                                {89, 48, 24, 100},  {90, 64, 32, 228},  {100, 64, 32, 228},
                                {103, 64, 32, 228}, {110, 48, 24, 228}, {120, 48, 24, 100},
                                {121, 48, 24, 100}};

struct CompiledKernel {
  std::string symbol;
  int team_size;
  int bound_teams;
  int wanted_teams;
  int scratch_bytes;
};

/// The two numbers of a template such as Demand<4, 1024>, in a mangled name.
std::pair<int, int> arguments_of(const std::string& name, const std::string& symbol) {
  const std::size_t at = symbol.find(std::to_string(name.size()) + name + "IL");
  CAPTURE(name, symbol);
  REQUIRE(at != std::string::npos);
  static const std::regex numbers("IL[ij](\\d+)EL[ij](\\d+)E");
  const std::string start = symbol.substr(at, 60);
  std::smatch found;
  REQUIRE(std::regex_search(start, found, numbers));
  return {std::stoi(found[1]), std::stoi(found[2])};
}

/// From what nm says of a library.
std::vector<CompiledKernel> kernels_in(std::istream& symbols) {
  std::vector<CompiledKernel> kernels;
  for (std::string line; std::getline(symbols, line);) {
    if (line.find("cuda_parallel_launch") == std::string::npos ||
        line.find("isokern") == std::string::npos)
      continue;
    const auto [team_size, bound_teams] = arguments_of("LaunchBounds", line);
    const auto [wanted_teams, scratch_bytes] = arguments_of("Demand", line);
    kernels.push_back({line, team_size, bound_teams, wanted_teams, scratch_bytes});
  }
  return kernels;
}

int teams_on(int capability, const CompiledKernel& kernel) {
  return std::min(kernel.wanted_teams,
                  cuda::teams_that_fit(cuda::architecture_of(capability), kernel.team_size,
                                       kernel.scratch_bytes));
}

TEST_CASE("every compiled kernel fits every architecture", "[.][kernels]") {
  const std::vector<CompiledKernel> kernels = kernels_in(std::cin);
  REQUIRE(kernels.size() > 100);
  REQUIRE(std::size(published) == cuda::architectures.size());
  // The compiled bounds must be what the rule gives, on whichever architecture this build is for.
  CHECK(std::any_of(std::begin(published), std::end(published), [&](const Limits& built) {
    return std::all_of(kernels.begin(), kernels.end(), [&](const CompiledKernel& kernel) {
      return kernel.bound_teams == teams_on(built.capability, kernel);
    });
  }));
  for (const CompiledKernel& kernel : kernels) {
    CAPTURE(kernel.symbol);
    // The driver reserves 1 KiB for a block. Kokkos takes a double for each thread and two more,
    // and a reduction up to 768 bytes. Shared memory is handed out in units of 256 bytes.
    const int needed = kernel.scratch_bytes + 1024 + (kernel.team_size + 2) * 8 + 768;
    const int shared_bytes = (needed + 255) / 256 * 256;
    REQUIRE(shared_bytes <= 48 * 1024);
    for (const Limits& limits : published) {
      CAPTURE(limits.capability);
      const int teams = teams_on(limits.capability, kernel);
      REQUIRE(teams >= 1);
      REQUIRE(teams <= limits.blocks);
      REQUIRE(teams * kernel.team_size <= limits.warps * 32);
      REQUIRE(teams * shared_bytes <= limits.shared_kib * 1024);
    }
  }
}

TEST_CASE("a build for another GPU is refused with both architectures", "[architectures]") {
  const auto mismatch = [](int built, int device, bool needs_same_generation) {
    return cuda::mismatch_of(cuda::architecture_of(built), cuda::architecture_of(device),
                             needs_same_generation)
        .value_or("none");
  };
  CHECK_THAT(mismatch(90, 80, false), has("compiled for sm_90 and the GPU is sm_80"));
  CHECK_THAT(mismatch(80, 90, true), has("-DISOKERN_CUDA_ARCH=90"));
  CHECK(mismatch(80, 90, false) == "none");
  CHECK(mismatch(86, 89, true) == "none");
  // The code would load, but its launch bounds promise more teams than fit.
  CHECK_THAT(mismatch(80, 86, true), has("sm_86"));
  for (const Limits& limits : published)
    CHECK(mismatch(limits.capability, limits.capability, true) == "none");
}

TEST_CASE("an architecture that is not listed gets the tightest limits", "[architectures]") {
  const cuda::Architecture unknown = cuda::architecture_of(990);
  CHECK(unknown.threads == 1024);
  CHECK(unknown.shared_bytes == 64 * 1024);
}

}  // namespace
}  // namespace test

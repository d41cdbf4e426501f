// The library's conventions, as Kokkos Tools sees them.
#include <set>

#include "backends/runtime/stream.hpp"
#include "isokern/search.hpp"
#include "tests/common/jobs.hpp"
#include "tests/support/placed.hpp"

namespace test {
namespace {

/// Records what Kokkos reports for as long as it lives.
class Observer {
 public:
  Observer() {
    current = this;
    set_callbacks(true);
  }
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  ~Observer() { set_callbacks(false); }

  std::set<std::string> kernels;
  /// The kernels that ran outside any region of ours.
  std::set<std::string> outside_regions;
  std::vector<std::string> regions;
  std::set<std::string> allocations;
  /// The labels of kernels and fences, with their instances.
  std::set<std::pair<std::string, std::uint32_t>> work;

 private:
  static void on_fence(const char* label, std::uint32_t id, std::uint64_t* /*handle*/) {
    // Kokkos fences for the sake of a tool, around each kernel.
    if (std::string(label).rfind("Kokkos::Tools::", 0) != 0) current->work.emplace(label, id);
  }
  static void on_kernel(const char* label, std::uint32_t id, std::uint64_t* /*handle*/) {
    current->kernels.emplace(label);
    if (current->regions.empty() || current->regions[0].rfind("isokern::", 0) != 0)
      current->outside_regions.emplace(label);
    current->work.emplace(label, id);
  }
  static void on_push(const char* label) { current->regions.emplace_back(label); }
  static void on_pop() { current->regions.pop_back(); }
  static void on_allocation(Kokkos::Tools::SpaceHandle /*space*/, const char* label,
                            const void* /*data*/, std::uint64_t bytes) {
    // Newer versions report 0 bytes of scratch memory for every launch of teams.
    if (bytes > 0) current->allocations.emplace(label);
  }

  static void set_callbacks(bool listens) {
    namespace tools = Kokkos::Tools::Experimental;

    tools::set_begin_parallel_for_callback(listens ? on_kernel : nullptr);
    tools::set_begin_parallel_reduce_callback(listens ? on_kernel : nullptr);
    tools::set_begin_parallel_scan_callback(listens ? on_kernel : nullptr);
    tools::set_push_region_callback(listens ? on_push : nullptr);
    tools::set_pop_region_callback(listens ? on_pop : nullptr);
    tools::set_allocate_data_callback(listens ? on_allocation : nullptr);
    isokern::backend::set_fence_callback(listens ? on_fence : nullptr);
  }

  inline static Observer* current = nullptr;
};

/// Such as "isokern::smooth::convolve", or else a label of Kokkos' own.
bool is_labelled(const std::string& label) {
  const auto starts_with = [&](const char* start) { return label.rfind(start, 0) == 0; };
  // Old versions give their team scratch no name. Only a portable build uses it.
  if (ISOKERN_PORTABLE != 0 && label == "[unlabeled]") return true;
  return (starts_with("isokern::") && label.find("::", sizeof("isokern::")) != std::string::npos) ||
         starts_with("KokkosBlas::") || starts_with("Kokkos::Internal") ||
         starts_with("Kokkos::Serial::") || starts_with("Kokkos::OpenMP::") ||
         starts_with("Kokkos::Impl::host_space_deepcopy");
}

TEST_CASE("every kernel and allocation is labelled", "[common]") {
  const Observer observer;
  for (const Job& job : jobs_on(ExecutionSpace())) job.run();
  CHECK(observer.kernels.size() > 40);
  CHECK(observer.allocations.count("isokern::workspace::storage") == 1);
  for (const auto& labels : {observer.kernels, observer.allocations}) {
    for (const std::string& label : labels) {
      CAPTURE(label);
      CHECK(is_labelled(label));
    }
  }
}

TEST_CASE("every kernel runs in the region of a public call, which an Error ends too", "[common]") {
  const std::vector<Job> jobs = jobs_on(ExecutionSpace());
  const Observer observer;
  for (const Job& job : jobs) job.run();
  CHECK_THROWS(isokern::GaussianIndex<float>(ExecutionSpace(), 0));
  CHECK(observer.kernels.size() > 40);
  CAPTURE(observer.outside_regions);
  CHECK(observer.outside_regions.empty());
  CHECK(observer.regions.empty());
}

TEST_CASE("a call on kept objects allocates nothing the second time", "[common]") {
  for (const Job& job : jobs_on(ExecutionSpace())) {
    CAPTURE(job.name);
    job.run();
    const Observer observer;
    job.run();
    CHECK(!observer.kernels.empty());
    CAPTURE(observer.allocations);
    CHECK(observer.allocations.empty());
  }
}

TEST_CASE("work runs on the instance given, and waits for no other", "[.][instance_ids]") {
  const isokern::backend::Stream stream;
  const auto own = isokern::backend::tool_id(stream.exec());
  if (!own) return skip("way for tools to tell instances apart, on this backend or this Kokkos");
  REQUIRE(own != isokern::backend::tool_id(ExecutionSpace()));
  for (const Job& job : jobs_on(stream.exec())) {
    job.run();
    const Observer observer;
    job.run();
    for (const auto& entry : observer.work) {
      CAPTURE(job.name, entry.first);
      CHECK(entry.second == *own);
    }
  }
}

}  // namespace
}  // namespace test

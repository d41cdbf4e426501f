// Workloads that run side by side give the results that they give alone.
#include <future>

#include "backends/runtime/stream.hpp"
#include "isokern/search.hpp"
#include "tests/common/jobs.hpp"
#include "tests/support/placed.hpp"

namespace test {
namespace {

using isokern::backend::Stream;

// A user's own Kokkos may have no atomics. The one that isokern builds must have them.
#if !ISOKERN_BUILT_KOKKOS && \
    (defined(KOKKOS_INTERNAL_NOT_PARALLEL) || defined(KOKKOS_ENABLE_ATOMICS_BYPASS))
constexpr bool lacks_atomics = true;
#else
constexpr bool lacks_atomics = false;
#endif

void check_equal_to_lone_runs(const std::vector<Job>& jobs) {
  const std::vector<Job> lone = jobs_on(ExecutionSpace());
  for (std::size_t n = 0; n < jobs.size(); ++n) {
    CAPTURE(jobs[n].name);
    lone[n].run();
    CHECK(identical(jobs[n].results(), lone[n].results()));
  }
}

TEST_CASE("one thread can feed two instances in turn", "[.][instances]") {
  if (!Stream::is_separate) return skip("separate instances on this backend");
  const Stream streams[2];
  const std::vector<Job> first = jobs_on(streams[0].exec());
  const std::vector<Job> second = jobs_on(streams[1].exec());
  for (std::size_t n = 0; n < first.size(); ++n) {
    first[n].run();
    second[second.size() - 1 - n].run();
  }
  check_equal_to_lone_runs(first);
  check_equal_to_lone_runs(second);
}

TEST_CASE("threads can each work on an instance and objects of their own", "[.][threads]") {
  if (ISOKERN_PORTABLE != 0 && is_host_backend)
    return skip("teams on several host threads in Kokkos");
  if (lacks_atomics) return skip("atomics in this Kokkos");
  const Stream streams[3];
  std::vector<std::future<std::vector<Job>>> threads;
  for (const Stream& stream : streams) {
    threads.push_back(std::async(std::launch::async, [&stream, start = 4 * threads.size()] {
      std::vector<Job> jobs = jobs_on(stream.exec());
      for (std::size_t n = 0; n < 3 * jobs.size(); ++n) jobs[(start + n) % jobs.size()].run();
      return jobs;
    }));
  }
  for (const auto& thread : threads) thread.wait();
  for (auto& thread : threads) check_equal_to_lone_runs(thread.get());
}

TEST_CASE("threads that share an input leave it with its owner", "[.][threads]") {
  if (lacks_atomics) return skip("atomics in this Kokkos");
  const Kokkos::View<float*, Kokkos::HostSpace> mean("mean", 4);
  // With one owner a lost count would free the View, and crash the test.
  const std::vector owners(100'000, mean);
  const int count = mean.use_count();
  const auto hand_over = [&] {
    for (int n = 0; n < 1'000'000; ++n) isokern::gaussian(mean, 1);
  };
  auto other = std::async(std::launch::async, hand_over);
  hand_over();
  other.get();
  CHECK(mean.use_count() == count);
}

}  // namespace
}  // namespace test

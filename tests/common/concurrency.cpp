// Workloads that run side by side give the results that they give alone.
#include <future>

#include "backends/runtime/stream.hpp"
#include "tests/common/jobs.hpp"
#include "tests/support/placed.hpp"

namespace test {
namespace {

using isokern::backend::Stream;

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

}  // namespace
}  // namespace test

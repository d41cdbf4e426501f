// Calls of every workload that between them reach each algorithm, for tests of what all keep to.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "isokern/execution_space.hpp"

namespace test {

struct Job {
  std::string name;
  /// Does the same work each time, on the objects that the job keeps.
  std::function<void()> run;
  std::function<std::vector<float>()> results;
};

std::vector<Job> jobs_on(const isokern::ExecutionSpace& exec);

}  // namespace test

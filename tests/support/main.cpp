#include <algorithm>
#include <iostream>
#include <string_view>

#include <Kokkos_Core.hpp>

#include "isokern/machine.hpp"
#include "tests/support/files.hpp"

int run_catch_session(int argc, char** argv);

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  if (const auto reason = isokern::why_unavailable()) {
    std::cout << "skipped: " << *reason << '\n';
    return skipped;
  }
  if (std::count(argv, argv + argc, std::string_view("[data]")) > 0 && !test::has_data()) {
    std::cout << "skipped: no ISOKERN_TEST_DATA\n";
    return skipped;
  }
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run_catch_session(argc, argv);
}

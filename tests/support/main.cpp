#include <algorithm>
#include <iostream>
#include <string_view>

#include <Kokkos_Core.hpp>

#include "isokern/machine.hpp"
#include "tests/support/data.hpp"

int run_catch_session(int argc, char** argv);

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  const auto asks_for = [&](std::string_view tag) {
    return std::count(argv, argv + argc, tag) > 0;
  };
  if (asks_for("[without_kokkos]") || asks_for("[architectures]") || asks_for("[kernels]"))
    return run_catch_session(argc, argv);
  if (const auto reason = isokern::why_unavailable()) {
    const bool is_excused = *reason == "no GPU";
    std::cout << (is_excused ? "skipped: " : "failed: ") << *reason << '\n';
    return is_excused ? skipped : 1;
  }
  if (asks_for("[data]") && !test::has_data()) {
    std::cout << "skipped: no ISOKERN_TEST_DATA\n";
    return skipped;
  }
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run_catch_session(argc, argv);
}

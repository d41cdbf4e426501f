// What each layout costs, from memory and in cache.
#include "perf/bench.hpp"
#include "perf/cases/points.hpp"

namespace isokern::perf {
namespace {

constexpr double point_bytes = xyz * sizeof(float);

struct Size {
  std::int64_t points;
  bool in_cache;
  /// Goes between a case's group and its variant.
  std::string infix;
};

void sum_and_fill(Bench& bench, std::int64_t count, bool in_cache, const std::string& suffix) {
  const ExecutionSpace exec;
  const auto bytes = static_cast<double>(count * sizeof(float));
  Floats values(0);
  float found = 0;
  const auto prepare = [&] { values = random_floats(count, first_seed); };
  bench.run({"layout.sum" + suffix, Traffic::read, bytes, prepare,
             [&] { found = sum(exec, values.vector()); },
             [&] { return found == static_cast<float>(plain_sum(values)); }, in_cache});
  bench.run({"layout.fill" + suffix, Traffic::write, bytes, prepare,
             [&] { fill(exec, 2, values.vector()); },
             [&] { return plain_sum(values) == 2.0 * static_cast<double>(count); }, in_cache});
}

void xyz_sum(Bench& bench, Arrangement arrangement, const Size& size) {
  TestPoints points;
  ComponentSums<float> found{};
  bench.run({"layout.xyz_sum" + size.infix + name_of(arrangement), Traffic::read,
             point_bytes * static_cast<double>(size.points),
             [&] { points = TestPoints(arrangement, size.points, first_seed); },
             [&] {
               found = points.visit(
                   [](const auto& held) { return component_sums(ExecutionSpace(), held); });
             },
             [&] { return are_generated_sums(found, size.points, first_seed); }, size.in_cache});
}

void normalize_in_place(Bench& bench, Arrangement arrangement, const Size& size) {
  TestPoints points;
  bench.run({"layout.normalize" + size.infix + name_of(arrangement), Traffic::copy,
             2 * point_bytes * static_cast<double>(size.points),
             [&] { points = TestPoints(arrangement, size.points, first_seed); },
             [&] { points.visit([](const auto& held) { normalize(ExecutionSpace(), held); }); },
             [&] { return are_generated_units(points.plain(), size.points, first_seed); },
             size.in_cache});
}

void convert_between(Bench& bench, Arrangement from, Arrangement to, const Size& size) {
  TestPoints source;
  TestPoints target;
  const auto prepare = [&] {
    source = TestPoints(from, size.points, first_seed);
    target = TestPoints(to, size.points, first_seed + 1);
  };
  const auto run = [&] {
    source.visit([&](const auto& in) {
      target.visit([&](const auto& out) { convert(ExecutionSpace(), in, out); });
    });
  };
  bench.run({"layout.convert" + size.infix + name_of(from) + "_to_" + name_of(to), Traffic::copy,
             2 * point_bytes * static_cast<double>(size.points), prepare, run,
             [&] { return are_generated(target.plain(), size.points, first_seed); },
             size.in_cache});
}

}  // namespace

void run_layout_cases(Bench& bench) {
  const Size large{scaled(1 << 27), false, "/"};
  const Size cached{1 << 16, true, ".cached."};
  sum_and_fill(bench, scaled(1 << 29), false, "");
  sum_and_fill(bench, cached.points * xyz, true, ".cached");
  for (const Size& size : {large, cached}) {
    for (const Arrangement arrangement : dense_arrangements) xyz_sum(bench, arrangement, size);
    // Gaps between the points rule out wide loads, so this is the plain strided path.
    xyz_sum(bench, Arrangement::padded,
            {size.points, size.in_cache, size.in_cache ? size.infix : "."});
    for (const Arrangement arrangement : dense_arrangements)
      normalize_in_place(bench, arrangement, size);
    for (const Arrangement from : dense_arrangements) {
      for (const Arrangement to : dense_arrangements) {
        if (from != to) convert_between(bench, from, to, size);
      }
    }
  }
  // With an odd number of points, y and z start off any alignment.
  const Size odd{large.points + 1, false, ".odd."};
  xyz_sum(bench, Arrangement::soa, odd);
  normalize_in_place(bench, Arrangement::soa, odd);
  convert_between(bench, Arrangement::aos, Arrangement::soa, odd);
}

}  // namespace isokern::perf

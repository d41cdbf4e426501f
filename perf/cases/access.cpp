// What each pattern of indices costs. Bytes are those that the caller asked for: an index and a
// value or point, however much of a cache line comes with them.
#include "perf/bench.hpp"
#include "perf/cases/points.hpp"

namespace isokern::perf {
namespace {

constexpr double index_bytes = sizeof(std::int32_t);
constexpr double value_bytes = sizeof(float);
using Indices = backend::Buffer<std::int32_t>;

enum class Pattern { sequential, strided, random };

/// Each pattern visits every index below 2^bits once.
KOKKOS_INLINE_FUNCTION std::int32_t index_at(Pattern pattern, int bits, std::int64_t position) {
  // Sixteen floats apart, each access has a cache line of its own.
  constexpr int stride_bits = 4;
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  auto index = static_cast<std::uint64_t>(position);
  if (pattern == Pattern::strided)
    index = (index << stride_bits | index >> (bits - stride_bits)) & mask;
  for (int round = 0; pattern == Pattern::random && round < 3; ++round) {
    index = index * (random_bits(first_seed, round) | 1) & mask;
    index ^= index >> bits / 2;
  }
  return static_cast<std::int32_t>(index);
}

Indices make_indices(Pattern pattern, int bits) {
  Indices buffer(std::size_t{1} << bits);
  std::int32_t* indices = buffer.data();
  for_all(
      std::int64_t{1} << bits,
      KOKKOS_LAMBDA(std::int64_t i) { indices[i] = index_at(pattern, bits, i); });
  return buffer;
}

/// Whether indexed(indices(i)) == direct(i) throughout.
bool correspond(const Floats& indexed, const Indices& indices, const Floats& direct) {
  const float* left = indexed.data();
  const float* right = direct.data();
  const std::int32_t* index = indices.data();
  return sum_of(
             static_cast<std::int64_t>(indices.size()),
             KOKKOS_LAMBDA(std::int64_t i) { return left[index[i]] != right[i]; }) == 0;
}

struct Access {
  Pattern pattern;
  int bits;
  bool in_cache;
  std::string suffix;

  std::int64_t count() const { return std::int64_t{1} << bits; }
  double bytes(double values) const {
    return static_cast<double>(count()) * (index_bytes + values * value_bytes);
  }
};

void value_cases(Bench& bench, const Access& access) {
  const ExecutionSpace exec;
  Indices indices(0);
  Floats source(0);
  Floats target(0);
  float found = 0;
  Workspace<> workspace;
  const auto prepare = [&] {
    indices = make_indices(access.pattern, access.bits);
    source = random_floats(access.count(), first_seed);
    target = random_floats(access.count(), first_seed + 1);
  };
  const auto run = [&](const std::string& call, Traffic traffic, double values,
                       const Action& action, const std::function<bool()>& check) {
    bench.run({"access." + call + access.suffix, traffic, access.bytes(values), prepare, action,
               check, access.in_cache, [&] { return workspace.bytes(); }});
  };
  const IndexingOptions trusted{true};
  const auto is_gathered = [&] { return correspond(source, indices, target); };
  const auto is_scattered = [&] { return correspond(target, indices, source); };

  run(
      "sum", Traffic::read, 1, [&] { found = sum(exec, source.vector(), indices.vector()); },
      [&] { return sums_agree(found, plain_sum(source)); });
  run(
      "fill", Traffic::copy, 1, [&] { fill(exec, 2, indices.vector(), target.vector(), trusted); },
      [&] { return plain_sum(target) == 2.0 * static_cast<double>(access.count()); });
  run(
      "gather", Traffic::copy, 2,
      [&] { gather(exec, source.vector(), indices.vector(), target.vector(), trusted); },
      is_gathered);
  run(
      "checked_gather", Traffic::copy, 2,
      [&] { gather(exec, source.vector(), indices.vector(), target.vector()); }, is_gathered);
  run(
      "scatter", Traffic::copy, 2,
      [&] { scatter(exec, source.vector(), indices.vector(), target.vector(), trusted); },
      is_scattered);
  run(
      "checked_scatter", Traffic::copy, 2,
      [&] { scatter(exec, source.vector(), indices.vector(), target.vector(), {}, &workspace); },
      is_scattered);
}

void point_cases(Bench& bench, const Access& access, Arrangement arrangement) {
  const ExecutionSpace exec;
  const std::string suffix = access.suffix + "." + name_of(arrangement);
  Indices indices(0);
  TestPoints points;
  ComponentSums<float> found{};
  const auto prepare = [&] {
    indices = make_indices(access.pattern, access.bits);
    points = TestPoints(arrangement, access.count(), first_seed);
  };
  bench.run({"access.xyz_sum" + suffix, Traffic::read, access.bytes(xyz), prepare,
             [&] {
               found = points.visit(
                   [&](const auto& held) { return component_sums(exec, held, indices.vector()); });
             },
             [&] { return are_generated_sums(found, access.count(), first_seed); },
             access.in_cache});
  bench.run({"access.normalize" + suffix, Traffic::copy, access.bytes(2 * xyz), prepare,
             [&] {
               points.visit([&](const auto& held) {
                 normalize(exec, indices.vector(), held, {Divisor::length, true});
               });
             },
             [&] { return are_generated_units(points.plain(), access.count(), first_seed); },
             access.in_cache});
}

}  // namespace

void run_access_cases(Bench& bench) {
  constexpr int cached_bits = 16;
  constexpr int memory_bits = on_gpu ? 27 : 24;
  constexpr const char* names[] = {".sequential", ".strided", ".random"};
  for (const bool in_cache : {false, true}) {
    for (const Pattern pattern : {Pattern::sequential, Pattern::strided, Pattern::random}) {
      const Access access{
          pattern, in_cache ? cached_bits : memory_bits, in_cache,
          std::string(in_cache ? ".cached" : "") + names[static_cast<int>(pattern)]};
      value_cases(bench, access);
      for (const Arrangement arrangement : dense_arrangements)
        point_cases(bench, access, arrangement);
    }
  }
}

}  // namespace isokern::perf

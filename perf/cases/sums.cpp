// Exact sums of other terms than floats of one size, scatter_add, and gathers of doubles.
#include "perf/bench.hpp"
#include "perf/cases/points.hpp"

namespace isokern::perf {
namespace {

constexpr double survivor = 0.75;

/// Every bit is random, but for the exponent, which takes `binades` values around 0.
template <class T>
KOKKOS_INLINE_FUNCTION T random_term(std::uint64_t seed, std::int64_t i, int binades) {
  using Bits = backend::BitsOf<T>;
  const auto exponent =
      static_cast<Bits>(backend::Binade<T>::bias - binades / 2 + random_bits(~seed, i) % binades);
  const auto rest =
      static_cast<Bits>(random_bits(seed, i)) & ~backend::bit_cast<Bits>(backend::infinity<T>);
  return backend::bit_cast<T>(rest | exponent << backend::Binade<T>::fraction_bits);
}

/// The second half is the first backwards, times `sign`. The two ends are `first` and 0.
template <class T>
backend::Buffer<T> mirrored_terms(std::int64_t count, std::uint64_t seed, int binades, T sign,
                                  T first) {
  backend::Buffer<T> buffer(count);
  T* terms = buffer.data();
  for_all(
      count / 2, KOKKOS_LAMBDA(std::int64_t i) {
        const T term = random_term<T>(seed, i, binades);
        terms[i] = i == 0 ? first : term;
        terms[count - 1 - i] = i == 0 ? 0 : sign * term;
      });
  return buffer;
}

/// All terms but one cancel, so only an exact sum is right.
template <class T>
void sum_case(Bench& bench, const std::string& name, int binades) {
  const std::int64_t count = scaled(std::int64_t{1} << 31) / sizeof(T);
  backend::Buffer<T> terms(0);
  T found = 0;
  bench.run({name, Traffic::read, static_cast<double>(count * sizeof(T)),
             [&] { terms = mirrored_terms<T>(count, first_seed, binades, -1, survivor); },
             [&] { found = sum(ExecutionSpace(), terms.vector()); },
             [&] { return found == survivor; }});
}

template <class T>
void dot_case(Bench& bench, const std::string& name, int binades) {
  const std::int64_t count = scaled(std::int64_t{1} << 30) / sizeof(T);
  backend::Buffer<T> a(0);
  backend::Buffer<T> b(0);
  T found = 0;
  const auto prepare = [&] {
    a = mirrored_terms<T>(count, first_seed, binades, -1, survivor);
    b = mirrored_terms<T>(count, first_seed + 1, binades, 1, 1);
  };
  bench.run({name, Traffic::read, static_cast<double>(2 * count * sizeof(T)), prepare,
             [&] { found = dot(ExecutionSpace(), a.vector(), b.vector()); },
             [&] { return found == survivor; }});
}

void double_points_case(Bench& bench) {
  const std::int64_t points = scaled(1 << 26);
  backend::Buffer<double> terms(0);
  ComponentSums<Accumulator> found;
  const auto run = [&] {
    found = {};
    accumulate_components(ExecutionSpace(), terms.matrix(points, xyz), found);
  };
  bench.run(
      {"layout.xyz_sum.double", Traffic::read, static_cast<double>(points * xyz * sizeof(double)),
       [&] { terms = mirrored_terms<double>(points * xyz, first_seed, 16, -1, survivor); }, run,
       [&] { return found[1].rounded() == 0 && (found[0] += found[2]).rounded() == survivor; }});
}

backend::Buffer<int> cells_of_terms(std::int64_t count, std::int64_t cells, bool is_sorted) {
  backend::Buffer<int> buffer(count);
  int* indices = buffer.data();
  for_all(
      count, KOKKOS_LAMBDA(std::int64_t i) {
        indices[i] = static_cast<int>(is_sorted ? i * cells / count
                                                : random_bits(first_seed + 1, i) % cells);
      });
  return buffer;
}

/// The terms are multiples of 2^-24, so a plain sum in double is exact.
bool has_right_cells(const Floats& source, const backend::Buffer<int>& indices,
                     const Floats& mesh) {
  const float* terms = source.data();
  const int* cell_of = indices.data();
  for (const std::size_t cell : {std::size_t{0}, mesh.size() / 3, mesh.size() - 1}) {
    const double exact = sum_of(
        static_cast<std::int64_t>(source.size()), KOKKOS_LAMBDA(std::int64_t i) {
          return cell_of[i] == static_cast<int>(cell) ? terms[i] : 0;
        });
    if (mesh.to_host(cell, 1)[0] != static_cast<float>(exact)) return false;
  }
  return sums_agree(plain_sum(mesh), plain_sum(source));
}

void scatter_add_case(Bench& bench, const std::string& name, std::int64_t cells, bool is_sorted) {
  const ExecutionSpace exec;
  const std::int64_t count = scaled(1 << 27);
  Floats source(0);
  Floats mesh(0);
  backend::Buffer<int> indices(0);
  Workspace<> workspace;
  const auto prepare = [&] {
    source = random_floats(count, first_seed);
    indices = cells_of_terms(count, cells, is_sorted);
    mesh = Floats(cells);
  };
  const auto run = [&] {
    fill(exec, 0, mesh.vector());
    scatter_add(exec, source.vector(), indices.vector(), mesh.vector(), {}, &workspace);
  };
  bench.run({name, Traffic::read, static_cast<double>(count * (sizeof(float) + sizeof(int))),
             prepare, run, [&] { return has_right_cells(source, indices, mesh); }, false,
             [&] { return workspace.bytes(); }});
}

void gather_plainly(const double* source, const int* indices, double* target, std::int64_t points,
                    std::int64_t components) {
  if (components == xyz) {
    for_all(
        points, KOKKOS_LAMBDA(std::int64_t i) {
          for (int c = 0; c < xyz; ++c)
            target[i * xyz + c] = source[std::int64_t{indices[i]} * xyz + c];
        });
  } else {
    for_all(
        points, KOKKOS_LAMBDA(std::int64_t i) {
          for (int c = 0; c < components; ++c)
            target[i * components + c] = source[indices[i] * components + c];
        });
  }
}

double count_wrong(const double* source, const int* indices, const double* target,
                   std::int64_t points, std::int64_t components) {
  return sum_of(
      points * components, KOKKOS_LAMBDA(std::int64_t i) {
        return target[i] != source[indices[i / components] * components + i % components];
      });
}

/// Beside the loop that a user would write.
void gather_case(Bench& bench, const std::string& name, std::int64_t points,
                 std::int64_t components) {
  backend::Buffer<double> source(0);
  backend::Buffer<double> target(0);
  backend::Buffer<int> indices(0);
  const auto prepare = [&] {
    source = mirrored_terms<double>(points * components, first_seed, 16, 1, 1);
    target = mirrored_terms<double>(points * components, first_seed + 1, 16, 1, 1);
    indices = cells_of_terms(points, points, false);
  };
  bench.run({name,
             Traffic::copy,
             static_cast<double>(points * (2 * components * sizeof(double) + sizeof(int))),
             prepare,
             [&] {
               gather(ExecutionSpace(), source.matrix(points, components), indices.vector(),
                      target.matrix(points, components), {true});
             },
             [&] {
               return count_wrong(source.data(), indices.data(), target.data(), points,
                                  components) == 0;
             },
             false,
             {},
             "a plain loop",
             [&] {
               return bench.time([&] {
                 gather_plainly(source.data(), indices.data(), target.data(), points, components);
               });
             }});
}

}  // namespace

void run_sum_cases(Bench& bench) {
  constexpr int usual_binades = 16;
  sum_case<double>(bench, "layout.sum.double", usual_binades);
  sum_case<float>(bench, "layout.sum.spread", 255);
  sum_case<double>(bench, "layout.sum.double.spread", 2047);
  double_points_case(bench);
  dot_case<float>(bench, "layout.dot", usual_binades);
  dot_case<double>(bench, "layout.dot.double", usual_binades / 2);
  scatter_add_case(bench, "layout.scatter_add", 1 << 20, false);
  scatter_add_case(bench, "layout.scatter_add.sorted", 1 << 20, true);
  scatter_add_case(bench, "layout.scatter_add.few", 16, false);
  gather_case(bench, "layout.gather.points", on_gpu ? 1 << 25 : 2'000'000, xyz);
  gather_case(bench, "layout.gather.tensors", scaled(1 << 23), 9);
}

}  // namespace isokern::perf

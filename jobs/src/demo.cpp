// The five workloads on generated inputs. Each runs on the backend and on Serial, and must also
// show a property that holds whatever the backend, since Serial may be the backend itself.
#include "isokern/jobs/demo.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "backends/runtime/buffer.hpp"
#include "backends/runtime/stopwatch.hpp"
#include "core/src/common/random.hpp"
#include "isokern/isokern.hpp"

namespace isokern::jobs {
namespace {

using Values = std::vector<float>;
template <class Space>
using Floats = backend::Buffer<float, Space>;

constexpr double accuracy = 1e-5;

Values random_values(std::size_t count, std::uint64_t seed, float low, float high) {
  Values values(count);
  for (std::size_t i = 0; i < count; ++i)
    values[i] = low + (high - low) * detail::random_unit(seed, i);
  return values;
}

bool is_near(double found, double exact) {
  return std::abs(found - exact) <= accuracy * std::abs(exact);
}

double total_of(const Values& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

// A demo's run(exec, time) hands its library calls to `time`, and returns their results.

struct LayoutDemo {
  static constexpr std::size_t size = 1 << 22;
  static constexpr double bytes = 3.0 * sizeof(float) * 3 * size;
  Values points = random_values(3 * size, 1, 0, 10);

  template <class Space, class Time>
  Values run(const Space& exec, const Time& time) const {
    const Floats<Space> aos(points);
    const Floats<Space> storage(points.size());
    const auto soa = storage.template matrix<Kokkos::LayoutLeft>(size, 3);
    ComponentSums<float> sums{};
    time([&] {
      normalize(exec, aos.matrix(size, 3), soa);
      sums = component_sums(exec, soa);
    });
    Values results = storage.to_host();
    results.push_back(sums[0]);
    return results;
  }

  /// The vectors have unit length, and their x add up.
  static bool is_sound(const Values& results) {
    return is_near(std::inner_product(results.begin(), results.end() - 1, results.begin(), 0.0),
                   size) &&
           is_near(results.back(), std::accumulate(results.begin(), results.begin() + size, 0.0));
  }
};

struct CompareDemo {
  static constexpr std::size_t side = 4096;
  static constexpr double bytes = 2.0 * sizeof(float) * side * side;
  Values values = random_values(side * side, 2, 1, 2);

  template <class Space, class Time>
  Values run(const Space& exec, const Time& time) const {
    const Floats<Space> actual(values);
    const Floats<Space> expected(values);
    const auto is_equal = [&] {
      return approx_equal(exec, actual.matrix(side, side), expected.matrix(side, side)) ? 1.0F
                                                                                        : 0.0F;
    };
    float before = 0;
    time([&] { before = is_equal(); });
    fill(exec, 0, Kokkos::subview(actual.vector(), side * side - 1));
    return {before, is_equal()};
  }

  /// Equal, until the last element is changed.
  static bool is_sound(const Values& verdicts) { return verdicts == Values{1, 0}; }
};

struct SmoothDemo {
  static constexpr std::size_t rows = 1536;
  static constexpr std::size_t columns = 2048;
  static constexpr double bytes = 2.0 * sizeof(float) * rows * columns;
  Values counts = random_values(rows * columns, 3, 0, 16);

  SmoothDemo() {
    for (float& count : counts) count = std::floor(count);
  }

  template <class Space, class Time>
  Values run(const Space& exec, const Time& time) const {
    const Floats<Space> image(counts);
    const Floats<Space> out(counts.size());
    SmoothOptions options;
    options.counts = 180;
    options.max_radius = 8;
    Smoother<float, Space> smoother(exec, options);
    time([&] { smoother(image.matrix(rows, columns), out.matrix(rows, columns)); });
    return out.to_host();
  }

  /// The flux is kept.
  bool is_sound(const Values& out) const {
    return out != counts && is_near(total_of(out), total_of(counts));
  }
};

struct SearchDemo {
  static constexpr std::size_t size = 1 << 16;
  static constexpr std::size_t dimensions = 256;
  static constexpr std::size_t best = 10;
  static constexpr std::int64_t wanted = 12345;
  static constexpr double bytes = 1.0 * sizeof(float) * size * dimensions;
  HostGaussians<float> items{random_values(size * dimensions, 4, -1, 1),
                             random_values(size, 5, 0.5F, 0.6F)};

  template <class Space, class Time>
  Values run(const Space& exec, const Time& time) const {
    GaussianIndex<float, Space> index(exec, dimensions);
    index.add(items);
    const HostGaussians<float> query = index.copy_to_host(wanted, 1);
    const Floats<Space> mean(query.centres);
    const Floats<Space> variance(query.spreads);
    const Floats<Space> scores(best);
    const backend::Buffer<std::int64_t, Space> ids(best);
    time([&] {
      index.search(mean.matrix(1, dimensions), variance.vector(), scores.matrix(1, best),
                   ids.matrix(1, best));
    });
    Values results = scores.to_host();
    results.push_back(static_cast<float>(ids.to_host()[0]));
    return results;
  }

  /// The scores fall, and the item that the query was taken from wins.
  static bool is_sound(const Values& results) {
    return std::is_sorted(results.rbegin() + 1, results.rend()) && results.back() == wanted;
  }
};

struct NetworkDemo {
  static constexpr std::size_t samples = 1 << 15;
  static constexpr int inputs = 32;
  static constexpr int epochs = 8;
  static constexpr double bytes = 1.0 * sizeof(float) * samples * (inputs + 1) * epochs;
  Topology topology{{inputs, 12, 1}, {1}};
  Values rows = random_values(samples * inputs, 6, -1, 1);
  Values wanted = Values(samples);

  NetworkDemo() {
    for (std::size_t row = 0; row < samples; ++row)
      wanted[row] = rows[row * inputs] > rows[row * inputs + 1] ? 1 : 0;
  }

  template <class Space, class Time>
  Values run(const Space& exec, const Time& time) const {
    const Floats<Space> data(rows);
    const Floats<Space> targets(wanted);
    Trainer<float, Space> trainer(exec, data.matrix(samples, inputs), targets.matrix(samples, 1),
                                  {{topology}});
    const TrainState<float> start = trainer.state();
    time([&] {
      trainer.restore(start);
      trainer.train(epochs, 0);
    });
    Values errors;
    for (const EpochErrors& epoch : trainer.history())
      errors.push_back(static_cast<float>(epoch.training));
    return errors;
  }

  /// The error falls in every epoch.
  static bool is_sound(const Values& errors) {
    return errors.size() == epochs &&
           std::adjacent_find(errors.begin(), errors.end(), std::less_equal<>()) == errors.end();
  }
};

template <class Demo>
DemoRow measure(const char* workload, const char* work) {
  constexpr int runs = 9;
  const Demo demo;
  const ExecutionSpace exec;
  double ms = 0;
  const Values found = demo.run(
      exec, [&](const auto& calls) { ms = backend::median_milliseconds(exec, runs, calls); });
  const Values serial = demo.run(ReferenceSpace(), [](const auto& calls) { calls(); });
  const bool agrees = std::equal(found.begin(), found.end(), serial.begin(), serial.end(), is_near);
  return {workload, work, ms, Demo::bytes, agrees && demo.is_sound(found)};
}

}  // namespace

std::vector<DemoRow> run_demo() {
  return {measure<LayoutDemo>("layout", "normalize 4 Mi points into SoA, sum x, y, z"),
          measure<CompareDemo>("compare", "two 4096 x 4096 matrices"),
          measure<SmoothDemo>("smooth", "1536 x 2048 image, radii up to 8"),
          measure<SearchDemo>("search", "best 10 of 65536 Gaussians in 256 dimensions"),
          measure<NetworkDemo>("network", "8 epochs of gated 32-12-1 on 32768 samples")};
}

}  // namespace isokern::jobs

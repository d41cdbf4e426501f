#include "tests/common/jobs.hpp"

#include <cmath>
#include <memory>

#include "isokern/isokern.hpp"
#include "tests/support/placed.hpp"

namespace test {
namespace {

using isokern::backend::Buffer;
using Floats = Buffer<float>;

std::vector<float> random_floats(int count, double low, double high, int seed = 1) {
  const reference::Grid grid = Random(seed).grid(count, 1, low, high);
  return {grid.values.begin(), grid.values.end()};
}

Job job_of(const std::string& name, const Floats& results, std::function<void()> run) {
  return {name, std::move(run), [=] { return results.to_host(); }};
}

Job layout_job(const ExecutionSpace& exec) {
  constexpr int size = 3001;
  const Floats points(random_floats(3 * size, -1, 1));
  const Floats turned(3 * size);
  const Floats out(3 * size);
  std::vector<int> repeating(size);
  for (int i = 0; i < size; ++i) repeating[i] = i * i % size;
  const Buffer<int> indices(repeating);
  const auto workspace = std::make_shared<isokern::Workspace<>>();
  return job_of("layout", out, [=] {
    const auto soa = turned.matrix<Kokkos::LayoutLeft>(size, 3);
    isokern::gather(exec, points.matrix(size, 3), indices.vector(), out.matrix(size, 3));
    isokern::normalize(exec, out.matrix(size, 3), soa);
    isokern::fill(exec,
                  isokern::sum(exec, soa) + isokern::component_sums(exec, soa, indices.vector())[1],
                  out.vector());
    isokern::scatter(exec, soa, indices.vector(), out.matrix(size, 3), {}, workspace.get());
  });
}

Job sums_job(const ExecutionSpace& exec) {
  constexpr int size = 3001;
  const Floats terms(random_floats(size, -1, 1));
  const Floats out(size);
  const Buffer<int> indices(std::vector<int>(size, 5));
  const auto workspace = std::make_shared<isokern::Workspace<>>();
  const auto mesh = std::make_shared<isokern::MeshAccumulator<float>>(exec, size, 1, 1);
  return job_of("sums", out, [=] {
    isokern::fill(exec, isokern::norm(exec, terms.vector()), out.vector());
    isokern::scatter_add(exec, terms.vector(), indices.vector(), out.vector(), {}, workspace.get());
    isokern::sum(exec, terms.vector(), Kokkos::subview(out.vector(), 1), *workspace);
    mesh->reset(1);
    mesh->add(terms.vector(), indices.vector());
    mesh->add_to(out.vector());
  });
}

Job compare_job(const ExecutionSpace& exec) {
  const Floats actual(random_floats(70 * 90, 0, 1, 1));
  const Floats expected(random_floats(70 * 90, 0, 1, 2));
  const Floats out(1);
  return job_of("compare", out, [=] {
    const auto report =
        isokern::compare(exec, actual.matrix(70, 90), expected.matrix<Kokkos::LayoutLeft>(70, 90),
                         Tolerance::absolute(0.5));
    const bool is_itself = isokern::approx_equal(exec, actual.vector(), actual.vector());
    isokern::fill(exec, is_itself ? static_cast<float>(report.mismatches) : 0, out.vector());
  });
}

Job smooth_job(const ExecutionSpace& exec, isokern::SmoothKernel kernel, bool has_radii = false) {
  constexpr int rows = 70;
  constexpr int columns = 90;
  const Floats image(random_floats(rows * columns, 0, 3));
  const Floats radii(random_floats(rows * columns, 1, 3, 2));
  const Floats out(rows * columns);
  const auto smoother = std::make_shared<isokern::Smoother<float>>(
      exec, isokern::SmoothOptions{30, 3, 1, isokern::Edges::clip, kernel});
  return job_of("smooth " + std::to_string(static_cast<int>(kernel)), out, [=] {
    isokern::SmoothInputs<float> inputs;
    if (has_radii) inputs.radius = radii.matrix(rows, columns);
    (*smoother)(image.matrix(rows, columns), inputs, out.matrix(rows, columns));
  });
}

Job search_job(const ExecutionSpace& exec, int queries) {
  constexpr int size = 5000;
  constexpr int dimension = 12;
  constexpr int k = 5;
  const Floats means(random_floats(size * dimension, -1, 1));
  const Floats variances(random_floats(size, 0.5, 1));
  const Floats out(queries * k + size);
  const Buffer<int64_t> ids(queries * k);
  const auto index = std::make_shared<isokern::GaussianIndex<float>>(exec, dimension);
  const auto workspace = std::make_shared<isokern::Workspace<>>();
  return job_of("search " + std::to_string(queries), out, [=] {
    const auto items = isokern::gaussians(means.matrix(size, dimension), variances.vector());
    index->truncate(0);
    index->add(items);
    index->search(means.matrix(queries, dimension), variances.vector(queries),
                  out.matrix(queries, k), ids.matrix(queries, k));
    isokern::score(exec, items, isokern::gaussian(means.vector(dimension), 1),
                   Kokkos::subview(out.vector(), std::pair(queries * k, queries * k + size)), {},
                   workspace.get());
  });
}

Job network_job(const ExecutionSpace& exec, isokern::Regime regime) {
  constexpr int rows = 300;
  std::vector<float> given = random_floats(rows * 5, -1, 1);
  const bool is_fused = regime == isokern::Regime::fused;
  if (!is_fused) given[7] = NAN;
  const Floats inputs(given);
  const Floats targets(random_floats(rows * 2, 0, 1));
  const Floats out(rows * 2);
  const isokern::Topology topology{{5, 7, 2}, is_fused ? std::vector<int>() : std::vector{1}};
  isokern::TrainOptions options;
  options.regime = regime;
  const auto trainer = std::make_shared<isokern::Trainer<float>>(
      exec, inputs.matrix(rows, 5), targets.matrix(rows, 2),
      std::vector<isokern::NetworkSetup>(1, isokern::NetworkSetup{topology}), options);
  const auto network = std::make_shared<isokern::Network<float>>(exec, trainer->model());
  return job_of("network " + std::to_string(static_cast<int>(regime)), out,
                [=, start = trainer->state()] {
                  trainer->restore(start);
                  trainer->train(3, 0);
                  network->set_weights(trainer->model().weights);
                  network->predict(inputs.matrix(rows, 5), out.matrix(rows, 2));
                });
}

Job output_layer_job(const ExecutionSpace& exec) {
  constexpr int rows = 300;
  const Floats values(random_floats(rows * 5, -1, 1));
  const Floats outputs(rows * 2);
  const Floats gradient(rows * 2);
  return job_of("output layer", gradient, [=] {
    isokern::output_layer(exec, values.matrix(rows, 5), values.matrix(2, 6), values.matrix(rows, 2),
                          outputs.matrix(rows, 2), gradient.matrix(rows, 2));
  });
}

}  // namespace

std::vector<Job> jobs_on(const ExecutionSpace& exec) {
  using isokern::Regime;
  using isokern::SmoothKernel;
  return {layout_job(exec),
          sums_job(exec),
          compare_job(exec),
          smooth_job(exec, SmoothKernel::not_set),
          smooth_job(exec, SmoothKernel::box),
          smooth_job(exec, SmoothKernel::tophat),
          smooth_job(exec, SmoothKernel::gaussian),
          smooth_job(exec, SmoothKernel::cone),
          smooth_job(exec, SmoothKernel::quad, true),
          search_job(exec, 1),
          search_job(exec, 40),
          network_job(exec, Regime::small),
          network_job(exec, Regime::tall),
          network_job(exec, Regime::wide),
          network_job(exec, Regime::layered),
          network_job(exec, Regime::fused),
          output_layer_job(exec)};
}

}  // namespace test

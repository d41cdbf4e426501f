#include "tests/layout/points.hpp"
#include "tests/layout/terms.hpp"
#include "tests/reference/exact_sum.hpp"

namespace test {
namespace {

template <class T>
struct Deposits {
  int64_t components;
  std::vector<T> source;
  std::vector<int> indices;
  std::vector<T> start;

  Extents shape_of(const std::vector<T>& values) const {
    return {static_cast<int64_t>(values.size()) / components, components};
  }

  Deposits only(const std::vector<int>& positions) const {
    Deposits part{components, {}, {}, start};
    for (const int i : positions) {
      part.indices.push_back(indices[i]);
      part.source.insert(part.source.end(), &source[i * components],
                         &source[i * components] + components);
    }
    return part;
  }

  template <class Space = ExecutionSpace>
  std::vector<T> added(const Placement& placement = right,
                       isokern::IndexingOptions options = {}) const {
    const Placed<T, Space> target(start, shape_of(start), placement);
    isokern::scatter_add(Space(), Placed<T, Space>(source, shape_of(source), placement).matrix(),
                         Placed<int, Space>(indices).vector(), target.matrix(), options);
    return target.values();
  }
};

template <class T>
Deposits<T> random_deposits(Random& random, int64_t count) {
  const int64_t sizes[] = {1, 7, 300, 40'000};
  const int64_t cells = random.pick(sizes);
  const auto highest = static_cast<int>(
      lowest_exponent<T> + 20 + random.below(highest_exponent<T> - lowest_exponent<T> - 40));
  const auto lowest = static_cast<int>(highest - random.below(90));
  Deposits<T> deposits{1 + random.below(6), {}, {}, {}};
  deposits.source = random_terms<T>(random, count * deposits.components, lowest, highest);
  deposits.start = random_terms<T>(random, cells * deposits.components, lowest - 60, highest + 10);
  const bool is_sorted = random.below(3) == 0;
  for (int64_t i = 0; i < count; ++i)
    deposits.indices.push_back(
        static_cast<int>(is_sorted ? i * cells / count : random.below(cells)));
  return deposits;
}

/// The cells that are further from the truth than the manual allows.
template <class T>
int cells_out_of_bounds(const Deposits<T>& deposits, const std::vector<T>& found) {
  std::vector<reference::ExactSum> errors(found.size());
  std::vector<int> terms(found.size());
  long double largest = 0;
  for (std::size_t i = 0; i < deposits.source.size(); ++i) {
    const auto cell =
        deposits.indices[i / deposits.components] * deposits.components + i % deposits.components;
    errors[cell].add(deposits.source[i]);
    ++terms[cell];
    largest = std::max<long double>(largest, std::abs(deposits.source[i]));
  }
  int count = 0;
  for (std::size_t cell = 0; cell < found.size(); ++cell) {
    errors[cell].add(deposits.start[cell]);
    errors[cell].add(-found[cell]);
    const long double size = std::abs(found[cell]);
    const long double rounding = (std::nextafter(std::abs(found[cell]), T{INFINITY}) - size) / 2;
    if (!(std::abs(errors[cell].estimate()) <=
          rounding + terms[cell] * largest * by_type<T>(0x1p-48, 0x1p-64)))
      ++count;
  }
  return count;
}

TEMPLATE_TEST_CASE("scatter_add keeps its bound, with one result in any order", "[layout]", float,
                   double) {
  Random random(21);
  for (const int64_t count : awkward_sizes()) {
    const auto deposits = random_deposits<TestType>(random, count);
    CAPTURE(count, deposits.components, deposits.start.size());
    const auto found = deposits.added(random.pick(placements));
    CHECK(cells_out_of_bounds(deposits, found) == 0);
    CHECK(identical(found, deposits.template added<ReferenceSpace>()));
    CHECK(identical(found, deposits.only(permutation(random, count)).added(right, {true})));
  }
}

TEMPLATE_TEST_CASE("meshes that are merged give the bits of one scatter_add", "[layout]", float,
                   double) {
  using T = TestType;
  const ExecutionSpace exec;
  Random random(22);
  for (const int64_t count : {1, 100, 2000, 30'000}) {
    const auto all = random_deposits<T>(random, count);
    const Extents shape = all.shape_of(all.start);
    const T largest =
        isokern::largest_magnitude(exec, Placed<T>(all.source, all.shape_of(all.source)).matrix());
    std::vector<isokern::MeshAccumulator<T>> meshes;
    meshes.reserve(2);
    for (int i = 0; i < 2; ++i)
      meshes.emplace_back(exec, shape[0], static_cast<int>(shape[1]), largest);
    const std::vector<int> order = permutation(random, count);
    for (int third = 0; third < 3; ++third) {
      const auto part =
          all.only({order.begin() + third * count / 3, order.begin() + (third + 1) * count / 3});
      meshes[third % 2].add(Placed<T>(part.source, part.shape_of(part.source)).matrix(),
                            Placed<int>(part.indices).vector());
    }
    meshes[0].merge(meshes[1]);
    meshes[1].reset(1);
    const Placed<T> target(all.start, shape, left);
    for (const auto& mesh : meshes) mesh.add_to(target.matrix());
    CHECK(identical(target.values(), all.added()));
  }
}

TEST_CASE("scatter_add rounds once, and NaN and infinity reach only their cells", "[layout]") {
  constexpr float inf = INFINITY;
  const auto found = Deposits<float>{
      1,
      {NAN, inf, 2, inf, -inf, 1, 0x1p-20, 5, inf},
      {0, 1, 1, 2, 2, 3, 3, 4, 6},
      {0, 0, 0, 0x1p24, 1, -0.0,
       -inf}}.added();
  CHECK(identical(found, {NAN, inf, NAN, 0x1p24 + 2, 6, -0.0, NAN}));
  CHECK(Deposits<double>{1, {1e308, 1e308, 1e308, 1e308}, {0, 0, 1, 1}, {-1e308, 0}}.added() ==
        std::vector<double>{1e308, HUGE_VAL});
  CHECK(Deposits<double>{1, {0x1p-1074, 0x1p-1074}, {0, 0}, {0}}.added()[0] == 0x1p-1073);
  CHECK(Deposits<double>{1, {0, 0}, {0, 0}, {3}}.added()[0] == 3);
  // So many terms of the greatest size carry out of a cell's low word, in float too.
  constexpr int count = 1 << 23;
  CHECK(Deposits<float>{1, std::vector<float>(count, -1.5), std::vector<int>(count), {0}}
            .added()[0] == -1.5 * count);
}

TEST_CASE("scatter_add takes values and an Aosoa", "[layout]") {
  const Placed<int> indices(std::vector<int>{2, 0, 2});
  const Placed<float> cells(std::vector<float>{1, 1, 1});
  isokern::scatter_add(ExecutionSpace(), Placed<float>(std::vector<float>{1, 2, 4}).vector(),
                       indices.vector(), cells.vector());
  CHECK(cells.values() == std::vector<float>{3, 1, 6});
  const TestPoints<float> blocks(reference::Grid(3, 2), {right, 2});
  TestPoints<float>(reference::Grid(3, 2, 1), {right, 8}).visit([&](const auto& source) {
    blocks.visit([&](const auto& target) {
      isokern::scatter_add(ExecutionSpace(), source, indices.vector(), target);
    });
  });
  CHECK(blocks.values() == std::vector<float>{1, 1, 0, 0, 2, 2});
}

TEST_CASE("bad deposits are refused by position, and nothing is added", "[layout]") {
  const ExecutionSpace exec;
  const Placed<float> source(std::vector<float>{1, INFINITY, -3});
  const Placed<int> indices(std::vector<int>{0, 2, 1});
  const Placed<float> two(std::vector<float>{5, 5});
  CHECK(error_of([&] {
          isokern::scatter_add(exec, source.vector(), indices.vector(), two.vector());
        }) == "isokern::scatter_add: indices(1) is 2; expected at least 0 and less than 2");
  CHECK(two.values() == std::vector<float>{5, 5});
  CHECK_THAT(error_of([&] {
               isokern::scatter_add(exec, source.vector(), indices.vector(), source.vector());
             }),
             has("target overlaps source"));

  isokern::MeshAccumulator<float> mesh(exec, 3, 1, 2);
  CHECK_THAT(error_of([&] { mesh.add(source.vector(), indices.vector()); }),
             has("source(2) is -3; expected a magnitude of at most 2"));
  CHECK_THAT(error_of([&] { mesh.add(two.vector(), indices.vector()); }),
             has("source has shape 2"));
  CHECK_THAT(error_of([&] { mesh.add_to(two.vector()); }), has("target has shape 2"));
  CHECK_THAT(error_of([&] { mesh.merge({exec, 3, 1, 4}); }), has("other has the largest term 4"));
  CHECK_THAT(error_of([&] { mesh.merge({exec, 3, 2, 2}); }), has("other has shape 3 x 2"));
  CHECK_THAT(error_of([&] { mesh.reset(NAN); }), has("largest is nan"));
  CHECK_THAT(error_of([&] { isokern::MeshAccumulator<float>(exec, -1, 1, 1); }), has("size is -1"));
  const isokern::MeshAccumulator<float> moved = std::move(mesh);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK_THAT(error_of([&] { mesh.add(source.vector(), indices.vector()); }), has("less than 0"));
  moved.add_to(source.vector());
  CHECK(source.values() == std::vector<float>{1, INFINITY, -3});
}

}  // namespace
}  // namespace test

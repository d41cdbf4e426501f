// gather, scatter, fill and convert on more than points of one real type.
#include <complex>
#include <numeric>

#include "tests/layout/points.hpp"
#include "tests/layout/terms.hpp"

namespace test {
namespace {

template <class Part, int Count>
struct Tuple {
  Part parts[Count];

  Tuple() = default;
  explicit Tuple(int seed) { std::iota(parts, parts + Count, static_cast<Part>(seed)); }
};
using ThreeBytes = Tuple<std::uint8_t, 3>;
using ThreeInts = Tuple<int, 3>;
using FiveDoubles = Tuple<double, 5>;

template <class T>
std::vector<T> random_elements(Random& random, int64_t count) {
  std::vector<T> elements;
  for (int64_t i = 0; i < count; ++i)
    elements.push_back(static_cast<T>(static_cast<int>(random.below(30'000))));
  return elements;
}

template <class T, class Data>
void check_moves(Random& random, const Extents& inner) {
  const ExecutionSpace exec;
  const int64_t record =
      std::accumulate(inner.begin(), inner.end(), int64_t{1}, std::multiplies<>());
  const int64_t size = 1 + random.below(90);
  std::vector<int> listed(random.below(300));
  for (int& index : listed) index = static_cast<int>(random.below(size));
  const auto count = static_cast<int64_t>(listed.size());
  const auto place = [&](const std::vector<T>& elements, int64_t records) {
    Extents shape = inner;
    shape.insert(shape.begin(), records);
    return Placed<T>(elements, shape, random.pick(placements));
  };
  CAPTURE(inner, size, count);
  std::vector<T> whole = random_elements<T>(random, size * record);
  std::vector<T> part = random_elements<T>(random, count * record);
  const Placed<int> indices(listed);
  const Placed<T> placed_whole = place(whole, size);
  const Placed<T> placed_part = place(part, count);
  const auto whole_view = placed_whole.template view<Data>();
  const auto part_view = placed_part.template view<Data>();

  isokern::scatter(exec, part_view, indices.vector(), whole_view);
  for (int64_t i = 0; i < count * record; ++i)
    whole[listed[i / record] * record + i % record] = part[i];
  CHECK(identical(placed_whole.values(), whole));

  isokern::fill(exec, T(7), part_view);
  CHECK(identical(placed_part.values(), std::vector<T>(part.size(), T(7))));

  isokern::gather(exec, whole_view, indices.vector(), part_view);
  for (int64_t i = 0; i < count * record; ++i)
    part[i] = whole[listed[i / record] * record + i % record];
  CHECK(identical(placed_part.values(), part));

  isokern::fill(exec, T(9), indices.vector(), whole_view);
  for (int64_t i = 0; i < count * record; ++i)
    whole[listed[i / record] * record + i % record] = T(9);
  CHECK(identical(placed_whole.values(), whole));
}

TEMPLATE_TEST_CASE("any element, in any shape, is moved whole", "[layout]", std::int16_t, int64_t,
                   ThreeBytes, ThreeInts, FiveDoubles) {
  using T = TestType;
  Random random(31);
  for (int round = 0; round < 6; ++round) {
    check_moves<T, T*>(random, {});
    for (const int64_t components : {0, 1, 3, 5, 131}) check_moves<T, T**>(random, {components});
    check_moves<T, T***>(random, {3, 3});
    check_moves<T, T********>(random, {2, 1, 2, 2, 1, 3, 2});
  }
}

TEST_CASE("an Aosoa of wide elements is moved too", "[layout]") {
  using T = Kokkos::complex<double>;
  const ExecutionSpace exec;
  Random random(32);
  const std::vector<T> values = random_elements<T>(random, 21 * 3);
  const Placed<int> order(permutation(random, 21));
  const Placed<T> back(std::vector<T>(values.size()), Extents{21, 3}, left);
  for (const int64_t width : {1, 8}) {
    const isokern::Aosoa<T> blocks("blocks", 21, 3, width);
    isokern::gather(exec, Placed<T>(values, Extents{21, 3}).matrix(), order.vector(), blocks);
    isokern::scatter(exec, blocks, order.vector(), back.matrix());
    CHECK(identical(back.values(), values));
    isokern::fill(exec, T(1, 2), blocks);
    isokern::scatter(exec, blocks, order.vector(), back.matrix());
    CHECK(identical(back.values(), std::vector<T>(values.size(), T(1, 2))));
  }
}

TEST_CASE("fields of other shapes are refused", "[layout]") {
  const Placed<int> source(std::vector<int>(12), Extents{2, 2, 3});
  const Placed<int> target(std::vector<int>(6), Extents{1, 3, 2});
  CHECK(
      error_of([&] {
        isokern::gather(ExecutionSpace(), source.view<int***>(),
                        Placed<int>(std::vector<int>{1}).vector(), target.view<int***>());
      }) ==
      "isokern::gather: target has shape 1 x 3 x 2; expected 1 x 2 x 3 (an entry for each index)");
}

TEST_CASE("convert goes between float and double, in any two layouts", "[layout]") {
  Random random(33);
  const std::vector<PointLayout> layouts = point_layouts();
  const auto convert = [](const auto& from, const auto& to) {
    from.visit([&](const auto& in) {
      to.visit([&](const auto& out) { isokern::convert(ExecutionSpace(), in, out); });
    });
  };
  for (const int64_t size : awkward_sizes()) {
    reference::Grid grid(size, 2 + random.below(3));
    const reference::Grid zeros = grid;
    grid.values = random_terms<double>(random, size * grid.columns, -160, 127);
    const std::vector<float> rounded(grid.values.begin(), grid.values.end());
    const TestPoints<float> narrow(zeros, random.pick(layouts));
    const TestPoints<double> wide(zeros, random.pick(layouts));
    convert(TestPoints<double>(grid, random.pick(layouts)), narrow);
    convert(narrow, wide);
    CHECK(identical(narrow.values(), rounded));
    CHECK(identical(wide.values(), std::vector<double>(rounded.begin(), rounded.end())));
  }
  const Placed<float> values(std::vector<float>(3));
  isokern::convert(ExecutionSpace(),
                   Placed<double>(std::vector<double>{0.1, -1e300, -std::nan("7")}).vector(),
                   values.vector());
  CHECK(identical(values.values(), {0.1F, -INFINITY, NAN}));
}

}  // namespace
}  // namespace test

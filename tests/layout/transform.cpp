#include "tests/layout/points.hpp"

namespace test {
namespace {

using isokern::Divisor;
using reference::Grid;

template <class T, class Space = ExecutionSpace>
TestPoints<T, Space> normalized_in_place(const Grid& grid, const PointLayout& layout,
                                         Divisor divisor) {
  TestPoints<T, Space> points(grid, layout);
  points.visit([&](const auto& held) {
    isokern::normalize(Space(), held, isokern::NormalizeOptions{divisor});
  });
  return points;
}

Grid rows_of(const std::vector<double>& values) {
  Grid grid(static_cast<int64_t>(values.size()) / 3, 3);
  grid.values = values;
  return grid;
}

TEMPLATE_TEST_CASE("normalize gives the specification's vectors", "[layout]", float, double) {
  using T = TestType;
  const double huge = by_type<T>(1e30, 1e300);
  const double top = std::numeric_limits<T>::max() / 4;
  const double bottom = std::numeric_limits<T>::denorm_min();
  const Grid points = rows_of({3, 4, 0, 0, 0, 0, 3 * huge, 0, -4 * huge, 3 / huge, 4 / huge, 0,
                               3 * top, 4 * top, 0, 0, 3 * bottom, 4 * bottom});
  const Placed<T> units(
      rows_of({0.6, 0.8, 0, 0, 0, 0, 0.6, 0, -0.8, 0.6, 0.8, 0, 0.6, 0.8, 0, 0, 0.6, 0.8}));
  CHECK_THAT(normalized_in_place<T>(points, {right}, Divisor::length).as_rows().matrix(),
             IsCloseTo(units.matrix(), few_roundings));

  const Grid fewer = rows_of({points.values.begin(), points.values.begin() + 12});
  const Placed<T> inverses(
      rows_of({0.12, 0.16, 0, 0, 0, 0, 0.12 / huge, 0, -0.16 / huge, 0.12 * huge, 0.16 * huge, 0}));
  CHECK_THAT(normalized_in_place<T>(fewer, {left}, Divisor::squared_length).as_rows().matrix(),
             IsCloseTo(inverses.matrix(), few_roundings));
}

TEMPLATE_TEST_CASE("a NaN spoils its own point only", "[layout]", float, double) {
  const auto points =
      normalized_in_place<TestType>(rows_of({1, NAN, 0, 0, 2, 0}), {right}, Divisor::length);
  CHECK_THAT(points.as_rows().matrix(),
             IsCloseTo(Placed<TestType>(rows_of({NAN, NAN, NAN, 0, 1, 0})).matrix(),
                       Tolerance::exact().with_equal_nan()));
}

TEMPLATE_TEST_CASE("normalize matches the oracle in every layout", "[layout]", float, double) {
  using T = TestType;
  Random random(4);
  for (const PointLayout& layout : point_layouts()) {
    for (const int64_t size : awkward_sizes()) {
      const Grid grid = random.grid(size, 2 + random.below(3), -5, 5);
      const Divisor divisor = random.below(2) == 0 ? Divisor::length : Divisor::squared_length;
      CAPTURE(layout.name(), size, grid.columns);
      const Placed<T> found = normalized_in_place<T>(grid, layout, divisor).as_rows();
      CHECK_THAT(found.matrix(),
                 IsCloseTo(Placed<T>(normalized(grid, divisor)).matrix(), few_roundings));
      const Placed<T> serial =
          normalized_in_place<T, ReferenceSpace>(grid, layout, divisor).as_rows();
      CHECK_THAT(found.matrix(), IsCloseTo(serial.matrix(), Tolerance::exact()));
    }
  }
}

TEMPLATE_TEST_CASE("convert and normalize go between any two layouts", "[layout]", float, double) {
  using T = TestType;
  const ExecutionSpace exec;
  Random random(5);
  for (const PointLayout& from : point_layouts()) {
    for (const PointLayout& to : point_layouts()) {
      // Past a whole team of points, and a multiple of the pack width half of the time.
      const Grid grid = random.grid(2048 + 2 * random.below(40), 2 + random.below(3), -5, 5);
      CAPTURE(from.name(), to.name(), grid.rows, grid.columns);
      const TestPoints<T> source(grid, from);
      const TestPoints<T> target(Grid(grid.rows, grid.columns), to);
      const auto between = [&](const auto& call) {
        source.visit(
            [&](const auto& in) { target.visit([&](const auto& out) { call(in, out); }); });
        return target.as_rows();
      };
      const Placed<T> converted =
          between([&](const auto& in, const auto& out) { isokern::convert(exec, in, out); });
      CHECK_THAT(converted.matrix(), IsCloseTo(Placed<T>(grid).matrix(), Tolerance::exact()));
      const Placed<T> units =
          between([&](const auto& in, const auto& out) { isokern::normalize(exec, in, out); });
      CHECK_THAT(units.matrix(),
                 IsCloseTo(Placed<T>(normalized(grid, Divisor::length)).matrix(), few_roundings));
      CHECK(source.values() == Placed<T>(grid).values());
    }
  }
}

TEST_CASE("convert and normalize refuse wrong shapes and overlaps, and write nothing", "[layout]") {
  const ExecutionSpace exec;
  const std::vector<float> before(48, 2);
  const isokern::backend::Buffer<float> buffer(before);
  const auto aos = buffer.matrix(8, 3);
  const auto soa = buffer.matrix<Kokkos::LayoutLeft>(8, 3);
  const Placed<float> other(Grid(9, 3));
  CHECK(error_of([&] { isokern::convert(exec, other.matrix(), aos); }) ==
        "isokern::convert: target has shape 8 x 3; expected 9 x 3 (the source's)");
  CHECK(error_of([&] { isokern::convert(exec, aos, soa); }) ==
        "isokern::convert: target overlaps source; expected separate memory");
  CHECK_THAT(error_of([&] { isokern::convert(exec, aos, aos); }), has("overlaps"));
  CHECK_THAT(error_of([&] {
               isokern::convert(exec, aos, isokern::Aosoa<float>(buffer.vector(), 8, 3, 4));
             }),
             has("overlaps"));
  CHECK_THAT(error_of([&] { isokern::normalize(exec, aos, soa); }),
             has("isokern::normalize: target overlaps source"));
  CHECK_THAT(error_of([&] { isokern::normalize(exec, buffer.matrix(8, 1)); }),
             has("points has 1 component"));
  CHECK(buffer.to_host() == before);
}

}  // namespace
}  // namespace test

#include "tests/smooth/runs.hpp"

namespace test {
namespace {

TEMPLATE_TEST_CASE("five by five ones smooth as the specification says", "[smooth]", float,
                   double) {
  // Asking for the sum map takes the call from the tiles to the tables.
  for (const bool wants_sum : {false, true}) {
    const auto run =
        run_smoothing<TestType>({Grid(5, 5, 1), {9, 2, 1, Edges::drop}, right, right, wants_sum});
    const double v[] = {1, 2, 3, 2, 1};
    for (int i = 0; i < 25; ++i) {
      const bool on_ring = i / 5 % 4 == 0 || i % 5 % 4 == 0;
      CHECK(run.radius[i] == (on_ring ? 2 : 1));
      CHECK_THAT(run.norm[i], WithinRel(v[i / 5] * v[i % 5] / 9, 1e-6));
      if (on_ring) CHECK(run.out[i] == 0);
      if (wants_sum) CHECK(run.sum[i] == (on_ring ? 0 : 9));
    }
    CHECK_THAT(run.out[6], WithinAbs(3.3611, 1e-4));
    CHECK_THAT(run.out[7], WithinAbs(2.4444, 1e-4));
    CHECK_THAT(run.out[12], WithinAbs(1.7778, 1e-4));
    CHECK_THAT(run.flux(), WithinRel(25, 1e-6));
  }
}

TEMPLATE_TEST_CASE("a source on the edge keeps its flux and does not wrap around", "[smooth]",
                   float, double) {
  Grid image(16, 16);
  image(0, 8) = 100;
  for (const bool wants_sum : {false, true}) {
    const auto run = run_smoothing<TestType>({image, {50, 3}, right, right, wants_sum});
    CHECK_THAT(run.flux(), WithinRel(100, 1e-6));
    CHECK(std::count(run.out.begin() + 4L * 16, run.out.end(), 0) == 12 * 16);
  }
}

TEMPLATE_TEST_CASE("box smoothing matches the oracle for awkward shapes and layouts", "[smooth]",
                   float, double) {
  Random random(14);
  const Extents sides{0, 1, 2, 7, 8, 9, 15, 17, 31, 32, 33, 63, 64, 65, 73, 137};
  for (const int64_t rows : sides) {
    for (const Edges edges : {Edges::clip, Edges::drop}) {
      for (const bool is_wide : {false, true}) {
        Grid image = random_counts(random, rows, random.pick(sides));
        const int64_t flavour = random.below(4);
        for (double& pixel : image.values) {
          if (flavour == 1 && random.below(3) == 0) pixel = NAN;
          if (flavour == 2) pixel -= static_cast<double>(random.below(4));
        }
        const auto max_radius =
            static_cast<double>(is_wide ? 9 + random.below(4) : 2 + random.below(7));
        const double least[] = {1, 1, 2, 0.5, max_radius};
        check_smoothing<TestType>({image,
                                   {40, max_radius, random.pick(least), edges},
                                   random.pick(placements),
                                   random.pick(placements)});
      }
    }
  }
  // Large enough for tiles that touch no edge, and for several blocks across.
  for (const Placement& placement : {right, left, placements[6]}) {
    check_smoothing<TestType>(
        {random_counts(random, 150, 210), {40, 8, 1, Edges::drop}, placement});
  }
  Grid wide = random_counts(random, 73, 1050);
  check_smoothing<TestType>({wide, {40, 5}});
  wide(40, 600) = wide(35, 511) = NAN;
  check_smoothing<TestType>({wide, {40, 3, 1, Edges::drop}});
  check_smoothing<TestType>({random_counts(random, 9, 1600), {40, 10}});
}

TEMPLATE_TEST_CASE("degenerate images smooth as defined", "[smooth]", float, double) {
  for (const double max_radius : {3.0, 12.0}) {
    for (const Edges edges : {Edges::clip, Edges::drop}) {
      for (const Grid& image :
           {Grid(40, 70, 0), Grid(40, 70, NAN), Grid(1, 1, 5), Grid(1, 200, 5), Grid(2, 2, 5)}) {
        check_smoothing<TestType>({image, {20, max_radius, 2, edges}});
        check_smoothing<TestType>({image, {1e9, max_radius, 1, edges}});
      }
    }
  }
}

TEST_CASE("a threshold that nothing reaches gives the greatest radius, however great", "[smooth]") {
  const auto run = run_smoothing<float>({Grid(300, 200, 2), {1e9, 4096}});
  CHECK(run.radius == std::vector<double>(60000, 4096));
  CHECK(run.out == std::vector<double>(60000, 2));
}

}  // namespace
}  // namespace test

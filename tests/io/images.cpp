#include <cmath>

#include "isokern/config.hpp"
#include "isokern/io/image.hpp"
#include "isokern/io/preview.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

namespace io = isokern::io;

TEST_CASE("an .npy image comes row-major, whatever its name", "[io]") {
  const ScratchFolder folder;
  io::write_image(folder / "a.NPY", {{std::vector<float>{1, 4, 2, 5, 3, 6}, {2, 3}, true}});
  CHECK(io::real_values<float>(io::read_image(folder / "a.NPY").pixels) ==
        std::vector<float>{1, 2, 3, 4, 5, 6});
  CHECK_THAT(error_of([&] { io::read_image(folder / "a.NPY", 1); }), has("has no HDUs"));
  std::filesystem::rename(folder / "a.NPY", folder / "a.fits");
  CHECK(io::read_image(folder / "a.fits").pixels.stored_type == "float32");
  CHECK_THAT(error_of([&] { io::check_image_name("a.tiff"); }),
             has("a.tiff: has an unknown extension"));
  CHECK_THAT(error_of([&] { io::check_image_name("a.fits.fz"); }),
             has(ISOKERN_HAS_FITS ? "tile compression" : "without CFITSIO"));
}

TEST_CASE("an image whose values do not fill its shape is not written", "[io]") {
  using Shape = std::vector<std::int64_t>;
  constexpr std::int64_t root_of_overflow = std::int64_t{1} << 32;
  const ScratchFolder folder;
  for (const auto& [count, shape] :
       {std::pair(5, Shape{20, 30}), std::pair(7, Shape{2, 3}), std::pair(6, Shape{-2, -3}),
        std::pair(0, Shape{root_of_overflow, root_of_overflow})}) {
    CAPTURE(count);
    const io::Image image{{std::vector<float>(count, 1), shape}};
    CHECK_THAT(error_of([&] { io::write_image(folder / "a.npy", image); }),
               has("do not make the shape"));
    CHECK_THAT(error_of([&] { io::write_image(folder / "a.fits", image); }),
               has(ISOKERN_HAS_FITS ? "expected the row-major values of" : "without CFITSIO"));
    CHECK_THAT(error_of([&] {
                 io::write_preview(folder / "a.png", {{image, {}}});
               }),
               has(ISOKERN_HAS_PNG ? "images that fill one shape" : "without libpng"));
  }
  CHECK(folder.file_count() == 0);
}

TEST_CASE("a log stretch spans the values and bends at their median", "[io]") {
  const auto stretch =
      io::LogStretch::of({{std::vector<float>{2, 2, 2, NAN, 3, 5, 90, 2}, {2, 4}}});
  CHECK(std::vector{stretch.low, stretch.knee, stretch.high} == std::vector<double>{2, 3, 90});
}

}  // namespace
}  // namespace test

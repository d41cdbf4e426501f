#include <algorithm>
#include <cmath>

#include "isokern/config.hpp"
#include "isokern/io/image.hpp"
#include "isokern/io/preview.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

namespace io = isokern::io;

TEST_CASE("an .npy image comes row-major, and its name must tell its format", "[io]") {
  const ScratchFolder folder;
  io::write_image(folder / "a.NPY", {{std::vector<float>{1, 4, 2, 5, 3, 6}, {2, 3}, true}});
  CHECK(io::real_values<float>(io::read_image(folder / "a.NPY").pixels) ==
        std::vector<float>{1, 2, 3, 4, 5, 6});
  CHECK_THAT(error_of([&] { io::read_image(folder / "a.NPY", 1); }), has("has no HDUs"));
  CHECK_THAT(error_of([&] { io::read_image(folder / "a.tiff"); }),
             has("a.tiff: has an unknown extension"));
  CHECK_THAT(error_of([&] { io::detail::check_image_name("a.fits.fz"); }),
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

#if ISOKERN_HAS_FITS
/// A FITS file made by hand from "KEY=value" cards and big-endian data.
std::string fits_bytes(const std::vector<std::string>& cards, const std::string& data) {
  const auto padded = [](std::string text, std::size_t unit) {
    return text.append((unit - text.size() % unit) % unit, ' ');
  };
  std::string header = padded("SIMPLE  =                    T", 80);
  for (const std::string& card : cards) {
    const std::size_t equals = card.find('=');
    header += padded(padded(card.substr(0, equals), 8) + "= " + card.substr(equals + 1), 80);
  }
  return padded(header + "END", 2880) + data;
}

bool has_card(const io::Image& image, const std::string& start) {
  const auto& cards = image.header.cards;
  return std::any_of(cards.begin(), cards.end(),
                     [&](const std::string& card) { return card.rfind(start, 0) == 0; });
}

TEST_CASE("FITS is scaled and blanked, and keeps its WCS and extra axes when written", "[io]") {
  const ScratchFolder folder;
  write_bytes(folder / "in.fits",
              fits_bytes({"BITPIX=16", "NAXIS=4", "NAXIS1=3", "NAXIS2=1", "NAXIS3=2", "NAXIS4=1",
                          "BZERO=100", "BSCALE=0.5", "BLANK=-1", "CRVAL1=83.6",
                          "DATASUM='4294770950'", "DATAMAX=9", "ZVAL=3", "ob.ect=1"},
                         std::string("\0\0\0\1\xff\xff\1\0\xff\xfe\0\4", 12)));
  io::Image image = io::read_image(folder / "in.fits");
  image.header.add_history(std::string(100, 'x') + "\n");
  // To CFITSIO these names would be an order to overwrite, a filter and a URL.
  for (const std::string name : {"!a.fits", "a[1][bin x].fits.gz", "http:a.FIT"}) {
    io::write_image(folder / name, image);
    const io::Image back = io::read_image(folder / name);
    const auto values = io::real_values<float>(back.pixels);
    CHECK(back.pixels.shape == std::vector<std::int64_t>{2, 3});
    CHECK(back.header.axes == std::vector<std::int64_t>{3, 1, 2, 1});
    CHECK(std::vector{values[0], values[1], values[3], values[4], values[5]} ==
          std::vector<float>{100, 100.5, 228, 99, 102});
    CHECK(std::isnan(values[2]));
    CHECK(back.header.cards.size() == 5);
    CHECK(has_card(back, "COMMENT ob.ect"));
    CHECK(has_card(back, "CRVAL1  = 83.6"));
    CHECK(has_card(back, "HISTORY " + std::string(28, 'x') + "?"));
  }
  CHECK(read_bytes(folder / "a[1][bin x].fits.gz").substr(0, 2) == "\x1f\x8b");
  CHECK(read_bytes(folder / "!a.fits").size() == 2UL * 2880);
}

TEST_CASE("infinite and subnormal FITS pixels stay what they are", "[io]") {
  const ScratchFolder folder;
  const std::vector<double> values{HUGE_VAL, 5e-324, -HUGE_VAL, 0.1};
  io::write_image(folder / "a.fits", {{values, {2, 2}}});
  const io::HostArray back = io::read_image(folder / "a.fits").pixels;
  CHECK(io::real_values<double>(back) == values);
  CHECK(back.stored_type == "float64");
}

TEST_CASE("broken FITS files are refused by name", "[io]") {
  const ScratchFolder folder;
  const auto refusal = [&](const std::string& bytes, std::optional<int> hdu = {}) {
    write_bytes(folder / "bad.fits", bytes);
    return error_of([&] { io::read_image(folder / "bad.fits", hdu); });
  };
  const std::string good = fits_bytes({"BITPIX=8", "NAXIS=2", "NAXIS1=2", "NAXIS2=2"}, "abcd");
  CHECK_THAT(refusal(""), has("bad.fits: is empty"));
  CHECK_THAT(refusal("hello"), has("bad.fits: is not a FITS file"));
  CHECK_THAT(refusal(good.substr(0, 200)), has("bad.fits: is not valid FITS"));
  CHECK_THAT(refusal(good.substr(0, 2883)), has("ends inside its image of 2 x 2 pixels"));
  CHECK_THAT(refusal(good, 1), has("has no HDU 1; they run from 0 to 0"));
  CHECK_THAT(refusal(good, -1), has("has no HDU -1"));
  CHECK_THAT(refusal(fits_bytes({"BITPIX=8", "NAXIS=2", "NAXIS1=1000000", "NAXIS2=1000000"}, "ab")),
             has("ends inside its image"));
  CHECK_THAT(
      refusal(fits_bytes({"BITPIX=8", "NAXIS=3", "NAXIS1=2", "NAXIS2=2", "NAXIS3=2"}, "abcdefgh")),
      has("holds a cube of 2 x 2 x 2"));
  CHECK_THAT(refusal(fits_bytes({"BITPIX=8", "NAXIS=0"}, "")), has("holds no image"));
  CHECK_THAT(refusal(fits_bytes(
                 {"BITPIX=8", "NAXIS=2", "NAXIS1=2", "NAXIS2=2", "DATASUM='1633837924'"}, "abce")),
             has("bad.fits: is damaged: the data of HDU 0 do not match its DATASUM"));
  for (const char* sum : {"DATASUM='1633837924'", "DATASUM=", "DATASUM=''"})
    CHECK(refusal(fits_bytes({"BITPIX=8", "NAXIS=2", "NAXIS1=2", "NAXIS2=2", sum, "CHECKSUM="},
                             "abcd")) == "(no error)");
  io::write_image(folder / "a.fits.gz", {{std::vector<float>(6, 1), {2, 3}}});
  const std::string packed = read_bytes(folder / "a.fits.gz");
  CHECK_THAT(refusal(packed.substr(0, packed.size() - 9)), has("ends inside its gzip stream"));
}

TEST_CASE("real FITS files read as their sources describe them", "[.][data]") {
  const auto check = [](const std::string& name, double sum, double margin = 0, int blanks = 0) {
    CAPTURE(name);
    io::Image image = io::read_image(data_file(name));
    for (const double pixel : io::real_values<double>(image.pixels)) {
      sum -= std::isnan(pixel) ? 0 : pixel;
      blanks -= std::isnan(pixel) ? 1 : 0;
    }
    CHECK_THAT(sum, WithinAbs(0, margin));
    CHECK(blanks == 0);
    for (const char* stale :
         {"CHECKSUM", "DATASUM", "BZERO", "BLANK", "ZCMPTYPE", "TFORM1", "XTENSION"})
      CHECK_FALSE(has_card(image, stale));
    return image;
  };
  for (const std::string packing : {"", "_rice", "_gzip", "_hcomp", "_plio"}) {
    CHECK(has_card(check("fits/m13" + packing + ".fits", 13293397), "CTYPE1  = 'RA---TAN'"));
  }
  check("fits/scale.fits", 223202.77, 0.01);
  check("fits/fixed-1890.fits", 1890 * 100 * 100);
  check("fits/blank.fits", 0, 0, 1);
  check("fits/compressed_with_nan.fits", 10283.4825, 1e-4, 1);
  CHECK(has_card(check("fits/test0.fits", 501021), "INSTRUME"));
  check("fits/o4sp040b0_raw.fits", 4115095);
  check("fits/checksum.fits", 251496);
  CHECK(check("images/ngc5044_chandra.fits", 486119).header.cards.size() > 900);
  CHECK(check("images/g21.5_chandra.fits", 32300).pixels.shape ==
        std::vector<std::int64_t>{216, 261});
  check("images/rosat_pspc_counts.fits.gz", 11722);
  CHECK_THAT(error_of([] { io::read_image(data_file("fits/arange.fits")); }),
             has("arange.fits: holds a cube"));
  CHECK_THAT(error_of([] { io::read_image(data_file("fits/table.fits")); }),
             has("table.fits: holds a table"));
  CHECK_THAT(error_of([] { io::read_image(data_file("fits/test0.fits"), 0); }),
             has("HDU 0 is empty"));
  CHECK_THAT(error_of([] { io::read_image(data_file("fits/checksum.fits"), 1); }),
             has("HDU 1 is a table"));
  CHECK(io::read_image(data_file("fits/test0.fits"), 2).pixels.values !=
        io::read_image(data_file("fits/test0.fits"), 1).pixels.values);
}

TEST_CASE("damaged tiles do not reach a decoder", "[.][data]") {
  const ScratchFolder folder;
  for (const std::string packing : {"rice", "gzip", "hcomp", "plio"}) {
    std::string bytes = read_bytes(data_file("fits/m13_" + packing + ".fits"));
    bytes.replace(bytes.size() / 2, 512, 512, '\0');
    write_bytes(folder / "a.fits", bytes);
    CHECK_THAT(error_of([&] { io::read_image(folder / "a.fits"); }), has("is damaged"));
  }
}
#endif

}  // namespace
}  // namespace test

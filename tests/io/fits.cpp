#include "tests/support/fits.hpp"

#include <algorithm>
#include <cmath>

#include "isokern/io/image.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

namespace io = isokern::io;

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
             has("the limit is 2^31"));
  CHECK_THAT(
      refusal(fits_bytes({"BITPIX=8", "NAXIS=3", "NAXIS1=2", "NAXIS2=2", "NAXIS3=2"}, "abcdefgh")),
      has("holds a cube of 2 x 2 x 2"));
  CHECK_THAT(refusal(fits_bytes({"BITPIX=8", "NAXIS=0"}, "")), has("holds no image"));
  CHECK_THAT(refusal(fits_bytes(
                 {"BITPIX=8", "NAXIS=2", "NAXIS1=2", "NAXIS2=2", "DATASUM='1633837924'"}, "abce")),
             has("bad.fits: is damaged or was edited") && has("--ignore-checksum"));
  CHECK(io::real_values<float>(
            io::read_image(folder / "bad.fits", {}, io::Checksum::ignore).pixels) ==
        std::vector<float>{97, 98, 99, 101});
  for (const char* sum : {"DATASUM='1633837924'", "DATASUM=", "DATASUM=''"})
    CHECK(refusal(fits_bytes({"BITPIX=8", "NAXIS=2", "NAXIS1=2", "NAXIS2=2", sum, "CHECKSUM="},
                             "abcd")) == "(no error)");
  io::write_image(folder / "a.fits.gz", {{std::vector<float>(6, 1), {2, 3}}});
  const std::string packed = read_bytes(folder / "a.fits.gz");
  CHECK_THAT(refusal(packed.substr(0, packed.size() - 9)), has("ends inside its gzip stream"));
}

TEST_CASE("FITS is known by its first bytes", "[io]") {
  const ScratchFolder folder;
  const std::string bytes = fits_bytes({"BITPIX=8", "NAXIS=2", "NAXIS1=2", "NAXIS2=1"}, "ab");
  for (const char* name : {"a.FTZ", "a.expmap", "a", "a.npy"}) {
    for (const std::string& contents : {bytes, gzip_of(bytes)}) {
      write_bytes(folder / name, contents);
      CHECK(io::real_values<float>(io::read_image(folder / name).pixels) ==
            std::vector<float>{97, 98});
    }
  }
}

TEST_CASE("what we write has checksums that CFITSIO accepts", "[io]") {
  const ScratchFolder folder;
  io::write_image(folder / "a.fits", {{std::vector<float>{1, -2, NAN, 4e30, 5, 6}, {2, 3}}});
  CHECK(has_right_checksums(folder / "a.fits"));
  std::string bytes = read_bytes(folder / "a.fits");
  bytes[2881] ^= 1;
  write_bytes(folder / "a.fits", bytes);
  CHECK_FALSE(has_right_checksums(folder / "a.fits"));
}

TEST_CASE("the tables that a WCS refers to go along with it", "[io]") {
  const ScratchFolder folder;
  const auto extension = [](const std::string& name, const std::string& data) {
    return fits_extension(
        "IMAGE",
        {"BITPIX=8", "NAXIS=1", "NAXIS1=4", "PCOUNT=0", "GCOUNT=1", "EXTNAME='" + name + "'"},
        data);
  };
  const std::string tables = extension("WCSDVARR", "1234") + extension("WCSDVARR", "5678");
  const std::string image = fits_bytes(
      {"BITPIX=8", "NAXIS=2", "NAXIS1=2", "NAXIS2=1", "CPDIS1='LOOKUP'", "CPDIS2='LOOKUP'"},
      std::string(2880, 'a'));
  write_bytes(folder / "in.fits", image + extension("ERR", "oops") + tables);
  io::write_image(folder / "out.fits", io::read_image(folder / "in.fits"));
  CHECK((read_bytes(folder / "out.fits").substr(2UL * 2880) == tables));
}

TEST_CASE("two images share a WCS if their pixels coincide, however that is written", "[io]") {
  const ScratchFolder folder;
  const auto image_with = [&](std::vector<std::string> cards) {
    cards.insert(cards.begin(), {"BITPIX=8", "NAXIS=2", "NAXIS1=8", "NAXIS2=6"});
    cards.insert(cards.end(), {"CTYPE1='RA---TAN'", "CTYPE2='DEC--TAN'", "CRVAL1=0", "CRVAL2=22",
                               "CRPIX1=4", "CRPIX2=3", "CDELT1=-0.001", "CDELT2=0.001"});
    write_bytes(folder / "a.fits", fits_bytes(cards, std::string(48, 'a')));
    return io::read_image(folder / "a.fits");
  };
  // The first card of a name counts.
  const auto difference = [&](const std::vector<std::string>& cards) {
    return io::wcs_difference(image_with({}), image_with(cards)).value_or("none");
  };
  CHECK(difference({}) == "none");
  CHECK(difference({"CRVAL1=360"}) == "none");
  CHECK(difference({"CRVAL2=22.001", "CRPIX2=4"}) == "none");
  CHECK(difference({"CDELT1=1", "CDELT2=1", "CD1_1=-1D-3", "CD2_2=1E-3"}) == "none");
  CHECK(difference({"CRPIX1=4.5"}) == "their corners lie 0.5 pixels apart");
  for (const char* card : {"CRVAL1=10", "CDELT2=0.002", "CROTA2=90", "CDELT1=0.001"})
    CHECK_THAT(difference({card}), has("pixels apart"));
  CHECK_THAT(difference({"CTYPE1='GLON-TAN'"}), has("'GLON-TAN' in the other"));
  CHECK_FALSE(io::wcs_difference(image_with({}), {{std::vector<float>(48), {6, 8}}}).has_value());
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

TEST_CASE("damaged tiles of real files do not reach a decoder", "[.][data]") {
  const ScratchFolder folder;
  for (const std::string packing : {"rice", "gzip", "hcomp", "plio"}) {
    std::string bytes = read_bytes(data_file("fits/m13_" + packing + ".fits"));
    bytes.replace(bytes.size() / 2, 512, 512, '\0');
    write_bytes(folder / "a.fits", bytes);
    CHECK_THAT(error_of([&] { io::read_image(folder / "a.fits"); }), has("is damaged"));
  }
}

}  // namespace
}  // namespace test

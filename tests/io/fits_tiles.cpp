// Tile-compressed images: CFITSIO decodes some wrongly, and trusts the sizes that they state.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "isokern/io/image.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/fits.hpp"

namespace test {
namespace {

using Cards = std::vector<std::string>;

std::vector<double> pixels_in(const std::string& bytes) {
  const ScratchFolder folder;
  write_bytes(folder / "a.fits", bytes);
  return isokern::io::real_values<double>(isokern::io::read_image(folder / "a.fits").pixels);
}

/// Those of an image of 6 x 8.
std::vector<double> one_to_48() {
  std::vector<double> values(48);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

template <class T>
std::string big_endian(const std::vector<double>& values, double zero = 0) {
  std::string bytes;
  for (const double value : values) {
    const auto stored = static_cast<T>(value - zero);
    std::string own(sizeof(T), '\0');
    std::memcpy(own.data(), &stored, sizeof(T));
    bytes.append(own.rbegin(), own.rend());
  }
  return bytes;
}

/// An image of 6 x 8 in one tile, which lies in the first of two columns or in the second.
std::string one_tile(const std::string& method, int bits, const std::string& tile,
                     const Cards& more = {}, const std::string& spare_column = "") {
  const std::string place = big_endian<std::int32_t>({static_cast<double>(tile.size()), 0});
  const std::string nowhere(8, '\0');
  Cards cards{"BITPIX=8",
              "NAXIS=2",
              "NAXIS1=16",
              "NAXIS2=1",
              "PCOUNT=" + std::to_string(tile.size()),
              "GCOUNT=1",
              "TFIELDS=2",
              "TTYPE1='COMPRESSED_DATA'",
              "TFORM1='1PB'",
              "TTYPE2='" + (spare_column.empty() ? "OTHER" : spare_column) + "'",
              "TFORM2='1PB'",
              "ZIMAGE=T"};
  cards.insert(cards.end(), more.begin(), more.end());
  cards.insert(cards.end(),
               {"ZTENSION='IMAGE'", "ZBITPIX=" + std::to_string(bits), "ZNAXIS=2", "ZNAXIS1=8",
                "ZNAXIS2=6", "ZTILE1=8", "ZTILE2=6", "ZCMPTYPE='" + method + "'"});
  return fits_bytes({"BITPIX=8", "NAXIS=0"}, "") +
         fits_extension("BINTABLE", cards,
                        (spare_column.empty() ? place + nowhere : nowhere + place) + tile);
}

std::string packed_by_cfitsio(const std::string& method, int type, long columns,
                              const std::vector<double>& values) {
  const ScratchFolder folder;
  write_tiled(folder / "a.fits", method, type, columns, values);
  return read_bytes(folder / "a.fits");
}

TEST_CASE("integer tiles of every method and awkward size read as they were written", "[io]") {
  std::mt19937 random(5);
  for (const std::string method : {"Rice", "Gzip", "Plio", "Hcompress"}) {
    for (const int type : {8, 16, 20, 32}) {
      // CFITSIO cannot write those.
      if (method == "Plio" && type == 20) continue;
      for (const char* tile : {"", " 16,8", " 37,23"}) {
        CAPTURE(method, type, tile);
        std::vector<double> values(37UL * 23);
        // In runs, since noise overflows the buffers of CFITSIO's packers.
        for (auto run = values.begin(); run < values.end(); run += 23)
          std::fill_n(run, 23, random() % (type == 8 ? 256 : 3000));
        CHECK((pixels_in(packed_by_cfitsio(method + tile, type, 37, values)) == values));
      }
    }
  }
}

TEST_CASE("ZQUANTIZ has no bearing on integers", "[io]") {
  const std::vector<double> values = one_to_48();
  for (const std::string word : {"NONE", "SUBTRACTIVE_DITHER_1"}) {
    const std::string card = "ZQUANTIZ='" + word + "'";
    CHECK(pixels_in(one_tile("GZIP_1", 32, gzip_of(big_endian<std::int32_t>(values)), {card})) ==
          values);
    CHECK(pixels_in(one_tile("GZIP_1", 16, gzip_of(big_endian<std::int16_t>(values, 32768)),
                             {card, "BZERO=32768"})) == values);
  }
}

TEST_CASE("tiles that CFITSIO alone would refuse are read", "[io]") {
  const std::vector<double> values = one_to_48();
  CHECK(pixels_in(one_tile("NOCOMPRESS", 16, big_endian<std::int16_t>(values))) == values);
  CHECK(pixels_in(one_tile("GZIP_1", 32, gzip_of(big_endian<std::int32_t>(values)), {},
                           "GZIP_COMPRESSED_DATA")) == values);
  CHECK(pixels_in(one_tile("GZIP_1", -32, gzip_of(big_endian<float>(values)),
                           {"BSCALE=1", "BZERO=0"})) == values);
}

TEST_CASE("tiles that would be misread are refused by name", "[io]") {
  const auto refusal = [](const std::string& bytes) { return error_of([&] { pixels_in(bytes); }); };
  const std::vector<double> values = one_to_48();
  CHECK_THAT(refusal(one_tile("GZIP_1", 64, gzip_of(big_endian<std::int64_t>(values)))),
             has("has 64-bit integer tiles"));
  CHECK_THAT(refusal(one_tile("BZIP2_1", 16, "abc")), has("tiles packed as 'BZIP2_1'"));
  CHECK_THAT(refusal(one_tile("GZIP_1", 16, gzip_of(std::string(95, 'a')))),
             has("tile 1 does not have the size of its pixels"));
}

TEST_CASE("a Rice code that runs past its tile is refused before it is decoded", "[io]") {
  const Cards rice{"ZNAME1='BLOCKSIZE'", "ZVAL1=32", "ZNAME2='BYTEPIX'", "ZVAL2=2"};
  // A first pixel of 7, and then two blocks without differences, or one of endless zeros.
  CHECK(pixels_in(one_tile("RICE_1", 16, {"\0\7\0", 3}, rice)) == std::vector<double>(48, 7));
  CHECK_THAT(error_of([&] {
               pixels_in(one_tile("RICE_1", 16, {"\0\7\x10", 3}, rice));
             }),
             has("tile 1 does not have the size of its pixels"));
}

TEST_CASE("no flipped bit at the start of a tile crashes a decoder", "[decoders]") {
  for (const char* method : {"Hcompress 8,6", "Rice 8,6", "Plio 8,6", "Gzip 8,6"}) {
    const std::string good = packed_by_cfitsio(method, 16, 8, one_to_48());
    // The table's one row is first, and then its heap.
    const std::size_t data = good.size() - 2880;
    int refused = 0;
    for (std::size_t bit = 0; bit < 8UL * (8 + 30); ++bit) {
      std::string bytes = good;
      bytes[data + bit / 8] = static_cast<char>(bytes[data + bit / 8] ^ (1 << bit % 8));
      refused += error_of([&] { pixels_in(bytes); }) == "(no error)" ? 0 : 1;
    }
    CAPTURE(method);
    CHECK(refused > 50);
  }
}

}  // namespace
}  // namespace test

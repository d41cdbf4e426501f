#include "tests/support/fits.hpp"

#include <array>
#include <cstdint>
#include <fitsio.h>
#include <stdexcept>
#include <zlib.h>

#include "tests/support/files.hpp"

namespace test {
namespace {

std::string padded(std::string text, std::size_t unit, char filler = ' ') {
  return text.append((unit - text.size() % unit) % unit, filler);
}

std::string header_of(const std::string& first, const std::vector<std::string>& cards) {
  std::string header = padded(first, 80);
  for (const std::string& card : cards) {
    const std::size_t equals = card.find('=');
    header += padded(padded(card.substr(0, equals), 8) + "= " + card.substr(equals + 1), 80);
  }
  return padded(header + "END", 2880);
}

}  // namespace

std::string fits_bytes(const std::vector<std::string>& cards, const std::string& data) {
  return header_of("SIMPLE  =                    T", cards) + data;
}

std::string fits_extension(const std::string& kind, const std::vector<std::string>& cards,
                           const std::string& data) {
  return header_of("XTENSION= '" + padded(kind, 8) + "'", cards) + padded(data, 2880, '\0');
}

std::string gzip_of(const std::string& bytes) {
  const ScratchFolder folder;
  gzFile file = gzopen((folder / "a.gz").c_str(), "wb");
  gzwrite(file, bytes.data(), bytes.size());
  gzclose(file);
  return read_bytes(folder / "a.gz");
}

void write_tiled(const std::string& file, const std::string& method, int type, long columns,
                 const std::vector<double>& values) {
  const auto count = static_cast<long>(values.size());
  std::array<long, 2> axes{columns, count / columns};
  fitsfile* fits = nullptr;
  int status = 0;
  fits_create_file(&fits, ("!" + file + "[compress " + method + "]").c_str(), &status);
  fits_create_img(fits, type, 2, axes.data(), &status);
  // CFITSIO packs only values of the image's own type.
  const auto write_as = [&](auto zero, int code) {
    std::vector<decltype(zero)> own(values.begin(), values.end());
    fits_write_img(fits, code, 1, count, own.data(), &status);
  };
  if (type == BYTE_IMG) write_as(std::uint8_t{}, TBYTE);
  if (type == SHORT_IMG) write_as(std::int16_t{}, TSHORT);
  if (type == USHORT_IMG) write_as(std::uint16_t{}, TUSHORT);
  if (type == LONG_IMG) write_as(std::int32_t{}, TINT);
  fits_close_file(fits, &status);
  if (status != 0) throw std::runtime_error("CFITSIO's status is " + std::to_string(status));
}

bool has_right_checksums(const std::string& file) {
  fitsfile* fits = nullptr;
  int status = 0;
  int of_data = 0;
  int of_hdu = 0;
  fits_open_diskfile(&fits, file.c_str(), READONLY, &status);
  fits_verify_chksum(fits, &of_data, &of_hdu, &status);
  fits_close_file(fits, &status);
  return status == 0 && of_data == 1 && of_hdu == 1;
}

}  // namespace test

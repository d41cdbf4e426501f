#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "io/src/fits/file.hpp"
#include "io/src/fits/fits.hpp"
#include "io/src/fits/gzip.hpp"
#include "io/src/fits/stream.hpp"

namespace isokern::io::detail {
namespace {

/// What CFITSIO writes into, and grows as it needs.
struct GrowingMemory {
  void* data = nullptr;
  std::size_t capacity = 0;

  GrowingMemory() = default;
  GrowingMemory(const GrowingMemory&) = delete;
  GrowingMemory& operator=(const GrowingMemory&) = delete;
  ~GrowingMemory() { std::free(data); }
};

constexpr const char* blank_checksum = "'0000000000000000'";

/// Where an HDU's data start and end.
struct Extent {
  LONGLONG start = 0;
  LONGLONG end = 0;
};

/// CFITSIO would add the time of day, and the same call would not give the same file twice.
void fill_in_checksums(char* bytes, Extent data) {
  const std::string_view header(bytes, data.start);
  char* const cards = bytes + header.find(card_of("CHECKSUM", blank_checksum));
  const std::uint32_t of_data =
      fits_checksum({bytes + data.start, static_cast<std::size_t>(data.end - data.start)});
  card_of("DATASUM", "'" + std::to_string(of_data) + "'").copy(cards + fits_card, fits_card);
  std::array<char, FLEN_VALUE> text{};
  fits_encode_chksum(fits_checksum(header, of_data), TRUE, text.data());
  card_of("CHECKSUM", "'" + std::string(text.data()) + "'").copy(cards, fits_card);
}

template <class T>
Extent encode(const std::filesystem::path& file, const Image& image, std::vector<T> values,
              GrowingMemory& memory) {
  const std::vector<std::int64_t>& shape = image.pixels.shape;
  std::vector<LONGLONG> axes(image.header.axes.begin(), image.header.axes.end());
  std::vector<std::int64_t> long_axes;
  std::vector<std::int64_t> long_extents;
  const auto is_long = [](std::int64_t length) { return length != 1; };
  std::copy_if(axes.rbegin(), axes.rend(), std::back_inserter(long_axes), is_long);
  std::copy_if(shape.begin(), shape.end(), std::back_inserter(long_extents), is_long);
  if (axes.empty() || long_axes != long_extents) axes.assign(shape.rbegin(), shape.rend());

  constexpr bool is_float = std::is_same_v<T, float>;
  constexpr std::size_t growth = 1024 * fits_block;
  FitsFile fits(file, "cannot be written");
  fits.open(ffimem, &memory.data, &memory.capacity, growth, std::realloc);
  fits.call(ffcrimll, is_float ? FLOAT_IMG : DOUBLE_IMG, static_cast<int>(axes.size()),
            axes.data());
  // CFITSIO's two comments on the standard would pile up with each pass through the program.
  for (int comment = 0; comment < 2; ++comment) fits.attempt(ffdkey, "COMMENT");
  fits.call(ffprec, card_of("CHECKSUM", blank_checksum).c_str());
  fits.call(ffprec, card_of("DATASUM", "'0'").c_str());
  for (const std::string& card : lasting_cards(image.header.cards, false)) {
    // A card that breaks the standard is no reason to lose the image.
    if (fits.attempt(ffprec, card.c_str()) != 0)
      fits.call(ffpcom, card.substr(0, card.find_last_not_of(' ') + 1).c_str());
  }
  // A copy, since CFITSIO may swap its bytes in place.
  fits.call(ffppr, is_float ? TFLOAT : TDOUBLE, 1, values.size(), values.data());
  fits.call(ffflus);
  LONGLONG header = 0;
  Extent data;
  fits.call(ffghadll, &header, &data.start, &data.end);
  return data;
}

}  // namespace

void write_fits(const Destination& file, const Image& image, bool is_gzipped) {
  GrowingMemory memory;
  const HostArray& pixels = image.pixels;
  const Extent data = std::holds_alternative<std::vector<float>>(pixels.values)
                          ? encode(file.path(), image, real_values<float>(pixels), memory)
                          : encode(file.path(), image, real_values<double>(pixels), memory);
  fill_in_checksums(static_cast<char*>(memory.data), data);
  const std::string_view bytes(static_cast<const char*>(memory.data), data.end);
  const std::string& tables = image.header.wcs_tables;
  if (is_gzipped) {
    replace_file(file, {tables.empty() ? gzipped(bytes) : gzipped(std::string(bytes) + tables)});
  } else {
    replace_file(file, {bytes, tables});
  }
}

}  // namespace isokern::io::detail

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "core/src/io/fits.hpp"
#include "core/src/io/fits_file.hpp"
#include "core/src/io/gzip.hpp"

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

/// Returns the length of the file.
template <class T>
std::size_t encode(const std::filesystem::path& file, const Image& image, std::vector<T> values,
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
  for (const std::string& card : image.header.cards) {
    // A card that breaks the standard is no reason to lose the image.
    if (fits.attempt(ffprec, card.c_str()) != 0)
      fits.call(ffpcom, card.substr(0, card.find_last_not_of(' ') + 1).c_str());
  }
  // A copy, since CFITSIO may swap its bytes in place.
  fits.call(ffppr, is_float ? TFLOAT : TDOUBLE, 1, values.size(), values.data());
  fits.call(ffflus);
  LONGLONG header = 0;
  LONGLONG start = 0;
  LONGLONG end = 0;
  fits.call(ffghadll, &header, &start, &end);
  return end;
}

}  // namespace

void write_fits(const std::filesystem::path& file, const Image& image, bool is_gzipped) {
  GrowingMemory memory;
  const HostArray& pixels = image.pixels;
  const std::size_t length = std::holds_alternative<std::vector<float>>(pixels.values)
                                 ? encode(file, image, real_values<float>(pixels), memory)
                                 : encode(file, image, real_values<double>(pixels), memory);
  const std::string_view bytes(static_cast<const char*>(memory.data), length);
  if (is_gzipped) {
    replace_file(file, {gzipped(bytes)});
  } else {
    replace_file(file, {bytes});
  }
}

}  // namespace isokern::io::detail

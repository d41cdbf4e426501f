#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <memory>

#include "core/src/io/fits.hpp"
#include "core/src/io/fits_file.hpp"
#include "core/src/io/fits_header.hpp"
#include "core/src/io/gzip.hpp"
#include "core/src/io/large_buffer.hpp"
#include "isokern/detail/text.hpp"

namespace isokern::io::detail {
namespace {

constexpr double fits_pixel_limit = 0x1p31;

class FitsReader {
 public:
  /// `bytes` are whole blocks, of which `length` came from the file.
  FitsReader(const std::filesystem::path& file, std::string& bytes, std::size_t length)
      : file_(file),
        memory_(bytes.data()),
        size_(bytes.size()),
        length_(length),
        fits_(file, "is not valid FITS") {
    fits_.open(ffomem, "image", READONLY, &memory_, &size_, 0, nullptr);
  }

  /// Moves to the HDU asked for, or else to the first with an image, and returns its number.
  int find_image(std::optional<int> wanted) const {
    bool has_table = false;
    for (int hdu = 0;; ++hdu) {
      int type = 0;
      const int status = fits_.attempt(ffmahd, hdu + 1, &type);
      if (status == END_OF_FILE && wanted) {
        fail(file_, "has no HDU " + std::to_string(*wanted) + "; they run from 0 to " +
                        std::to_string(hdu - 1));
      }
      if (status == END_OF_FILE)
        fail(file_, has_table ? "holds a table; expected an image" : "holds no image");
      fits_.check(status);
      if (wanted && hdu != *wanted) continue;
      const bool is_table = type != IMAGE_HDU && !fits_.is_compressed();
      has_table |= is_table;
      if (!is_table && pixel_count() > 0) return hdu;
      if (wanted)
        fail(file_, "HDU " + std::to_string(hdu) + (is_table ? " is a table" : " is empty") +
                        "; expected an image");
    }
  }

  std::vector<std::int64_t> axes() const {
    int rank = 0;
    fits_.call(ffgidm, &rank);
    constexpr int rank_limit = 9;
    if (rank > rank_limit) fail(file_, "has " + std::to_string(rank) + " axes; the limit is 9");
    std::vector<LONGLONG> lengths(rank);
    fits_.call(ffgiszll, rank, lengths.data());
    return {lengths.begin(), lengths.end()};
  }

  int bits_per_pixel() const {
    int bits = 0;
    fits_.call(ffgidt, &bits);
    return bits;
  }

  void check_size() const {
    LONGLONG header = 0;
    LONGLONG start = 0;
    LONGLONG end = 0;
    fits_.call(ffghadll, &header, &start, &end);
    const double needed =
        fits_.is_compressed()
            ? static_cast<double>(end) - fits_block + 1
            : static_cast<double>(start) + pixel_count() * std::abs(bits_per_pixel()) / 8;
    const std::string size = isokern::detail::shape_text(axes());
    if (needed > static_cast<double>(length_))
      fail(file_, "ends inside its image of " + size + " pixels");
    if (pixel_count() > fits_pixel_limit) fail(file_, "has " + size + " pixels; the limit is 2^31");
  }

  /// CFITSIO's decoders trust their tiles, so this comes first. CHECKSUM is passed over, since an
  /// edit of the header often leaves it stale.
  void check_data_sum(int hdu) const {
    std::array<char, FLEN_VALUE> text{};
    char* end = text.data();
    fits_.attempt(ffgkys, "DATASUM", text.data(), nullptr);
    const unsigned long stated = std::strtoul(text.data(), &end, 10);
    if (end == text.data()) return;
    unsigned long of_data = 0;
    unsigned long of_all = 0;
    fits_.call(ffgcks, &of_data, &of_all);
    if (of_data == stated) return;
    fail(file_, "is damaged: the data of HDU " + std::to_string(hdu) +
                    " do not match its DATASUM; if they were changed on purpose, remove that card");
  }

  /// If it looks for blank pixels, CFITSIO takes infinite and subnormal ones for blank and 0.
  template <class T>
  std::vector<T> pixels(bool marks_blank) const {
    std::vector<T> values;
    resize_large(values, static_cast<std::size_t>(pixel_count()));
    T blank = marks_blank ? std::numeric_limits<T>::quiet_NaN() : 0;
    int has_blank = 0;
    fits_.call(ffgpv, std::is_same_v<T, float> ? TFLOAT : TDOUBLE, 1, values.size(), &blank,
               values.data(), &has_blank);
    return values;
  }

  bool is_compressed() const { return fits_.is_compressed(); }

  std::vector<std::string> cards() const {
    std::vector<std::string> own = cards_here();
    int inherits = 0;
    int hdu = 0;
    if (fits_.attempt(ffgkyl, "INHERIT", &inherits, nullptr) == 0 && inherits != 0) {
      fits_.call(ffmahd, 1, &hdu);
      inherit_cards(own, cards_here());
    }
    return own;
  }

 private:
  double pixel_count() const {
    const std::vector<std::int64_t> lengths = axes();
    double count = lengths.empty() ? 0 : 1;
    for (const std::int64_t length : lengths) count *= static_cast<double>(length);
    return count;
  }

  std::vector<std::string> cards_here() const {
    char* text = nullptr;
    int count = 0;
    const int status = fits_.attempt(ffcnvthdr2str, 0, nullptr, 0, &text, &count);
    const std::unique_ptr<char, void (*)(void*)> owner(text, std::free);
    fits_.check(status);
    return lasting_cards(text, is_compressed());
  }

  const std::filesystem::path& file_;
  void* memory_;
  std::size_t size_;
  std::size_t length_;
  FitsFile fits_;
};

/// Rows x columns, without the extra axes of length 1.
std::vector<std::int64_t> plane_of(const std::filesystem::path& file,
                                   const std::vector<std::int64_t>& axes) {
  std::vector<std::int64_t> shape(axes.rbegin(), axes.rend());
  for (auto extent = shape.begin(); extent != shape.end() && shape.size() > 2;) {
    extent = *extent == 1 ? shape.erase(extent) : extent + 1;
  }
  if (shape.size() != 2) {
    fail(file, std::string(shape.size() > 2 ? "holds a cube of " : "holds a vector of ") +
                   isokern::detail::shape_text(shape) + " pixels; expected an image");
  }
  return shape;
}

}  // namespace

Image read_fits(const std::filesystem::path& file, std::optional<int> hdu) {
  constexpr std::string_view start = "SIMPLE  =";
  std::string bytes = read_unpacked(file, start);
  if (bytes.rfind(start, 0) != 0) fail(file, bytes.empty() ? "is empty" : "is not a FITS file");
  // Some writers leave out the padding of the last block.
  const std::size_t length = bytes.size();
  bytes.append((fits_block - length % fits_block) % fits_block, '\0');

  const FitsReader reader(file, bytes, length);
  const int number = reader.find_image(hdu);
  Image image{{{}, plane_of(file, reader.axes())}, {{}, reader.axes()}};
  reader.check_size();
  reader.check_data_sum(number);
  const int bits = reader.bits_per_pixel();
  const auto read = [&](auto type) {
    using T = decltype(type);
    std::vector<T> values = reader.pixels<T>(bits > 0);
    if (bits < 0 && reader.is_compressed()) {
      // Quantised tiles hold NaN as a blank, and the other tiles may hold infinities.
      const FitsReader again(file, bytes, length);
      again.find_image(number);
      const std::vector<T> marked = again.pixels<T>(true);
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (std::isnan(marked[i]) && !std::isinf(values[i])) values[i] = marked[i];
      }
    }
    image.pixels.values = std::move(values);
  };
  if (bits == DOUBLE_IMG || bits >= LONG_IMG) {
    read(double{});
  } else {
    read(float{});
  }
  image.pixels.stored_type = (bits < 0           ? "float"
                              : bits == BYTE_IMG ? "uint"
                                                 : "int") +
                             std::to_string(std::abs(bits));
  image.header.cards = reader.cards();
  return image;
}

}  // namespace isokern::io::detail

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "io/src/common/large_buffer.hpp"
#include "io/src/common/text.hpp"
#include "io/src/fits/file.hpp"
#include "io/src/fits/fits.hpp"
#include "io/src/fits/stream.hpp"
#include "io/src/fits/tiles.hpp"
#include "isokern/text.hpp"

namespace isokern::io::detail {
namespace {

bool is_tiled(const Hdu& hdu) {
  return text_in(hdu.cards, "XTENSION") == "BINTABLE" && text_in(hdu.cards, "ZIMAGE") == "T";
}

bool is_table(const Hdu& hdu) {
  const std::string kind = text_in(hdu.cards, "XTENSION");
  return hdu.number > 0 && kind != "IMAGE" && kind != "IUEIMAGE" && !is_tiled(hdu);
}

void pad_to_block(std::string& bytes) {
  bytes.append((fits_block - bytes.size() % fits_block) % fits_block, '\0');
}

/// Has CFITSIO decode the last HDU of a file in memory. If it looks for blank pixels, it takes
/// infinite and subnormal ones for blank and 0.
template <class T>
void decode(const std::filesystem::path& file, std::string& bytes, int hdu, bool marks_blank, T* to,
            std::size_t count) {
  pad_to_block(bytes);
  void* memory = bytes.data();
  std::size_t size = bytes.size();
  FitsFile fits(file, "is not valid FITS");
  fits.open(ffomem, "image", READONLY, &memory, &size, 0, nullptr);
  fits.call(ffmahd, hdu + 1, nullptr);
  T blank = marks_blank ? std::numeric_limits<T>::quiet_NaN() : 0;
  int has_blank = 0;
  fits.call(ffgpv, std::is_same_v<T, float> ? TFLOAT : TDOUBLE, 1, count, &blank, to, &has_blank);
}

class FitsReader {
 public:
  FitsReader(const std::filesystem::path& file, std::optional<int> wanted, Checksum checksum)
      : file_(file), stream_(file), checksum_(checksum) {
    find_image(wanted);
  }

  Image read() {
    const std::string prefix = is_tiled(hdu_) ? "Z" : "";
    const std::vector<std::int64_t> axes = stream_.axes(hdu_, prefix);
    Image image{{{}, checked_plane(axes)}, {lasting_cards(hdu_.cards, is_tiled(hdu_)), axes}};
    if (text_in(hdu_.cards, "INHERIT") == "T" && hdu_.number > 0)
      inherit_cards(image.header.cards, lasting_cards(primary_, false));
    count_ = image.pixels.shape[0] * image.pixels.shape[1];
    bits_ = stream_.integer(hdu_, prefix + "BITPIX", DOUBLE_IMG, LONGLONG_IMG);
    if (std::set<std::int64_t>{8, 16, 32, 64, -32, -64}.count(bits_) == 0)
      stream_.fail("is not valid FITS: its pixels have " + std::to_string(bits_) + " bits");
    image.pixels.stored_type = (bits_ < 0           ? "float"
                                : bits_ == BYTE_IMG ? "uint"
                                                    : "int") +
                               std::to_string(std::abs(bits_));
    // In float, a far zero would swallow the steps between values.
    const bool has_far_zero = std::abs(number_in(hdu_.cards, "BZERO").value_or(0)) >
                              65536 * std::abs(number_in(hdu_.cards, "BSCALE").value_or(1));
    if (bits_ == DOUBLE_IMG || bits_ >= LONG_IMG || has_far_zero) {
      image.pixels.values = is_tiled(hdu_) ? tiled_pixels<double>() : plain_pixels<double>();
    } else {
      image.pixels.values = is_tiled(hdu_) ? tiled_pixels<float>() : plain_pixels<float>();
    }
    stream_.finish();
    return image;
  }

 private:
  /// Moves to the HDU asked for, or else to the first with an image.
  void find_image(std::optional<int> wanted) {
    bool has_table = false;
    while (std::optional<Hdu> next = stream_.next()) {
      hdu_ = *std::move(next);
      if (hdu_.number == 0) primary_ = hdu_.cards;
      if (wanted && hdu_.number != *wanted) continue;
      has_table |= is_table(hdu_);
      const std::vector<std::int64_t> axes = stream_.axes(hdu_, is_tiled(hdu_) ? "Z" : "");
      if (!is_table(hdu_) && !axes.empty() && std::count(axes.begin(), axes.end(), 0) == 0) return;
      if (wanted)
        stream_.fail("HDU " + std::to_string(*wanted) +
                     (is_table(hdu_) ? " is a table" : " is empty") + "; expected an image");
    }
    if (wanted)
      stream_.fail("has no HDU " + std::to_string(*wanted) + "; they run from 0 to " +
                   std::to_string(hdu_.number));
    stream_.fail(has_table ? "holds a table; expected an image" : "holds no image");
  }

  /// Rows x columns, without the extra axes of length 1.
  std::vector<std::int64_t> checked_plane(const std::vector<std::int64_t>& axes) const {
    constexpr std::size_t rank_limit = 9;
    constexpr std::int64_t pixel_limit = std::int64_t{1} << 31;
    if (axes.size() > rank_limit)
      stream_.fail("has " + std::to_string(axes.size()) + " axes; the limit is 9");
    std::vector<std::int64_t> shape(axes.rbegin(), axes.rend());
    for (auto extent = shape.begin(); extent != shape.end() && shape.size() > 2;) {
      extent = *extent == 1 ? shape.erase(extent) : extent + 1;
    }
    const std::string pixels = shape_text(shape) + " pixels";
    if (shape.size() != 2)
      stream_.fail((shape.size() > 2 ? "holds a cube of " : "holds a vector of ") + pixels +
                   "; expected an image");
    if (shape[0] > pixel_limit / shape[1]) stream_.fail("has " + pixels + "; the limit is 2^31");
    if (!stream_.may_hold(hdu_)) stream_.fail("ends inside its image of " + pixels);
    return shape;
  }

  /// CHECKSUM is passed over, since an edit of the header often leaves it stale.
  void check_data_sum() const {
    const std::optional<double> stated = number_in(hdu_.cards, "DATASUM");
    if (checksum_ == Checksum::ignore || !stated || *stated == stream_.data_sum()) return;
    stream_.fail("is damaged or was edited: the data of HDU " + std::to_string(hdu_.number) +
                 " do not match its DATASUM; to read them all the same, give --ignore-checksum");
  }

  /// A strip at a time, each as a small file of its own, so that the image is held only once.
  template <class T>
  std::vector<T> plain_pixels() {
    constexpr std::int64_t strip = 32 * fits_block;
    Cards cards{card_of("SIMPLE", "T"), card_of("BITPIX", std::to_string(bits_)),
                card_of("NAXIS", "1"), card_of("NAXIS1", "0")};
    std::copy_if(hdu_.cards.begin(), hdu_.cards.end(), std::back_inserter(cards),
                 [](const std::string& card) {
                   return keyword_of(card) == "BZERO" || keyword_of(card) == "BSCALE" ||
                          keyword_of(card) == "BLANK";
                 });
    std::vector<T> values;
    reserve_large(values, count_);
    std::string bytes;
    for (std::int64_t first = 0; first < count_; first += strip) {
      const std::int64_t count = std::min(strip, count_ - first);
      set_card(cards, "NAXIS1", std::to_string(count));
      bytes.clear();
      bytes += header_bytes(cards);
      stream_.append_data(bytes, count * std::abs(bits_) / 8);
      values.resize(first + count);
      decode(file_, bytes, 0, bits_ > 0, &values[first], count);
    }
    check_data_sum();
    return values;
  }

  template <class T>
  std::vector<T> tiled_pixels() {
    std::string bytes;
    stream_.append_data(bytes, hdu_.data_bytes);
    check_data_sum();
    Hdu table = hdu_;
    prepare_tiles(stream_, table, bytes);
    bytes.insert(
        0, header_bytes({card_of("SIMPLE", "T"), card_of("BITPIX", "8"), card_of("NAXIS", "0")}) +
               header_bytes(table.cards));
    std::vector<T> values(count_);
    decode(file_, bytes, 1, bits_ > 0, values.data(), count_);
    if (bits_ > 0) return values;
    // Quantised tiles hold NaN as a blank, and the other tiles may hold infinities.
    std::vector<T> marked(count_);
    decode(file_, bytes, 1, true, marked.data(), count_);
    for (std::int64_t i = 0; i < count_; ++i) {
      if (std::isnan(marked[i]) && !std::isinf(values[i])) values[i] = marked[i];
    }
    return values;
  }

  const std::filesystem::path& file_;
  FitsStream stream_;
  Checksum checksum_;
  Cards primary_;
  Hdu hdu_;
  std::int64_t count_ = 0;
  std::int64_t bits_ = 0;
};

/// The extensions that hold this header's distortions, and its axes that are looked up in a table.
std::string wcs_tables_of(const std::filesystem::path& file, const Cards& cards) {
  std::set<std::string> names;
  for (const std::string& card : cards) {
    const std::string keyword = keyword_of(card);
    const auto starts_with = [&](const char* stem) { return keyword.rfind(stem, 0) == 0; };
    if (starts_with("CPDIS") || starts_with("CQDIS")) names.insert("wcsdvarr");
    if (starts_with("D2IM") || starts_with("AXISCORR")) names.insert("d2imarr");
    if (starts_with("PS") && keyword.find("_0") != std::string::npos)
      names.insert(folded(text_in(cards, keyword)));
  }
  names.erase("");
  std::string tables;
  if (names.empty()) return tables;
  FitsStream stream(file);
  while (const std::optional<Hdu> hdu = stream.next()) {
    if (hdu->number == 0 || names.count(folded(text_in(hdu->cards, "EXTNAME"))) == 0) continue;
    tables += header_bytes(hdu->cards);
    stream.append_data(tables, hdu->data_bytes);
    pad_to_block(tables);
  }
  return tables;
}

}  // namespace

Image read_fits(const std::filesystem::path& file, std::optional<int> hdu, Checksum checksum) {
  Image image = FitsReader(file, hdu, checksum).read();
  image.header.wcs_tables = wcs_tables_of(file, image.header.cards);
  return image;
}

}  // namespace isokern::io::detail

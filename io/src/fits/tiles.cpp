#include "io/src/fits/tiles.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <map>

#include "io/src/common/text.hpp"
#include "io/src/fits/gzip.hpp"
#include "io/src/fits/rice.hpp"

namespace isokern::io::detail {
namespace {

std::int64_t big_endian(std::string_view bytes, std::size_t at, std::size_t count) {
  std::uint64_t value = 0;
  for (const unsigned char byte : bytes.substr(at, count)) value = value << CHAR_BIT | byte;
  return static_cast<std::int64_t>(value);
}

std::int64_t bytes_of_type(char letter) {
  const std::map<char, int> sizes{{'L', 1}, {'B', 1}, {'A', 1}, {'I', 2}, {'J', 4},
                                  {'E', 4}, {'K', 8}, {'D', 8}, {'P', 8}, {'Q', 16}};
  return sizes.count(letter) > 0 ? sizes.at(letter) : 0;
}

/// A column whose cells each give a count of values and their place in the heap.
struct HeapColumn {
  std::int64_t offset = 0;
  std::int64_t word_bytes = 0;
  std::int64_t value_bytes = 0;
};

class Tiles {
 public:
  Tiles(const FitsStream& stream, Hdu& hdu, std::string& data)
      : stream_(stream), hdu_(hdu), data_(data) {}

  void prepare() {
    check_method();
    find_columns();
    const std::vector<std::int64_t> axes = stream_.axes(hdu_, "Z");
    std::vector<std::int64_t> sides;
    std::int64_t count = 1;
    for (const std::int64_t length : axes) {
      const std::string keyword = "ZTILE" + std::to_string(sides.size() + 1);
      sides.push_back(std::min(length, integer(keyword, 1, sides.empty() ? length : 1)));
      set_card(hdu_.cards, keyword, std::to_string(sides.back()));
      count *= (length - 1) / sides.back() + 1;
    }
    if (count != integer("NAXIS2", 0) || heap_ < count * row_bytes_ || heap_ > hdu_.data_bytes)
      fail_damaged("its table does not have a row for each tile");
    for (std::int64_t tile = 0; tile < count; ++tile) {
      std::int64_t pixels = 1;
      for (std::int64_t axis = 0, rest = tile; axis < static_cast<std::int64_t>(axes.size());
           ++axis) {
        const std::int64_t along = (axes[axis] - 1) / sides[axis] + 1;
        pixels *= std::min(sides[axis], axes[axis] - rest % along * sides[axis]);
        rest /= along;
      }
      if (!prepare_tile(tile, pixels))
        fail_damaged("tile " + std::to_string(tile + 1) + " does not have the size of its pixels");
    }
    data_.resize(std::max(data_.size(), end_of_reads_));
    set_card(hdu_.cards, "PCOUNT", std::to_string(data_.size() - count * row_bytes_));
    if (method_ == "NOCOMPRESS") set_card(hdu_.cards, "ZCMPTYPE", "'GZIP_1  '");
    // CFITSIO would take integers for floats, or dither them.
    if (bits_ > 0) remove_cards(hdu_.cards, "ZQUANTIZ");
  }

 private:
  std::int64_t integer(const std::string& keyword, std::int64_t least,
                       std::optional<std::int64_t> otherwise = {}) const {
    return stream_.integer(hdu_, keyword, least, INT_MAX, otherwise);
  }

  [[noreturn]] void fail_damaged(const std::string& fault) const {
    stream_.fail("is damaged: in HDU " + std::to_string(hdu_.number) + ", " + fault);
  }

  [[noreturn]] void fail_unread(const std::string& what) const {
    stream_.fail("has " + what +
                 ", which CFITSIO cannot read rightly; expected it to be unpacked first");
  }

  void check_method() {
    if (bits_ == 64) fail_unread("64-bit integer tiles");
    if (method_ == "RICE_1" || method_ == "RICE_ONE") {
      settle_rice_code();
    } else if (!is_gzip() && method_ != "NOCOMPRESS" && method_ != "HCOMPRESS_1" &&
               method_ != "PLIO_1") {
      fail_unread("tiles packed as " + detail::quoted(method_));
    }
    integer("ZDITHER0", 0, 1);
  }

  void settle_rice_code() {
    const bool states_bytes = text_in(hdu_.cards, "ZNAME2") != "NOISEBIT";
    rice_ = {integer("ZVAL1", 1), states_bytes ? integer("ZVAL2", 1, 4) : 4};
    // Some writers swap the two.
    if (rice_.block_pixels < 16 && rice_.pixel_bytes > 8)
      std::swap(rice_.block_pixels, rice_.pixel_bytes);
    if (rice_.pixel_bytes == 8) fail_unread("64-bit integer tiles");
    if (rice_.pixel_bytes > 2) rice_.pixel_bytes = 4;
    // CFITSIO must decode the tiles as they were checked.
    set_card(hdu_.cards, "ZVAL1", std::to_string(rice_.block_pixels));
    set_card(hdu_.cards, "ZNAME2", "'BYTEPIX '");
    set_card(hdu_.cards, "ZVAL2", std::to_string(rice_.pixel_bytes));
  }

  void find_columns() {
    std::int64_t offset = 0;
    bool has_scales = false;
    for (std::int64_t field = 1; field <= integer("TFIELDS", 1); ++field) {
      const std::string form = text_in(hdu_.cards, "TFORM" + std::to_string(field));
      const std::string name = folded(text_in(hdu_.cards, "TTYPE" + std::to_string(field)));
      std::uint32_t repeat = 1;
      const char* type = std::from_chars(form.data(), form.data() + form.size(), repeat).ptr;
      const std::int64_t bytes = bytes_of_type(type[0]);
      if (bytes == 0) fail_damaged("column " + std::to_string(field) + " has no known type");
      if (repeat == 1 && (type[0] == 'P' || type[0] == 'Q') && bytes_of_type(type[1]) > 0)
        columns_[name] = {offset, bytes / 2, bytes_of_type(type[1])};
      has_scales |= name == "zscale";
      offset += repeat * bytes;
    }
    if (offset != row_bytes_ || columns_.count(packed) == 0)
      fail_damaged("the columns are not those of tiles");
    if (bits_ < 0 && !has_scales && number_in(hdu_.cards, "ZSCALE"))
      fail_unread("one ZSCALE for all tiles");
    holds_floats_ = bits_ < 0 && (!has_scales || text_in(hdu_.cards, "ZQUANTIZ") == "NONE");
  }

  /// Empty if there is no such column, or the tile is not in it.
  std::string_view bytes_in(const std::string& name, std::int64_t tile) const {
    if (columns_.count(name) == 0) return {};
    const HeapColumn& column = columns_.at(name);
    const std::int64_t cell = tile * row_bytes_ + column.offset;
    const std::int64_t count = big_endian(data_, cell, column.word_bytes);
    const std::int64_t start = big_endian(data_, cell + column.word_bytes, column.word_bytes);
    const std::int64_t room = hdu_.data_bytes - heap_;
    if (count == 0) return {};
    if (count < 0 || start < 0 || start > room || count > (room - start) / column.value_bytes)
      fail_damaged("tile " + std::to_string(tile + 1) + " lies outside the data");
    return std::string_view(data_).substr(heap_ + start, count * column.value_bytes);
  }

  /// Makes those bytes of the data the tile's packed form.
  void point_at(std::int64_t tile, std::size_t start, std::size_t count) {
    const HeapColumn& column = columns_.at(packed);
    if (column.value_bytes != 1) fail_unread("tiles of bytes in a column of wider values");
    if (column.word_bytes == 4 && start + count - heap_ > INT_MAX)
      fail_unread("over 1 GiB of tiles of this kind");
    char* end = &data_[tile * row_bytes_ + column.offset + 2 * column.word_bytes];
    for (std::size_t word : {start - heap_, count}) {
      for (int byte = 0; byte < column.word_bytes; ++byte, word >>= CHAR_BIT)
        *--end = static_cast<char>(word);
    }
    end_of_reads_ = std::max(end_of_reads_, start + count);
  }

  bool is_gzip() const { return method_ == "GZIP_1" || method_ == "GZIP_2"; }

  /// CFITSIO tells the type of unpacked values by their size.
  bool is_size_of(std::int64_t pixels, std::optional<std::size_t> bytes, bool are_floats) const {
    const auto is_each = [&](std::size_t size) { return bytes == pixels * size; };
    return are_floats ? is_each(-bits_ / CHAR_BIT) : is_each(1) || is_each(2) || is_each(4);
  }

  bool is_gzip_of(std::int64_t pixels, std::string_view bytes, bool are_floats) const {
    return is_size_of(pixels, unpacked_size(bytes, pixels * sizeof(double)), are_floats);
  }

  /// CFITSIO reads plain values rightly only if they are gzipped.
  bool repack(std::int64_t tile, std::int64_t pixels, std::string_view values) {
    const std::string bytes = gzipped(values);
    point_at(tile, data_.size(), bytes.size());
    data_ += bytes;
    return is_size_of(pixels, values.size(), holds_floats_);
  }

  /// Returns whether the tile is sound.
  bool prepare_tile(std::int64_t tile, std::int64_t pixels) {
    const std::string_view bytes = bytes_in(packed, tile);
    if (bytes.empty()) return prepare_spare_tile(tile, pixels);
    if (columns_.at(packed).value_bytes != (method_ == "PLIO_1" ? 2 : 1)) return false;
    if (method_ == "NOCOMPRESS") return repack(tile, pixels, bytes);
    if (is_gzip()) return is_gzip_of(pixels, bytes, holds_floats_);
    if (holds_floats_) fail_unread("floats packed as " + method_ + " without a scale");
    if (method_ == "HCOMPRESS_1") return prepare_hcompress(tile, pixels, bytes);
    return method_ == "PLIO_1" ? is_line_list(bytes) : rice_.fits_in(bytes, pixels);
  }

  /// One that the method could not pack lies in a column of its own.
  bool prepare_spare_tile(std::int64_t tile, std::int64_t pixels) {
    const bool is_plain = columns_.count(plain) > 0;
    const std::string_view bytes = bytes_in(is_plain ? plain : "gzip_compressed_data", tile);
    if (bytes.empty()) return false;
    const bool is_scaled = number_in(hdu_.cards, "BSCALE").value_or(1) != 1 ||
                           number_in(hdu_.cards, "BZERO").value_or(0) != 0;
    if (bits_ < 0 && !is_scaled) {
      return is_plain ? static_cast<std::int64_t>(bytes.size()) ==
                            pixels * columns_.at(plain).value_bytes
                      : is_gzip_of(pixels, bytes, true);
    }
    if ((bits_ < 0 && !holds_floats_) || (method_ != "NOCOMPRESS" && method_ != "GZIP_1"))
      fail_unread(std::string("integer or scaled tiles in the column ") +
                  (is_plain ? "UNCOMPRESSED_DATA" : "GZIP_COMPRESSED_DATA"));
    if (is_plain) return repack(tile, pixels, bytes);
    point_at(tile, bytes.data() - data_.data(), bytes.size());
    return is_gzip_of(pixels, bytes, holds_floats_);
  }

  /// Its header has a mark, the rows, the columns, a scale, a sum and three counts of bit planes.
  bool prepare_hcompress(std::int64_t tile, std::int64_t pixels, std::string_view bytes) {
    constexpr std::size_t header_bytes = 25;
    if (bytes.size() < header_bytes || big_endian(bytes, 0, 2) != 0xdd99) return false;
    const std::int64_t rows = big_endian(bytes, 2, 4);
    const std::int64_t columns = big_endian(bytes, 6, 4);
    const std::int64_t planes =
        std::max({big_endian(bytes, 22, 1), big_endian(bytes, 23, 1), big_endian(bytes, 24, 1)});
    if (rows == 0 || pixels % rows != 0 || pixels / rows != columns ||
        planes > (bits_ == 8 || bits_ == 16 ? 32 : 64))
      return false;
    // The decoder reads on without a look at the tile's end, so that is moved past all it could
    // read.
    const std::int64_t most_bytes =
        header_bytes + (planes + 1) * ((rows + 8) * (columns + 8) / 3 + 64);
    point_at(tile, bytes.data() - data_.data(), std::max<std::size_t>(bytes.size(), most_bytes));
    return true;
  }

  /// PLIO states its length in words: in the third, or if that is not positive, in the next two.
  static bool is_line_list(std::string_view bytes) {
    const auto words = static_cast<std::int64_t>(bytes.size() / 2);
    const auto word = [&](std::int64_t n) {
      return static_cast<std::int16_t>(n < words ? big_endian(bytes, 2 * n, 2) : 0);
    };
    if (word(2) > 0) return word(2) <= words;
    return words >= 5 && word(1) >= 5 && word(4) * 32768 + word(3) <= words;
  }

  static constexpr const char* packed = "compressed_data";
  static constexpr const char* plain = "uncompressed_data";

  const FitsStream& stream_;
  Hdu& hdu_;
  std::string& data_;
  std::string method_ = text_in(hdu_.cards, "ZCMPTYPE");
  std::int64_t bits_ = integer("ZBITPIX", -64);
  std::int64_t row_bytes_ = integer("NAXIS1", 1);
  std::int64_t heap_ =
      stream_.integer(hdu_, "THEAP", 0, hdu_.data_bytes, row_bytes_* integer("NAXIS2", 0));
  std::map<std::string, HeapColumn> columns_;
  /// Otherwise the tiles hold integers, which may stand for quantised floats.
  bool holds_floats_ = false;
  RiceCode rice_;
  std::size_t end_of_reads_ = 0;
};

}  // namespace

void prepare_tiles(const FitsStream& stream, Hdu& hdu, std::string& data) {
  Tiles(stream, hdu, data).prepare();
}

}  // namespace isokern::io::detail

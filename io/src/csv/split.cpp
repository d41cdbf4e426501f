#include "io/src/csv/split.hpp"

#include <algorithm>
#include <csv.h>
#include <new>
#include <utility>

#include "io/src/common/large_buffer.hpp"

namespace isokern::io::detail {
namespace {

/// libcsv leaves the spaces inside quotes, and knows no no-break space.
std::string_view trimmed(std::string_view cell) {
  for (const std::string_view space : {" ", "\t", "\u00a0", " "}) {
    while (cell.substr(0, space.size()) == space) cell.remove_prefix(space.size());
    while (cell.size() >= space.size() && cell.substr(cell.size() - space.size()) == space)
      cell.remove_suffix(space.size());
  }
  return cell;
}

}  // namespace

class SplitText::Splitter {
 public:
  Splitter(SplitText& split, char separator) : split_(split), drops_empty_cells_(separator == ' ') {
    csv_init(&parser_, CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
  }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  /// Pieces end at quotes, since only between them does libcsv show whether it is inside some.
  void run(std::string_view text, std::size_t most_rows) {
    while (!text.empty() && split_.fault.empty() && split_.rows.size() < most_rows) {
      std::string_view piece = text.substr(0, piece_limit);
      piece = piece.substr(0, std::min(piece.find('"'), piece.size() - 1) + 1);
      text.remove_prefix(piece.size());
      feed(piece);
    }
    if (!text.empty() || !split_.fault.empty()) return;
    feed("\n");
    if (is_quoted_) fail("opens a quote that is never closed");
  }

 private:
  static constexpr std::size_t piece_limit = 1 << 16;
  static constexpr std::size_t line_limit = 1 << 26;

  void feed(std::string_view piece) {
    if (drops_empty_cells_ && !is_quoted_) {
      spaced_ = piece;
      std::replace(spaced_.begin(), spaced_.end(), '\t', ' ');
      piece = spaced_;
    }
    // Inside quotes a stray one would swallow rows. Elsewhere, as in 5" nails, it is harmless.
    csv_set_opts(&parser_, CSV_REPALL_NL | (is_quoted_ ? CSV_STRICT : 0));
    // libcsv grows its buffer by a fixed block, which would copy a long cell over and over.
    csv_set_blk_size(&parser_, std::max(piece_limit, csv_get_buffer_size(&parser_)));
    // Exceptions must not pass through C, so the callbacks get all the room that they may need.
    lengthen(split_.text_, row_.first_byte + row_.bytes + parser_.entry_pos + piece.size());
    lengthen(split_.ends_, row_.first_cell + row_.width + piece.size());
    if (split_.rows.size() + piece.size() > split_.rows.capacity())
      reserve_large(split_.rows, 2 * (split_.rows.size() + piece.size()));
    csv_parse(&parser_, piece.data(), piece.size(), take_cell, take_row, this);
    is_quoted_ = parser_.quoted != 0;
    if (csv_error(&parser_) == CSV_EPARSE) {
      fail("has text after a closing quote; expected quotes inside a cell to be doubled");
    } else if (csv_error(&parser_) != CSV_SUCCESS) {
      throw std::bad_alloc();
    }
    check_limits(parser_.entry_pos);
  }

  template <class Container>
  static void lengthen(Container& values, std::size_t count) {
    if (count > values.size()) values.resize(count);
  }

  static void take_cell(void* bytes, std::size_t size, void* context) noexcept {
    auto& self = *static_cast<Splitter*>(context);
    std::string_view cell(static_cast<const char*>(bytes), size);
    const bool is_quoted = std::exchange(self.is_quoted_, false);
    if (is_quoted) {
      csv_set_opts(&self.parser_, CSV_REPALL_NL);
      self.line_ += std::count(cell.begin(), cell.end(), '\n');
    } else if (cell.empty() && self.drops_empty_cells_) {
      return;
    }
    if (is_quoted || (size > 1 && (cell.front() == '\xc2' || cell.back() == '\xa0')))
      cell = trimmed(cell);
    const Row row = self.row_;
    self.row_.bytes += cell.size();
    ++self.row_.width;
    self.split_.ends_[row.first_cell + row.width] = 2 * self.row_.bytes + (is_quoted ? 1 : 0);
    char* to = &self.split_.text_[row.first_byte + row.bytes];
    // A call of memcpy would take longer than most cells do.
    for (const char c : cell) *to++ = c;
  }

  static void take_row(int /*line_end*/, void* context) noexcept {
    auto& self = *static_cast<Splitter*>(context);
    self.check_limits(0);
    self.split_.rows.push_back(self.row_);
    self.row_ = {self.row_.first_byte + self.row_.bytes, self.row_.first_cell + self.row_.width,
                 ++self.line_};
  }

  void check_limits(std::size_t pending_bytes) {
    // One more, for a separator at the end.
    if (row_.width > column_limit + 1) fail("has more than 2^20 columns, which is the limit");
    if (row_.bytes + pending_bytes > line_limit)
      fail(is_quoted_ ? "opens a quote that is not closed within 64 MiB, which is the limit"
                      : "is longer than 64 MiB, which is the limit");
  }

  void fail(const char* cause) {
    if (split_.fault.empty()) split_.fault = "line " + std::to_string(row_.line) + " " + cause;
  }

  SplitText& split_;
  bool drops_empty_cells_;
  csv_parser parser_{};
  std::string spaced_;
  Row row_;
  std::int64_t line_ = 1;
  /// Whether the cell that libcsv is reading began with a quote.
  bool is_quoted_ = false;
};

SplitText::SplitText(std::string_view text, char separator, bool is_sample) {
  constexpr std::size_t sampled_rows = 200;
  if (!is_sample) {
    // Room that is never touched costs nothing, and growing would copy.
    const std::size_t lines = std::count(text.begin(), text.end(), '\n');
    constexpr std::size_t spare = 1 << 17;
    reserve_large(text_, text.size() + spare);
    reserve_large(ends_, text.size() / 2 + spare);
    reserve_large(rows, lines + spare);
  }
  Splitter(*this, separator).run(text, is_sample ? sampled_rows : text.size() + 1);
}

}  // namespace isokern::io::detail

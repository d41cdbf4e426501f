#include "io/src/npy/header.hpp"

#include <charconv>
#include <set>

#include "io/src/common/files.hpp"
#include "isokern/text.hpp"

namespace isokern::io::detail {
namespace {

class Parser {
 public:
  Parser(std::string_view text, const std::filesystem::path& file) : text_(text), file_(file) {}

  NpyHeader dictionary() {
    NpyHeader header;
    std::set<std::string> missing{"descr", "fortran_order", "shape"};
    expect("{");
    items("}", [&] {
      const std::string key = string();
      if (missing.erase(key) == 0)
        fail_here("each of the keys descr, fortran_order and shape once");
      expect(":");
      if (key == "descr") {
        if (accept("[")) fail(file_, "holds a structured array; expected plain numbers");
        header.descr = string();
      } else if (key == "fortran_order") {
        header.fortran_order = accept("True");
        if (!header.fortran_order) expect("False");
      } else {
        header.shape = tuple();
      }
    });
    if (!missing.empty()) fail(file_, "has a header without the key " + *missing.begin());
    skip_spaces();
    if (at_ < text_.size()) fail_here("the end of the header");
    return header;
  }

 private:
  [[noreturn]] void fail_here(const std::string& expected) const {
    fail(file_,
         "has a broken header at character " + std::to_string(at_ + 1) + "; expected " + expected);
  }

  void skip_spaces() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  bool accept(std::string_view token) {
    skip_spaces();
    if (text_.substr(at_, token.size()) != token) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail_here(std::string(token));
  }

  /// Items apart by commas, with an optional one after the last.
  template <class ReadItem>
  void items(std::string_view closer, const ReadItem& read_item) {
    while (!accept(closer)) {
      read_item();
      if (!accept(",")) return expect(closer);
    }
  }

  std::string string() {
    if (!accept("'") && !accept("\"")) fail_here("a quoted string");
    const std::size_t end = text_.find(text_[at_ - 1], at_);
    if (end == std::string_view::npos) fail_here("a closing quote");
    std::string found(text_.substr(at_, end - at_));
    at_ = end + 1;
    return found;
  }

  std::vector<std::int64_t> tuple() {
    std::vector<std::int64_t> extents;
    expect("(");
    items(")", [&] {
      if (extents.size() == max_dimensions) fail_here("at most 64 dimensions");
      std::int64_t extent = -1;
      const char* end =
          std::from_chars(text_.data() + at_, text_.data() + text_.size(), extent).ptr;
      if (extent < 0) fail_here("an extent from 0 to 2^63 - 1");
      at_ = end - text_.data();
      accept("L");  // Python 2 marked long integers.
      extents.push_back(extent);
    });
    return extents;
  }

  std::string_view text_;
  const std::filesystem::path& file_;
  std::size_t at_ = 0;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view text, const std::filesystem::path& file) {
  return Parser(text, file).dictionary();
}

std::string format_npy_header(const NpyHeader& header) {
  return "{'descr': '" + header.descr +
         "', 'fortran_order': " + (header.fortran_order ? "True" : "False") + ", 'shape': (" +
         joined(header.shape, ", ") + (header.shape.size() == 1 ? ",), }" : "), }");
}

}  // namespace isokern::io::detail

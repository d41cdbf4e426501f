#include "core/src/io/text.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <iconv.h>
#include <memory>

#include <utf8proc.h>

#include "core/src/io/byte_word.hpp"
#include "core/src/io/files.hpp"
#include "core/src/io/large_buffer.hpp"

namespace isokern::io::detail {
namespace {

struct Converted {
  /// As far as the bytes are in the encoding.
  std::string text;
  bool is_whole = false;
};

Converted converted_from(const char* encoding, std::string& bytes, std::size_t skipped) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return {};
  const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
  std::string text;
  std::array<char, 1 << 14> buffer{};
  char* from = bytes.data() + skipped;
  for (std::size_t left = bytes.size() - skipped; left > 0;) {
    char* to = buffer.data();
    std::size_t room = buffer.size();
    const bool is_stuck =
        iconv(converter, &from, &left, &to, &room) == static_cast<std::size_t>(-1) &&
        errno != E2BIG;
    text.append(buffer.data(), to);
    if (is_stuck) return {std::move(text), false};
  }
  return {std::move(text), true};
}

/// Whether there is a common small Latin, Greek or Cyrillic letter in UTF-8. In Windows-1252 it
/// would be a pair such as "Ã©", which no language writes, unless the second closes a quotation.
bool has_utf8_letter(const std::string& bytes) {
  const auto is_letter = [](unsigned char lead, unsigned char next) {
    return (lead == 0xc3 || lead == 0xce || lead == 0xd0) && next > 0xa0 && next <= 0xbf &&
           next != 0xbb;
  };
  return std::adjacent_find(bytes.begin(), bytes.end(), is_letter) != bytes.end();
}

/// Not Unicode's case folding, which would make one word of "Maße" and "Masse".
utf8proc_int32_t lower_case(utf8proc_int32_t letter, void* /*context*/) {
  return letter == U'ς' ? U'σ' : utf8proc_tolower(letter);
}

/// In Unicode's composed form, after `change` to each letter. What is not UTF-8 stays as it is.
std::string composed(const std::string& text, utf8proc_custom_func change) {
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t length = utf8proc_map_custom(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
      static_cast<utf8proc_ssize_t>(text.size()), &result, UTF8PROC_COMPOSE, change, nullptr);
  const std::unique_ptr<void, void (*)(void*)> freer(result, std::free);
  if (length == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  return length < 0 ? text : std::string(result, result + length);
}

bool is_ascii(const std::string& bytes) {
  unsigned char bits = 0;
  for (const char byte : bytes) bits |= byte;
  return bits < 0x80;
}

/// The words for a missing value, besides NaN.
bool is_missing(std::string_view text) {
  if (text.size() > 4) return false;
  const std::string word = folded(text);
  return word.empty() || word == "?" || word == "na" || word == "n/a" || word == "null";
}

}  // namespace

std::string read_as_utf8(const std::filesystem::path& file) {
  const InputFile input(file);
  std::string bytes;
  reserve_large(bytes, input.length() + word_bytes);
  bytes.resize(input.length());
  input.read(0, bytes.data(), bytes.size());
  const auto starts_with = [&](const char* mark) { return bytes.rfind(mark, 0) == 0; };
  if (starts_with("PK\3\4") || starts_with("\xd0\xcf\x11\xe0") || starts_with("\x1f\x8b"))
    fail(file, "is a workbook or an archive; expected a table saved as CSV");
  Converted read;
  if (starts_with("\xff\xfe") || starts_with("\xfe\xff")) {
    read = converted_from(starts_with("\xff") ? "UTF-16LE" : "UTF-16BE", bytes, 2);
  } else if (is_ascii(bytes)) {
    read = {std::move(bytes), true};
  } else {
    const std::size_t mark = starts_with("\xef\xbb\xbf") ? 3 : 0;
    read = converted_from("UTF-8", bytes, mark);
    if (!read.is_whole && (mark > 0 || has_utf8_letter(bytes)) &&
        bytes.find('\0') == std::string::npos) {
      fail(file, "line " +
                     std::to_string(std::count(read.text.begin(), read.text.end(), '\n') + 1) +
                     " is not UTF-8, though other text is; expected one encoding throughout");
    }
    if (!read.is_whole) read = converted_from("CP1252", bytes, mark);
  }
  std::string& text = read.text;
  if (!read.is_whole || text.find('\0') != std::string::npos)
    fail(file, "is not text; expected UTF-8, UTF-16 with a BOM, or Windows-1252");
  // DOS marks the end of a file with Ctrl-Z.
  text.erase(text.find_last_not_of('\x1a') + 1);
  text.append(word_bytes, '\0');
  return std::move(text);
}

std::string folded(std::string_view text) {
  // Ordering a run of accents takes quadratic time.
  constexpr std::size_t longest_word = 1024;
  std::string lower(text);
  if (!is_ascii(lower) && lower.size() <= longest_word)
    return composed(composed(lower, nullptr), lower_case);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::optional<double> parse_number(std::string_view text, bool has_decimal_comma) {
  if (has_decimal_comma) {
    std::string with_point(text);
    for (char& c : with_point) {
      if (c == '.') return std::nullopt;
      c = c == ',' ? '.' : c;
    }
    return parse_number(with_point, false);
  }
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end == text.data() + text.size() && error == std::errc()) return value;
  if (end == text.data() + text.size() && error == std::errc::result_out_of_range) {
    const bool is_tiny = folded(text).find("e-") != std::string::npos;
    return is_tiny ? 0 : text[0] == '-' ? -HUGE_VAL : HUGE_VAL;
  }
  return is_missing(text) ? std::optional<double>(NAN) : std::nullopt;
}

bool is_spreadsheet_error(std::string_view text) {
  return text == "#N/A" || (text.size() > 2 && text[0] == '#' && text[1] >= 'A' && text[1] <= 'Z' &&
                            (text.back() == '!' || text == "#NAME?"));
}

bool is_spoilt_value(std::string_view text) {
  if (is_spreadsheet_error(text)) return true;
  std::string bare(text.substr(0, 64));
  for (const std::string_view sign : {"<", ">", "~", "%", "$", "'", " ", "€", "£", "−"}) {
    for (std::size_t at = bare.find(sign); at != std::string::npos; at = bare.find(sign))
      bare.erase(at, sign.size());
  }
  return bare.size() < text.size() && std::isfinite(parse_any_number(bare).value_or(NAN));
}

std::vector<std::string> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string> words;
  for (std::size_t at = text.find_first_not_of(separators); at < text.size();) {
    const std::size_t end = text.find_first_of(separators, at);
    words.emplace_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return words;
}

std::string quoted(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 40);
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
  std::string shown(text.substr(0, length));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  return "'" + shown + (length < text.size() ? "...'" : "'");
}

}  // namespace isokern::io::detail

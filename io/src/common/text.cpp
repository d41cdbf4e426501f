#include "io/src/common/text.hpp"

#include <algorithm>
#include <cstdlib>
#include <iconv.h>
#include <memory>

#include <utf8proc.h>

#include "io/src/common/files.hpp"
#include "io/src/common/large_buffer.hpp"

namespace isokern::io::detail {
namespace {

/// Python's csv module ends lines in CR CR LF on Windows.
void unify_line_ends(std::string& text) {
  std::size_t length = text.find('\r');
  if (length == std::string::npos) return;
  for (std::size_t at = length; at < text.size(); ++at) {
    if (text[at] == '\r' && (text[at + 1] == '\n' || text.compare(at, 3, "\r\r\n") == 0)) continue;
    text[length++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(length);
}

/// Not Unicode's case folding, which would make one word of "Maße" and "Masse".
utf8proc_int32_t lower_case(utf8proc_int32_t letter, void* /*context*/) {
  return letter == U'ς' ? U'σ' : utf8proc_tolower(letter);
}

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// In Unicode's composed form, after `change` to each letter. What is not UTF-8 stays as it is.
std::string mapped(std::string_view text, utf8proc_custom_func change) {
  // Ordering a run of accents takes quadratic time.
  constexpr std::size_t longest = 1024;
  if (text.size() > longest) return std::string(text);
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map_custom(bytes_of(text), static_cast<utf8proc_ssize_t>(text.size()), &result,
                          UTF8PROC_COMPOSE, change, nullptr);
  const std::unique_ptr<void, void (*)(void*)> freer(result, std::free);
  if (length == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  return length < 0 ? std::string(text) : std::string(result, result + length);
}

/// The marks that turn the direction of writing can disguise a line too.
bool is_control(utf8proc_int32_t letter) {
  return utf8proc_category(letter) == UTF8PROC_CATEGORY_CC ||
         (letter >= 0x2028 && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
}

}  // namespace

std::string read_text(const std::filesystem::path& file, const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (encoding.empty() || reinterpret_cast<std::intptr_t>(converter) == -1)
    fail(file, "cannot be read as " + detail::quoted(encoding) +
                   "; expected an encoding that iconv -l lists");
  const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
  const InputFile input(file);
  std::string bytes;
  resize_large(bytes, input.length());
  input.read(0, bytes.data(), bytes.size());
  for (const char* mark : {"PK\3\4", "\xd0\xcf\x11\xe0", "\x1f\x8b"}) {
    if (bytes.rfind(mark, 0) == 0)
      fail(file, "is a workbook or an archive; expected text, such as a table saved as CSV");
  }

  // Left untouched, the room that is not needed takes no memory.
  std::size_t room = 4 * bytes.size();
  const std::unique_ptr<char[]> converted(new char[room]);
  advise_large(converted.get(), room);
  char* from = bytes.data();
  char* to = converted.get();
  std::size_t left = bytes.size();
  iconv(converter, &from, &left, &to, &room);
  // Some encodings hold back their last letter, in case an accent follows.
  iconv(converter, nullptr, nullptr, &to, &room);

  std::string& text = bytes.assign(converted.get(), to);
  if (text.rfind("\xef\xbb\xbf", 0) == 0) text.erase(0, 3);
  unify_line_ends(text);
  if (const std::size_t zero = text.find('\0'); left > 0 || zero != std::string::npos) {
    text.resize(std::min(zero, text.size()));
    fail(file, "line " + std::to_string(std::count(text.begin(), text.end(), '\n') + 1) +
                   " is not text in " + encoding +
                   "; expected --encoding to name the file's, such as windows-1252 or utf-16");
  }
  // DOS marks the end of a file with Ctrl-Z.
  text.erase(text.find_last_not_of('\x1a') + 1);
  return bytes;
}

std::string composed(std::string_view text) { return mapped(text, nullptr); }

std::string folded(std::string_view text) { return mapped(composed(text), lower_case); }

std::string quoted(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 40);
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
  return "'" + printable(text.substr(0, length)) + (length < text.size() ? "...'" : "'");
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

}  // namespace isokern::io::detail

namespace isokern::io {

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    utf8proc_int32_t letter = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(
        detail::bytes_of(text), static_cast<utf8proc_ssize_t>(text.size()), &letter);
    const std::string_view bytes = text.substr(0, std::max<utf8proc_ssize_t>(length, 1));
    text.remove_prefix(bytes.size());
    if (length > 0 && !detail::is_control(letter)) {
      shown += bytes;
      continue;
    }
    constexpr const char* digits = "0123456789abcdef";
    for (const unsigned char byte : bytes)
      shown += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
  }
  return shown;
}

int printed_width(std::string_view text) {
  int width = 0;
  utf8proc_int32_t letter = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto left = static_cast<utf8proc_ssize_t>(text.size() - at);
    if (utf8proc_iterate(detail::bytes_of(text) + at, left, &letter) > 0)
      width += utf8proc_charwidth(letter);
  }
  return width;
}

}  // namespace isokern::io

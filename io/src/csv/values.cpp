#include "io/src/csv/values.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace isokern::io::detail {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
  const auto is_same_letter = [](char given, char lower) {
    return (given >= 'A' && given <= 'Z' ? given - 'A' + 'a' : given) == lower;
  };
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    return std::equal(text.begin(), text.end(), word.begin(), word.end(), is_same_letter);
  });
}

/// Removes one of these from the start of the text, and says whether it did.
bool take_start(std::string_view& text, std::initializer_list<std::string_view> starts) {
  for (const std::string_view start : starts) {
    if (text.substr(0, start.size()) != start) continue;
    text.remove_prefix(start.size());
    return true;
  }
  return false;
}

bool take_space(std::string_view& text) { return take_start(text, {" ", "\u00a0", "\u202f"}); }

/// Moves the digits before the decimal mark to `plain`. False if they are not grouped in threes,
/// or in India's twos before a last three.
bool take_whole_part(std::string_view& text, NumberStyle style, std::string& plain) {
  const std::string_view other_mark = style.decimal_mark == '.' ? "," : ".";
  for (int group = 0;; ++group) {
    const std::size_t digits = std::find_if_not(text.begin(), text.end(), is_digit) - text.begin();
    plain += text.substr(0, digits);
    text.remove_prefix(digits);
    std::string_view rest = text;
    const bool goes_on = !rest.empty() && rest[0] != style.decimal_mark &&
                         (take_space(rest) || take_start(rest, {"'", "’"}) ||
                          (style.may_group && take_start(rest, {other_mark}))) &&
                         !rest.empty() && is_digit(rest[0]);
    if (!goes_on) return group == 0 || digits == 3;
    const bool is_group = group == 0 ? digits >= 1 && digits <= 3 && plain[0] != '0'
                                     : digits == 3 || (digits == 2 && text[0] == ',');
    if (!is_group) return false;
    text = rest;
  }
}

/// Without a sign.
std::optional<double> parse_magnitude(std::string_view text, NumberStyle style) {
  std::string plain;
  if (!take_whole_part(text, style, plain)) return std::nullopt;
  if (!text.empty() && text[0] == style.decimal_mark) {
    plain += '.';
    text.remove_prefix(1);
  }
  if (text.find('.') != std::string_view::npos) return std::nullopt;
  plain += text;
  double value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (plain.empty() || plain[0] == '-' || end != plain.data() + plain.size()) return std::nullopt;
  if (error == std::errc()) return value;
  const std::size_t exponent = plain.find_first_of("eE");
  const bool is_tiny = exponent < plain.size() ? plain[exponent + 1] == '-' : plain[0] <= '0';
  return is_tiny ? 0 : HUGE_VAL;
}

}  // namespace

std::optional<double> parse_spelled_number(std::string_view text, NumberStyle style) {
  if (text.empty() || !is_digit(text[0])) {
    const int letter = text.empty() ? 0 : text[0] | ' ';
    const bool is_word = letter >= 'a' && letter <= 'z';
    // Labels come here in every row, and most can be told by their first letter.
    if (is_word && letter != 'n' && letter != 't' && letter != 'f' && letter != 'i')
      return std::nullopt;
    if (is_any_of(text, {"", "?", "na", "n/a", "#n/a", "<na>", "null"})) return NAN;
    if (is_any_of(text, {"true", "false"})) return letter == 't' ? 1 : 0;
    if (is_word) return std::nullopt;
  }
  const std::string_view currency =
      is_digit(text[0]) && is_digit(text.back()) ? "" : currency_of(text);
  // Accountants put a loss in brackets. Without a currency, "(1)" may as well be a footnote.
  bool is_negative = !currency.empty() && text.front() == '(' && text.back() == ')';
  if (is_negative) text = text.substr(1, text.size() - 2);
  const auto take_sign = [&] {
    if (is_negative || is_digit(text.empty() ? '0' : text[0])) return;
    is_negative = take_start(text, {"-", "−"});
    if (!is_negative) take_start(text, {"+"});
  };
  take_sign();
  if (!currency.empty() && take_start(text, {currency})) {
    take_space(text);
    take_sign();
  } else if (!currency.empty()) {
    const std::size_t last_digit = text.find_last_of("0123456789");
    std::string_view end = text.substr(last_digit + 1);
    take_space(end);
    if (end != currency) return std::nullopt;
    text = text.substr(0, last_digit + 1);
  }
  const std::optional<double> magnitude = parse_magnitude(text, style);
  return magnitude && is_negative ? -*magnitude : magnitude;
}

std::optional<double> parse_any_number(std::string_view text) {
  const std::optional<double> with_point = parse_number(text, {'.'});
  return with_point ? with_point : parse_number(text, {','});
}

std::string_view currency_of(std::string_view text) {
  for (const std::string_view sign : {"$", "€", "£", "¥", "₹"}) {
    if (text.find(sign) != std::string_view::npos) return sign;
  }
  return {};
}

bool is_spreadsheet_error(std::string_view text) {
  return text.size() > 2 && text[0] == '#' && text[1] >= 'A' && text[1] <= 'Z' &&
         (text.back() == '!' || text == "#NAME?");
}

bool is_spoilt_value(std::string_view text) {
  if (is_spreadsheet_error(text)) return true;
  std::string bare(text.substr(0, 64));
  const auto is_sign = [](char c) {
    return std::string_view("<>~%'() ").find(c) != std::string::npos;
  };
  bare.erase(std::remove_if(bare.begin(), bare.end(), is_sign), bare.end());
  return bare.size() < text.size() && std::isfinite(parse_any_number(bare).value_or(NAN));
}

}  // namespace isokern::io::detail

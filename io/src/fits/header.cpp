#include "io/src/fits/header.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "isokern/io/image.hpp"

namespace isokern::io {
namespace {

using detail::Cards;
using detail::fits_card;
using detail::keyword_of;

constexpr std::size_t keyword_length = 8;

std::string without_outer_spaces(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

std::string value_of(const std::string& card) {
  const std::string value =
      without_outer_spaces(card.substr(std::min(card.size(), keyword_length + 1)));
  return without_outer_spaces(value[0] == '\'' ? value.substr(1, value.find('\'', 1) - 1)
                                               : value.substr(0, value.find('/')));
}

std::string in_ascii(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

/// A long string goes on in CONTINUE cards, which share the fate of its first.
template <class Keeps>
Cards cards_where(const Cards& cards, const Keeps& keeps) {
  Cards kept;
  bool is_kept = true;
  for (const std::string& card : cards) {
    const std::string keyword = keyword_of(card);
    if (keyword != "CONTINUE") is_kept = keeps(keyword);
    if (is_kept) kept.push_back(card);
  }
  return kept;
}

bool describes_storage(const std::string& keyword, bool is_compressed) {
  const std::string stem = keyword.substr(0, keyword.find_last_not_of("0123456789") + 1);
  const auto is_among = [&](std::string_view stems) {
    return stems.find(" " + stem + " ") != std::string_view::npos;
  };
  return is_among(
             " SIMPLE XTENSION BITPIX NAXIS EXTEND NEXTEND INHERIT PCOUNT GCOUNT END BLANK BZERO "
             "BSCALE DATAMIN DATAMAX CHECKSUM DATASUM ZHECKSUM ZDATASUM ") ||
         (is_compressed &&
          is_among(" ZIMAGE ZCMPTYPE ZBITPIX ZNAXIS ZTILE ZNAME ZVAL ZMASKCMP ZQUANTIZ ZDITHER "
                   "ZSIMPLE ZTENSION ZEXTEND ZBLOCKED ZPCOUNT ZGCOUNT ZBLANK ZSCALE ZZERO TFIELDS "
                   "TTYPE TFORM TUNIT THEAP "));
}

}  // namespace

std::string detail::keyword_of(const std::string& card) {
  const std::string keyword =
      card.substr(0, card.rfind("HIERARCH ", 0) == 0 ? card.find('=') : keyword_length);
  return keyword.substr(0, keyword.find_last_not_of(' ') + 1);
}

std::string detail::text_in(const Cards& cards, const std::string& keyword) {
  const std::string start = card_of(keyword, "").substr(0, keyword_length + 1);
  auto card = std::find_if(cards.begin(), cards.end(),
                           [&](const std::string& any) { return any.rfind(start, 0) == 0; });
  if (card == cards.end()) return "";
  std::string text = value_of(*card);
  while (++card != cards.end() && keyword_of(*card) == "CONTINUE" && !text.empty() &&
         text.back() == '&')
    text.replace(text.size() - 1, 1, value_of(*card));
  return text;
}

std::optional<double> detail::number_in(const Cards& cards, const std::string& keyword) {
  std::string text = text_in(cards, keyword);
  if (text[0] == '+') text.erase(0, 1);
  std::replace(text.begin(), text.end(), 'D', 'E');
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string detail::card_of(const std::string& keyword, const std::string& value) {
  constexpr std::size_t value_end = 30;
  std::string card = keyword;
  card.resize(keyword_length, ' ');
  card += "= ";
  if (value[0] != '\'' && card.size() + value.size() < value_end)
    card.resize(value_end - value.size(), ' ');
  card += value;
  card.resize(fits_card, ' ');
  return card;
}

void detail::set_card(Cards& cards, const std::string& keyword, const std::string& value) {
  const auto old = std::find_if(cards.begin(), cards.end(), [&](const std::string& card) {
    return keyword_of(card) == keyword;
  });
  (old == cards.end() ? cards.emplace_back() : *old) = card_of(keyword, value);
}

void detail::remove_cards(Cards& cards, const std::string& keyword) {
  cards = cards_where(cards, [&](const std::string& other) { return other != keyword; });
}

std::string detail::header_bytes(const Cards& cards) {
  std::string bytes;
  for (const std::string& card : cards) bytes += card;
  bytes += "END";
  return bytes.append((fits_block - bytes.size() % fits_block) % fits_block, ' ');
}

Cards detail::lasting_cards(const Cards& cards, bool is_compressed) {
  Cards kept = cards_where(cards, [&](const std::string& keyword) {
    return !describes_storage(keyword, is_compressed);
  });
  if (is_compressed && text_in(kept, "EXTNAME") == "COMPRESSED_IMAGE")
    remove_cards(kept, "EXTNAME");
  while (!kept.empty() && without_outer_spaces(kept.back()).empty()) kept.pop_back();
  return kept;
}

void detail::inherit_cards(Cards& cards, const Cards& primary) {
  std::set<std::string> own;
  for (const std::string& card : cards) own.insert(keyword_of(card));
  for (const char* repeatable : {"", "COMMENT", "HISTORY"}) own.erase(repeatable);
  const auto inherited =
      cards_where(primary, [&](const std::string& keyword) { return own.count(keyword) == 0; });
  cards.insert(cards.begin(), inherited.begin(), inherited.end());
}

std::string FitsHeader::text(const std::string& keyword) const {
  return detail::text_in(cards, keyword);
}

void FitsHeader::set_text(const std::string& keyword, const std::string& value) {
  constexpr std::size_t room = 68;
  std::string inside;
  for (const char letter : in_ascii(value)) {
    const std::size_t copies = letter == '\'' ? 2 : 1;
    if (inside.size() + copies > room) break;
    inside.append(copies, letter);
  }
  remove(keyword);
  cards.push_back(detail::card_of(keyword, "'" + inside + "'"));
}

std::string FitsHeader::history() const {
  std::string all;
  for (const std::string& card : cards) {
    if (keyword_of(card) == "HISTORY") all += card.substr(std::min(card.size(), keyword_length));
  }
  return all;
}

void FitsHeader::remove(const std::string& keyword) { detail::remove_cards(cards, keyword); }

void FitsHeader::add_history(const std::string& text) {
  constexpr std::size_t room = fits_card - keyword_length;
  for (std::size_t at = 0; at < text.size();) {
    std::string line = text.substr(at, room);
    const std::size_t flag = line.rfind(" --");
    const bool breaks_at_flag = at + room < text.size() && flag != std::string::npos && flag > 0;
    if (breaks_at_flag) line.resize(flag + 1);
    at += line.size();
    cards.push_back("HISTORY " + in_ascii(line));
  }
}

}  // namespace isokern::io

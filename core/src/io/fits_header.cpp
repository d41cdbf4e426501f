#include "core/src/io/fits_header.hpp"

#include <algorithm>
#include <set>

#include "isokern/io/image.hpp"

namespace isokern::io {
namespace {

constexpr std::size_t card_length = 80;
constexpr std::size_t keyword_length = 8;

std::string keyword_of(const std::string& card) {
  const std::string keyword =
      card.substr(0, card.rfind("HIERARCH ", 0) == 0 ? card.find('=') : keyword_length);
  return keyword.substr(0, keyword.find_last_not_of(' ') + 1);
}

/// A long string goes on in CONTINUE cards, which share the fate of its first.
template <class Keeps>
std::vector<std::string> cards_where(const std::vector<std::string>& cards, const Keeps& keeps) {
  std::vector<std::string> kept;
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
                   "ZSIMPLE ZTENSION ZEXTEND ZBLOCKED ZPCOUNT ZGCOUNT ZBLANK ZSCALE ZZERO "));
}

}  // namespace

std::vector<std::string> detail::lasting_cards(const std::string& header, bool is_compressed) {
  std::vector<std::string> cards;
  for (std::size_t at = 0; at < header.size(); at += card_length)
    cards.push_back(header.substr(at, card_length));
  return cards_where(cards, [&](const std::string& keyword) {
    return !describes_storage(keyword, is_compressed);
  });
}

void detail::inherit_cards(std::vector<std::string>& cards,
                           const std::vector<std::string>& primary) {
  std::set<std::string> own;
  for (const std::string& card : cards) own.insert(keyword_of(card));
  for (const char* repeatable : {"", "COMMENT", "HISTORY"}) own.erase(repeatable);
  const auto inherited =
      cards_where(primary, [&](const std::string& keyword) { return own.count(keyword) == 0; });
  cards.insert(cards.begin(), inherited.begin(), inherited.end());
}

void FitsHeader::remove(const std::string& keyword) {
  cards = cards_where(cards, [&](const std::string& other) { return other != keyword; });
}

void FitsHeader::add_history(const std::string& text) {
  constexpr std::size_t room = card_length - keyword_length;
  for (std::size_t at = 0; at < text.size();) {
    std::string line = text.substr(at, room);
    const std::size_t flag = line.rfind(" --");
    const bool breaks_at_flag = at + room < text.size() && flag != std::string::npos && flag > 0;
    if (breaks_at_flag) line.resize(flag + 1);
    at += line.size();
    std::replace_if(
        line.begin(), line.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    cards.push_back("HISTORY " + line);
  }
}

}  // namespace isokern::io

// The cards of a FITS header, as text.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace isokern::io::detail {

inline constexpr std::size_t fits_block = 2880;
inline constexpr std::size_t fits_card = 80;

using Cards = std::vector<std::string>;

std::string keyword_of(const std::string& card);

/// Without its quotes and comment. Empty if there is no such card.
std::string text_in(const Cards& cards, const std::string& keyword);
std::optional<double> number_in(const Cards& cards, const std::string& keyword);

std::string card_of(const std::string& keyword, const std::string& value);

/// Replaces that keyword's value, or adds it at the end.
void set_card(Cards& cards, const std::string& keyword, const std::string& value);
void remove_cards(Cards& cards, const std::string& keyword);

/// With END, in whole blocks.
std::string header_bytes(const Cards& cards);

/// Without the cards that describe how the pixels were stored.
Cards lasting_cards(const Cards& cards, bool is_compressed);

/// Adds the primary header's cards, except for keywords that the extension has itself.
void inherit_cards(Cards& cards, const Cards& primary);

}  // namespace isokern::io::detail

#include "io/src/region/syntax.hpp"

#include <algorithm>
#include <optional>

#include "io/src/common/text.hpp"
#include "io/src/region/coordinates.hpp"

namespace isokern::io::detail {
namespace {

constexpr std::string_view region_spaces = " \t";

/// Removes the first `count` letters from `text`, and the spaces after them, and returns them.
std::string_view take(std::string_view& text, std::size_t count) {
  const std::string_view taken = text.substr(0, count);
  text.remove_prefix(std::min(text.find_first_not_of(region_spaces, taken.size()), text.size()));
  return taken;
}

std::string_view take_word(std::string_view& text) {
  return take(text, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789"));
}

bool take_any(std::string_view& text, std::string_view signs) {
  return !text.empty() && signs.find(text[0]) != std::string_view::npos && !take(text, 1).empty();
}

/// Up to the next semicolon, without any quoted labels. Free text may have semicolons of its own.
std::string take_properties(std::string_view& text) {
  std::string properties;
  const bool is_free_text =
      text.rfind('#', 0) == 0 && text.find_first_of("=(") == std::string_view::npos;
  while (!text.empty() && (text[0] != ';' || is_free_text)) {
    const bool opens_label = !properties.empty() && properties.back() == '=' &&
                             std::string_view("{\"'").find(text[0]) != std::string_view::npos;
    const std::size_t last = opens_label ? text.find(text[0] == '{' ? '}' : text[0], 1) : 0;
    properties += opens_label ? ' ' : text[0];
    text.remove_prefix(std::min(last, text.size() - 1) + 1);
  }
  return properties;
}

std::optional<bool> excludes_by(std::string_view properties) {
  const std::vector<std::string> words = words_of(properties, " \t#");
  for (const std::string& word : words) {
    if (word.rfind("include=", 0) == 0) return word == "include=0" || word == "include=false";
  }
  return std::nullopt;
}

WrittenShape take_shape(std::string_view& text) {
  WrittenShape shape;
  shape.is_negated = take_any(text, "!");
  const std::string_view start = text;
  shape.name = take_word(text);
  if (shape.name.empty()) throw RegionError("has " + detail::quoted(start) + "; expected a shape");
  const bool has_brackets = take_any(text, "(");
  const std::size_t end = text.find(has_brackets ? ')' : '|');
  if (has_brackets && end == std::string_view::npos)
    throw RegionError("has " + detail::quoted(start) + "; expected a closing bracket");
  shape.arguments = words_of(take(text, end), " \t,");
  take_any(text, ")");
  return shape;
}

/// Shapes joined by * or &.
RegionStep take_step(std::string_view& text) {
  RegionStep step;
  step.excludes = take_any(text, "-");
  do step.shapes.push_back(take_shape(text));
  while (take_any(text, "*&"));
  return step;
}

}  // namespace

std::vector<RegionStep> RegionReader::steps_in(std::string_view line) {
  std::string lower(line);
  for (char& letter : lower)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  std::string_view text = lower;
  take(text, 0);
  if (text.rfind("# region file format: ciao", 0) == 0) is_ordered_ = true;
  if (text.rfind("#crtf", 0) == 0)
    throw RegionError("starts a CASA region; expected DS9 or CIAO text");
  std::vector<RegionStep> steps;
  while (!text.empty() && text[0] != '#') {
    if (text.rfind("global", 0) == 0) {
      if (text.find("coordsys") != std::string_view::npos)
        throw RegionError("has 'global coordsys'; expected the frame on a line of its own");
      excludes_ = excludes_by(take_properties(text)).value_or(excludes_);
    } else {
      const std::string_view statement = take(text, text.find_first_of("#;"));
      read_statement(statement, take_properties(text), steps);
    }
    take_any(text, ";");
  }
  return steps;
}

void RegionReader::read_statement(std::string_view text, std::string_view properties,
                                  std::vector<RegionStep>& steps) {
  std::string_view rest = text;
  const std::string word(take_word(rest));
  if (!word.empty() && (rest.empty() || is_frame(word))) {
    if (!is_frame(word)) throw RegionError(unknown_frame(word));
    frame_ = word;
    text = rest;
  }
  const bool excludes = excludes_by(properties).value_or(excludes_);
  for (bool is_first = true; !text.empty(); is_first = false) {
    // DS9 ends each member of a composite with two bars.
    while (take_any(text, "+|")) continue;
    if (text.empty()) return;
    RegionStep step = take_step(text);
    step.frame = frame_;
    // Only CIAO joins shapes within a line.
    step.is_ordered = is_ordered_ || !is_first || !text.empty();
    step.excludes = step.excludes || excludes;
    const auto is_negated = [](const WrittenShape& shape) { return shape.is_negated; };
    if (is_first && !step.excludes &&
        std::all_of(step.shapes.begin(), step.shapes.end(), is_negated)) {
      // A line that starts with ! is another way to write one that starts with -.
      for (const WrittenShape& shape : step.shapes)
        steps.push_back({{{shape.name, shape.arguments}}, true, frame_, step.is_ordered});
    } else {
      steps.push_back(step);
    }
  }
}

}  // namespace isokern::io::detail

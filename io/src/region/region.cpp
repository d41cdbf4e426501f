// Paints the steps of a region on a mask.
#include "isokern/io/region.hpp"

#include <algorithm>
#include <cstdint>

#include "io/src/common/files.hpp"
#include "io/src/common/text.hpp"
#include "io/src/fits/header.hpp"
#include "io/src/region/outline.hpp"
#include "isokern/text.hpp"

namespace isokern::io {
namespace {

using detail::Outline;
using detail::PixelSpan;
using detail::RegionError;
using detail::RegionStep;

class RegionMask {
 public:
  RegionMask(const Image& image, const std::filesystem::path& file)
      : shape_(image.pixels.shape), coordinates_(image) {
    if (shape_.size() != 2)
      detail::fail(file, "is for an image of rows x columns, not of shape " + shape_text(shape_));
    marks_.resize(shape_[0] * shape_[1]);
  }

  /// Where order counts, a later shape may bring back what was excluded. It does not for an
  /// exclusion that has no shape before it, which CIAO refuses and DS9 writes.
  void paint(const RegionStep& step) {
    const bool is_lasting = !step.is_ordered || !has_included_;
    const std::uint8_t add = !step.excludes ? included | in_extent : is_lasting ? excluded : 0;
    const std::uint8_t remove = step.excludes ? included : 0;
    has_included_ = has_included_ || !step.excludes;
    PixelSpan rows{1, shape_[0]};
    PixelSpan columns{1, shape_[1]};
    std::vector<Outline> outlines;
    for (const detail::WrittenShape& shape : step.shapes) {
      const Outline& outline = outlines.emplace_back(shape, step.frame, coordinates_);
      if (shape.is_negated) continue;
      rows = outline.among_rows(rows);
      columns = outline.among_columns(columns);
    }
    for (std::int64_t y = rows.first; y <= rows.last && columns.first <= columns.last; ++y) {
      std::vector<std::uint8_t> is_common(columns.last - columns.first + 1, 1);
      for (std::size_t i = 0; i < outlines.size(); ++i) {
        const std::vector<std::uint8_t> flags = outlines[i].flags(y, columns);
        const int flip = step.shapes[i].is_negated ? 1 : 0;
        for (std::size_t x = 0; x < flags.size(); ++x) is_common[x] &= flags[x] ^ flip;
      }
      std::uint8_t* marks = &marks_[(y - 1) * shape_[1] + columns.first - 1];
      for (std::size_t x = 0; x < is_common.size(); ++x)
        marks[x] = is_common[x] != 0 ? (marks[x] & ~remove) | add : marks[x];
    }
  }

  /// A region that only excludes starts from the whole image.
  std::vector<std::uint8_t> selected() const { return where(included | excluded, included); }
  std::vector<std::uint8_t> extent() const { return where(in_extent, in_extent); }

 private:
  static constexpr std::uint8_t included = 1;
  static constexpr std::uint8_t excluded = 2;
  static constexpr std::uint8_t in_extent = 4;

  std::vector<std::uint8_t> where(int bits, int wanted) const {
    const int at_start = has_included_ ? 0 : included | in_extent;
    std::vector<std::uint8_t> flags = marks_;
    for (std::uint8_t& flag : flags) flag = ((flag | at_start) & bits) == wanted ? 1 : 0;
    return flags;
  }

  std::vector<std::int64_t> shape_;
  detail::Coordinates coordinates_;
  std::vector<std::uint8_t> marks_;
  bool has_included_ = false;
};

bool selects_any(const std::vector<std::uint8_t>& flags) {
  return flags.empty() || std::find(flags.begin(), flags.end(), 1) != flags.end();
}

/// Whether a DSTYP, such as sky(x,y), stands for the image's own two axes.
bool is_of_image_axes(const std::string& type, const detail::Cards& cards) {
  const auto words_in = [](const std::string& text) {
    return detail::words_of(detail::folded(text), " (,)");
  };
  std::vector<std::string> axes = words_in(detail::text_in(cards, "MFORM1"));
  // Some tools name only the world coordinates there.
  if (axes.size() != 2 || axes[0] == "ra") axes = {"x", "y"};
  const std::vector<std::string> words = words_in(type);
  if (words.size() == 1) return (words[0] == "sky" || words[0] == "pos") && axes[0] == "x";
  return words.size() >= 2 && std::equal(axes.begin(), axes.end(), words.end() - 2);
}

/// A subspace is the union of its components: DSVAL3, 2DSVAL3, 3DSVAL3 and so on.
std::vector<std::string> sky_keywords(const detail::Cards& cards) {
  std::vector<std::string> keywords;
  for (const std::string& card : cards) {
    const std::string keyword = detail::keyword_of(card);
    const std::size_t stem = keyword.find("DSVAL");
    if (stem == std::string::npos || detail::text_in(cards, keyword).empty()) continue;
    if (is_of_image_axes(detail::text_in(cards, "DSTYP" + keyword.substr(stem + 5)), cards))
      keywords.push_back(keyword);
  }
  return keywords;
}

}  // namespace

Region read_region(const std::filesystem::path& file, const Image& image,
                   const std::string& encoding) {
  if (detail::InputFile(file).starts_with("SIMPLE  ="))
    detail::fail(file, "is a FITS file; expected a region saved as DS9 or CIAO text");
  const std::string text = detail::read_text(file, encoding);
  RegionMask mask(image, file);
  detail::RegionReader reader;
  bool has_shape = false;
  for (std::size_t start = 0, line = 1; start < text.size(); ++line) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    try {
      for (const RegionStep& step :
           reader.steps_in(std::string_view(text).substr(start, end - start))) {
        mask.paint(step);
        has_shape = true;
      }
    } catch (const RegionError& error) {
      detail::fail(file, "line " + std::to_string(line) + " " + error.what());
    }
    start = end + 1;
  }
  if (!has_shape) detail::fail(file, "holds no shape; expected a DS9 or CIAO region");
  std::vector<std::uint8_t> flags = mask.selected();
  if (!selects_any(flags)) {
    detail::fail(file,
                 "leaves no pixel of the image; expected shapes that lie on it, which are in "
                 "physical coordinates unless a frame is named");
  }
  return {{std::move(flags), image.pixels.shape}, {mask.extent(), image.pixels.shape}};
}

std::optional<HostArray> field_of_view(const Image& image, const std::filesystem::path& file) {
  const auto fail = [&](const std::string& cause) {
    detail::fail(file,
                 "its field of view " + cause + "; to do without, give --ignore-field-of-view");
  };
  std::vector<std::uint8_t> seen;
  for (const std::string& keyword : sky_keywords(image.header.cards)) {
    const std::string text = detail::text_in(image.header.cards, keyword);
    if (text == "TABLE") fail("in " + keyword + " is kept in a table, which is not read");
    RegionMask mask(image, file);
    try {
      const std::vector<RegionStep> steps = detail::RegionReader().steps_in(text);
      if (!steps.empty() && steps[0].excludes) mask.paint({{{"field", {}}}});
      for (const RegionStep& step : steps) mask.paint(step);
    } catch (const RegionError& error) {
      fail("in " + keyword + " " + error.what());
    }
    const std::vector<std::uint8_t> flags = mask.selected();
    seen.resize(flags.size());
    for (std::size_t i = 0; i < flags.size(); ++i) seen[i] |= flags[i];
  }
  if (seen.empty()) return std::nullopt;
  if (!selects_any(seen)) fail("leaves no pixel of the image");
  return HostArray{std::move(seen), image.pixels.shape};
}

}  // namespace isokern::io

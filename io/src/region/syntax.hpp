// The text of a region, taken apart. What its words and numbers mean is left to others.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace isokern::io::detail {

/// A fault in a region, before it is known which file and line to blame.
struct RegionError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// In lower case.
struct WrittenShape {
  std::string name;
  std::vector<std::string> arguments;
  bool is_negated = false;
};

/// The pixels that all these shapes have in common are added to the region, or taken from it.
struct RegionStep {
  std::vector<WrittenShape> shapes;
  bool excludes = false;
  /// Empty if none was named.
  std::string frame{};
  /// In CIAO an exclusion acts on the shapes before it. DS9's order means nothing.
  bool is_ordered = false;
};

/// Reads line after line, since a frame or a global property holds for all that follow it.
class RegionReader {
 public:
  std::vector<RegionStep> steps_in(std::string_view line);

 private:
  void read_statement(std::string_view text, std::string_view properties,
                      std::vector<RegionStep>& steps);

  std::string frame_;
  bool excludes_ = false;
  bool is_ordered_ = false;
};

}  // namespace isokern::io::detail

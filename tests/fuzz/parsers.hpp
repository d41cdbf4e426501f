// The parsers that we wrote, for libFuzzer and for the mutation test.
#pragma once

#include <string>
#include <vector>

namespace test {

struct Parser {
  const char* name;
  /// Good files to start from.
  std::vector<std::string> (*seeds)();
  /// Returns whether the bytes were accepted. Throws if they were refused with anything but one
  /// line that names the file, or if what was read contradicts itself.
  bool (*accepts)(const std::string& bytes);
};

const std::vector<Parser>& parsers();

}  // namespace test

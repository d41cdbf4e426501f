// The program's first argument is a corpus folder, which is named after the parser to try.
#include <cstdint>
#include <stdexcept>

#include "tests/fuzz/parsers.hpp"
#include "tests/support/files.hpp"

namespace {
const test::Parser* chosen = nullptr;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::filesystem::path corpus = *argc > 1 ? (*argv)[1] : "";
  for (const test::Parser& parser : test::parsers()) {
    if (corpus.filename() == parser.name) chosen = &parser;
  }
  if (chosen == nullptr) throw std::invalid_argument("expected a folder npy, csv, index or model");
  std::filesystem::create_directories(corpus);
  int count = 0;
  for (const std::string& seed : chosen->seeds())
    test::write_bytes(corpus / ("seed" + std::to_string(count++)), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->accepts({data, data + size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)

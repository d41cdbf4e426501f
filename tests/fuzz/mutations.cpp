// A quick, seeded stand-in for the fuzzer.
#include <random>

#include "generated/fixtures.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/fuzz/sealed.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

void mutate(std::string& bytes, std::mt19937& random) {
  static const std::string words[] = {"0", "-1",   "1e300", "2147483648", "4611686018427387904",
                                      ",", ";",    "\"",    "\n",         "# ",
                                      "[", "null", " "};
  const std::size_t at = random() % (bytes.size() + 1);
  const std::size_t digit = bytes.find_first_of("0123456789", at);
  const std::string& word = words[random() % std::size(words)];
  switch (random() % 5) {
    case 0:
      bytes.replace(at, 1, 1, static_cast<char>(random()));
      break;
    case 1:
      bytes.erase(at, random() % 8);
      break;
    case 2:
      bytes.insert(at, word);
      break;
    case 3:
      bytes.insert(at, bytes.substr(random() % (at + 1), 12));
      break;
    default:
      bytes.replace(std::min(digit, bytes.size()), 1, word);
  }
}

TEST_CASE("a mutated file is read or refused by name, and nothing else", "[io]") {
  for (const Parser& parser : parsers()) {
    CAPTURE(parser.name);
    const std::vector<std::string> seeds = parser.seeds();
    for (const std::string& seed : seeds) parser.accepts(seed);
    std::mt19937 random(7);
    constexpr int trials = 1500;
    int accepted = 0;
    for (int trial = 0; trial < trials; ++trial) {
      std::string bytes = seeds[trial % seeds.size()];
      for (int change = 0; change <= trial % 3; ++change) mutate(bytes, random);
      CAPTURE(trial, bytes);
      REQUIRE_NOTHROW(accepted += parser.accepts(bytes) ? 1 : 0);
    }
    // Both outcomes are common, so the mutations reach past the first check.
    CHECK(accepted > 15);
    CHECK(accepted < trials * 3 / 4);
  }
}

TEST_CASE("checksums are what the manual says", "[io]") {
  for (const std::string& bytes :
       {from_hex(ISOKERN_FIXTURE_index_v1), from_hex(ISOKERN_FIXTURE_model_v1)}) {
    const std::size_t at = bytes.find("header_checksum\":\"");
    std::string blanked = bytes;
    blanked.replace(at + 18, 8, "--------");
    CHECK(sealed(blanked).substr(at, 26) == bytes.substr(at, 26));
  }
}

}  // namespace
}  // namespace test

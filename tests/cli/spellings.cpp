// One table, saved in the ways that spreadsheets, systems and people save it.
#include <algorithm>
#include <regex>

#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace test {
namespace {

std::string replaced(const std::string& text, const char* pattern, const char* with) {
  return std::regex_replace(text, std::regex(pattern), with);
}

std::string as_cp1252(const std::string& text) {
  return replaced(replaced(text, "é", "\xe9"), "ö", "\xf6");
}

std::string as_utf16(const std::string& text, bool is_big_endian) {
  std::string wide = is_big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char byte : as_cp1252(text))
    wide += is_big_endian ? std::string{0, byte} : std::string{byte, 0};
  return wide;
}

std::string clean_table() {
  std::string text = "höhe,width,drink\n";
  for (int row = 0; row < 30; ++row) {
    text += std::to_string(row) + ".25," + (row == 4 ? "?" : std::to_string(row % 7 - 3)) + "," +
            (row % 15 < 5 ? "café"
             : row < 15   ? "tea"
                          : "water") +
            "\n";
  }
  return text;
}

TEST_CASE("train and predict give one result however the table was saved", "[cli]") {
  const std::string clean = clean_table();
  const std::string german = replaced(replaced(clean, ",", ";"), "\\.", ",");
  const std::string windows = replaced(clean, "\n", "\r\n");
  struct Spelling {
    const char* name;
    std::string bytes;
    const char* encoding = "UTF-8";
  };
  const Spelling spellings[] = {
      {"Excel, UTF-8", "\xef\xbb\xbf" + windows},
      {"Excel, German", as_cp1252("sep=;\r\n" + replaced(german, "\n", "\r\n")), "windows-1252"},
      {"Excel, Unicode text", as_utf16(replaced(windows, ",", "\t"), false), "utf-16"},
      {"big-endian", as_utf16(replaced(german, ";", "\t"), true), "utf-16"},
      {"old Macintosh", replaced(clean, "\n", "\r")},
      {"a title and blank rows",
       "Drinks, by size;;\n;;\n" + replaced(german, "tea\n", "tea\n\n") + ";;\n"},
      {"all quoted", replaced(clean, "([^,\n]+)", "\"$1\"")},
      {"quoted decimal commas", replaced(clean, "(\\d+)\\.25", "\"$1,25\"")},
      {"trailing separators", replaced(replaced(clean, "\n", ",\n"), "\\?", "")},
      {"by hand", replaced(replaced(clean, ",", " ,  "), "\\?", "N/a")},
      {"numpy.savetxt", "# " + replaced(replaced(clean, ",", "   "), "\\?", "nan")},
      {"case and accents",
       replaced(replaced(clean, "(1\\d.*)café", "$1cafe\xcc\x81"), "höhe", "HÖHE")},
      {"no header", clean.substr(clean.find('\n') + 1)}};

  const ScratchFolder folder;
  const auto train = [&](const Spelling& table, const std::string& model) {
    write_bytes(folder / "t.csv", table.bytes);
    auto report = nlohmann::json::parse(
        run_isokern({"train", folder / "t.csv", folder / model, "--hidden", "4", "--epochs", "200",
                     "--json", "--overwrite", "--encoding", table.encoding})
            .out);
    // That names the column, if it has a name.
    report.erase("task_reason");
    return report;
  };
  const auto predict = [&](const char* encoding) {
    return run_isokern({"predict", folder / "clean", folder / "t.csv", "--encoding", encoding}).out;
  };
  const nlohmann::json report = train({"clean", clean}, "clean");
  const std::string predictions = predict("UTF-8");
  REQUIRE(report["labels"] == nlohmann::json{"café", "tea", "water"});
  REQUIRE(std::count(predictions.begin(), predictions.end(), '\n') == 30);
  for (const Spelling& spelling : spellings) {
    CAPTURE(spelling.name);
    CHECK(train(spelling, "other") == report);
    CHECK(predict(spelling.encoding) == predictions);
  }
}

}  // namespace
}  // namespace test

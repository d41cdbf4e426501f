// From bytes to text, cells and numbers.
#include <algorithm>
#include <random>

#include "tests/io/tables.hpp"

namespace test {
namespace {

TEST_CASE("text is UTF-8 unless another encoding is named", "[io]") {
  using namespace std::string_literals;
  const std::string cyrillic = "x,\xe2\xe8\xe4\n1,2";
  CHECK(table_of(cyrillic, {"windows-1251"}).names() == Texts{"x", "вид"});
  CHECK(table_of("x,\x94\x4c\n1,2", {"shift_jis"}).names() == Texts{"x", "猫"});
  const std::string wide = "\xff\xfex\0,\0\xe9\0\n\0001\0,\0002\0"s;
  CHECK(table_of(wide, {"utf-16"}).names() == Texts{"x", "é"});

  for (const std::string& bytes : {cyrillic, wide, wide.substr(2), "x,y\xc3"s}) {
    CHECK_THAT(error_of([&] { table_of(bytes); }),
               has("t.csv: line 1 is not text in UTF-8") && has("--encoding"));
  }
  CHECK_THAT(error_of([] { table_of("1,café\r\n2,tea\r\n3,caf\xe9"); }), has("line 3 is not text"));
  CHECK_THAT(error_of([] { table_of("1,2", {"runes"}); }), has("cannot be read as 'runes'"));
}

TEST_CASE("amounts are read where they can mean only one thing", "[io]") {
  const auto first_of = [](const std::string& first, const std::string& second,
                           std::optional<char> mark = {}) {
    return table_of("a\tb\n" + first + "\t" + second, {"UTF-8", mark}).number(0, 0);
  };
  CHECK(first_of("1,234.50", "1") == 1234.5);
  CHECK(first_of("1.234,50 €", "1") == 1234.5);
  CHECK(first_of("1\u202f234,5", "1") == 1234.5);
  CHECK(first_of("1'234.5", "1") == 1234.5);
  CHECK(first_of("₹12,34,567", "1") == 1234567);
  CHECK(first_of("($1,200)", "1") == -1200);
  CHECK(first_of("1,048", "659.16") == 1048);
  CHECK(first_of("1,048", "659,16") == 1.048);
  CHECK(first_of("1,048", "1", '.') == 1048);
  CHECK(first_of("1,048", "1", ',') == 1.048);
  for (const char* text : {"12,34.5", "(1)", "1,2,3", "$", "0x10", "1e"})
    CHECK_FALSE(first_of(text, "0.5", '.').has_value());
  CHECK_THAT(refusal("$1,u\n€2,v"), has("line 2, column 1: '€2' follows amounts in $"));
}

TEST_CASE("a row of units is left out with a warning", "[io]") {
  const io::CsvTable table = table_of("mass,speed\nkg,m/s\n1,2\n3,4");
  CHECK(table.rows() == 2);
  REQUIRE(table.warnings().size() == 1);
  CHECK_THAT(table.warnings()[0], has("line 2 is taken for the units"));
}

TEST_CASE("a table's cells are there for the asking, within its limits", "[io]") {
  const io::CsvTable table = table_of("a;b\n\"two\r\nlines\";1,5\n;2\n");
  CHECK(table.names() == Texts{"a", "b"});
  CHECK(table_of("-,x,None\nr,1,2").names() == Texts{"-", "x", "None"});
  CHECK(table.cell(0, 0) == "two\nlines");
  CHECK(table.number(0, 1) == 1.5);
  CHECK(std::isnan(*table.number(1, 0)));
  CHECK_THAT(error_of([&] { table.cell(2, 0); }), has("has no row 2"));
  CHECK_THAT(error_of([&] { table.number(0, -1); }), has("has no column -1"));
  CHECK_THAT(error_of([] {
               inputs_in("1,2", io::Schema{2, {}, {5}, 1});
             }),
             has("schema contradicts"));

  std::string widest = "1";
  for (int column = 1; column < 1 << 20; ++column) widest += ",1";
  CHECK(table_of(widest + ",\n").columns() == 1 << 20);
  CHECK_THAT(error_of([&] { table_of(widest + ",1"); }), has("line 1 has more than 2^20 columns"));
  CHECK_THAT(error_of([&] { table_of("1,2\n" + widest + widest); }),
             has("line 2 has more than 2^20"));
  CHECK_THAT(error_of([] { table_of("1,2\n3," + std::string(1 << 26, 'x')); }),
             has("line 2 is longer than 64 MiB"));
}

TEST_CASE("numbers of any length are rounded as strtod rounds them", "[io]") {
  std::mt19937_64 random(3);
  std::string text;
  std::vector<double> expected;
  for (int row = 0; row < 5000; ++row) {
    std::string number = std::to_string(random() | 1ULL << 63).substr(1, 1 + row % 18);
    if (row % 5 > 0) number.insert(random() % (number.size() + 1), ".");
    number.insert(0, row % 2 == 0 ? "" : "-");
    expected.push_back(std::strtod(number.c_str(), nullptr));
    text += number + ";0\n";
  }
  for (const char mark : {'.', ','}) {
    std::replace(text.begin(), text.end(), '.', mark);
    io::CsvTable table = table_of(text);
    CHECK((io::inputs_of<double>(table, {2, {}, {0}, 1}).inputs == expected));
  }
}

TEST_CASE("a stray byte at any place makes text of a number", "[io]") {
  const auto error_for = [](const std::string& cell) {
    return error_of([&] { inputs_in("0.5;0\n0.5;0\n" + cell + ";0", {2, {}, {0}, 1}); });
  };
  for (const std::string number : {".", "1.5", "-1234.678", "1.3456789", "1234567890123.56"}) {
    for (std::size_t place = 0; place <= number.size(); ++place) {
      // The neighbours of the digits, a second mark, the other mark, and a byte past ASCII.
      for (const char* stray : {"/", ":", ".", ",", "°"}) {
        const std::string cell = std::string(number).insert(place, stray);
        // That one has grouped thousands.
        if (cell == "-1,234.678") continue;
        CAPTURE(cell);
        CHECK_THAT(error_for(cell), has("line 3, column 1"));
      }
    }
  }
  for (const std::string cell : {"-", ".", "-.", "/", ":"}) {
    CHECK_THAT(error_for(cell), has("is not a number"));
  }
}

TEST_CASE("cells of any length come back whole, bare or padded or quoted", "[io]") {
  constexpr int rows = 600;
  constexpr int columns = 5;
  const Texts middles{"x", "7", "#", "é", "à", "!", " ", "x\"", "\x01"};
  const Texts pads{"", "", "", "", " ", "\xc2\xa0"};
  const Texts line_ends{"\n", "\r\n", "\r"};
  std::mt19937_64 random(4);
  const auto any_of = [&](const Texts& texts) { return texts[random() % texts.size()]; };
  for (const char separator : {',', ';', '\t'}) {
    std::string text =
        std::string("a") + separator + "b" + separator + "c" + separator + "d" + separator + "e\n";
    Texts expected;
    for (int place = 0; place < rows * columns; ++place) {
      const bool is_quoted = random() % 6 == 0;
      // A number first tells the header from the rows.
      std::string cell = place % columns == 0 ? std::to_string(random() >> random() % 64) : "";
      if (cell.empty() && random() % 8 > 0) {
        cell = is_quoted ? std::string("q") + separator : "b";
        for (std::size_t left = random() % 20; left > 0; --left)
          cell += place % 2 == 0 ? "x" : any_of(middles);
        cell += 'z';
      }
      expected.push_back(cell);
      text += is_quoted ? std::string(random() % 2, ' ') : any_of(pads);
      if (is_quoted) text += '"' + std::string(random() % 3, ' ');
      for (const char c : cell) text.append(is_quoted && c == '"' ? 2 : 1, c);
      text.append(is_quoted ? 1 : 0, '"');
      text += is_quoted ? std::string(random() % 2, ' ') : any_of(pads);
      text += place % columns < columns - 1 ? std::string{separator} : any_of(line_ends);
    }
    const io::CsvTable table = table_of(text);
    REQUIRE(table.rows() == rows);
    Texts cells;
    for (int place = 0; place < rows * columns; ++place)
      cells.emplace_back(table.cell(place / columns, place % columns));
    CHECK((cells == expected));
  }
}

}  // namespace
}  // namespace test

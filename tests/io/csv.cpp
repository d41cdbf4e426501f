#include <algorithm>
#include <cmath>
#include <random>

#include "isokern/io/dataset.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

namespace io = isokern::io;
using Texts = std::vector<std::string>;

io::CsvTable table_of(const std::string& bytes) {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", bytes);
  return io::CsvTable(folder / "t.csv");
}

/// With -9 for a missing input.
std::vector<float> inputs_in(const std::string& bytes, const io::Schema& schema,
                             bool with_targets = false) {
  io::CsvTable table = table_of(bytes);
  std::vector<float> inputs =
      (with_targets ? io::dataset_of<float>(table, schema) : io::inputs_of<float>(table, schema))
          .inputs;
  for (float& input : inputs) input = std::isnan(input) ? -9 : input;
  return inputs;
}

io::Schema schema_for(const std::string& bytes, const io::ColumnChoice& choice = {}) {
  io::CsvTable table = table_of(bytes);
  return io::schema_of(table, choice);
}

TEST_CASE("one table reads the same however it was saved", "[io]") {
  std::string wide = "\xff\xfe";
  for (const char byte :
       std::string("a\tb\tkind\r\n1,5\t-2\tcaf\xe9\r\n3\t\ttea\r\n5\t6e1\tCAF\xc9\r\n"))
    wide += {byte, 0};
  const std::string spellings[] = {
      "1.5,-2,café\n3,?,tea\n5,60,café",
      "a,b,kind\r\n1.5,-2,café\r\n3,NA,tea\r\n5,6e1,CAFÉ\r\n",
      "\xef\xbb\xbf\"a\",\"b, c\",\"kind\"\r\"1.5\", -2 ,\" café \"\r+3,n/a,tea\r\r5,60,Café\r",
      std::string("My table\nmade in May, 2020, by us, at home\n\n") +
          "a;b;kind\n1,5;-2;caf\xe9\n3;NULL;tea\n;;\n5;60,0;caf\xe9\n",
      "Title;;\n1,5;-2;café\n3;;tea\n5;60;café\n",
      "a,b,kind\n1.5,-2,café,\n3,NaN,tea,\n5,60,café,\n",
      "1.5,-2,café,\n3,,tea\n5,60,café\n",
      "  a   b  kind\n1.5  -2 café\n  3   ?\ttea \n5 60 \"café\"\n",
      "1.5, -2, café\n3, ?, tea\n5, 60, café\n",
      "# made, by, us\n# a,b,kind\n1.5,-2,café\n3,?,tea\n5,60,café\n",
      "# a b kind\n1.5 -2 café\n3 nan tea\n5 60 café\n",
      "# made by us\na b kind\n1.5 -2 café\n3 nan tea\n5 60 café\n",
      "# 1 2 milk\n1.5 -2 café\n3 nan tea\n5 60 café\n",
      "sep=;\na;b;kind\n1,5;-2;café\n3;;tea\n5;60;CAFE\xcc\x81\n",
      "a,b,kind\n\"1,5\",-2,café\n3,,tea\n5,\"60,0\",café\n",
      "1.5,-2,café\r\n3,?,tea\r\n5,60,café\x1a",
      wide};
  for (const std::string& bytes : spellings) {
    CAPTURE(bytes);
    const io::Schema schema = schema_for(bytes);
    CHECK(schema.labels == Texts{"café", "tea"});
    CHECK(inputs_in(bytes, schema, true) == std::vector<float>{1.5, -2, 3, -9, 5, 60});
  }
}

TEST_CASE("a target is a class if it is text or a few whole numbers", "[io]") {
  CHECK(schema_for("0,10\n1,+2\n2,2.0\n3,-1").labels == Texts{"-1", "+2", "10"});
  CHECK(schema_for("0,1\n1,2.5").labels.empty());
  CHECK(schema_for("0,1\n1,2", {"", {}, io::Task::regress}).labels.empty());
  CHECK(schema_for("0,1\n1,2.5", {"", {}, io::Task::classify}).labels.size() == 2);
  CHECK(schema_for("0,0,no\n0,1,yes\n1,0,yes\n1,1,yes").labels == Texts{"no", "yes"});
  CHECK(schema_for("x,y\n0,<10\n1,10\n2,>10").labels.size() == 3);
  std::string counts;
  for (int row = 0; row < 20; ++row) counts += "1," + std::to_string(row) + "\n";
  CHECK(schema_for(counts).outputs() == 20);
  CHECK(schema_for(counts + "1,20").labels.empty());
}

TEST_CASE("long numbers are one class only if all their digits agree", "[io]") {
  io::CsvTable table = table_of(
      "1,100000000000000002\n2,100000000000000001\n3,+0100000000000000002.0\n4,1e17\n"
      "5,100000000000000000\n6,9007199254740993\n7,9007199254740992");
  CHECK(io::dataset_of<float>(table, io::schema_of(table)).classes ==
        std::vector<std::size_t>{4, 3, 4, 2, 2, 1, 0});
}

TEST_CASE("labels are one class across case and accents' encodings, in any script", "[io]") {
  const auto classes_of = [](const std::string& first, const std::string& second) {
    return schema_for("1," + first + "\n2," + second + "\n3,other").labels.size() - 1;
  };
  for (const auto& [first, second] :
       {std::pair("ROȘU", "roșu"), std::pair("Καλός", "ΚΑΛΌΣ"), std::pair("Tốt", "TỐT"),
        std::pair("Белый", "белыи\u0306"), std::pair("Việt", "VIE\u0302\u0323T"),
        std::pair("İz", "I\u0307Z"), std::pair("ガス", "カ\u3099ス"),
        std::pair("한", "\u1112\u1161\u11ab")}) {
    CAPTURE(first);
    CHECK(classes_of(first, second) == 1);
  }
  CHECK(classes_of("Maße", "Masse") == 2);
  CHECK(classes_of("tốt", "tot") == 2);
  CHECK(classes_of("É" + std::string(1022, 'X'), "é" + std::string(1022, 'x')) == 1);
  CHECK(classes_of("é" + std::string(2000, 'X'), "é" + std::string(2000, 'x')) == 1);
}

TEST_CASE("columns are matched by name, or else by place, with or without the target", "[io]") {
  const io::Schema schema = schema_for("id,x,Kind,y\n7,1,a,2\n8,3,b,4", {"kind", {"1"}});
  const std::vector<float> expected{1, 2};
  for (const char* bytes : {"Y,more,X\n2,text,1", "9,1,b,2", "9,1,2", "1,2", "id,x,kind,y\n9,1,,2",
                            "# y x\n2 1", "#y,x\n2,1", "name,1,unknown,2"})
    CHECK(inputs_in(bytes, schema) == expected);
  CHECK_THAT(error_of([&] { inputs_in("x,z\n1,2", schema); }), has("t.csv: has no column 'y'"));
  CHECK_THAT(error_of([&] { inputs_in("1,2,3,4,5", schema); }),
             has("has 5 columns; expected 4, or 3 without the target"));
  CHECK_THAT(error_of([&] { inputs_in("9,1,c,2", schema, true); }),
             has("line 1, column 3: 'c' is not a class"));
}

TEST_CASE("a broken table is refused with its place and cause", "[io]") {
  const auto refusal = [](const std::string& bytes, const io::ColumnChoice& choice = {}) {
    return error_of([&] { inputs_in(bytes, schema_for(bytes, choice), true); });
  };
  CHECK_THAT(refusal(""), has("t.csv: has no rows"));
  CHECK_THAT(refusal("a,b,c\n"), has("has no rows below its header"));
  CHECK_THAT(refusal("1,2,a\n3,4,A"), has("column 3 has only one class, 'a'"));
  CHECK_THAT(refusal("1,2,a\n\n3,4,?\n5,6,b"), has("line 3, column 3: the target is missing"));
  CHECK_THAT(refusal("1,2,a\n3,b\n5,6,b"),
             has("line 2, column 3: the row has 2 cells; expected 3"));
  CHECK_THAT(refusal("1,2,a\n3,4,5,b\n5,6,b"), has("line 2, column 4: the row has 4 cells"));
  CHECK_THAT(refusal("1,2\n3,4,5,a\n5,6,7,b\n1,1,1,a"), has("line 1, column 3"));
  CHECK_THAT(refusal("1,x2,3,a\n3,4,5,b"), has("line 1, column 2: 'x2' is not a number"));
  CHECK_THAT(refusal("1,0.5\n2,oops\n3,0.7"), has("line 2, column 2: 'oops' is not a number"));
  CHECK_THAT(refusal("1,5;a\n1.200;b"), has("'1.200' is not a number"));
  CHECK_THAT(refusal("911\ta\n1,048\tb"), has("'1,048' may have decimals or grouped thousands"));
  CHECK_THAT(refusal("1,0\n2,1\n3,0\n,Total"), has("line 4, column 2: 'Total' is not a number"));
  std::string spectra = "400,kind\n";
  std::string shares;
  for (int row = 0; row < 30; ++row) {
    spectra += row % 2 == 0 ? "1,yes\n" : "2,no\n";
    shares += "1," + std::to_string(row) + "%\n";
  }
  CHECK_THAT(refusal("yes,,\nno,1,2\nyes,3,4", {"1"}), has("line 1 may be a title or a row"));
  CHECK_THAT(refusal(spectra), has("'kind' may be a name or a class"));
  CHECK(schema_for(spectra, {"", {}, io::Task::classify}).labels.size() == 3);
  for (const std::string title : {"Iris data set\n", "Iris data\n"}) {
    const std::string rows = "x y c\n1 2 a\n3 4 b";
    CHECK_THAT(refusal(title + rows), has("if a title is above the header, start it with '# '"));
    CHECK_THAT(refusal(title + rows, {"c"}), has("if a title is above the header"));
    CHECK(schema_for(("# " + title).append(rows)).names == Texts{"x", "y", "c"});
  }
  CHECK(schema_for(spectra, {"kind"}).labels == Texts{"no", "yes"});
  CHECK_THAT(refusal(shares), has("'0%' is text, and few rows share a value"));
  CHECK_THAT(refusal("1,no\n2,yes\n3,no", {"no"}), has("has no column 'no'"));
  CHECK_THAT(error_of([] { inputs_in("1,5,", schema_for("1,2,3\n2,3,4", {"1"})); }),
             has("has nothing in column 3"));
  CHECK_THAT(refusal("1,a\n1e99,b"), has("'1e99' is too large"));
  CHECK_THAT(refusal("1,a\n2,\"b\n3,a"), has("line 2 opens a quote"));
  CHECK_THAT(refusal("PK\3\4"), has("is a workbook"));
  CHECK_THAT(refusal(std::string("1\0,\0", 4)), has("is not text"));
  CHECK_THAT(refusal("x,y\n1,a\n2,b", {"z"}),
             has("has no column 'z'; expected a name in its header or a number from 1 to 2"));
  CHECK_THAT(refusal("1,a\n2,b", {"", {"1"}}), has("no column besides the target"));
}

TEST_CASE("what could be read two ways is refused", "[io]") {
  const io::Schema line = schema_for("x,y\n1,0.5\n2,0.7");
  CHECK(inputs_in("x\n1.5\n2\n", line) == std::vector<float>{1.5, 2});
  CHECK_THAT(error_of([&] { inputs_in("x\n1,5\n2,25\n", line); }),
             has("line 1 may be a title, or the header of numbers with decimal commas"));
  for (const char* bytes :
       {"x\n1 200\n3 400", "x,y\n1,5,2,25\n2,5,3,75", "x,y,c\n1,5,2,25,a\n2,5,3,75,b"})
    CHECK_THAT(error_of([&] { table_of(bytes); }), has("line 1 may be a title, or the header"));
  CHECK(table_of("Counts\n1,5,2,25\n2,5,3,75").columns() == 4);
  CHECK(table_of("Counts\n1 20\n3 400").columns() == 2);
  CHECK_THAT(error_of([] { table_of("x\tz\n1,200\t1,500\n2,400\t950"); }),
             has("'1,500' may have decimals or grouped thousands"));
  CHECK_THAT(error_of([] { table_of("1,café\n2,tea\n3,caf\xe9"); }), has("line 3 is not UTF-8"));
  for (const char* prices : {"1.5;10,5\n2.5;12,25", "1,$10.50\n2,$3", "1,7%\n2,9%\n3,7%"}) {
    CHECK_THAT(error_of([&] { schema_for(prices); }), has("may be a measurement or a class"));
    CHECK(schema_for(prices, {"", {}, io::Task::classify}).labels.size() == 2);
  }
  CHECK(table_of("a long name\n1.5\n2\n").names() == Texts{"a long name"});
  CHECK_THAT(error_of([] { table_of("no,1\nyes,1,2,3\nno,4,5,6\n"); }),
             has("line 1 may be a title or a row"));
  CHECK_THAT(error_of([&] { inputs_in("x,y\n\"1,048\",2", line); }),
             has("'1,048' is not a number"));

  const io::Schema twins = schema_for("v,v,w,y\n1,2,3,0.5\n4,5,6,0.7");
  CHECK(inputs_in("V,V,W\n1,2,3", twins) == std::vector<float>{1, 2, 3});
  CHECK(inputs_in("v,v,w\n1,2,3", twins) == std::vector<float>{1, 2, 3});
  CHECK_THAT(error_of([&] { inputs_in("w,v,v\n3,1,2", twins); }), has("has a name more than once"));
  CHECK_THAT(error_of([&] { inputs_in("w,v\n3,1", twins); }), has("has only one column 'v'"));

  const io::Schema cased = schema_for("t,T,y\n1,2,0.5\n4,5,0.7");
  CHECK(inputs_in("T,t\n2,1", cased) == std::vector<float>{1, 2});
  CHECK_THAT(error_of([&] { inputs_in("T\n2", cased); }), has("has no column 't'"));
  CHECK(schema_for("t,T,y\n1,2,0.5\n4,5,0.7", {"T"}).target == 1);
  CHECK_THAT(error_of([] { inputs_in("T\n2", schema_for("t,T\n1,0.5\n4,0.7")); }),
             has("has no column 't'"));
}

TEST_CASE("a blank column shifts no input, and is never trained on", "[io]") {
  for (const char* bytes : {",a,b,y\n,1,2,u\n,3,4,v", ",1,2,u\n,3,4,v", "a\t\ty\n1\t\tu\n3\t\tv"})
    CHECK_THAT(error_of([&] { schema_for(bytes); }), has("has nothing in column"));
  CHECK(schema_for(",a,y\n,1,u\n,3,v", {"", {"1"}}).inputs == std::vector<std::int64_t>{1});
  CHECK(schema_for("a,b,y\n,1,u\n,3,v").inputs.size() == 2);

  const io::Schema schema = schema_for("a,b,c,y\n1,2,3,u\n4,5,6,v");
  for (const char* bytes : {",1,2,3", ",1,2,3,u", ",1,,3", ",,1,2,3"})
    CHECK_THAT(error_of([&] { inputs_in(bytes, schema); }), has("has nothing in column 1"));
  CHECK_THAT(error_of([&] { inputs_in("1\t\t2\t3", schema); }), has("has nothing in column 2"));
  CHECK(inputs_in(",2,3", schema) == std::vector<float>{-9, 2, 3});
  CHECK(inputs_in("?,2,3,u", schema) == std::vector<float>{-9, 2, 3});
  CHECK(inputs_in(",a,b,c\n,1,2,3", schema) == std::vector<float>{1, 2, 3});
  CHECK(inputs_in(",1,2", schema_for("u,1,2\nv,3,4", {"1"})) == std::vector<float>{1, 2});
}

TEST_CASE("the habits of pandas, R, NumPy and spreadsheets mislead nobody", "[io]") {
  const io::Schema named = schema_for("a,b,y\n1,2,0.5\n2,3,0.7");
  const io::Schema unnamed = schema_for("1,2,0.5\n2,3,0.7");
  const auto refusal = [](const std::string& bytes, const io::Schema& schema) {
    return error_of([&] { inputs_in(bytes, schema); });
  };
  CHECK_THAT(refusal(",0,1\n0,0.9,2\n1,0.1,3", named), has("has no column 'a'"));
  CHECK_THAT(refusal(",0,1\n0,0.9,2\n1,0.1,3", unnamed), has("a column of row names"));
  CHECK(schema_for("0,1,2\n0.5,1.5,0\n0.7,2.5,1\n0.2,3.5,0").labels == Texts{"0", "1"});
  CHECK(table_of("0,1,2\n1,2,3\n2,3,4\n3,4,5").rows() == 4);
  CHECK(table_of("0,1\n0.1,0.99\n0.2,0.98\n0.3,0.95").rows() == 4);
  CHECK(inputs_in("# b,a\n2 0.5", named) == std::vector<float>{0.5, 2});
  CHECK_THAT(refusal("\"a\" \"b\"\n\"1\" 3 4\n\"2\" 5 6", named), has("the header lacks one name"));
  for (const char* first :
       {"#N/A,#N/A", "#DIV/0!,", "<0.1,<0.1", "−0.5,−2", "5%,7%", "None,None", "-,."})
    CHECK_THAT(refusal(first + std::string("\n0.9,2"), unnamed), has("line 1, column 1"));
  CHECK_THAT(refusal("a,b,\n0,9,2\n0.1,3,", named),
             has("line 2, column 3: the row has a cell past"));
  CHECK_THAT(refusal("a\tb\n50\t0\n1,150\t1", named), has("grouped thousands"));
  CHECK_THAT(refusal("a,b\n1,u\n2,\"v\n3,u\n5,\"u\n6,v", named),
             has("line 3, column 2: a quote runs on to line 5"));
  CHECK(table_of("a,b\n1,\"well, then\nso, long\"\n2,no").rows() == 2);
  CHECK(schema_for("1,u\n2,\xc2\xa0v\n3,v\xc2\xa0").labels == Texts{"u", "v"});
  CHECK_THAT(error_of([] { schema_for("1,u\n2,#N/A\n3,v"); }), has("is a spreadsheet's error"));
}

TEST_CASE("a table's cells are there for the asking, within its limits", "[io]") {
  const io::CsvTable table = table_of("a;b\n\"two\r\nlines\";1,5\n;2\n");
  CHECK(table.names() == Texts{"a", "b"});
  CHECK(table_of("-,x,None\nr,1,2").names() == Texts{"-", "x", "None"});
  CHECK(table_of("\xb0K,\xc5\xb2,\xabIRM\xc3\xbb\n1,2,3").names() == Texts{"°K", "Å²", "«IRMÃ»"});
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
      text += any_of(pads);
      if (is_quoted) text += '"' + std::string(random() % 3, ' ');
      for (const char c : cell) text.append(is_quoted && c == '"' ? 2 : 1, c);
      text.append(is_quoted ? 1 : 0, '"');
      text += any_of(pads);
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

TEST_CASE("a printed label stays text", "[io]") {
  CHECK(Texts{io::detail::csv_cell("-1"), io::detail::csv_cell("+1"), io::detail::csv_cell("=A1"),
              io::detail::csv_cell("-a"), io::detail::csv_cell("a,\"b\"")} ==
        Texts{"-1", "+1", "'=A1", "'-a", "\"a,\"\"b\"\"\""});
}

}  // namespace
}  // namespace test

// Where a table lies in its file, and which of its columns are which.
#include "tests/io/tables.hpp"

namespace test {
namespace {

TEST_CASE("one table reads the same however it was saved", "[io]") {
  const std::string spellings[] = {
      "1.5,-2,café\n3,?,tea\n5,60,café",
      "a,b,kind\r\n1.5,-2,café\r\n3,NA,tea\r\n5,6e1,café\r\n",
      "\xef\xbb\xbf\"a\",\"b, c\",\"kind\"\r\"1.5\", -2 ,\" café \"\r+3,n/a,tea\r\r5,60,café\r",
      std::string("My table\nmade in May, 2020, by us, at home\n\n") +
          "a;b;kind\n1,5;-2;café\n3;NULL;tea\n;;\n5;60,0;café\n",
      "Title;;\n1,5;-2;café\n3;;tea\n5;60;café\n",
      "a,b,kind\n1.5,-2,café,\n3,NaN,tea,\n5,60,café,\n",
      "1.5,-2,café,\n3,,tea\n5,60,café\n",
      "  a   b  kind\n1.5  -2 café\n  3   ?\ttea \n5 60 \"café\"\n",
      "1.5, -2, café\n3, ?, tea\n5, 60, café\n",
      "# made, by, us\n# a,b,kind\n1.5,-2,café\n3,?,tea\n5,60,café\n",
      "# a b kind\n1.5 -2 café\n3 nan tea\n5 60 café\n",
      "# made by us\na b kind\n1.5 -2 café\n3 nan tea\n5 60 café\n",
      "# 1 2 milk\n1.5 -2 café\n3 nan tea\n5 60 café\n",
      "sep=;\na;b;kind\n1,5;-2;café\n3;;tea\n5;60;cafe\xcc\x81\n",
      "a,b,kind\n\"1,5\",-2,café\n3,,tea\n5,\"60,0\",café\n",
      "1.5,-2,café\r\n3,?,tea\r\n5,60,café\x1a",
      "sep=|\na|b|kind\n1.5|-2|café\n3|#N/A|tea\n5|60|café\n",
      "a|b|kind\n1.5|-2|café\n3|<NA>|tea\n5|60|café\n",
      "a,b,kind\nm,kg,\n1.5,-2,café\n3,\"NA\",tea\n5,60,café\n",
      "a,b,kind\r\r\n$1.50,-$2,café\r\r\n$3.00,,tea\r\r\n$5,$60,café\r\r\n",
      ",a,b,kind\n0,1.5,-2,café\n1,3,,tea\n2,5,60,café\n",
      "Unnamed: 0,a,b,kind\n7,1.5,-2,café\n3,3,,tea\n5,5,60,café\n",
      R"("a" "b" "kind"
"1" 1.5 -2 "café"
"2" 3 NA "tea"
"3" 5 60 "café")"};
  for (const std::string& bytes : spellings) {
    CAPTURE(bytes);
    const io::Schema schema = schema_for(bytes);
    CHECK(schema.labels == Texts{"café", "tea"});
    CHECK(inputs_in(bytes, schema, true) == std::vector<float>{1.5, -2, 3, -9, 5, 60});
  }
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
  CHECK_THAT(refusal(""), has("t.csv: has no rows"));
  CHECK_THAT(refusal("a,b,c\n"), has("has no rows below its header"));
  CHECK_THAT(refusal("1,2,a\n3,4,a"), has("column 3 has only one class, 'a'"));
  CHECK_THAT(refusal("1,2,a\n\n3,4,?\n5,6,b"), has("line 3, column 3: the target is missing"));
  CHECK_THAT(refusal("1,2,a\n3,b\n5,6,b"),
             has("line 2, column 3: the row has 2 cells; expected 3"));
  CHECK_THAT(refusal("1,2,a\n3,4,5,b\n5,6,b"), has("line 2, column 4: the row has 4 cells"));
  CHECK_THAT(refusal("1,2\n3,4,5,a\n5,6,7,b\n1,1,1,a"), has("line 1, column 3"));
  CHECK_THAT(refusal("1,x2,3,a\n3,4,5,b"), has("line 1, column 2: 'x2' is not a number"));
  CHECK_THAT(refusal("1,0.5\n2,oops\n3,0.7"), has("line 2, column 2: 'oops' is not a number"));
  CHECK_THAT(refusal("1,5;a\n2,5;a\n1.25;b"), has("'1.25' is not a number with the decimal mark"));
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
    CHECK_THAT(refusal(title + rows, {"c"}),
               has("if a title is above the header, start it with '# '"));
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
  for (const char* prices : {"1.5;10,5\n2.5;12,25", "1,7%\n2,9%\n3,7%"}) {
    CHECK_THAT(error_of([&] { schema_for(prices); }), has("may be a measurement or a class"));
    CHECK(schema_for(prices, {"", {}, io::Task::classify}).labels.size() == 2);
  }
  CHECK(table_of("a long name\n1.5\n2\n").names() == Texts{"a long name"});
  CHECK_THAT(error_of([] { table_of("no,1\nyes,1,2,3\nno,4,5,6\n"); }),
             has("line 1 may be a title or a row"));
  CHECK_THAT(error_of([&] { inputs_in("x,y\n\"1,048\",2", line); }),
             has("'1,048' may have decimals or grouped thousands"));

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
  for (const char* bytes : {",1,2,u\n,3,4,v", "a\t\ty\n1\t\tu\n3\t\tv"})
    CHECK_THAT(error_of([&] { schema_for(bytes); }), has("has nothing in column"));
  CHECK(schema_for(",1,u\n,3,v", {"", {"1"}}).inputs == std::vector<std::int64_t>{1});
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
  const auto unfit = [](const std::string& bytes, const io::Schema& schema) {
    return error_of([&] { inputs_in(bytes, schema); });
  };
  CHECK_THAT(unfit(",0,1\n0,0.9,2\n1,0.1,3", named), has("has no column 'a'"));
  CHECK_THAT(unfit(",0,1\n0,0.9,2\n1,0.1,3", unnamed), has("a column of row names"));
  CHECK(schema_for("0,1,2\n0.5,1.5,0\n0.7,2.5,1\n0.2,3.5,0\n0.1,1.5,1").labels == Texts{"0", "1"});
  CHECK(table_of("0,1,2\n1,2,3\n2,3,4\n3,4,5").rows() == 4);
  CHECK(table_of("0,1\n0.1,0.99\n0.2,0.98\n0.3,0.95").rows() == 4);
  CHECK(inputs_in("# b,a\n2 0.5", named) == std::vector<float>{0.5, 2});
  CHECK(inputs_in("\"a\" \"b\"\n\"1\" 3 4\n\"2\" 5 6", named) == std::vector<float>{3, 4, 5, 6});
  CHECK_THAT(unfit("a b\n7 3 4\n7 5 6", named), has("the header lacks one name"));
  CHECK(inputs_in("#N/A,#N/A\n−0.5,−2", unnamed) == std::vector<float>{-9, -9, -0.5, -2});
  CHECK(inputs_in("a,b\nTrue,false", named) == std::vector<float>{1, 0});
  for (const char* first : {"#DIV/0!,", "<0.1,<0.1", "5%,7%", "None,None", "-,."})
    CHECK_THAT(unfit(first + std::string("\n0.9,2"), unnamed), has("line 1, column 1"));
  CHECK_THAT(unfit("a,b,\n0,9,2\n0.1,3,", named), has("line 2, column 3: the row has a cell past"));
  CHECK_THAT(unfit("a\tb\n50\t0\n1,150\t1", named), has("grouped thousands"));
  CHECK_THAT(unfit("a,b\n1,u\n2,\"v\n3,u\n5,u\"\n6,v", named),
             has("line 3, column 2: a quote runs on for 3 lines"));
  CHECK_THAT(unfit("a,b\n1,u\n2,\"v\n3,u\n5,\"u\n6,v", named),
             has("line 3 has text after a closing quote"));
  CHECK(table_of("a,b\n1,\"well, then\nso, long\"\n2,no").rows() == 2);
  CHECK(schema_for("1,u\n2,\xc2\xa0v\n3,v\xc2\xa0").labels == Texts{"u", "v"});
  CHECK_THAT(error_of([] { schema_for("1,u\n2,#REF!\n3,v"); }), has("a spreadsheet's error"));
}

TEST_CASE("every row between the first and the last with a value is predicted for", "[io]") {
  const io::Schema two = schema_for("a,b,y\n1,2,0.5\n2,3,0.7");
  CHECK(inputs_in("a,b\n1,2\n,\n3,4\n,\n\n", two) == std::vector<float>{1, 2, -9, -9, 3, 4});
  CHECK(inputs_in("a,b\n,\n3,4\n", two) == std::vector<float>{-9, -9, 3, 4});
  const io::Schema one = schema_for("a,y\n1,0.5\n2,0.7");
  for (const char* bytes : {"a\n1\n\n3\n", "a\n1\n\"\"\n3\n"})
    CHECK(inputs_in(bytes, one) == std::vector<float>{1, -9, 3});
  CHECK(inputs_in("a,b,y\n1,2,0.5\n,,\n3,4,0.7", two, true) == std::vector<float>{1, 2, 3, 4});
}

TEST_CASE("a column of row numbers is no input, and the caller is told", "[io]") {
  io::CsvTable table = table_of(",x,y\n0,5,u\n1,3,v");
  io::SchemaNotes notes;
  CHECK(io::schema_of(table, {}, &notes).inputs == std::vector<std::int64_t>{1});
  CHECK(notes.row_labels == std::vector<std::int64_t>{0});
}

TEST_CASE("values that float cannot tell apart are read only in double", "[io]") {
  const std::string times = "1700000000,u\n1700000001,v\n1700000002,v";
  CHECK_THAT(refusal(times), has("column 1 has values that float cannot tell apart"));
  io::CsvTable table = table_of(times);
  CHECK(io::dataset_of<double>(table, io::schema_of(table)).inputs[1] == 1700000001);
}

}  // namespace
}  // namespace test

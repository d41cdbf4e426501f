// Whether a target holds classes, and which.
#include "tests/io/tables.hpp"

namespace test {
namespace {

std::vector<std::size_t> classes_in(const std::string& bytes, const io::Schema& schema) {
  io::CsvTable table = table_of(bytes);
  return io::dataset_of<float>(table, schema).classes;
}

TEST_CASE("a target is a class if it is text, or a few whole numbers that repeat", "[io]") {
  CHECK(schema_for("0,10\n1,+2\n2,2.0\n3,-1\n4,10\n5,-1").labels == Texts{"-1", "+2", "10"});
  CHECK(schema_for("0,1\n1,2.5\n2,1\n3,2.5").labels.empty());
  CHECK(schema_for("0,1\n1,2\n0,1\n1,2", {"", {}, io::Task::regress}).labels.empty());
  CHECK(schema_for("0,1\n1,2.5", {"", {}, io::Task::classify}).labels.size() == 2);
  CHECK(schema_for("0,1\n1,2.5", {"", {}, {}, {"2"}}).labels.size() == 2);
  CHECK(schema_for("0,0,no\n0,1,yes\n1,0,yes\n1,1,yes").labels == Texts{"no", "yes"});
  CHECK(schema_for("x,y\n0,<10\n1,10\n2,>10").labels.size() == 3);

  const auto reason_for = [](const std::string& bytes) {
    io::CsvTable table = table_of(bytes);
    io::SchemaNotes notes;
    const std::size_t classes = io::schema_of(table, {}, &notes).labels.size();
    return std::to_string(classes) + ": " + notes.task_reason;
  };
  std::string prices;
  for (int row = 0; row < 20; ++row) prices += "1," + std::to_string(100 + 7 * row) + "\n";
  CHECK(reason_for(prices) == "0: column 2 holds numbers that seldom repeat");
  CHECK(reason_for(prices + prices) == "20: column 2 holds a few whole numbers that repeat");
  CHECK(reason_for(prices + prices + "1,9\n1,9") ==
        "0: column 2 holds more than 20 different numbers");
}

TEST_CASE("labels are compared exactly, apart from outer spaces and normal form", "[io]") {
  io::CsvTable genes = table_of("1,AA\n2,Aa\n3, aa\n4,aa \n5,AA");
  CHECK(io::schema_of(genes).labels == Texts{"AA", "Aa", "aa"});
  REQUIRE(genes.warnings().size() == 1);
  CHECK_THAT(genes.warnings()[0], has("'AA' and 'Aa' differ only in letter case"));

  const auto classes_of = [](const std::string& first, const std::string& second) {
    return schema_for("1," + first + "\n2," + second + "\n3,other").labels.size() - 1;
  };
  for (const auto& [first, second] :
       {std::pair("Белый", "Белыи\u0306"), std::pair("Việt", "Vie\u0302\u0323t"),
        std::pair("ガス", "カ\u3099ス"), std::pair("한", "\u1112\u1161\u11ab")}) {
    CAPTURE(first);
    CHECK(classes_of(first, second) == 1);
  }
  CHECK(classes_of("Καλός", "ΚΑΛΌΣ") == 2);
  CHECK(classes_of("tốt", "tot") == 2);

  const io::ColumnChoice classify{"", {}, io::Task::classify};
  CHECK(schema_for("1,\"1.1\"\n2,\"1.10\"\n3,\"1.2\"", classify).labels.size() == 3);
  const std::string long_ids = "1,100000000000000002\n2,100000000000000001\n3,+100000000000000002";
  CHECK(classes_in(long_ids, schema_for(long_ids, classify)) == std::vector<std::size_t>{1, 0, 1});
}

TEST_CASE("quotes make a label of NA", "[io]") {
  const std::string regions = "1,\"EU\"\n2,\"NA\"\n3,\"SA\"\n";
  CHECK(classes_in(regions, schema_for(regions)) == std::vector<std::size_t>{0, 1, 2});
  CHECK_THAT(refusal(regions + "4,NA"),
             has("line 4, column 2: the target is missing") && has("quotes round a label"));
}

TEST_CASE("only a schema that merges spellings takes a label in another case", "[io]") {
  io::Schema schema = schema_for("1,no\n2,yes\n3,no");
  CHECK_THAT(error_of([&] { classes_in("1,YES", schema); }), has("'YES' is not a class"));
  schema.merges_spellings = true;
  CHECK(classes_in("1,YES", schema) == std::vector<std::size_t>{1});
}

TEST_CASE("a target that mixes numbers and text gets a warning", "[io]") {
  io::CsvTable table = table_of("1,1\n2,2\n3,many\n4,1\n5,2\n6,many");
  CHECK(io::schema_of(table).labels == Texts{"1", "2", "many"});
  REQUIRE(table.warnings().size() == 1);
  CHECK_THAT(table.warnings()[0], has("mixes numbers with text, such as 'many'"));
}

TEST_CASE("a class of one row among large ones gets a warning", "[io]") {
  std::string bytes = "1,yes\n2,no.\n";
  for (int row = 0; row < 10; ++row) bytes += "1,yes\n2,no\n";
  io::CsvTable table = table_of(bytes);
  CHECK(io::schema_of(table).labels.size() == 3);
  REQUIRE(table.warnings().size() == 1);
  CHECK_THAT(table.warnings()[0], has("only one row has the class 'no.'"));
}

TEST_CASE("a printed label is guarded only if a spreadsheet could run it", "[io]") {
  for (const char* label : {"-1", "+1", "-", "-ve", "a=b"}) CHECK(io::csv_cell(label) == label);
  for (const std::string label : {"=A1", "@SUM(A1)", "-1+cmd|' /C calc'!A0", "+HYPERLINK(A1)"})
    CHECK(io::csv_cell(label) == "'" + label);
  CHECK(io::csv_cell("a,\"b\"") == "\"a,\"\"b\"\"\"");
}

}  // namespace
}  // namespace test

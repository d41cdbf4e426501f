// Inputs of text, and rows' weights.
#include "tests/io/tables.hpp"

namespace test {
namespace {

using Names = std::vector<std::string>;

TEST_CASE("a column of text becomes the numbers of its categories", "[io]") {
  io::CsvTable table =
      table_of("x,colour,y\n1,red,0.5\n2,Blue,1.5\n3,,2\n4,\"NA\",3\n5,NA,4\n6,red,5\n");
  const io::Schema schema = io::schema_of(table);
  CHECK(schema.categories == std::vector<Names>{{}, {"Blue", "NA", "red"}});
  const auto codes_in = [&](const io::Dataset<double>& data) {
    std::vector<double> codes;
    for (std::size_t at = 1; at < data.inputs.size(); at += 2)
      codes.push_back(std::isnan(data.inputs[at]) ? 9 : data.inputs[at]);
    return codes;
  };
  CHECK(codes_in(io::dataset_of<double>(table, schema)) == std::vector<double>{2, 0, 9, 1, 9, 2});
  io::CsvTable other = table_of("colour;x\ngreen;1\nred;2\n7;3\n?;4\n");
  CHECK(codes_in(io::inputs_of<double>(other, schema)) == std::vector<double>{-1, 2, -1, 9});
}

TEST_CASE("what is text is told by the cells, unless it is given", "[io]") {
  std::string bytes = "id,zip,size,y\n";
  for (int row = 0; row < 20; ++row) {
    bytes += "n" + std::to_string(row) + ",0" + std::to_string(row % 3) + "," +
             (row % 2 == 0   ? "1"
              : row % 4 == 1 ? "more"
                             : "More") +
             ",0.5\n";
  }
  io::CsvTable table = table_of(bytes);
  io::SchemaNotes notes;
  CHECK(io::schema_of(table, {}, &notes).categories ==
        std::vector<Names>{{}, {"1", "More", "more"}});
  CHECK(notes.unique_texts == std::vector<std::int64_t>{0});
  REQUIRE(table.warnings().size() == 2);
  CHECK_THAT(table.warnings()[0], has("column 3 ('size') mixes numbers with text"));
  CHECK_THAT(table.warnings()[1], has("differ only in letter case"));
  CHECK(io::schema_of(table, {"", {}, {}, {"zip"}}).categories[0] == Names{"00", "01", "02"});
  CHECK_THAT(error_of([&] {
               io::schema_of(table, {"", {"zip", "size"}});
             }),
             has("differs in nearly every row"));
}

TEST_CASE("a table of text alone keeps its first row, unless that is a header", "[io]") {
  const std::string rows = "a,u,yes\nb,u,no\na,v,no\nb,v,yes\n";
  for (const std::string header : {"", "cap,stem,edible\n"}) {
    io::CsvTable table = table_of(header + rows);
    const io::Schema schema = io::schema_of(table);
    CHECK(schema.names.size() == (header.empty() ? 0 : 3));
    CHECK(schema.labels == Names{"no", "yes"});
    CHECK(io::dataset_of<float>(table, schema).rows == 4);
  }
}

TEST_CASE("a column of weights is no input, and classes can go without targets", "[io]") {
  io::CsvTable table = table_of("w,x,y\n2,1,a\n0,2,b\n0.5,3,c\n");
  const io::Schema schema = io::schema_of(table, {"", {}, io::Task::classify, {}, "w"});
  const auto data = io::compact_dataset_of<double>(table, schema);
  CHECK(data.inputs == std::vector<double>{1, 2, 3});
  CHECK(data.weights == std::vector<double>{2, 0, 0.5});
  CHECK((data.targets.empty() && data.classes.size() == 3));
  io::CsvTable bad = table_of("w,x,y\n1,1,a\n-1,2,b\n");
  CHECK_THAT(error_of([&] { io::dataset_of<double>(bad, schema); }),
             has("line 3, column 1: the row's weight"));
}

}  // namespace
}  // namespace test

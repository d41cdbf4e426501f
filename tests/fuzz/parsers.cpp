#include "tests/fuzz/parsers.hpp"

#include <algorithm>
#include <stdexcept>

#include "generated/fixtures.hpp"
#include "isokern/config.hpp"
#include "isokern/io/index_file.hpp"
#include "isokern/io/model_file.hpp"
#include "isokern/io/npy.hpp"
#include "isokern/io/region.hpp"
#include "tests/fuzz/sealed.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

namespace io = isokern::io;
using Files = std::vector<std::string>;

void insist(bool holds, const std::string& otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

std::string scratch_file(const char* name) {
  static const ScratchFolder folder;
  return folder / name;
}

/// Only an Error about this very file counts as a refusal.
template <void (*Read)(const std::string&)>
bool accepts(const std::string& bytes) {
  const std::string file = scratch_file("given");
  write_bytes(file, bytes);
  try {
    Read(file);
    return true;
  } catch (const isokern::Error& error) {
    const std::string message = error.what();
    insist(message.rfind(file + ": ", 0) == 0 && message.find('\n') == std::string::npos,
           "a bad message: " + message);
    return false;
  }
}

template <void (*Read)(const std::string&)>
bool accepts_as_given_or_sealed(const std::string& bytes) {
  const bool as_given = accepts<Read>(bytes);
  return accepts<Read>(sealed(bytes)) || as_given;
}

/// What was read can be saved, and a second round changes nothing.
template <class Load, class Save>
void check_round_trip(const std::string& file, const Load& load, const Save& save) {
  save(scratch_file("once"), load(file));
  save(scratch_file("twice"), load(scratch_file("once")));
  insist(read_bytes(scratch_file("once")) == read_bytes(scratch_file("twice")),
         "saving again changed the file");
}

void read_array(const std::string& file) {
  check_round_trip(
      file, [](const std::string& name) { return io::in_row_major_order(io::read_npy(name)); },
      io::write_npy);
}

Files array_seeds() {
  Files files;
  for (const io::HostArray& array :
       {io::HostArray{std::vector<float>(6, 1), {2, 3}, true},
        io::HostArray{std::vector<std::uint16_t>{1, 0x7c00}, {2}},
        io::HostArray{std::vector<std::uint8_t>{2}, {}},
        io::HostArray{std::vector<std::complex<double>>{}, {0, 1, 7}}}) {
    io::write_npy(scratch_file("seed"), array);
    files.push_back(read_bytes(scratch_file("seed")));
  }
  return files;
}

void read_table(const std::string& file) {
  io::CsvTable table(file);
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    for (std::int64_t column = 0; column < table.columns(); ++column)
      insist(table.cell(row, column).find('\0') == std::string_view::npos, "a cell holds a zero");
  }
  const io::Schema known{3, {"a", "b", "kind"}, {0, 1}, 2, {"no", "yes"}};
  if (table.columns() == 2) io::inputs_of<double>(table, known);
  const io::Schema schema = io::schema_of(table);
  const auto data = io::dataset_of<float>(table, schema);
  const auto rows = static_cast<std::size_t>(data.rows);
  insist(data.rows <= table.rows() && data.inputs.size() == rows * schema.inputs.size() &&
             data.targets.size() == rows * schema.outputs(),
         "the dataset is not of the table's size");
  for (const std::string& label : schema.labels) io::csv_cell(label);
}

Files table_seeds() {
  return {"a,b,kind\n1.5,-2,yes\n3,?,no\n5,6e1,YES\n",
          "Title;;\r\n\r\n\"a\";\"b \"\"c\"\"\";y\r\n1,048;NA;0,5\r\n911;2;7\r\n",
          "# made by us\n# a b y\n1 2\t3\n  4 5 6\n",
          "\xef\xbb\xbfy\ta\t\n1\t2\t\n3\t4\n",
          "sep=|\ra|b|y\rm|kg|\r$1,200.50|True|\"NA\"\r||\r(3)|#N/A|\"1.10\"\r",
          "\"a\" \"y\"\n\"r1\" 1 0\n\"r2\" 2 0\n\"r3\" 3 1\n\"r4\" 4 1\n",
          "1,2,e\xcc\x81\n3,4,\xd0\x96\n"};
}

template <class T>
void read_items(const io::IndexReader& saved) {
  std::int64_t rows = 0;
  const std::int64_t first = saved.shape().size / 3;
  saved.read<T>(first, saved.shape().size - first, [&](const isokern::HostGaussians<T>& items) {
    const io::IndexShape& shape = saved.shape();
    const std::size_t count = items.centres.size() / shape.dimension;
    rows += static_cast<std::int64_t>(count);
    insist(items.log_weights.size() == (shape.metric ? 0 : count) &&
               items.ids.size() == (shape.has_own_ids ? count : 0),
           "a block's tensors differ in length");
  });
  insist(rows == saved.shape().size - first, "rows were lost");
}

void read_index(const std::string& file) {
  const io::IndexReader saved(file);
  saved.holds_doubles() ? read_items<double>(saved) : read_items<float>(saved);
}

Files index_seeds() {
  io::detail::write_index<double>(
      scratch_file("seed"), {2, 2, isokern::Variances::diagonal},
      [](std::int64_t /*first*/, std::int64_t /*count*/) {
        return isokern::HostGaussians<double>{{1, 2, 3, 4}, {1, 1, 2, 2}, {0, 0}};
      });
  return {from_hex(ISOKERN_FIXTURE_index_v1), from_hex(ISOKERN_FIXTURE_index_v2),
          read_bytes(scratch_file("seed"))};
}

void read_model(const std::string& file) {
  check_round_trip(file, io::load_model<float>, io::save_model<float>);
}

Files model_seeds() {
  io::save_model<double>(scratch_file("seed"), {{{{1, 1}}, {{{{0.5, 2}}}}}});
  return {from_hex(ISOKERN_FIXTURE_model_v1), from_hex(ISOKERN_FIXTURE_model_v2),
          read_bytes(scratch_file("seed"))};
}

void read_shapes(const std::string& file) {
  const io::Image image{{std::vector<float>(35), {5, 7}},
                        {{"CTYPE1  = 'RA---TAN'", "CTYPE2  = 'DEC--TAN'", "CDELT1  = -0.1",
                          "CDELT2  = 0.1", "LTM1_1  = 0.5"}}};
  const auto flags = io::real_values<float>(io::read_region(file, image).mask);
  insist(flags.size() == 35 && *std::max_element(flags.begin(), flags.end()) == 1, "no mask");
}

Files region_seeds() {
  Files files{"global include=1\nimage;circle(3,3,2) # text={a;b}\n-box(2,2,1,9',30)\n",
              "# Region file format: CIAO\nfield()&!ellipse(4,2,1,2,0)-polygon(1,1,5,1,3,4)\n"};
  if (ISOKERN_HAS_WCS == 1) files.emplace_back("fk5\nannulus 23:59:00 +0d12m00s 1\" 0.3d\n");
  return files;
}

}  // namespace

const std::vector<Parser>& parsers() {
  static const std::vector<Parser> all{
      {"npy", array_seeds, accepts<read_array>},
      {"csv", table_seeds, accepts<read_table>},
      {"region", region_seeds, accepts<read_shapes>},
      {"index", index_seeds, accepts_as_given_or_sealed<read_index>},
      {"model", model_seeds, accepts_as_given_or_sealed<read_model>}};
  return all;
}

}  // namespace test

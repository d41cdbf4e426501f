// Reading files from the page cache, at a usual size and at about ten times that.
#include <cmath>
#include <filesystem>
#include <fstream>
#include <unistd.h>

#include "isokern/config.hpp"
#include "isokern/io/dataset.hpp"
#include "isokern/io/image.hpp"
#include "perf/bench.hpp"
#include "perf/data.hpp"

namespace isokern::perf {
namespace {

namespace fs = std::filesystem;

struct TemporaryFile {
  fs::path path;

  explicit TemporaryFile(const char* extension)
      : path(fs::temp_directory_path() / ("isokern-perf-" + std::to_string(getpid()) + extension)) {
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    std::error_code ignored;
    fs::remove(path, ignored);
  }
};

struct TableStyle {
  char separator = ',';
  char mark = '.';
  int decimals = 6;
};

/// Ten numbers below 10 and one of three labels, from the file to a Dataset.
void table_case(Bench& bench, const std::string& name, std::int64_t rows, TableStyle style = {}) {
  constexpr int columns = 10;
  const std::int64_t scale = std::llround(std::pow(10, style.decimals));
  const auto digits_at = [&](std::int64_t cell) { return random_bits(1, cell) % (10 * scale); };
  const TemporaryFile file(".csv");
  io::Dataset<float> data;
  const auto prepare = [&] {
    std::ofstream out(file.path);
    for (std::int64_t cell = 0; cell < rows * columns; ++cell) {
      std::string digits = std::to_string(10 * scale + digits_at(cell)).substr(1);
      if (style.decimals > 0) digits.insert(1, 1, style.mark);
      out << digits << style.separator;
      if (cell % columns == columns - 1) out << "kind" << cell / columns % 3 << '\n';
    }
  };
  const auto run = [&] {
    io::CsvTable table(file.path);
    data = io::dataset_of<float>(table, io::schema_of(table));
  };
  const auto check = [&] {
    bool is_right =
        data.rows == rows && data.classes.back() == static_cast<std::size_t>((rows - 1) % 3);
    for (std::int64_t cell = 0; is_right && cell < rows * columns; ++cell)
      is_right = data.inputs[cell] == static_cast<float>(static_cast<double>(digits_at(cell)) /
                                                         static_cast<double>(scale));
    return is_right;
  };
  const std::size_t cell_bytes = style.decimals > 0 ? sizeof("4.") + style.decimals : sizeof("4");
  const auto row_bytes = static_cast<double>(columns * cell_bytes + sizeof("kind0"));
  bench.run({name, Traffic::file, row_bytes * static_cast<double>(rows), prepare, run, check});
}

void image_case(Bench& bench, std::int64_t side) {
  const TemporaryFile file(".fits");
  io::Image written;
  io::Image read;
  const auto prepare = [&] {
    written.pixels = {random_floats(side * side, 1).to_host(), {side, side}};
    io::write_image(file.path, written);
  };
  bench.run({"files.fits." + std::to_string(side), Traffic::file,
             4.0 * static_cast<double>(side * side), prepare,
             [&] { read = io::read_image(file.path); },
             [&] { return read.pixels.values == written.pixels.values; }});
}

}  // namespace

void run_file_cases(Bench& bench) {
  for (const std::int64_t rows : {100'000, 1'000'000})
    table_case(bench, "files.csv." + std::to_string(rows), rows);
  table_case(bench, "files.csv.decimal_commas", 1'000'000, {';', ','});
  table_case(bench, "files.csv.single_digits", 1'000'000, {',', '.', 0});
  if (ISOKERN_HAS_FITS == 0) return;
  for (const std::int64_t side : {2560, 8192}) image_case(bench, side);
}

}  // namespace isokern::perf

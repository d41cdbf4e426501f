#include "cli/support/item_files.hpp"

#include "cli/support/id_files.hpp"
#include "cli/support/real_values.hpp"
#include "isokern/io/npy.hpp"
#include "isokern/text.hpp"

namespace isokern::cli {
namespace {

using Extents = std::vector<std::int64_t>;

io::HostArray read_reals(const std::string& file) {
  io::HostArray array = io::in_row_major_order(io::read_npy(file));
  if (array.stored_type.rfind("complex", 0) == 0)
    throw Error(file + ": holds complex numbers; expected real ones");
  return array;
}

/// A scalar stands for every row.
io::HostArray one_for_each(const std::string& file, io::HostArray array, std::int64_t rows,
                           const std::string& alternative = "") {
  if (array.shape.empty()) {
    std::visit([&](auto& values) { values.resize(rows, values[0]); }, array.values);
    return array;
  }
  if (array.shape != Extents{rows} && array.shape != Extents{rows, 1}) {
    throw Error(file + ": has shape " + shape_text(array.shape) + "; expected " +
                std::to_string(rows) + ", one for each row" + alternative);
  }
  return array;
}

}  // namespace

std::map<std::string, std::string> ItemFiles::names() const {
  std::map<std::string, std::string> by_argument{{"log_weights", log_weight + ": log weight"},
                                                 {"options.score", "--score"},
                                                 {"threshold", "--threshold"},
                                                 {"ids", ids.empty() ? "ids" : ids + ": id"},
                                                 {"vectors", vectors + ": vector"},
                                                 {"queries", vectors + ": vector"},
                                                 {"dimension", centres() + ": dimension"}};
  for (const std::string prefix : {"", "query_"}) {
    by_argument.insert({{prefix + "means", mean + ": mean"},
                        {prefix + "variances", variance + ": variance"},
                        {prefix + "a", a + ": a"},
                        {prefix + "b", b + ": b"}});
  }
  return by_argument;
}

void check_kind(const ItemFiles& files, const std::string& database, const io::IndexShape& shape) {
  if (shape.metric.has_value() != files.vectors.empty()) return;
  throw Error(database + (shape.metric
                              ? ": holds plain vectors; expected --vectors for it"
                              : ": holds Gaussians; expected --mean and --variance for it"));
}

io::HostArray read_centres(const ItemFiles& files) {
  io::HostArray centres = read_reals(files.centres());
  if (centres.shape.size() == 1) centres.shape.insert(centres.shape.begin(), 1);
  if (centres.shape.size() != 2) {
    throw Error(files.centres() + ": has shape " + shape_text(centres.shape) +
                "; expected rows x dimension");
  }
  return centres;
}

template <class T>
HostGaussians<T> read_items(const ItemFiles& files, io::HostArray centres, std::int64_t dimension) {
  const Extents shape = centres.shape;
  const std::int64_t rows = shape[0];
  if (shape[1] != dimension) {
    throw Error(files.centres() + ": has " + std::to_string(shape[1]) +
                " columns; expected the index's dimension, " + std::to_string(dimension));
  }
  HostGaussians<T> read{values_of<T>(files.centres(), std::move(centres)), {}};
  if (!files.ids.empty()) read.ids = read_ids(files.ids);
  if (!files.ids.empty() && static_cast<std::int64_t>(read.ids.size()) != rows) {
    throw Error(files.ids + ": has " + std::to_string(read.ids.size()) + " ids; expected " +
                std::to_string(rows) + ", one for each row");
  }
  if (!files.vectors.empty()) return read;
  read.form = files.mean.empty() ? Form::natural : Form::moments;
  io::HostArray spreads = read_reals(files.spreads());
  if (dimension > 1 &&
      (spreads.shape == shape || (rows == 1 && spreads.shape == Extents{dimension}))) {
    read.variances = Variances::diagonal;
  } else {
    spreads = one_for_each(files.spreads(), std::move(spreads), rows, ", or " + shape_text(shape));
  }
  read.spreads = magnitudes_of<T>(files.spreads(), std::move(spreads));
  if (const std::string& file = files.log_weight; !file.empty())
    read.log_weights = values_of<T>(file, one_for_each(file, read_reals(file), rows));
  return read;
}

template HostGaussians<float> read_items(const ItemFiles&, io::HostArray, std::int64_t);
template HostGaussians<double> read_items(const ItemFiles&, io::HostArray, std::int64_t);

}  // namespace isokern::cli

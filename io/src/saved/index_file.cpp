#include "isokern/io/index_file.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "io/src/saved/safetensors.hpp"

namespace isokern::io {
namespace {

using detail::Tensor;
using detail::TensorHeader;

/// Version 1 is version 2 without vectors and ids.
constexpr int index_version = 2;
constexpr std::int64_t checksum_digits = 8;
/// In the order of Metric.
constexpr std::array<std::string_view, 3> metric_names{"inner_product", "cosine", "l2"};

const char* centres_name(const IndexShape& shape) { return shape.metric ? "vectors" : "means"; }

std::map<std::string, Tensor> tensors_of(const IndexShape& shape, bool holds_doubles) {
  const std::string type = holds_doubles ? "F64" : "F32";
  const Tensor matrix{type, {shape.size, shape.dimension}};
  const Tensor vector{type, {shape.size}};
  std::map<std::string, Tensor> tensors{{centres_name(shape), matrix}};
  if (!shape.metric) {
    tensors["variances"] = shape.variances == Variances::diagonal ? matrix : vector;
    tensors["log_weights"] = vector;
  }
  if (shape.has_own_ids) tensors["ids"] = {"I64", {shape.size}};
  return tensors;
}

/// -1 if the text is no count.
std::int64_t count_in(const std::string& text) {
  std::int64_t count = -1;
  std::from_chars(text.data(), text.data() + text.size(), count);
  return count;
}

IndexShape shape_in(const detail::InputFile& file, TensorHeader header) {
  IndexShape shape;
  if (header.metadata.count("metric") > 0) {
    const auto* name =
        std::find(metric_names.begin(), metric_names.end(), header.metadata["metric"]);
    if (name == metric_names.end()) file.fail("has an unknown metric");
    shape.metric = static_cast<Metric>(name - metric_names.begin());
  }
  const std::string name = centres_name(shape);
  const Tensor centres = header.tensors[name];
  if (centres.shape.size() != 2 || centres.shape[1] == 0) file.fail("has no matrix of " + name);
  shape.size = centres.shape[0];
  shape.dimension = centres.shape[1];
  if (!shape.metric && header.tensors["variances"].shape.size() == 2)
    shape.variances = Variances::diagonal;
  shape.has_own_ids = header.tensors.count("ids") > 0;
  shape.next_id = shape.has_own_ids ? count_in(header.metadata["next_id"]) : shape.size;
  if (shape.next_id < 0) file.fail("has ids, but no next_id");
  for (const auto& [other, expected] : tensors_of(shape, centres.type == "F64")) {
    const Tensor& found = header.tensors[other];
    if (found.shape != expected.shape || found.type != expected.type)
      file.fail(std::string("has ").append(other).append(" that do not fit its ").append(name));
  }
  return shape;
}

std::int64_t columns_of(const Tensor& tensor) {
  return tensor.shape.size() == 2 ? tensor.shape[1] : 1;
}

/// Calls visit(tensor, values) in the order in which a block's checksum takes them.
template <class Items, class Visit>
void for_each_tensor(const TensorHeader& header, const IndexShape& shape, Items& items,
                     const Visit& visit) {
  visit(header.tensors.at(centres_name(shape)), items.centres);
  if (!shape.metric) {
    visit(header.tensors.at("variances"), items.spreads);
    visit(header.tensors.at("log_weights"), items.log_weights);
  }
  if (shape.has_own_ids) visit(header.tensors.at("ids"), items.ids);
}

}  // namespace

struct IndexReader::State {
  detail::InputFile file;
  TensorHeader header = TensorHeader::read(file, "index", index_version);
  IndexShape shape = shape_in(file, header);
  std::int64_t block_rows = count_in(header.metadata["block_rows"]);

  explicit State(const std::filesystem::path& name) : file(name) {}
};

IndexReader::IndexReader(const std::filesystem::path& file)
    : state_(std::make_unique<State>(file)) {
  const std::int64_t rows = state_->block_rows;
  const auto checksums = static_cast<std::int64_t>(state_->header.metadata["checksums"].size());
  if (rows < 1 ||
      checksums != (shape().size / rows + (shape().size % rows > 0 ? 1 : 0)) * checksum_digits) {
    state_->file.fail("lacks a checksum for each block of rows");
  }
}

IndexReader::IndexReader(IndexReader&&) noexcept = default;
IndexReader& IndexReader::operator=(IndexReader&&) noexcept = default;
IndexReader::~IndexReader() = default;

const IndexShape& IndexReader::shape() const { return state_->shape; }

bool IndexReader::holds_doubles() const {
  return state_->header.tensors.at(centres_name(shape())).type == "F64";
}

std::uint64_t IndexReader::fingerprint() const {
  return std::stoull(state_->header.metadata.at("header_checksum"), nullptr, 16);
}

template <class T>
void IndexReader::read(std::int64_t first, std::int64_t count,
                       const std::function<void(const HostGaussians<T>&)>& take) const {
  const State& state = *state_;
  if (holds_doubles() != std::is_same_v<T, double>)
    state.file.fail(holds_doubles() ? "holds doubles; expected floats"
                                    : "holds floats; expected doubles");
  if (first < 0 || count < 0 || count > shape().size - first)
    state.file.fail("has only " + std::to_string(shape().size) + " rows");
  HostGaussians<T> items;
  items.variances = shape().variances;
  for (std::int64_t next = first; next < first + count;) {
    const std::int64_t block = next / state.block_rows;
    const std::int64_t start = block * state.block_rows;
    const std::int64_t rows = std::min(state.block_rows, shape().size - start);
    const std::int64_t end = std::min(start + rows, first + count);
    std::uint32_t sum = 0;
    for_each_tensor(state.header, shape(), items, [&](const Tensor& tensor, auto& values) {
      const std::int64_t columns = columns_of(tensor);
      const std::int64_t row_bytes = columns * std::int64_t{sizeof(values[0])};
      values.resize(rows * columns);
      state.file.read(tensor.offset + start * row_bytes, values.data(), rows * row_bytes);
      sum = detail::checksum(values.data(), rows * row_bytes, sum);
      values.resize((end - start) * columns);
      values.erase(values.begin(), values.begin() + (next - start) * columns);
    });
    if (state.header.metadata.at("checksums")
            .compare(block * checksum_digits, checksum_digits, detail::checksum_text(sum)) != 0) {
      state.file.fail("has been altered: rows " + std::to_string(start) + " to " +
                      std::to_string(start + rows - 1) + " fail their checksum");
    }
    take(items);
    next = end;
  }
}

detail::RowSpan detail::rows_to_add(const IndexReader& saved, const IndexShape& index, Part part) {
  constexpr const char* function = "isokern::io::add_saved";
  const IndexShape& shape = saved.shape();
  if (shape.metric.has_value() != index.metric.has_value()) {
    throw Error(function, "saved",
                shape.metric ? " holds vectors; expected Gaussians, or else a VectorIndex"
                             : " holds Gaussians; expected vectors, or else a GaussianIndex");
  }
  if (shape.dimension != index.dimension) {
    throw Error(function, "saved",
                " has dimension " + std::to_string(shape.dimension) + "; expected the index's, " +
                    std::to_string(index.dimension));
  }
  if (part.index < 0 || part.index >= part.count) {
    throw Error(function, "part",
                " is number " + std::to_string(part.index) + " of " + std::to_string(part.count) +
                    "; expected one that exists, counting from 0");
  }
  const auto start_of = [&](std::int64_t n) {
    return shape.size / part.count * n + shape.size % part.count * n / part.count;
  };
  return {start_of(part.index), start_of(part.index + 1) - start_of(part.index)};
}

template <class T>
void detail::write_index(const Destination& destination, const IndexShape& shape,
                         const std::function<HostGaussians<T>(std::int64_t, std::int64_t)>& give,
                         const ProgressListener& listener) {
  const std::filesystem::path& file = destination.path();
  constexpr std::int64_t block_values = 1 << 19;
  constexpr std::int64_t most_blocks = 1 << 20;
  if (shape.size < 0 || shape.dimension < 1)
    detail::fail(file, "cannot be written: expected 0 or more rows of 1 or more dimensions");
  const std::int64_t block_rows =
      std::max(block_values / shape.dimension, shape.size / most_blocks + 1);
  TensorHeader header{{{"block_rows", std::to_string(block_rows)}},
                      tensors_of(shape, std::is_same_v<T, double>)};
  if (shape.metric) header.metadata["metric"] = metric_names.at(static_cast<int>(*shape.metric));
  if (shape.has_own_ids) header.metadata["next_id"] = std::to_string(shape.next_id);
  // The header is written last, over room kept for it.
  std::string& checksums = header.metadata["checksums"];
  checksums.assign((shape.size + block_rows - 1) / block_rows * checksum_digits, '0');
  header.lay_out(file, "index", index_version);
  checksums.clear();

  detail::OutputFile output(destination);
  for (std::int64_t first = 0; first < shape.size; first += block_rows) {
    const std::int64_t rows = std::min(block_rows, shape.size - first);
    const HostGaussians<T> items = give(first, rows);
    std::uint32_t sum = 0;
    for_each_tensor(header, shape, items, [&](const Tensor& tensor, const auto& values) {
      if (items.form != Form::moments ||
          static_cast<std::int64_t>(values.size()) != rows * columns_of(tensor)) {
        detail::fail(file, "cannot be written: expected all values of " + std::to_string(rows) +
                               " rows, as moments");
      }
      const std::int64_t row_bytes = columns_of(tensor) * std::int64_t{sizeof(values[0])};
      const std::string_view bytes(reinterpret_cast<const char*>(values.data()), rows * row_bytes);
      output.write(tensor.offset + first * row_bytes, bytes);
      sum = detail::checksum(bytes.data(), bytes.size(), sum);
    });
    checksums += detail::checksum_text(sum);
    if (listener) listener(static_cast<double>(first + rows) / static_cast<double>(shape.size));
  }
  output.write(0, header.lay_out(file, "index", index_version));
  output.commit();
}

template void IndexReader::read(std::int64_t, std::int64_t,
                                const std::function<void(const HostGaussians<float>&)>&) const;
template void IndexReader::read(std::int64_t, std::int64_t,
                                const std::function<void(const HostGaussians<double>&)>&) const;
template void detail::write_index(
    const Destination&, const IndexShape&,
    const std::function<HostGaussians<float>(std::int64_t, std::int64_t)>&,
    const ProgressListener&);
template void detail::write_index(
    const Destination&, const IndexShape&,
    const std::function<HostGaussians<double>(std::int64_t, std::int64_t)>&,
    const ProgressListener&);

}  // namespace isokern::io

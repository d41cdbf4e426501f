#include "isokern/io/index_file.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "io/src/saved/safetensors.hpp"

namespace isokern::io {
namespace {

using detail::Tensor;
using detail::TensorHeader;

constexpr int index_version = 1;
constexpr std::int64_t checksum_digits = 8;
constexpr std::array<const char*, 3> index_tensors{"means", "variances", "log_weights"};

std::map<std::string, Tensor> tensors_of(const IndexShape& shape, bool holds_doubles) {
  const std::string type = holds_doubles ? "F64" : "F32";
  const Tensor matrix{type, {shape.size, shape.dimension}};
  const Tensor vector{type, {shape.size}};
  return {{"means", matrix},
          {"variances", shape.variances == Variances::diagonal ? matrix : vector},
          {"log_weights", vector}};
}

std::int64_t columns_of(const Tensor& tensor) {
  return tensor.shape.size() == 2 ? tensor.shape[1] : 1;
}

/// Calls visit(tensor, values) in the order in which a block's checksum takes them.
template <class Items, class Visit>
void for_each_tensor(const TensorHeader& header, Items& items, const Visit& visit) {
  visit(header.tensors.at(index_tensors[0]), items.centres);
  visit(header.tensors.at(index_tensors[1]), items.spreads);
  visit(header.tensors.at(index_tensors[2]), items.log_weights);
}

}  // namespace

struct IndexReader::State {
  detail::InputFile file;
  TensorHeader header = TensorHeader::read(file, "index", index_version);
  IndexShape shape;
  std::int64_t block_rows = 0;

  explicit State(const std::filesystem::path& name) : file(name) {}
};

IndexReader::IndexReader(const std::filesystem::path& file)
    : state_(std::make_unique<State>(file)) {
  TensorHeader& header = state_->header;
  const Tensor& means = header.tensors["means"];
  if (means.shape.size() != 2 || means.shape[1] == 0) state_->file.fail("has no matrix of means");
  const bool is_diagonal = header.tensors["variances"].shape.size() == 2;
  state_->shape = {means.shape[0], means.shape[1],
                   is_diagonal ? Variances::diagonal : Variances::isotropic};
  for (const auto& [name, expected] : tensors_of(shape(), holds_doubles())) {
    const Tensor& found = header.tensors[name];
    if (found.shape != expected.shape || found.type != expected.type)
      state_->file.fail("has " + name + " that do not fit its means");
  }
  const std::string& text = header.metadata["block_rows"];
  std::int64_t& rows = state_->block_rows;
  std::from_chars(text.data(), text.data() + text.size(), rows);
  const auto checksums = static_cast<std::int64_t>(header.metadata["checksums"].size());
  if (rows < 1 ||
      checksums != (shape().size / rows + (shape().size % rows > 0 ? 1 : 0)) * checksum_digits) {
    state_->file.fail("lacks a checksum for each block of rows");
  }
}

IndexReader::IndexReader(IndexReader&&) noexcept = default;
IndexReader& IndexReader::operator=(IndexReader&&) noexcept = default;
IndexReader::~IndexReader() = default;

const IndexShape& IndexReader::shape() const { return state_->shape; }

bool IndexReader::holds_doubles() const { return state_->header.tensors.at("means").type == "F64"; }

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
    for_each_tensor(state.header, items, [&](const Tensor& tensor, std::vector<T>& values) {
      const std::int64_t columns = columns_of(tensor);
      values.resize(rows * columns);
      state.file.read(tensor.offset + start * columns * std::int64_t{sizeof(T)}, values.data(),
                      values.size() * sizeof(T));
      sum = detail::checksum(values.data(), values.size() * sizeof(T), sum);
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

template <class T>
void detail::write_index(const Destination& destination, const IndexShape& shape,
                         const std::function<HostGaussians<T>(std::int64_t, std::int64_t)>& give) {
  const std::filesystem::path& file = destination.path();
  constexpr std::int64_t block_values = 1 << 19;
  constexpr std::int64_t most_blocks = 1 << 20;
  if (shape.size < 0 || shape.dimension < 1)
    detail::fail(file, "cannot be written: expected 0 or more rows of 1 or more dimensions");
  const std::int64_t block_rows =
      std::max(block_values / shape.dimension, shape.size / most_blocks + 1);
  TensorHeader header{{{"block_rows", std::to_string(block_rows)}},
                      tensors_of(shape, std::is_same_v<T, double>)};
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
    for_each_tensor(header, items, [&](const Tensor& tensor, const std::vector<T>& values) {
      if (items.form != Form::moments ||
          static_cast<std::int64_t>(values.size()) != rows * columns_of(tensor)) {
        detail::fail(file, "cannot be written: expected the means, variances and log weights of " +
                               std::to_string(rows) + " rows");
      }
      const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                                   values.size() * sizeof(T));
      output.write(tensor.offset + first * columns_of(tensor) * std::int64_t{sizeof(T)}, bytes);
      sum = detail::checksum(bytes.data(), bytes.size(), sum);
    });
    checksums += detail::checksum_text(sum);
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
    const std::function<HostGaussians<float>(std::int64_t, std::int64_t)>&);
template void detail::write_index(
    const Destination&, const IndexShape&,
    const std::function<HostGaussians<double>(std::int64_t, std::int64_t)>&);

}  // namespace isokern::io

// All the tensors of a model file, in memory.
#pragma once

#include <algorithm>

#include "io/src/saved/model_json.hpp"
#include "io/src/saved/safetensors.hpp"

namespace isokern::io::detail {

inline constexpr int model_version = 2;

class TensorSet {
 public:
  TensorSet() = default;

  explicit TensorSet(const InputFile& file)
      : header_(TensorHeader::read(file, "model", model_version)), file_(&file) {
    for (const auto& [name, tensor] : header_.tensors) {
      std::string& bytes = bytes_[name];
      bytes.resize(tensor.bytes());
      file.read(tensor.offset, bytes.data(), bytes.size());
    }
    if (header_.metadata["checksums"] != checksum())
      file.fail("has been altered: its values fail their checksum");
  }

  std::string lay_out(const std::filesystem::path& file) {
    header_.metadata["checksums"] = checksum();
    return header_.lay_out(file, "model", model_version);
  }

  void save(const Destination& file) {
    OutputFile output(file);
    output.write(0, lay_out(file.path()));
    for (const auto& [name, tensor] : header_.tensors) output.write(tensor.offset, bytes_[name]);
    output.commit();
  }

  template <class Record>
  void describe(const std::string& key, const Record& record) {
    header_.metadata[key] = to_json_text(record);
  }

  bool describes(const std::string& key) const { return header_.metadata.count(key) > 0; }

  template <class Record>
  Record description(const std::string& key) {
    std::optional<Record> record = from_json_text<Record>(header_.metadata[key]);
    if (!record) file_->fail("has a damaged description of its " + key);
    return *std::move(record);
  }

  template <class T>
  void put(const std::string& name, const std::vector<T>& values, std::int64_t columns) {
    header_.tensors[name] = {std::is_same_v<T, float> ? "F32" : "F64",
                             {static_cast<std::int64_t>(values.size()) / columns, columns}};
    bytes_[name].assign(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  }

  [[noreturn]] void fail(const std::string& cause) const { file_->fail(cause); }

  bool has(const std::string& name) const { return bytes_.count(name) > 0; }

  template <class T>
  std::vector<T> get(const std::string& name, std::int64_t columns) const {
    if (!has(name) || header_.tensors.at(name).type == "I64" ||
        header_.tensors.at(name).shape.size() != 2 ||
        header_.tensors.at(name).shape[1] != columns) {
      file_->fail("lacks " + name + " with " + std::to_string(columns) + " columns");
    }
    const auto read_as = [&](auto type) {
      const std::string& bytes = bytes_.at(name);
      std::vector<decltype(type)> stored(bytes.size() / sizeof(type));
      std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(stored.data()));
      return std::vector<T>(stored.begin(), stored.end());
    };
    return header_.tensors.at(name).type == "F32" ? read_as(float{}) : read_as(double{});
  }

 private:
  std::string checksum() const {
    std::uint32_t sum = 0;
    for (const auto& entry : bytes_)
      sum = detail::checksum(entry.second.data(), entry.second.size(), sum);
    return checksum_text(sum);
  }

  TensorHeader header_;
  std::map<std::string, std::string> bytes_;
  const InputFile* file_ = nullptr;
};

}  // namespace isokern::io::detail

#include "io/src/saved/safetensors.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <zlib.h>

#include <nlohmann/json.hpp>

#include "io/src/common/shapes.hpp"
#include "isokern/io/saved_kind.hpp"
#include "isokern/text.hpp"

namespace isokern::io::detail {
namespace {

using Json = nlohmann::json;

constexpr std::int64_t length_bytes = 8;
constexpr const char* own_checksum = "header_checksum";

/// Of what the header means, so that another writer may order and space it differently.
std::string checksum_of(const TensorHeader& header) {
  std::string text;
  for (const auto& [key, value] : header.metadata) {
    if (key != own_checksum) text.append(key).append("=").append(value).append("\n");
  }
  for (const auto& [name, tensor] : header.tensors) {
    text.append(name)
        .append("=")
        .append(tensor.type)
        .append(position_text(tensor.shape))
        .append("\n");
  }
  return checksum_text(checksum(text.data(), text.size()));
}

Json read_json(const InputFile& file, const std::string& kind, std::int64_t& data_start) {
  std::uint64_t length = 0;
  char brace = 0;
  if (file.length() == 0) file.fail("is empty");
  if (file.length() > length_bytes) {
    file.read(0, &length, length_bytes);
    file.read(length_bytes, &brace, 1);
  }
  if (brace != '{' || length > tensor_header_limit) file.fail("is not a saved " + kind);
  data_start = length_bytes + static_cast<std::int64_t>(length);
  if (data_start > file.length()) file.fail("is truncated: it ends inside its header");
  std::string text(length, '\0');
  file.read(length_bytes, text.data(), length);
  constexpr int deepest = 3;
  return Json::parse(text, [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest) file.fail("has a damaged header");
    return true;
  });
}

std::vector<std::int64_t> counts_in(const InputFile& file, const Json& list) {
  const auto is_count = [](const Json& value) {
    return value.is_number_unsigned() && value.get<std::uint64_t>() < std::uint64_t{1} << 62;
  };
  if (!list.is_array() || !std::all_of(list.begin(), list.end(), is_count))
    file.fail("has a damaged header");
  return list.get<std::vector<std::int64_t>>();
}

void check_kind(const InputFile& file, TensorHeader& header, const std::string& kind,
                int latest_version) {
  if (header.metadata["kind"] != "isokern." + kind) file.fail("is not a saved " + kind);
  const std::string& text = header.metadata["version"];
  int version = 0;
  std::from_chars(text.data(), text.data() + text.size(), version);
  if (version > latest_version) {
    file.fail("has format version " + std::to_string(version) + "; this isokern reads up to " +
              std::to_string(latest_version));
  }
  if (version < 1) file.fail("has a damaged header");
}

}  // namespace

std::int64_t Tensor::bytes() const {
  if (type != "F32" && type != "F64" && type != "I64") return -1;
  return data_bytes(shape, type == "F32" ? 4 : 8).value_or(-1);
}

std::string TensorHeader::lay_out(const std::filesystem::path& file, const std::string& kind,
                                  int version) {
  metadata["kind"] = "isokern." + kind;
  metadata["version"] = std::to_string(version);
  metadata[own_checksum] = checksum_of(*this);
  Json json{{"__metadata__", metadata}};
  std::int64_t next = 0;
  for (auto& [name, tensor] : tensors) {
    tensor.offset = next;
    next += tensor.bytes();
    json[name] = {
        {"dtype", tensor.type}, {"shape", tensor.shape}, {"data_offsets", {tensor.offset, next}}};
  }
  std::string text = json.dump();
  text.append(-text.size() % length_bytes, ' ');
  const std::uint64_t length = text.size();
  if (length > tensor_header_limit) {
    fail(file, "cannot be written: its header would take " + std::to_string(length) +
                   " bytes; the limit is 16 MiB");
  }
  text.insert(0, reinterpret_cast<const char*>(&length), length_bytes);
  for (auto& entry : tensors) entry.second.offset += static_cast<std::int64_t>(text.size());
  return text;
}

TensorHeader TensorHeader::read(const InputFile& file, const std::string& kind,
                                int latest_version) {
  TensorHeader header;
  std::int64_t start = 0;
  std::vector<std::vector<std::int64_t>> spans;
  try {
    Json json = read_json(file, kind, start);
    header.metadata = json.value("__metadata__", header.metadata);
    check_kind(file, header, kind, latest_version);
    json.erase("__metadata__");
    for (const auto& [name, entry] : json.items()) {
      const auto& span = spans.emplace_back(counts_in(file, entry.at("data_offsets")));
      if (span.size() != 2) file.fail("has a damaged header");
      const Tensor& tensor = header.tensors[name] = {
          entry.at("dtype"), counts_in(file, entry.at("shape")), start + span[0]};
      if (tensor.bytes() < 0 || tensor.bytes() != span[1] - span[0])
        file.fail("has a damaged header");
    }
  } catch (const Json::exception&) {
    file.fail("has a damaged header");
  }
  if (header.metadata[own_checksum] != checksum_of(header))
    file.fail("has been altered: its header fails its checksum");
  std::sort(spans.begin(), spans.end());
  std::int64_t end = 0;
  for (const auto& span : spans) {
    if (span[0] != end) file.fail("has a damaged header");
    end = span[1];
  }
  if (start + end != file.length()) {
    file.fail(std::string(start + end > file.length() ? "is truncated" : "has been altered") +
              ": it has " + std::to_string(file.length()) + " bytes; expected " +
              std::to_string(start + end));
  }
  return header;
}

std::uint32_t checksum(const void* data, std::size_t bytes, std::uint32_t so_far) {
  return bytes == 0 ? so_far : crc32_z(so_far, static_cast<const Bytef*>(data), bytes);
}

std::string checksum_text(std::uint32_t sum) {
  std::string text(8, '0');
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, sum /= 16)
    *digit = "0123456789abcdef"[sum % 16];
  return text;
}

}  // namespace isokern::io::detail

bool isokern::io::was_saved_as(const std::filesystem::path& file, const std::string& kind) {
  const detail::InputFile input(file);
  std::string start(std::min<std::uint64_t>(input.length(), detail::tensor_header_limit), '\0');
  input.read(0, start.data(), start.size());
  return start.find("\"isokern." + kind + '"') != std::string::npos;
}

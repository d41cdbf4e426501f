#include "tests/fuzz/sealed.hpp"

#include <array>
#include <cstdint>
#include <cstdio>
#include <sstream>
#include <zlib.h>

#include <nlohmann/json.hpp>

namespace test {
namespace {

std::string crc_of(const std::string& bytes) {
  std::array<char, 9> digits{};
  std::snprintf(digits.data(), digits.size(), "%08lx",
                crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
  return digits.data();
}

std::string header_checksum_of(const nlohmann::json& header) {
  std::string text;
  for (const auto& [key, value] : header.at("__metadata__").items()) {
    if (key != "header_checksum")
      text.append(key).append("=").append(value.get<std::string>()).append("\n");
  }
  for (const auto& [name, tensor] : header.items()) {
    if (name == "__metadata__") continue;
    text.append(name).append("=").append(tensor.at("dtype").get<std::string>()).append("(");
    for (const auto& extent : tensor.at("shape"))
      text.append(text.back() == '(' ? "" : ", ").append(extent.dump());
    text += ")\n";
  }
  return crc_of(text);
}

}  // namespace

std::string sealed(const std::string& bytes) {
  constexpr std::size_t length_bytes = 8;
  if (bytes.size() <= length_bytes) return bytes;
  try {
    std::istringstream stream(bytes.substr(length_bytes));
    nlohmann::json header;
    stream >> header;
    while (stream.peek() == ' ') stream.get();
    const std::string data(std::istreambuf_iterator<char>(stream), {});
    nlohmann::json& metadata = header.at("__metadata__");
    if (metadata.at("kind") == "isokern.model") metadata["checksums"] = crc_of(data);
    metadata["header_checksum"] = header_checksum_of(header);
    const std::string text = header.dump();
    const std::uint64_t length = text.size();
    return std::string(reinterpret_cast<const char*>(&length), length_bytes) + text + data;
  } catch (const nlohmann::json::exception&) {
    return bytes;
  }
}

}  // namespace test

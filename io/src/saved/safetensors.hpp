// The header of a safetensors file: an 8-byte length, then JSON that says where each tensor lies.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "io/src/common/files.hpp"

namespace isokern::io::detail {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "safetensors files are little-endian");

/// The most bytes of JSON that are read or written.
inline constexpr std::uint64_t tensor_header_limit = 1 << 24;

struct Tensor {
  /// "F32", "F64" or "I64".
  std::string type;
  std::vector<std::int64_t> shape;
  /// From the start of the file.
  std::int64_t offset = 0;

  std::int64_t bytes() const;
};

struct TensorHeader {
  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;

  /// Places the tensors, and returns the bytes that come before them. These also record the kind of
  /// file, its version, and a checksum of all that the header says.
  std::string lay_out(const std::filesystem::path& file, const std::string& kind, int version);

  /// Refuses a file that is not whole, not of this kind, or of a later version.
  static TensorHeader read(const InputFile& file, const std::string& kind, int latest_version);
};

/// CRC-32, going on from `so_far`.
std::uint32_t checksum(const void* data, std::size_t bytes, std::uint32_t so_far = 0);

/// Eight hexadecimal digits.
std::string checksum_text(std::uint32_t sum);

}  // namespace isokern::io::detail

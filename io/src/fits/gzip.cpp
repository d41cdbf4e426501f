#include "io/src/fits/gzip.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <zlib.h>

namespace isokern::io::detail {
namespace {

constexpr int gzip_window = MAX_WBITS + 16;
constexpr unsigned zlib_step = 1 << 16;

/// Hands the stream its next input, and returns whether that is the last.
bool refill(z_stream& stream, std::string_view bytes) {
  const std::size_t left = bytes.size() - stream.total_in;
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data() + stream.total_in);
  stream.avail_in = std::min<std::size_t>(left, zlib_step);
  return left <= zlib_step;
}

}  // namespace

std::optional<std::size_t> unpacked_size(std::string_view packed, std::size_t most) {
  z_stream stream{};
  if (inflateInit2(&stream, gzip_window) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_streamp)> closer(&stream, inflateEnd);
  std::array<Bytef, 1 << 14> discarded{};
  int status = Z_OK;
  while (status == Z_OK && stream.total_out <= most) {
    refill(stream, packed);
    stream.next_out = discarded.data();
    stream.avail_out = discarded.size();
    status = inflate(&stream, Z_NO_FLUSH);
  }
  if (status != Z_STREAM_END || stream.total_out > most) return std::nullopt;
  return stream.total_out;
}

std::string gzipped(std::string_view bytes) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip_window, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_streamp)> closer(&stream, deflateEnd);
  std::string packed;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    packed.resize(stream.total_out + zlib_step);
    stream.next_out = reinterpret_cast<Bytef*>(&packed[stream.total_out]);
    stream.avail_out = zlib_step;
    status = deflate(&stream, refill(stream, bytes) ? Z_FINISH : Z_NO_FLUSH);
  }
  packed.resize(stream.total_out);
  return packed;
}

}  // namespace isokern::io::detail

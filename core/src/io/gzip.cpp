#include "core/src/io/gzip.hpp"

#include <algorithm>
#include <memory>
#include <new>
#include <zlib.h>

#include "core/src/io/files.hpp"
#include "core/src/io/large_buffer.hpp"

namespace isokern::io::detail {
namespace {

constexpr unsigned zlib_step = 1 << 20;

}  // namespace

std::string read_unpacked(const std::filesystem::path& file, std::string_view start) {
  const std::uintmax_t length = checked_length(file);
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rb"), gzclose);
  if (!stream) fail(file, "cannot be read");
  std::string bytes;
  for (int count = 1; count > 0;) {
    const std::size_t size = bytes.size();
    if (size > 0 && bytes.rfind(start, 0) != 0) return bytes;
    if (size == zlib_step && gzdirect(stream.get()) != 0) reserve_large(bytes, length + zlib_step);
    bytes.resize(size + zlib_step);
    count = gzread(stream.get(), &bytes[size], zlib_step);
    bytes.resize(size + std::max(count, 0));
  }
  int status = Z_OK;
  gzerror(stream.get(), &status);
  if (status == Z_ERRNO) fail(file, "cannot be read to its end");
  if (status != Z_OK)
    fail(file, status == Z_BUF_ERROR ? "ends inside its gzip stream" : "has a damaged gzip stream");
  return bytes;
}

std::string gzipped(std::string_view bytes) {
  constexpr int gzip_window = MAX_WBITS + 16;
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
    const std::size_t left = bytes.size() - stream.total_in;
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data() + stream.total_in);
    stream.avail_in = std::min<std::size_t>(left, zlib_step);
    status = deflate(&stream, left <= zlib_step ? Z_FINISH : Z_NO_FLUSH);
  }
  packed.resize(stream.total_out);
  return packed;
}

}  // namespace isokern::io::detail

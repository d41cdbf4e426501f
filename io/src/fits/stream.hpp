// Walks the HDUs of a FITS file, gzipped or not, and reads only what is asked for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/src/fits/header.hpp"

struct gzFile_s;

namespace isokern::io::detail {

struct Hdu {
  /// From 0.
  int number = 0;
  Cards cards;
  /// Without the padding of their last block.
  std::int64_t data_bytes = 0;
};

class FitsStream {
 public:
  explicit FitsStream(std::filesystem::path file);

  /// Passes over what is left of the latest HDU. Nothing at the end of the file.
  std::optional<Hdu> next();

  /// Whether the file is long enough to hold the latest HDU's data.
  bool may_hold(const Hdu& hdu) const;

  /// Appends so many bytes of the latest HDU's data.
  void append_data(std::string& to, std::int64_t bytes);

  /// Reads a gzipped file to its end, where its own checksum is.
  void finish();

  /// Of the data read from the latest HDU.
  std::uint32_t data_sum() const { return data_sum_; }

  /// The value of a card that must be a whole number in that range, if it has no default.
  std::int64_t integer(const Hdu& hdu, const std::string& keyword, std::int64_t least,
                       std::int64_t most, std::optional<std::int64_t> otherwise = {}) const;

  /// The values of NAXIS1, NAXIS2 and so on, each with a prefix.
  std::vector<std::int64_t> axes(const Hdu& hdu, const std::string& prefix = "") const;

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::size_t read(char* to, std::size_t bytes);

  std::filesystem::path file_;
  std::int64_t length_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
  int count_ = 0;
  std::int64_t next_header_ = 0;
  std::uint32_t data_sum_ = 0;
};

/// The ones' complement sum of big-endian words, going on from `so_far`.
std::uint32_t fits_checksum(std::string_view bytes, std::uint32_t so_far = 0);

}  // namespace isokern::io::detail

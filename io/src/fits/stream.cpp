#include "io/src/fits/stream.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <zlib.h>

#include "io/src/common/files.hpp"

namespace isokern::io::detail {
namespace {

/// Whole numbers up to here are exact as doubles.
constexpr std::int64_t fits_size_limit = std::int64_t{1} << 53;

}  // namespace

FitsStream::FitsStream(std::filesystem::path file)
    : file_(std::move(file)),
      length_(static_cast<std::int64_t>(checked_length(file_))),
      stream_(gzopen(file_.c_str(), "rbe"), gzclose) {
  if (!stream_) fail("cannot be read");
  if (length_ == 0) fail("is empty");
}

std::optional<Hdu> FitsStream::next() {
  constexpr std::size_t header_limit = 1 << 24;
  gzseek(stream_.get(), next_header_, SEEK_SET);
  Hdu hdu{count_, {}};
  for (std::string card(fits_card, ' ');; hdu.cards.push_back(card)) {
    const std::size_t count = read(card.data(), fits_card);
    next_header_ += fits_card;
    if (hdu.cards.empty() && card.rfind(count_ == 0 ? "SIMPLE  =" : "XTENSION=", 0) != 0) {
      if (count_ == 0) fail("is not a FITS file, nor an .npy file");
      return std::nullopt;
    }
    if (count < fits_card) fail("is not valid FITS: it ends inside a header");
    if (hdu.cards.size() * fits_card > header_limit)
      fail("has a header of over 16 MiB, which is the limit");
    std::replace(card.begin(), card.end(), '\0', ' ');
    if (keyword_of(card) == "END") break;
  }
  std::vector<std::int64_t> lengths = axes(hdu);
  // Random groups say so with a first axis of 0.
  if (count_ == 0 && text_in(hdu.cards, "GROUPS") == "T" && !lengths.empty() && lengths[0] == 0)
    lengths[0] = 1;
  double values = lengths.empty() ? 0 : 1;
  for (const std::int64_t length : lengths) values *= static_cast<double>(length);
  const auto real = [&](const char* keyword, std::int64_t least,
                        std::optional<std::int64_t> otherwise) {
    return static_cast<double>(integer(hdu, keyword, least, fits_size_limit, otherwise));
  };
  const double bytes = std::abs(real("BITPIX", -64, {})) / 8 * real("GCOUNT", 0, 1) *
                       (real("PCOUNT", 0, 0) + values);
  hdu.data_bytes = static_cast<std::int64_t>(std::fmin(bytes, fits_size_limit));

  constexpr auto block = static_cast<std::int64_t>(fits_block);
  next_header_ = (next_header_ + block - 1) / block * block;
  gzseek(stream_.get(), next_header_, SEEK_SET);
  next_header_ += (hdu.data_bytes + block - 1) / block * block;
  ++count_;
  data_sum_ = 0;
  return hdu;
}

bool FitsStream::may_hold(const Hdu& hdu) const {
  constexpr std::int64_t best_packing = 1032;
  return gztell(stream_.get()) + hdu.data_bytes <=
         length_ * (gzdirect(stream_.get()) != 0 ? 1 : best_packing);
}

void FitsStream::append_data(std::string& to, std::int64_t bytes) {
  for (std::int64_t left = bytes; left > 0;) {
    const std::size_t count = std::min<std::int64_t>(left, 1 << 24);
    to.resize(to.size() + count);
    char* const start = &to[to.size() - count];
    if (read(start, count) < count)
      fail("ends inside the data of HDU " + std::to_string(count_ - 1));
    data_sum_ = fits_checksum({start, count}, data_sum_);
    left -= static_cast<std::int64_t>(count);
  }
}

void FitsStream::finish() {
  if (gzdirect(stream_.get()) != 0) return;
  for (std::string rest(1 << 16, '\0'); read(rest.data(), rest.size()) > 0;) {
  }
}

std::size_t FitsStream::read(char* to, std::size_t bytes) {
  const int count = gzread(stream_.get(), to, bytes);
  int status = Z_OK;
  gzerror(stream_.get(), &status);
  if (status == Z_ERRNO) fail("cannot be read to its end");
  if (status != Z_OK)
    fail(status == Z_BUF_ERROR ? "ends inside its gzip stream" : "has a damaged gzip stream");
  return count;
}

std::int64_t FitsStream::integer(const Hdu& hdu, const std::string& keyword, std::int64_t least,
                                 std::int64_t most, std::optional<std::int64_t> otherwise) const {
  if (otherwise && text_in(hdu.cards, keyword).empty()) return *otherwise;
  const double value = number_in(hdu.cards, keyword).value_or(NAN);
  if (value >= static_cast<double>(least) && value <= static_cast<double>(most) &&
      value == std::floor(value))
    return static_cast<std::int64_t>(value);
  fail("is not valid FITS: HDU " + std::to_string(hdu.number) + " has no possible " + keyword);
}

std::vector<std::int64_t> FitsStream::axes(const Hdu& hdu, const std::string& prefix) const {
  constexpr int most_axes = 99;
  std::vector<std::int64_t> lengths(integer(hdu, prefix + "NAXIS", 0, most_axes));
  for (std::size_t axis = 0; axis < lengths.size(); ++axis)
    lengths[axis] = integer(hdu, prefix + "NAXIS" + std::to_string(axis + 1), 0, fits_size_limit);
  return lengths;
}

void FitsStream::fail(const std::string& cause) const { detail::fail(file_, cause); }

std::uint32_t fits_checksum(std::string_view bytes, std::uint32_t so_far) {
  constexpr std::size_t word_bytes = sizeof(std::uint32_t);
  const auto word_at = [&](std::size_t at, std::size_t count) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data() + at, count);
    return __builtin_bswap32(word);
  };
  const std::size_t whole = bytes.size() / word_bytes * word_bytes;
  std::uint64_t sum = std::uint64_t{so_far} + word_at(whole, bytes.size() - whole);
  for (std::size_t at = 0; at < whole; at += word_bytes) sum += word_at(at, word_bytes);
  while (sum > UINT32_MAX) sum = (sum & UINT32_MAX) + (sum >> 32);
  return static_cast<std::uint32_t>(sum);
}

}  // namespace isokern::io::detail

// Images in FITS and .npy files. Any fault is an isokern::Error that names the file and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "isokern/error.hpp"
#include "isokern/io/host_array.hpp"

namespace isokern::io {

/// What a FITS file says about an image besides its pixels. It is empty for an .npy file.
struct FitsHeader {
  /// The cards that still hold for a result on the same grid, such as the WCS.
  std::vector<std::string> cards{};
  /// NAXIS1, NAXIS2 and so on, with any extra axes of length 1.
  std::vector<std::int64_t> axes{};

  void remove(const std::string& keyword);
  /// Takes as many cards as the text needs.
  void add_history(const std::string& text);
};

struct Image {
  /// Real values, rows x columns, row-major. A FITS file's rows run along NAXIS1.
  HostArray pixels;
  FitsHeader header{};
};

/// The extension tells the format: .npy, or .fits, .fit, .fts or .img, perhaps followed by .gz or
/// .fz. Without `hdu`, which counts from 0, a FITS file gives its first image.
Image read_image(const std::filesystem::path& file, std::optional<int> hdu = {});

/// Replaces `file` in one step. FITS holds doubles unless given floats; .gz gzips it.
void write_image(const std::filesystem::path& file, const Image& image);

namespace detail {
/// Throws if write_image would refuse this name, so that a caller can find out before the work.
void check_image_name(const std::filesystem::path& file);
}  // namespace detail

}  // namespace isokern::io

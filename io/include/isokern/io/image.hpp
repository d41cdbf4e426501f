// Images in FITS and .npy files. Any fault is an isokern::Error that names the file and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "isokern/error.hpp"
#include "isokern/io/destination.hpp"
#include "isokern/io/host_array.hpp"

namespace isokern::io {

/// What a FITS file says about an image besides its pixels. It is empty for an .npy file.
struct FitsHeader {
  /// The cards that still hold for a result on the same grid, such as the WCS.
  std::vector<std::string> cards{};
  /// NAXIS1, NAXIS2 and so on, with any extra axes of length 1.
  std::vector<std::int64_t> axes{};
  /// The bytes of the HDUs that the WCS refers to, such as tables of distortions.
  std::string wcs_tables{};

  /// Without its quotes and comment. Empty if there is no such card.
  std::string text(const std::string& keyword) const;
  /// A text is cut to the 68 letters that a card holds, and any but ASCII become '?'.
  void set_text(const std::string& keyword, const std::string& value);
  void remove(const std::string& keyword);
  /// The text of all HISTORY cards, run together.
  std::string history() const;
  /// Takes as many cards as the text needs.
  void add_history(const std::string& text);
};

struct Image {
  /// Real values, rows x columns, row-major. A FITS file's rows run along NAXIS1.
  HostArray pixels;
  FitsHeader header{};
};

/// Whether to refuse FITS data that do not match their DATASUM card.
enum class Checksum { verify, ignore };

/// The first bytes tell the format: .npy, or FITS, perhaps gzipped or tile-compressed. Without
/// `hdu`, which counts from 0, a FITS file gives its first image.
Image read_image(const std::filesystem::path& file, std::optional<int> hdu = {},
                 Checksum checksum = Checksum::verify);

/// Replaces `file` in one step. The extension tells the format: .npy, or .fits, .fit, .fts or .img.
/// FITS holds doubles unless given floats. It is gzipped if .gz follows, or as .ftz.
void write_image(const Destination& file, const Image& image);

/// How the world coordinates of two images of one shape differ, if both have some and they do.
/// Their corners may lie a tenth of a pixel apart. Distortions are not compared.
std::optional<std::string> wcs_difference(const Image& first, const Image& second);

/// The side of a square with a pixel's area on the sky, if the header has sky coordinates.
std::optional<double> pixel_degrees(const Image& image);

/// Throws if write_image would refuse this name, so that a caller can find out before the work.
void check_image_name(const std::filesystem::path& file);

}  // namespace isokern::io

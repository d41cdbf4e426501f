#include "isokern/io/image.hpp"

#include "core/src/io/files.hpp"
#include "core/src/io/fits.hpp"
#include "core/src/io/shapes.hpp"
#include "isokern/config.hpp"
#include "isokern/detail/text.hpp"
#include "isokern/io/npy.hpp"

namespace isokern::io {
namespace {

enum class ImageFormat { npy, fits, gzipped_fits, tiled_fits };

ImageFormat format_of(const std::filesystem::path& file) {
  const std::string last = detail::extension_of(file);
  if (last == ".npy") return ImageFormat::npy;
  const bool is_packed = last == ".gz" || last == ".fz";
  const std::string kind = is_packed ? detail::extension_of(file.stem()) : last;
  if (kind != ".fits" && kind != ".fit" && kind != ".fts" && kind != ".img" && last != ".fz") {
    detail::fail(file, "has an unknown extension; expected .fits, .fits.gz or .npy");
  }
  if (!ISOKERN_HAS_FITS) detail::fail(file, "is FITS, and this build was made without CFITSIO");
  return !is_packed      ? ImageFormat::fits
         : last == ".gz" ? ImageFormat::gzipped_fits
                         : ImageFormat::tiled_fits;
}

void check_is_image(const std::filesystem::path& file, const HostArray& pixels) {
  if (pixels.shape.size() != 2) {
    detail::fail(file,
                 std::string(pixels.shape.size() == 3 ? "holds a cube of shape " : "has shape ") +
                     isokern::detail::shape_text(pixels.shape) +
                     "; expected an image of rows x columns");
  }
}

}  // namespace

Image read_image(const std::filesystem::path& file, std::optional<int> hdu) {
  if (format_of(file) != ImageFormat::npy) {
    if constexpr (ISOKERN_HAS_FITS) return detail::read_fits(file, hdu);
  }
  if (hdu) detail::fail(file, "has no HDUs; only FITS files do");
  HostArray pixels = read_npy(file);
  check_is_image(file, pixels);
  if (pixels.stored_type.rfind("complex", 0) == 0)
    detail::fail(file, "holds complex numbers; expected real ones");
  return {in_row_major_order(std::move(pixels))};
}

void detail::check_image_name(const std::filesystem::path& file) {
  if (format_of(file) == ImageFormat::tiled_fits) {
    detail::fail(file, "cannot be written with tile compression; expected .fits or .fits.gz");
  }
}

void write_image(const std::filesystem::path& file, const Image& image) {
  detail::check_image_name(file);
  const HostArray& pixels = image.pixels;
  check_is_image(file, pixels);
  if (format_of(file) == ImageFormat::npy) return write_npy(file, pixels);
  if (pixels.is_column_major || !detail::fills_its_shape(pixels)) {
    detail::fail(file, "cannot be written: expected the row-major values of " +
                           isokern::detail::shape_text(pixels.shape) + " pixels");
  }
  if constexpr (ISOKERN_HAS_FITS)
    detail::write_fits(file, image, format_of(file) == ImageFormat::gzipped_fits);
}

}  // namespace isokern::io

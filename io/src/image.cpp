#include "isokern/io/image.hpp"

#include "io/src/common/files.hpp"
#include "io/src/common/shapes.hpp"
#include "io/src/fits/fits.hpp"
#include "isokern/config.hpp"
#include "isokern/io/npy.hpp"
#include "isokern/text.hpp"

namespace isokern::io {
namespace {

enum class ImageFormat { npy, fits, gzipped_fits };

ImageFormat format_to_write(const std::filesystem::path& file) {
  const std::string last = detail::extension_of(file);
  if (last == ".npy") return ImageFormat::npy;
  if (last == ".fz")
    detail::fail(file, "cannot be written with tile compression; expected .fits or .fits.gz");
  const std::string kind = last == ".gz" ? detail::extension_of(file.stem()) : last;
  if (kind != ".fits" && kind != ".fit" && kind != ".fts" && kind != ".img" && last != ".ftz") {
    detail::fail(file, "has an unknown extension; expected .fits, .fits.gz or .npy");
  }
  if (!ISOKERN_HAS_FITS) detail::fail(file, "is FITS, and this build was made without CFITSIO");
  return last == ".gz" || last == ".ftz" ? ImageFormat::gzipped_fits : ImageFormat::fits;
}

/// An .npz archive too, which read_npy refuses by name.
bool is_from_numpy(const std::filesystem::path& file) {
  const detail::InputFile input(file);
  return input.starts_with("\x93N") || input.starts_with("PK");
}

void check_is_image(const std::filesystem::path& file, const HostArray& pixels) {
  if (pixels.shape.size() != 2) {
    detail::fail(file,
                 std::string(pixels.shape.size() == 3 ? "holds a cube of shape " : "has shape ") +
                     shape_text(pixels.shape) + "; expected an image of rows x columns");
  }
}

}  // namespace

Image read_image(const std::filesystem::path& file, std::optional<int> hdu,
                 [[maybe_unused]] Checksum checksum) {
  if (!is_from_numpy(file)) {
    if constexpr (ISOKERN_HAS_FITS) return detail::read_fits(file, hdu, checksum);
    detail::fail(file, "is not an .npy file, and this build was made without CFITSIO");
  }
  if (hdu) detail::fail(file, "has no HDUs; only FITS files do");
  HostArray pixels = read_npy(file);
  check_is_image(file, pixels);
  if (pixels.stored_type.rfind("complex", 0) == 0)
    detail::fail(file, "holds complex numbers; expected real ones");
  return {in_row_major_order(std::move(pixels))};
}

void check_image_name(const std::filesystem::path& file) { format_to_write(file); }

void write_image(const Destination& file, const Image& image) {
  const ImageFormat format = format_to_write(file.path());
  const HostArray& pixels = image.pixels;
  check_is_image(file.path(), pixels);
  if (format == ImageFormat::npy) return write_npy(file, pixels);
  if (pixels.is_column_major || !detail::fills_its_shape(pixels)) {
    detail::fail(file.path(), "cannot be written: expected the row-major values of " +
                                  shape_text(pixels.shape) + " pixels");
  }
  if constexpr (ISOKERN_HAS_FITS)
    detail::write_fits(file, image, format == ImageFormat::gzipped_fits);
}

}  // namespace isokern::io

#include "io/src/png/png.hpp"

#include "io/src/common/files.hpp"
#include "isokern/config.hpp"
#include "isokern/io/preview.hpp"

#if ISOKERN_HAS_PNG
#include <png.h>
#endif

namespace isokern::io {

void detail::write_png([[maybe_unused]] const Destination& file,
                       [[maybe_unused]] const std::vector<Colour>& picture,
                       [[maybe_unused]] std::int64_t width) {
#if ISOKERN_HAS_PNG
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.format = PNG_FORMAT_RGB;
  png.width = width;
  png.height = picture.size() / width;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, picture.data(), 0, nullptr) == 0) {
    detail::fail(file.path(), std::string("cannot be written: ") + png.message);
  }
  detail::replace_file(file, {std::string_view(bytes.data(), size)});
#endif
}

void check_preview_name(const std::filesystem::path& file) {
  if (detail::extension_of(file) != ".png")
    detail::fail(file, "has an unknown extension; expected .png");
  if (!ISOKERN_HAS_PNG) detail::fail(file, "cannot be written: this build was made without libpng");
}

}  // namespace isokern::io

#include "tests/support/data.hpp"

#include <cstdlib>

#include "isokern/io/image.hpp"
#include "isokern/io/npy.hpp"

namespace test {

namespace fs = std::filesystem;

fs::path data_file(const std::string& name) {
  const char* folder = std::getenv("ISOKERN_TEST_DATA");
  return fs::path(folder != nullptr && *folder != '\0' ? folder : "ISOKERN_TEST_DATA is not set") /
         name;
}

bool has_data() { return fs::is_directory(data_file("golden")); }

reference::Grid read_grid(const fs::path& file) {
  namespace io = isokern::io;
  const io::HostArray array = file.extension() == ".npy"
                                  ? io::in_row_major_order(io::read_npy(file))
                                  : io::read_image(file).pixels;
  reference::Grid grid(array.shape.at(0), array.shape.size() > 1 ? array.shape[1] : 1);
  grid.values = io::real_values<double>(array);
  return grid;
}

reference::Grid golden(const std::string& name) {
  return read_grid(data_file("golden/" + name + ".npy"));
}

}  // namespace test

#include "tests/support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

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

std::string read_bytes(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

void write_bytes(const fs::path& file, const std::string& bytes) {
  std::ofstream(file, std::ios::binary) << bytes;
}

std::string from_hex(const std::string& digits) {
  std::string bytes;
  for (std::size_t at = 0; at < digits.size(); at += 2)
    bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
  return bytes;
}

ScratchFolder::ScratchFolder() {
  std::string name = fs::temp_directory_path() / "isokern-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a scratch folder");
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::ptrdiff_t ScratchFolder::file_count() const {
  return std::distance(fs::directory_iterator(path_), {});
}

}  // namespace test

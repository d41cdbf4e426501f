#include "core/src/io/files.hpp"

#include <cerrno>
#include <fcntl.h>
#include <system_error>
#include <unistd.h>

#include "isokern/error.hpp"

namespace isokern::io::detail {
namespace {

namespace fs = std::filesystem;

/// Removes itself unless it is committed.
class TemporaryFile {
 public:
  TemporaryFile(fs::path given, fs::path target)
      : given_(std::move(given)), target_(std::move(target)) {
    constexpr int mode_before_umask = 0666;
    for (int attempt = 0; descriptor_ < 0; ++attempt) {
      path_ = target_.parent_path() /
              (".isokern-" + std::to_string(getpid()) + "-" + std::to_string(attempt));
      descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode_before_umask);
      check(descriptor_ >= 0 || errno == EEXIST);
    }
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  ~TemporaryFile() {
    close(descriptor_);
    if (!path_.empty()) unlink(path_.c_str());
  }

  void append(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
      check(written >= 0 || errno == EINTR);
      if (written > 0) bytes.remove_prefix(written);
    }
  }

  void commit(const fs::file_status& old) {
    std::error_code ignored;
    if (fs::exists(old)) fs::permissions(path_, old.permissions(), ignored);
    check(fsync(descriptor_) == 0);
    check(rename(path_.c_str(), target_.c_str()) == 0);
    path_.clear();
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) fail(given_, "cannot be written: " + std::generic_category().message(errno));
  }

  fs::path given_;
  fs::path target_;
  fs::path path_;
  int descriptor_ = -1;
};

}  // namespace

void fail(const fs::path& file, const std::string& cause) {
  throw Error(file.string() + ": " + cause);
}

std::string extension_of(const fs::path& file) {
  std::string extension = file.extension();
  for (char& c : extension) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return extension;
}

std::uintmax_t checked_length(const fs::path& file) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (!error && !fs::is_regular_file(status)) {
    fail(file, fs::is_directory(status) ? "is a folder; expected a file" : "is not a regular file");
  }
  const std::uintmax_t length = fs::file_size(file, error);
  if (error || access(file.c_str(), R_OK) != 0) {
    fail(file,
         "cannot be read: " + (error ? error.message() : std::generic_category().message(errno)));
  }
  return length;
}

void replace_file(const fs::path& file, std::initializer_list<std::string_view> pieces) {
  std::error_code error;
  const fs::file_status old = fs::status(file, error);
  if (fs::exists(old) && !fs::is_regular_file(old))
    fail(file, "cannot be written: it is not a regular file");
  // A link stays a link; the file that it points to is replaced.
  TemporaryFile temporary(file, fs::exists(old) ? fs::canonical(file) : file);
  for (const std::string_view piece : pieces) temporary.append(piece);
  temporary.commit(old);
}

}  // namespace isokern::io::detail

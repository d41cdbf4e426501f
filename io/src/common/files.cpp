#include "io/src/common/files.hpp"

#include <cerrno>
#include <chrono>
#include <fcntl.h>
#include <random>
#include <system_error>
#include <thread>
#include <unistd.h>

#include <sys/stat.h>
#include <sys/xattr.h>

#include "io/src/common/text.hpp"
#include "isokern/error.hpp"

namespace isokern::io {
namespace {

namespace fs = std::filesystem;

/// Empty if there is no such file. Opening it makes NFS ask its server anew.
std::string identity_of(const fs::path& file) {
  struct stat status {};
  close(open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (stat(file.c_str(), &status) != 0) return "";
  return std::to_string(status.st_ino) + " " + std::to_string(status.st_size) + " " +
         std::to_string(status.st_mtim.tv_sec) + "." + std::to_string(status.st_mtim.tv_nsec);
}

/// In a sticky folder such as /tmp, only the owner of the folder or of a file may replace it.
bool is_held_by_sticky_folder(const fs::path& file) {
  struct stat folder {};
  if (stat(file.parent_path().c_str(), &folder) != 0 || (folder.st_mode & S_ISVTX) == 0 ||
      folder.st_uid == geteuid()) {
    return false;
  }
  // This flag needs the same right: to own the file, or to be privileged.
  const int descriptor = open(file.c_str(), O_WRONLY | O_NOATIME | O_CLOEXEC);
  if (descriptor < 0) return errno == EPERM;
  close(descriptor);
  return false;
}

/// Gives the new file the owner, group, mode and access list of the old, as far as we may.
void copy_access(const fs::path& old_file, int descriptor) {
  struct stat old {};
  if (stat(old_file.c_str(), &old) != 0) return;
  const bool keeps_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                           fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
  constexpr const char* list_name = "system.posix_acl_access";
  std::string list(1 << 16, '\0');
  const ssize_t size = getxattr(old_file.c_str(), list_name, list.data(), list.size());
  if (size > 0) {
    fsetxattr(descriptor, list_name, list.data(), size, 0);
  } else {
    fremovexattr(descriptor, list_name);
  }
  // Another group must not gain what only the old one had.
  const mode_t lost = keeps_group ? 0 : S_IRWXG & ~((old.st_mode & S_IRWXO) << 3);
  fchmod(descriptor, old.st_mode & ACCESSPERMS & ~lost);
}

/// Keeps other programs from replacing a file for the moment between a look at it and a rename.
/// Making a folder is atomic even where locks are not.
class Claim {
 public:
  explicit Claim(const fs::path& file)
      : folder_(file.parent_path() /
                (".isokern-claim-" + std::to_string(std::hash<std::string>()(file.filename())))) {
    constexpr int most_tries = 500;
    for (int tries = 1; mkdir(folder_.c_str(), 0) != 0; ++tries) {
      if (errno != EEXIST)
        detail::fail(file, "cannot be written: " + std::generic_category().message(errno));
      if (tries == most_tries)
        detail::fail(
            file, "is being replaced by another program; if none runs, remove " + folder_.string());
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { rmdir(folder_.c_str()); }

 private:
  fs::path folder_;
};

}  // namespace

Destination Destination::unless_changed(const fs::path& file) {
  Destination destination(file);
  destination.noted_ = identity_of(file);
  return destination;
}

bool Destination::has_changed() const { return noted_ && *noted_ != identity_of(path_); }

fs::path Destination::target() const {
  constexpr int most_links = 40;
  std::error_code is_no_link;
  fs::path target = fs::absolute(path_, is_no_link);
  for (int links = 0; links <= most_links; ++links) {
    const fs::path next = fs::read_symlink(target, is_no_link);
    if (is_no_link) return target;
    target = target.parent_path() / next;
  }
  detail::fail(path_, "is a loop of links");
}

void Destination::check_is_writable() const {
  const auto require = [&](bool holds, const std::string& fault) {
    if (!holds) detail::fail(path_, "cannot be written: " + fault);
  };
  const fs::path target = this->target();
  std::error_code is_missing;
  if (const fs::file_status old = fs::status(path_, is_missing); fs::exists(old)) {
    require(!fs::is_directory(old), "it is a folder");
    require(fs::is_regular_file(old), "it is not a regular file");
    // The link of an open file that was deleted leads to a name that is not that file's.
    require(fs::equivalent(path_, target, is_missing), "it has no name in any folder");
    // Renaming would replace a file that its owner has protected.
    require(access(path_.c_str(), W_OK) == 0, "it is read-only");
    require(!is_held_by_sticky_folder(target), "it belongs to another user, in a sticky folder");
  }
  if (access((target.parent_path() / ".").c_str(), W_OK) == 0) return;
  require(errno != ENOENT && errno != ENOTDIR, "its folder does not exist");
  detail::fail(path_, "cannot be written: its folder is read-only");
}

}  // namespace isokern::io

namespace isokern::io::detail {

void fail(const fs::path& file, const std::string& cause) {
  throw Error(ErrorKind::file, printable(file.string() + ": " + cause));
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

InputFile::InputFile(fs::path file)
    : path_(std::move(file)),
      length_(static_cast<std::int64_t>(checked_length(path_))),
      descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail("cannot be read: " + std::generic_category().message(errno));
}

InputFile::~InputFile() { close(descriptor_); }

bool InputFile::starts_with(std::string_view bytes) const {
  std::string start(std::min<std::size_t>(length_, bytes.size()), '\0');
  read(0, start.data(), start.size());
  return start == bytes;
}

void InputFile::read(std::int64_t offset, void* to, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = pread(descriptor_, static_cast<char*>(to) + done, bytes - done,
                                offset + static_cast<off_t>(done));
    if (count == 0 || (count < 0 && errno != EINTR)) fail("cannot be read to its end");
    if (count > 0) done += count;
  }
}

OutputFile::OutputFile(Destination file) : given_(std::move(file)), target_(given_.target()) {
  given_.check_is_writable();
  path_ = target_.parent_path() / (".isokern-" + std::to_string(std::random_device()()));
  constexpr int mode_before_umask = 0666;
  descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, mode_before_umask);
  check(descriptor_ >= 0);
  copy_access(target_, descriptor_);
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!path_.empty()) unlink(path_.c_str());
}

void OutputFile::write(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    check(written >= 0 || errno == EINTR);
    if (written <= 0) continue;
    bytes.remove_prefix(written);
    offset += written;
  }
}

void OutputFile::commit() {
  check(fsync(descriptor_) == 0);
  {
    std::optional<Claim> claim;
    if (given_.is_guarded()) claim.emplace(target_);
    if (given_.has_changed())
      fail(given_.path(), "was written by another program meanwhile, and is left as that made it");
    check(rename(path_.c_str(), target_.c_str()) == 0);
    path_.clear();
  }
  // The new name is safe from a power cut only once its folder is on the disk too.
  const int folder = open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  const bool is_synced = fsync(folder) == 0 || errno == EINVAL;
  close(folder);
  check(is_synced);
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded)
    fail(given_.path(), "cannot be written: " + std::generic_category().message(errno));
}

void replace_file(const Destination& file, std::initializer_list<std::string_view> pieces) {
  OutputFile output(file);
  std::int64_t offset = 0;
  for (const std::string_view piece : pieces) {
    output.write(offset, piece);
    offset += static_cast<std::int64_t>(piece.size());
  }
  output.commit();
}

}  // namespace isokern::io::detail

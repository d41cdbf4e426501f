#include "cli/support/file_lock.hpp"

#include <cerrno>
#include <fcntl.h>
#include <unistd.h>

#include <sys/stat.h>

#include "isokern/error.hpp"

namespace isokern::cli {
namespace {

bool was_replaced(int descriptor, const std::string& file) {
  struct stat held {};
  struct stat named {};
  return fstat(descriptor, &held) == 0 && stat(file.c_str(), &named) == 0 &&
         (held.st_dev != named.st_dev || held.st_ino != named.st_ino);
}

}  // namespace

FileLock::FileLock(const std::string& file, IfTaken if_taken) {
  // flock() would wait for ever under a user's own flock command.
  struct flock whole_file {};
  whole_file.l_type = F_WRLCK;
  whole_file.l_whence = SEEK_SET;
  const int request = if_taken == IfTaken::wait ? F_OFD_SETLKW : F_OFD_SETLK;
  // The run that we waited for has put a new file in the old one's place, so that is locked next.
  while ((descriptor_ = open(file.c_str(), O_RDWR | O_CLOEXEC)) >= 0) {
    const int fault = fcntl(descriptor_, request, &whole_file) == 0 ? 0 : errno;
    const bool is_taken = fault == EAGAIN || fault == EACCES;
    if (fault == 0 ? !was_replaced(descriptor_, file) : fault != EINTR && !is_taken) return;
    close(descriptor_);
    if (is_taken) throw Error(file + ": is being updated by another run; expected one at a time");
  }
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace isokern::cli

#pragma once

#include <string>

namespace isokern::cli {

/// Waits until no other run of the program is updating a file, and keeps the others waiting. It
/// does nothing if there is no such file yet, or its file system has no locks.
class FileLock {
 public:
  explicit FileLock(const std::string& file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_ = -1;
};

}  // namespace isokern::cli

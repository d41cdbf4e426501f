#pragma once

#include <string>

namespace isokern::cli {

/// Keeps other runs of the program from updating a file. It does nothing if there is no such file
/// yet, or its file system has no locks; there io::Destination refuses the later of two updates.
class FileLock {
 public:
  enum class IfTaken { wait, refuse };

  FileLock(const std::string& file, IfTaken if_taken);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_ = -1;
};

}  // namespace isokern::cli

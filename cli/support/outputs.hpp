#pragma once

#include <map>
#include <string>
#include <vector>

#include "isokern/io/destination.hpp"

namespace isokern::cli {

/// What a command may do to a file that has the name of an output.
enum class Existing {
  refuse,
  overwrite,
  update,  ///< Replace it with more of the same, unless another program has done so first.
};

inline Existing overwrite_if(bool is_asked) {
  return is_asked ? Existing::overwrite : Existing::refuse;
}

/// The files that a command will write. Faults in their names are found before the work starts,
/// so that a bad call writes no file. An empty name stands for a file that was not asked for.
class Outputs {
 public:
  Outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs,
          Existing existing);

  const io::Destination& operator[](const std::string& name) const { return by_name_.at(name); }

 private:
  std::map<std::string, io::Destination> by_name_;
};

/// Refuses to replace a file that is no saved index or model, as when a name was left out by
/// mistake.
void check_is_replaceable(const std::string& output, const std::string& kind);

}  // namespace isokern::cli

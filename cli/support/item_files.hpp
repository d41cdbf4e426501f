// The .npy files that give the items of `index` or the queries of `search`.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "isokern/io/host_array.hpp"
#include "isokern/io/index_file.hpp"

namespace isokern::cli {

struct ItemFiles {
  std::string mean;
  std::string variance;
  std::string a;
  std::string b;
  std::string log_weight;
  std::string vectors;
  std::string ids;

  const std::string& centres() const {
    return !vectors.empty() ? vectors : mean.empty() ? b : mean;
  }
  const std::string& spreads() const { return mean.empty() ? a : variance; }

  /// For in_terms_of.
  std::map<std::string, std::string> names() const;
};

/// Refuses vectors for an index of Gaussians, and the reverse.
void check_kind(const ItemFiles& files, const std::string& database, const io::IndexShape& shape);

/// Rows x dimension; a vector is one row.
io::HostArray read_centres(const ItemFiles& files);

/// `dimension` is the index's. Vectors come as centres.
template <class T>
HostGaussians<T> read_items(const ItemFiles& files, io::HostArray centres, std::int64_t dimension);

}  // namespace isokern::cli

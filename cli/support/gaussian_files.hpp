// The .npy files that give the items of `index` or the queries of `search`.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "isokern/io/host_array.hpp"
#include "isokern/search_options.hpp"

namespace isokern::cli {

struct GaussianFiles {
  std::string mean;
  std::string variance;
  std::string a;
  std::string b;
  std::string log_weight;

  const std::string& centres() const { return mean.empty() ? b : mean; }
  const std::string& spreads() const { return mean.empty() ? a : variance; }

  /// For in_terms_of.
  std::map<std::string, std::string> names() const;
};

/// Rows x dimension; a vector is one row.
io::HostArray read_centres(const GaussianFiles& files);

/// `dimension` is the index's.
template <class T>
HostGaussians<T> read_gaussians(const GaussianFiles& files, io::HostArray centres,
                                std::int64_t dimension);

}  // namespace isokern::cli

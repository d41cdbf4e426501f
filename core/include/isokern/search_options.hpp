// The parts of the search interface that need no Kokkos.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace isokern {

/// Larger is better. With s = v_q + v, t = s - v_q v, d dimensions and an item's log weight w:
enum class Score {
  overlap,      ///< w - |m_q - m|^2 / 2s - (d/2) ln 2 pi s
  codec,        ///< overlap - (d/2) ln 2 pi
  posterior,    ///< w - (d/2) ln t - (|m_q - m|^2 - v |m_q|^2 - v_q |m|^2) / 2t; -inf where t <= 0
  wasserstein,  ///< w - |m_q - m|^2 - d (sqrt v_q - sqrt v)^2
  kl,           ///< w - KL(query || item)
  reverse_kl,   ///< w - KL(item || query)
};

/// For plain vectors.
enum class Metric {
  inner_product,  ///< Larger is better.
  cosine,         ///< Larger is better. No vector may be zero.
  l2,             ///< The squared distance; smaller is better.
};

/// Moments are a mean and a variance. Natural parameters are b = mean / variance, and a = -1 / 2
/// variance. Either way a Gaussian has a "centre", its mean or b, and a "spread", its variance or
/// a.
enum class Form { moments, natural };

/// One variance for each Gaussian, or one for each of its dimensions.
enum class Variances { isotropic, diagonal };

struct GaussianIndexOptions {
  Variances variances = Variances::isotropic;
  /// The most workspace that a search takes. Less makes for more and smaller steps.
  std::size_t workspace_limit = std::size_t{1} << 30;
};

struct VectorIndexOptions {
  Metric metric = Metric::l2;
  /// As for a GaussianIndex.
  std::size_t workspace_limit = std::size_t{1} << 30;
};

/// Gaussians in host memory, one row after another.
template <class T>
struct HostGaussians {
  std::vector<T> centres;
  std::vector<T> spreads;
  /// All are 0 if this is empty.
  std::vector<T> log_weights{};
  Variances variances = Variances::isotropic;
  Form form = Form::moments;
  /// If this is empty, the index counts them out.
  std::vector<std::int64_t> ids{};
};

/// Vectors in host memory, one row after another.
template <class T>
struct HostVectors {
  std::vector<T> values;
  /// If this is empty, the index counts them out.
  std::vector<std::int64_t> ids{};
};

/// A list for each query, best first. That of query q runs from offsets[q] up to offsets[q + 1].
template <class T>
struct Matches {
  std::vector<std::int64_t> offsets;
  std::vector<T> scores;
  std::vector<std::int64_t> ids;
};

}  // namespace isokern

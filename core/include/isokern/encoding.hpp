// How a network turns the columns of a table into its inputs. This needs no Kokkos.
#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

namespace isokern {

/// One input, made from a column's value x. A missing number counts as 0, so centre the columns.
/// Categories are numbered from 0.
struct Feature {
  enum class Kind {
    squashed,  ///< x / sqrt(1 + x^2 / 9), which tames outliers.
    ramp,      ///< Rises from 0 at `low` to 1 at `high`.
    category,  ///< 1 if x is `low`, and else 0.
    missing,   ///< 1 if x is NaN, and else 0.
  };

  Kind kind = Kind::squashed;
  int column = 0;
  float low = 0;
  float high = 1;
  /// What is taken off the result.
  float mean = 0;

  bool operator==(const Feature& other) const {
    return std::tie(kind, column, low, high, mean) ==
           std::tie(other.kind, other.column, other.low, other.high, other.mean);
  }
};

/// Learned inputs for each of a column's many categories. Any other value gives zeros.
struct Embedding {
  static constexpr int width = 16;

  int column = 0;
  int categories = 0;

  bool operator==(const Embedding& other) const {
    return column == other.column && categories == other.categories;
  }
};

/// The inputs are those of the embeddings, and then the features, each times a learned factor. They
/// are made for a batch at a time.
struct Encoding {
  /// Those of the table. With 0 there is no encoding, and the columns are the inputs.
  int columns = 0;
  std::vector<Embedding> embeddings{};
  std::vector<Feature> features{};

  std::int64_t inputs() const {
    return static_cast<std::int64_t>(Embedding::width * embeddings.size() + features.size());
  }
  std::int64_t embedded_categories() const {
    std::int64_t count = 0;
    for (const Embedding& embedding : embeddings) count += embedding.categories;
    return count;
  }
  bool operator==(const Encoding& other) const {
    return columns == other.columns && embeddings == other.embeddings && features == other.features;
  }
};

}  // namespace isokern

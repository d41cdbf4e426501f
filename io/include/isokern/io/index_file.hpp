// Saved indexes, a block of rows at a time. This needs no Kokkos; isokern/io/index.hpp builds on
// it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

#include "isokern/error.hpp"
#include "isokern/io/destination.hpp"
#include "isokern/search_options.hpp"

namespace isokern::io {

struct IndexShape {
  std::int64_t size = 0;
  std::int64_t dimension = 0;
  Variances variances = Variances::isotropic;
};

class IndexReader {
 public:
  /// Reads and checks the header.
  explicit IndexReader(const std::filesystem::path& file);
  IndexReader(IndexReader&&) noexcept;
  IndexReader& operator=(IndexReader&&) noexcept;
  ~IndexReader();

  const IndexShape& shape() const;
  bool holds_doubles() const;
  /// The same for files with the same contents, and almost surely not for others.
  std::uint64_t fingerprint() const;

  /// Calls take(items) for `count` rows from `first` on, in order. It reads and verifies only the
  /// blocks that hold those. T must be the file's type.
  template <class T>
  void read(std::int64_t first, std::int64_t count,
            const std::function<void(const HostGaussians<T>&)>& take) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

namespace detail {
/// Asks give(first, count) for the means, variances and log weights of each block in turn, and
/// replaces the file in one step.
template <class T>
void write_index(const Destination& destination, const IndexShape& shape,
                 const std::function<HostGaussians<T>(std::int64_t, std::int64_t)>& give);
}  // namespace detail

}  // namespace isokern::io

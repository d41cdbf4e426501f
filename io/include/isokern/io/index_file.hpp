// Saved indexes, a block of rows at a time. This needs no Kokkos; isokern/io/index.hpp builds on
// it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "isokern/error.hpp"
#include "isokern/io/destination.hpp"
#include "isokern/progress.hpp"
#include "isokern/search_options.hpp"

namespace isokern::io {

struct IndexShape {
  std::int64_t size = 0;
  std::int64_t dimension = 0;
  Variances variances = Variances::isotropic;
  /// Only an index of plain vectors has one.
  std::optional<Metric> metric{};
  /// As the index's calls of these names.
  bool has_own_ids = false;
  std::int64_t next_id = size;
};

/// One of so many equal parts of a file's items, counted from 0.
struct Part {
  int index = 0;
  int count = 1;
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
  /// blocks that hold those. T must be the file's type. Vectors come as centres.
  template <class T>
  void read(std::int64_t first, std::int64_t count,
            const std::function<void(const HostGaussians<T>&)>& take) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

namespace detail {

struct RowSpan {
  std::int64_t first;
  std::int64_t count;
};

/// Those of a part. Refuses a file whose items do not suit the index.
RowSpan rows_to_add(const IndexReader& saved, const IndexShape& index, Part part);

/// Asks give(first, count) for each block in turn, and replaces the file in one step.
template <class T>
void write_index(const Destination& destination, const IndexShape& shape,
                 const std::function<HostGaussians<T>(std::int64_t, std::int64_t)>& give,
                 const ProgressListener& listener = {});

}  // namespace detail

}  // namespace isokern::io

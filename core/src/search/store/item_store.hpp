// The items of an index, in device memory.
#pragma once

#include <cstdint>
#include <vector>

#include "core/src/common/call.hpp"
#include "core/src/search/store/arrays.hpp"
#include "isokern/index_base.hpp"

namespace isokern::detail::search {

template <class Space, class T>
class ItemStore {
 public:
  ItemStore(std::int64_t dimension, const IndexKind& kind);

  const Rows<T>& rows() const { return arrays_.rows; }
  /// Whoever appends rows writes their ids.
  std::int64_t* ids() const { return arrays_.ids.data; }
  /// Room that a CodeCache fills, with so many features for each dimension.
  const Frame& frame() const { return arrays_.frame; }
  const ItemCodes& codes() const { return arrays_.codes; }
  int features() const { return features_; }

  std::int64_t size() const { return size_; }
  int tiles() const { return static_cast<int>(backend::divide_up(size_, tile_rows)); }
  std::int64_t capacity() const { return arrays_.ids.rows; }
  std::size_t bytes() const { return memory_.bytes(); }
  /// It changes whenever rows do anything but follow the others.
  std::int64_t version() const { return version_; }

  /// Returns false, with nothing changed, for lack of memory.
  bool try_reserve(const Space& exec, std::int64_t capacity);
  void make_room(const Space& exec, const Call& call, std::int64_t more);

  /// Needs room, and shapes that fit. An Error counts the batch's rows from `first_row`.
  void append(const Space& exec, const Call& call, const Batch<T>& batch, std::int64_t first_row);
  void truncate(std::int64_t size);

  /// Closes the gaps of the rows whose bit is set.
  void remove(const Space& exec, const std::vector<std::uint64_t>& bits,
              Workspace<Space>& workspace, std::int64_t block_rows);

 private:
  struct Arrays {
    Rows<T> rows;
    Matrix<std::int64_t> ids;
    Frame frame;
    ItemCodes codes;

    /// Calls visit(own, other's) for each array that has a row for each item.
    template <class Visit>
    void for_each_with(const Arrays& other, const Visit& visit) const {
      visit(rows.means, other.rows.means);
      visit(rows.variances, other.rows.variances);
      visit(rows.log_weights, other.rows.log_weights);
      visit(ids, other.ids);
    }
  };

  /// Like this store's, for so many items.
  Arrays unplaced_arrays(std::int64_t capacity) const;

  int features_;
  Arrays arrays_{};
  Workspace<Space> memory_;
  std::int64_t size_ = 0;
  std::int64_t version_ = 0;
};

}  // namespace isokern::detail::search

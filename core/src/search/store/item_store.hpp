// The items of an index, in device memory.
#pragma once

#include <cstdint>

#include "core/src/common/call.hpp"
#include "isokern/gaussians.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail::search {

/// The screen's arithmetic cannot overflow for vectors shorter than this.
template <class T>
inline constexpr double screened_length = std::is_same_v<T, float> ? 0x1p56 : 0x1p500;

template <class T>
struct ItemArrays {
  std::int64_t dimension = 0;
  /// 1, or the dimension.
  std::int64_t variances_each = 1;
  bool is_diagonal = false;
  T* means = nullptr;
  T* variances = nullptr;
  T* log_weights = nullptr;
  /// |mean|.
  T* lengths = nullptr;
  /// |mean - origin|^2, or NaN for an item too extreme to be screened.
  T* centred_squares = nullptr;
  /// A point amid the first items. Products are taken from here, so that they cancel less.
  T* origin = nullptr;
};

template <class Space, class T>
class ItemStore {
 public:
  ItemStore(std::int64_t dimension, Variances variances);

  const ItemArrays<T>& arrays() const { return arrays_; }
  std::int64_t size() const { return size_; }
  std::int64_t capacity() const { return capacity_; }
  std::size_t bytes() const { return memory_.bytes(); }

  /// Returns false, with nothing changed, for lack of memory.
  bool try_reserve(const Space& exec, std::int64_t capacity);
  void make_room(const Space& exec, const Call& call, std::int64_t more);

  /// Needs room, and shapes that fit. An Error counts the batch's rows from `first_row`.
  void append(const Space& exec, const Call& call, const Batch<T>& batch,
              std::int64_t first_row = 0);
  void truncate(std::int64_t size) { size_ = size; }

 private:
  ItemArrays<T> arrays_;
  Workspace<Space> memory_;
  std::int64_t size_ = 0;
  std::int64_t capacity_ = 0;
};

}  // namespace isokern::detail::search

// What every public call starts with: its profiling region, and the checks of its arguments.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>

#include "backends/kernel/ieee.hpp"
#include "isokern/detail/array.hpp"
#include "isokern/error.hpp"
#include "isokern/text.hpp"

namespace isokern::detail {

/// The memory of a named argument. One that was left out occupies none.
struct Argument {
  const char* name;
  const void* data = nullptr;
  std::size_t element_bytes = 0;
  Shape shape{1, {0}, {}};

  Argument(const char* called, const void* first, std::size_t bytes, const Shape& layout)
      : name(called), data(first), element_bytes(bytes), shape(layout) {}

  template <class T>
  Argument(const char* called, const Array<T>& array)
      : Argument(called, array.data, sizeof(T), array.shape) {}

  template <class T>
  Argument(const char* called, const Vector<T>& vector)
      : Argument(called, vector.data, sizeof(T), {1, {vector.size}, {vector.stride}}) {}

  template <class T>
  Argument(const char* called, const Matrix<T>& m)
      : Argument(called, m.data, sizeof(T),
                 {2, {m.rows, m.columns}, {m.row_stride, m.column_stride}}) {}

  template <class Given>
  Argument(const char* called, const std::optional<Given>& given) : name(called) {
    if (given) *this = Argument(called, *given);
  }
};

/// Name this type at the call: inside templates, nvcc 13.0 can drop the braces of a bare list.
using Arguments = std::initializer_list<Argument>;

/// Lives as long as one public call. Kokkos Tools sees a region called isokern::<function>,
/// and the host code of the call sees subnormal numbers.
class Call {
 public:
  /// Throws unless Kokkos is running.
  explicit Call(const char* function);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// Throws "isokern::function: argument found; expected expected".
  [[noreturn]] void fail(const std::string& argument, const std::string& found,
                         const std::string& expected, ErrorKind kind = ErrorKind::argument) const;

  /// `why` says where the expected extents come from.
  void check_extents(const Argument& argument, std::int64_t size, const char* why) const;
  void check_extents(const Argument& argument, std::int64_t rows, std::int64_t columns,
                     const char* why) const;
  void check_extents(const Argument& argument, const Shape& expected, const char* why) const;

  /// No output shares memory with itself, another output or an input.
  void check_separate(Arguments outputs, Arguments inputs) const;

 private:
  const char* function_;
  bool has_region_;
  backend::KeepSubnormals ieee_;
};

}  // namespace isokern::detail

// What the matchers of all test frameworks share.
#pragma once

#include <sstream>
#include <string>

#include "isokern/compare.hpp"

namespace isokern::detail::compare {

/// A View or Aosoa in any memory space that can be compared with elements of type T. This is what
/// lets one matcher take them all.
template <class T>
struct AnyField {
  template <class Data, class... Properties>
  AnyField(const Kokkos::View<Data, Properties...>& view) : AnyField(view, view) {}

  template <class Value, class Memory>
  AnyField(const Aosoa<Value, Memory>& blocks) : AnyField(blocks, blocks.storage()) {}

  Field<const void> field;
  bool is_reachable;
  std::size_t span_bytes;
  std::string label;

 private:
  template <class Given, class Storage>
  AnyField(const Given& given, const Storage& storage)
      : span_bytes(storage.span() * sizeof(ValueOf<Given>)), label(storage.label()) {
    check_comparable<ValueOf<Given>, T>();
    constexpr bool reachable =
        Kokkos::SpaceAccessibility<ExecutionSpace, typename Storage::memory_space>::accessible;
    field = as_field<const ValueOf<Given>,
                     std::conditional_t<reachable, ExecutionSpace, ReferenceSpace>>(given);
    is_reachable = reachable;
  }
};

template <class Expected>
class Expectation {
 public:
  using T = ValueOf<Expected>;

  Expectation(const ExecutionSpace& exec, const Expected& expected, const Tolerance& tolerance)
      : exec_(exec), expected_(expected), tolerance_(tolerance) {}

  /// Also sets the printed report.
  bool is_met_by(const AnyField<T>& actual, std::string& report) const {
    Copy actual_copy;
    Copy expected_copy;
    const RawReport raw = Compare<ExecutionSpace>::report(
        exec_, {within_reach(actual, actual_copy), within_reach(expected_, expected_copy),
                element_kind<T>(), tolerance_});
    std::ostringstream text;
    if (actual.field.element_bytes == sizeof(T)) {
      text << typed_report<T>(raw);
    } else {
      text << typed_report<double>(raw);
    }
    report = text.str();
    return raw.summary.equal();
  }

  /// Such as: View "forces" (100 x 3).
  std::string name() const {
    const AnyField<T> expected(expected_);
    return (expected.field.block_width == 0 ? "View" : "Aosoa") +
           (expected.label.empty() ? "" : " \"" + expected.label + "\"") + " (" +
           shape_text(expected.field.shape.extent_list()) + ")";
  }

 private:
  using Copy = Kokkos::View<unsigned char*, ExecutionSpace::memory_space>;

  /// Host data goes to the device; device data never comes back.
  Field<const void> within_reach(const AnyField<T>& given, Copy& copy) const {
    Field<const void> field = given.field;
    if (given.is_reachable) return field;
    using HostBytes = Kokkos::View<const unsigned char*, Kokkos::HostSpace,
                                   Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    copy = Copy(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("isokern::compare::host_data")),
        given.span_bytes);
    Kokkos::deep_copy(exec_, copy,
                      HostBytes(static_cast<const unsigned char*>(field.data), copy.size()));
    field.data = copy.data();
    return field;
  }

  ExecutionSpace exec_;
  Expected expected_;
  Tolerance tolerance_;
};

}  // namespace isokern::detail::compare

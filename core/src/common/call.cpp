#include "core/src/common/call.hpp"

#include <algorithm>
#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/common/tiling.hpp"

namespace isokern::detail {
namespace {

std::int64_t address(const Argument& argument) {
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(argument.data));
}

std::int64_t stride_bytes(const Argument& argument, int d) {
  return argument.shape.strides[d] * static_cast<std::int64_t>(argument.element_bytes);
}

/// Bytes from the first element to the end of the last. Given a period, steps that are whole
/// periods are left out.
std::int64_t span_bytes(const Argument& argument, std::int64_t period = 0) {
  auto span = static_cast<std::int64_t>(argument.element_bytes);
  for (int d = 0; d < argument.shape.rank; ++d) {
    const std::int64_t stride = stride_bytes(argument, d);
    if (period == 0 || stride % period != 0) span += (argument.shape.extents[d] - 1) * stride;
  }
  return span;
}

/// Whether the two take turns within each period, as different columns of one matrix do.
bool interleave(const Argument& a, const Argument& b, std::int64_t period) {
  if (period == 0) return false;
  const std::int64_t gap = ((address(b) - address(a)) % period + period) % period;
  return span_bytes(a, period) <= gap && gap + span_bytes(b, period) <= period;
}

bool may_overlap(const Argument& a, const Argument& b) {
  if (a.shape.size() == 0 || b.shape.size() == 0) return false;
  if (address(a) + span_bytes(a) <= address(b) || address(b) + span_bytes(b) <= address(a)) {
    return false;
  }
  for (int d = 0; d < max_rank; ++d) {
    if (interleave(a, b, stride_bytes(a, d)) || interleave(a, b, stride_bytes(b, d))) return false;
  }
  return true;
}

/// False when each stride steps over everything that the shorter ones reach.
bool may_overlap_itself(const Shape& shape) {
  if (shape.size() == 0) return false;
  std::int64_t reach = 0;
  const auto order = by_rising_stride(shape);
  for (int place = 0; place < shape.rank; ++place) {
    const int d = order[place];
    if (shape.extents[d] > 1 && shape.strides[d] <= reach) return true;
    reach += (shape.extents[d] - 1) * shape.strides[d];
  }
  return false;
}

}  // namespace

Call::Call(const char* function)
    : function_(function), has_region_(Kokkos::Profiling::profileLibraryLoaded()) {
  backend::check_kokkos_runs(function);
  if (has_region_) Kokkos::Profiling::pushRegion(std::string("isokern::") + function);
}

Call::~Call() {
  if (has_region_) Kokkos::Profiling::popRegion();
}

void Call::fail(const std::string& argument, const std::string& found, const std::string& expected,
                ErrorKind kind) const {
  const std::size_t name_length = std::min(argument.find_first_of("( "), argument.size());
  throw Error("isokern::" + std::string(function_), argument.substr(0, name_length),
              argument.substr(name_length) + " " + found + "; expected " + expected, kind);
}

void Call::check_extents(const Argument& argument, std::int64_t size, const char* why) const {
  check_extents(argument, Shape{1, {size}}, why);
}

void Call::check_extents(const Argument& argument, std::int64_t rows, std::int64_t columns,
                         const char* why) const {
  check_extents(argument, Shape{2, {rows, columns}}, why);
}

void Call::check_extents(const Argument& argument, const Shape& expected, const char* why) const {
  if (argument.shape.has_extents_of(expected)) return;
  fail(argument.name, "has shape " + shape_text(argument.shape.extent_list()),
       shape_text(expected.extent_list()) + " (" + why + ")");
}

void Call::check_separate(Arguments outputs, Arguments inputs) const {
  for (const Argument& output : outputs) {
    // A View of rank 0 has one element even before it is allocated.
    if (output.data == nullptr && output.shape.size() > 0)
      fail(output.name, "has no memory", "an allocated View");
    if (may_overlap_itself(output.shape)) {
      fail(output.name, "has strides that overlap", "an address of its own for each element");
    }
    const auto check = [&](const Argument& other) {
      if (may_overlap(output, other)) {
        fail(output.name, std::string("overlaps ") + other.name, "separate memory");
      }
    };
    std::for_each(outputs.begin(), &output, check);
    std::for_each(inputs.begin(), inputs.end(), check);
  }
}

}  // namespace isokern::detail

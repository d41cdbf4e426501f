// One call from Python, which runs without the GIL.
#pragma once

#include <chrono>
#include <functional>
#include <limits>
#include <mutex>
#include <vector>

#include "isokern/progress.hpp"
#include "python/src/arrays.hpp"
#include "python/src/backend.hpp"

namespace isokern::python {

struct Work {
  static constexpr double unknown = std::numeric_limits<double>::infinity();

  /// Roughly. They decide where it runs, and whether it looks out for Ctrl-C.
  double operations;
  /// Those of the object that it uses.
  std::timed_mutex* turns = nullptr;
  /// None, or what is to be told the fraction done.
  nb::handle progress{};
};

class Call {
 public:
  /// Returns when the job is done, and its results are in their arrays.
  static void run(const Work& work, const std::function<void(Call&)>& job);

  /// These give Views that the backend can reach. For a GPU, host arrays must be C-contiguous.
  template <class T, int Rank>
  View<const T, Rank> read(const Input& array) {
    return view<const T, Rank>(array, true);
  }
  template <class T, int Rank>
  View<T, Rank> write(const Output& array) {
    return view<T, Rank>(array, false);
  }
  template <class T, int Rank>
  View<T, Rank> update(const Output& array) {
    return view<T, Rank>(array, true);
  }

  /// Tells Python of the progress, and throws at Ctrl-C.
  void report(double fraction);
  /// The same as a listener. Since one slows the work, a short call has none unless asked.
  ProgressListener listener();

 private:
  struct Copy {
    backend::Memory on_device;
    void* to_host;
    std::size_t bytes;
  };

  explicit Call(const Work& work) : work_(work) {}

  template <class T, int Rank, class Array>
  View<T, Rank> view(const Array& array, bool is_read) {
    const int rank = static_cast<int>(array.ndim());
    if (!holds<std::remove_const_t<T>>(array.dtype()) || rank > Rank)
      throw nb::type_error("an array has another type or more dimensions than this call takes");
    Kokkos::LayoutStride layout;
    for (int d = 0; d < Rank; ++d) {
      layout.dimension[d] = d < rank ? array.shape(d) : 1;
      layout.stride[d] = layout.dimension[d] > 1 ? array.stride(d) : 1;
    }
    const Place place{const_cast<void*>(static_cast<const void*>(array.data())), array.nbytes(),
                      array.device_type(), array.device_id()};
    return View<T, Rank>(static_cast<T*>(reach(place, is_read, !std::is_const_v<T>)), layout);
  }

  struct Place {
    void* data;
    std::size_t bytes;
    int device_type;
    int device_number;
  };

  void* reach(const Place& place, bool is_read, bool is_written);
  bool has_progress() const { return work_.progress.is_valid() && !work_.progress.is_none(); }
  std::unique_lock<std::timed_mutex> wait_for(std::timed_mutex* turns);

  const Work& work_;
  std::vector<Copy> copies_;
  std::chrono::steady_clock::time_point next_report_{};
};

}  // namespace isokern::python

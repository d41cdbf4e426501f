#include "python/src/call.hpp"

#include <string>

#include "isokern/error.hpp"
#include "python/src/lifetime.hpp"

namespace isokern::python {
namespace {

constexpr std::chrono::milliseconds between_reports{100};

thread_local bool is_in_call = false;

/// A call from within a callback would wait for the one that it interrupts.
struct Outermost {
  Outermost() {
    if (std::exchange(is_in_call, true))
      throw std::runtime_error("isokern cannot be called while it reports progress");
  }
  Outermost(const Outermost&) = delete;
  Outermost& operator=(const Outermost&) = delete;
  ~Outermost() { is_in_call = false; }
};

}  // namespace

void Call::run(const Work& work, const std::function<void(Call&)>& job) {
  const RunningCall running;
  const Outermost outermost;
  const nb::gil_scoped_release others_may_run;
  Call call(work);
  const auto objects_turn = call.wait_for(work.turns);
  const auto backends_turn = call.wait_for(backend::turns());
  backend::run(work.operations, [&] {
    job(call);
    for (const Copy& copy : call.copies_) {
      if (copy.to_host != nullptr) backend::copy(copy.to_host, copy.on_device.get(), copy.bytes);
    }
  });
}

std::unique_lock<std::timed_mutex> Call::wait_for(std::timed_mutex* turns) {
  if (turns == nullptr) return {};
  std::unique_lock lock(*turns, std::try_to_lock);
  while (!lock && !lock.try_lock_for(between_reports)) {
    const nb::gil_scoped_acquire gil;
    check_may_go_on();
  }
  return lock;
}

void* Call::reach(const Place& place, bool is_read, bool is_written) {
  if (place.device_type != nb::device::cpu::value) {
    if (backend::is_gpu && place.device_number == backend::gpu_number()) return place.data;
    throw Error("an array is on GPU " + std::to_string(place.device_number) +
                "; expected the host, or the GPU that KOKKOS_DEVICE_ID names");
  }
  if (!backend::is_gpu) return place.data;
  copies_.push_back(
      {backend::allocate(place.bytes), is_written ? place.data : nullptr, place.bytes});
  if (is_read) backend::copy(copies_.back().on_device.get(), place.data, place.bytes);
  return copies_.back().on_device.get();
}

void Call::report(double fraction) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_report_ && fraction < 1) return;
  next_report_ = now + between_reports;
  backend::on_caller([&] {
    const nb::gil_scoped_acquire gil;
    check_may_go_on();
    if (has_progress()) work_.progress(fraction);
  });
}

ProgressListener Call::listener() {
  if (!has_progress() && work_.operations < backend::long_work) return {};
  return [this](double fraction) { report(fraction); };
}

}  // namespace isokern::python

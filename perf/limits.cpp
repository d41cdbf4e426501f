#include "perf/limits.hpp"

#include <stdexcept>

#include "backends/kernel.hpp"
#include "backends/runtime/stopwatch.hpp"
#include "core/src/common/reductions.hpp"
#include "perf/data.hpp"

namespace isokern::perf {
namespace {

constexpr int lanes = backend::pack_lanes<ExecutionSpace, float>;
constexpr int pack_bytes = lanes * sizeof(float);

struct Read {
  using Result = detail::Total;
  static constexpr int chains = 4;
  const float* values;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    backend::Pack<float, lanes> sums[chains] = {};
    std::int64_t pack = share.first;
    for (; pack + (chains - 1) * share.step < share.last; pack += chains * share.step) {
      for (int i = 0; i < chains; ++i)
        sums[i] += backend::load_once<lanes>(values + (pack + i * share.step) * lanes);
      backend::keep_pace(pack + (chains - 1) * share.step, share.last);
    }
    for (; pack < share.last; pack += share.step)
      sums[0] += backend::load_once<lanes>(values + pack * lanes);
    for (int i = 1; i < chains; ++i) sums[0] += sums[i];
    return {backend::lane_sum(sums[0])};
  }
};

struct Write {
  float* to;

  ISOKERN_INLINE void operator()(std::int64_t pack) const {
    backend::store_wide(to + pack * lanes, backend::broadcast<lanes>(static_cast<float>(pack)));
  }
};

struct Copy {
  const float* from;
  float* to;

  ISOKERN_INLINE void operator()(std::int64_t pack) const {
    backend::store_wide(to + pack * lanes, backend::load_once<lanes>(from + pack * lanes));
  }
};

}  // namespace

double limit_milliseconds(Traffic traffic, std::int64_t bytes, int runs, int repeats) {
  const ExecutionSpace exec;
  const std::int64_t packs = bytes / pack_bytes;
  const Floats values = random_floats(packs * lanes, 1);
  const auto move = [&] {
    if (traffic == Traffic::read) {
      const double sum =
          backend::ordered_reduce(exec, "perf::read", packs, pack_bytes, Read{values.data()}).value;
      if (!(sum > 0)) throw std::logic_error("the read loop summed nothing");
    } else if (traffic == Traffic::write) {
      backend::for_each(exec, "perf::write", packs, Write{values.data()});
    } else {
      backend::for_each(exec, "perf::copy", packs / 2,
                        Copy{values.data(), values.data() + packs / 2 * lanes});
    }
  };
  return backend::median_milliseconds(exec, runs,
                                      [&] {
                                        for (int i = 0; i < repeats; ++i) move();
                                      }) /
         repeats;
}

}  // namespace isokern::perf

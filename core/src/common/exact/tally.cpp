#include "core/src/common/exact/tally.hpp"

#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "core/src/common/clear.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail::exact {
namespace {

/// A kernel hands a few words to the host several microseconds sooner than a copy does.
struct HandOver {
  Word* totals;
  Word* on_host;

  ISOKERN_INLINE void operator()(std::int64_t word) const {
    on_host[word] = totals[word];
    totals[word] = 0;
  }
};

}  // namespace

template <class Space>
struct Tally<Space>::Block {
  static constexpr int words = most_sums * long_sum_words;
  using Pinned = Kokkos::View<Word*, backend::PinnedSpace>;

  Workspace<Space> memory;
  Word* totals;
  Pinned on_host;

  explicit Block(const Space& exec)
      : totals(static_cast<Word*>(memory.reserve(exec, words * sizeof(Word)))),
        on_host(Kokkos::view_alloc(Kokkos::WithoutInitializing, "isokern::workspace::sums"),
                words) {
    clear(exec, totals, words);
  }
};

template <class Space>
struct Tally<Space>::Spares {
  std::mutex lock;
  std::map<int, std::vector<std::unique_ptr<Block>>> of_device;
};

template <class Space>
typename Tally<Space>::Spares& Tally<Space>::spares() {
  // Never destroyed, since Kokkos may end after the program's static objects do.
  static Spares* const all = [] {
    auto* made = new Spares;
    Kokkos::push_finalize_hook([made] { made->of_device.clear(); });
    return made;
  }();
  return *all;
}

template <class Space>
Tally<Space>::Tally(const Space& exec) : exec_(exec) {
  {
    const std::lock_guard<std::mutex> guard(spares().lock);
    auto& blocks = spares().of_device[backend::device_number(exec)];
    if (!blocks.empty()) {
      block_ = std::move(blocks.back());
      blocks.pop_back();
      return;
    }
  }
  block_ = std::make_unique<Block>(exec);
}

/// A block that was not collected is freed, since nobody knows its words.
template <class Space>
Tally<Space>::~Tally() = default;

template <class Space>
Word* Tally<Space>::totals() const {
  return block_->totals;
}

template <class Space>
std::array<LongSum, Tally<Space>::most_sums> Tally<Space>::collect(int count) {
  const char* label = "isokern::workspace::hand_over_sums";
  backend::for_each(exec_, label, count * long_sum_words,
                    HandOver{block_->totals, block_->on_host.data()});
  backend::fence(exec_, label);
  std::array<LongSum, most_sums> sums{};
  memcpy(&sums, block_->on_host.data(), count * sizeof(LongSum));
  const std::lock_guard<std::mutex> guard(spares().lock);
  spares().of_device[backend::device_number(exec_)].push_back(std::move(block_));
  return sums;
}

#define ISOKERN_INSTANTIATE(Space) template class Tally<Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::exact

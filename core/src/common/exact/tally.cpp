#include "core/src/common/exact/tally.hpp"

#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "backends/runtime/buffer.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail::exact {

template <class Space>
struct Tally<Space>::Block {
  Workspace<Space> memory;
  Word* words = nullptr;
  std::array<LongSum, most_sums> known{};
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
  block_ = std::make_unique<Block>();
  block_->words = static_cast<Word*>(block_->memory.reserve(exec, sizeof(Block::known)));
  backend::Transfer<Space>::bytes_to_device(exec, block_->words, &block_->known,
                                            sizeof(Block::known));
}

/// A block that was not collected is freed, since nobody knows its words.
template <class Space>
Tally<Space>::~Tally() = default;

template <class Space>
Word* Tally<Space>::totals() const {
  return block_->words;
}

template <class Space>
std::array<LongSum, Tally<Space>::most_sums> Tally<Space>::collect(int count) {
  std::array<LongSum, most_sums> sums{};
  backend::Transfer<Space>::bytes_to_host(exec_, &sums, block_->words, count * sizeof(LongSum));
  for (int sum = 0; sum < count; ++sum) {
    for (int word = 0; word < long_sum_words; ++word)
      sums[sum][word] -= std::exchange(block_->known[sum][word], sums[sum][word]);
  }
  const std::lock_guard<std::mutex> guard(spares().lock);
  spares().of_device[backend::device_number(exec_)].push_back(std::move(block_));
  return sums;
}

#define ISOKERN_INSTANTIATE(Space) template class Tally<Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::exact

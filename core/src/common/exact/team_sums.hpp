// The schedule of every exact sum. Each team keeps long sums in its scratch memory, and at its end
// adds them to those of the launch.
//
// The kernel takes its terms from an object that has
//   using Value;                  float or double
//   static constexpr int factors; 1, or 2 if terms are products of two Values
//   static constexpr int sums;    how many sums there are
//   items(), item_bytes           as for backend::for_each_share
//   add(item, adders)             which adds an item's terms of sum s through adders[s]
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/src/common/exact/batch.hpp"

namespace isokern::detail::exact {

template <class Space, class Terms>
struct SumExactly {
  using Team = backend::Team<Space>;
  using Value = typename Terms::Value;
  static constexpr int registers = Terms::registers;
  static constexpr bool fuses = true;

  /// A team keeps only the digits that such terms reach.
  static constexpr int skipped =
      digit_at(Terms::factors * least_exponent<Value> - digits_of<double>);
  static constexpr int top = Terms::factors * end_exponent<Value> + batch_bits +
                             bits_to_count(2 * backend::most_shared_items);
  static constexpr int words = first_digit_word + digit_at(top) + 2 - skipped;
  /// Threads that add to one word at once take turns, so neighbours get different copies.
  static constexpr int copies = std::min<int>(
      std::min(Team::size, 32),
      backend::power_of_two_from(backend::Tuning<Space>::Layout::summing_scratch_bytes /
                                     (2 * Terms::sums * words * sizeof(Word)) +
                                 1));

  struct Scratch {
    Word at[Terms::sums * words * copies];
  };

  struct AddInScratch {
    const Team* team;
    Word* first;

    ISOKERN_INLINE void operator()(int word, Word amount) const {
      team->add(first[word * copies], amount);
    }
  };

  Terms terms;
  /// The long sums of the launch, one after another.
  Word* totals;

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch, backend::Share share) const {
    for (int i = team.rank(); i < Terms::sums * words * copies; i += Team::size) scratch.at[i] = 0;
    team.barrier();
    CachingAdder<LongAdder<AddInScratch, skipped>> adders[Terms::sums];
    for (int sum = 0; sum < Terms::sums; ++sum)
      adders[sum].add_to_word = {&team, scratch.at + sum * words * copies + team.rank() % copies};
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      terms.add(item, adders);
      backend::keep_pace(item, share.last);
    }
    ISOKERN_UNROLL
    for (const auto& adder : adders) adder.flush();
    team.barrier();
    for (int i = team.rank(); i < Terms::sums * words; i += Team::size) {
      Word amount = 0;
      for (int copy = 0; copy < copies; ++copy)
        amount += scratch.at[i * copies + (copy + i) % copies];
      if (amount != 0) deliver(totals + i / words * long_sum_words, i % words, amount);
    }
  }

  /// Carrying once leaves room for all the teams.
  ISOKERN_INLINE static void deliver(Word* total, int word, Word amount) {
    if (word < first_digit_word) {
      backend::atomic_add(total[word], Word{1});
    } else {
      backend::atomic_add(total[word + skipped], amount & digit_mask);
      backend::atomic_add(total[word + skipped + 1], carry_of(amount));
    }
  }
};

/// Queues the adding of all terms to `totals`, in the memory of `exec`.
template <class Space, class Terms>
void add_terms(const Space& exec, const char* label, const Terms& terms, Word* totals) {
  backend::for_each_share(exec, label, terms.items(), Terms::item_bytes,
                          SumExactly<Space, Terms>{terms, totals});
}

}  // namespace isokern::detail::exact

#include "isokern/accumulator.hpp"

#include "core/src/common/exact/long_sum.hpp"

namespace isokern {
namespace detail::exact {
namespace {

struct AddOnHost {
  Word* words;

  ISOKERN_INLINE void operator()(int word, Word amount) const { words[word] += amount; }
};

}  // namespace

LongSum words_of(const Accumulator& accumulator) {
  Accumulator carried = accumulator;
  carried.carry();
  return carried.words_;
}

Accumulator accumulator_of(const LongSum& words) {
  Accumulator accumulator;
  accumulator.words_ = words;
  accumulator.carry();
  return accumulator;
}

}  // namespace detail::exact

Accumulator& Accumulator::operator+=(double term) {
  const backend::KeepSubnormals ieee;
  detail::exact::LongAdder<detail::exact::AddOnHost>{{words_.data()}}.add(term);
  count_term();
  return *this;
}

void Accumulator::add_product(double a, double b) {
  const backend::KeepSubnormals ieee;
  detail::exact::LongAdder<detail::exact::AddOnHost>{{words_.data()}}.add_product(a, b);
  count_term();
}

Accumulator& Accumulator::operator+=(const Accumulator& other) {
  for (std::size_t word = 0; word < words_.size(); ++word) words_[word] += other.words_[word];
  carry();
  return *this;
}

float Accumulator::read(detail::exact::Reading reading, float) const {
  return detail::exact::read_sum<float>(words_.data(), reading);
}

double Accumulator::read(detail::exact::Reading reading, double) const {
  return detail::exact::read_sum<double>(words_.data(), reading);
}

void Accumulator::count_term() {
  constexpr int most_terms = 1 << 20;
  if (++terms_since_carry_ == most_terms) carry();
}

void Accumulator::carry() {
  using namespace detail::exact;
  for (int word = 0; word < first_digit_word; ++word) words_[word] = words_[word] != 0 ? 1 : 0;
  // Digits keep their sign, so that those above a negative number are 0. No carry waits for
  // another.
  constexpr Word half = Word{1} << (digit_bits - 1);
  for (int word = long_sum_words - 2; word >= first_digit_word; --word) {
    const Word carry = carry_of(words_[word] + half);
    words_[word + 1] += carry;
    words_[word] -= carry << digit_bits;
  }
  terms_since_carry_ = 0;
}

}  // namespace isokern

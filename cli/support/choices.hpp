// The words that stand for the library's enumerations.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "isokern/jobs/table.hpp"
#include "isokern/search_options.hpp"
#include "isokern/smooth_options.hpp"

namespace isokern::cli {

template <class Value>
using Choices = std::vector<std::pair<std::string, Value>>;

inline Choices<SmoothMethod> choices_of(SmoothMethod /*any*/) {
  return {{"cascade", SmoothMethod::cascade}, {"kernel", SmoothMethod::kernel}};
}

inline Choices<Edges> choices_of(Edges /*any*/) {
  return {{"clip", Edges::clip}, {"drop", Edges::drop}};
}

inline Choices<Spacing> choices_of(Spacing /*any*/) {
  return {{"linear", Spacing::linear}, {"log", Spacing::log}};
}

inline Choices<Sampling> choices_of(Sampling /*any*/) {
  return {{"centred", Sampling::centred}, {"ciao", Sampling::ciao}};
}

inline Choices<SmoothKernel> choices_of(SmoothKernel /*any*/) {
  Choices<SmoothKernel> all;
  for (int n = 0; *name_of(SmoothKernel{n}) != '\0'; ++n)
    all.emplace_back(name_of(SmoothKernel{n}), SmoothKernel{n});
  return all;
}

inline Choices<Score> choices_of(Score /*any*/) {
  return {{"overlap", Score::overlap},
          {"codec", Score::codec},
          {"posterior", Score::posterior},
          {"wasserstein", Score::wasserstein},
          {"kl", Score::kl},
          {"reverse_kl", Score::reverse_kl}};
}

inline Choices<Metric> choices_of(Metric /*any*/) {
  return {{"ip", Metric::inner_product}, {"cosine", Metric::cosine}, {"l2", Metric::l2}};
}

inline Choices<Variances> choices_of(Variances /*any*/) {
  return {{"isotropic", Variances::isotropic}, {"diagonal", Variances::diagonal}};
}

inline Choices<jobs::FitMethod> choices_of(jobs::FitMethod /*any*/) {
  return {{"ensemble", jobs::FitMethod::ensemble}, {"mbp", jobs::FitMethod::mbp}};
}

inline Choices<Activation> choices_of(Activation /*any*/) {
  return {{"relu", Activation::relu},
          {"silu", Activation::silu},
          {"tanh", Activation::tanh},
          {"sigmoid", Activation::sigmoid}};
}

template <class Value>
std::string word_for(Value value) {
  for (const auto& [word, meaning] : choices_of(value)) {
    if (meaning == value) return word;
  }
  return "";
}

}  // namespace isokern::cli

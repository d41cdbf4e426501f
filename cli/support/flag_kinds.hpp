// Kinds of flag that several commands have.
#pragma once

#include <charconv>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "cli/support/choices.hpp"

namespace isokern::cli {

/// An option that takes one of a few words, and gives `target` the value that it stands for.
template <class Value, class Target>
CLI::Option* add_words(CLI::App& command, const std::string& flag, Target& target,
                       const std::string& help) {
  const Choices<Value> choices = choices_of(Value{});
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto choose = [&target, choices](const std::string& word) {
    for (const auto& choice : choices) {
      if (choice.first == word) target = choice.second;
    }
  };
  return command.add_option_function<std::string>(flag, choose, help)->check(CLI::IsMember(words));
}

/// The same with a default.
template <class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Value& value,
                        const std::string& help) {
  return add_words<Value>(command, flag, value, help)->default_str(word_for(value));
}

/// CLI11 would read 010 as eight, and clamp a number that is too large.
inline std::string check_whole_number(std::string& text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    return text + " is not a whole number below 2^63";
  text = std::to_string(number);
  return "";
}

inline CLI::Option* add_overwrite(CLI::App& command, bool& overwrites) {
  return command.add_flag("--overwrite", overwrites, "Replace outputs that exist");
}

}  // namespace isokern::cli

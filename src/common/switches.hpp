// switches.def as a table. Students' files see this header, so its names have a namespace of their
// own.
#pragma once

#include <array>
#include <string_view>

namespace toy::switch_table {

struct Switch {
  const char* name;
  std::string_view words;
  int step;
  const char* choices;

  constexpr bool accepts(std::string_view value) const { return is_word(value) || is_count(value); }

  constexpr bool is_word(std::string_view value) const {
    for (std::string_view rest = words; !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find(' '));
      if (word == value) return true;
      rest.remove_prefix(word.size() + (word.size() < rest.size() ? 1 : 0));
    }
    return false;
  }

  constexpr bool is_count(std::string_view value) const {
    int number = 0;
    for (const char digit : value) {
      if (digit < '0' || digit > '9' || number > 1024) return false;
      number = 10 * number + (digit - '0');
    }
    return step > 0 && number > 0 && number <= 1024 && number % step == 0 && value.front() != '0';
  }
};

#define MYTOY_SWITCH(name, words, step, choices, meaning) Switch{#name, words, step, choices},
inline constexpr std::array all{
#include "common/switches.def"
};
#undef MYTOY_SWITCH

// Null if there is no such switch.
constexpr const Switch* find(std::string_view name) {
  for (const Switch& one : all) {
    if (name == one.name) return &one;
  }
  return nullptr;
}

}  // namespace toy::switch_table

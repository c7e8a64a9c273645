#include "mylab/build/code_text.hpp"

#include <algorithm>
#include <map>

#include "common/strings.hpp"
#include "common/switches.hpp"
#include "exercises/rule.hpp"
#include "mylab/build/tokens.hpp"

namespace toy::mylab {
namespace {

// The words of C++, CUDA and this lab that no renaming changes.
bool is_fixed(std::string_view word) {
  static const std::vector<std::string> fixed = split(
      "alignas auto bool break case char class const constexpr continue default define do double "
      "else enum false float for if inline int long namespace nullptr reinterpret_cast return "
      "short sizeof static static_cast struct switch template true typename unsigned using void "
      "while std min max size_t dim3 float2 float4 double2 int4 threadIdx blockIdx blockDim "
      "gridDim "
      "warpSize Index Job Stream Event Graph Toy mytoy apply Task Solution",
      ' ');
  return starts_with(word, "cuda") || starts_with(word, "__") || starts_with(word, "atomic") ||
         std::count(fixed.begin(), fixed.end(), word) > 0;
}

bool sets_switch(std::string_view line) {
  if (!starts_with(line, "#")) return false;
  line.remove_prefix(1);
  return take_word(line) == "define" && switch_table::find(take_word(line)) != nullptr;
}

bool names_function(const std::vector<Word>& words, const char* name) {
  const auto is_its_head = [&](const Word& a, const Word& b) {
    return a.text == name && b.text == "(";
  };
  return std::adjacent_find(words.begin(), words.end(), is_its_head) != words.end();
}

}  // namespace

std::vector<Word> words_of(std::string_view text) {
  std::string lines;
  for (const std::string& line : split(text, '\n')) {
    if (!sets_switch(trimmed(line))) lines.append(trimmed(line)) += '\n';
  }
  std::vector<Word> words;
  for (const std::string_view token : tokens_of(lines))
    words.push_back({std::string(token), is_name(token) && !is_fixed(token)});
  return words;
}

// In blockIdx.x, the x is no variable.
std::string with_numbered_names(const std::vector<Word>& words) {
  std::map<std::string, std::size_t> numbers;
  std::string text;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string key = (at > 0 && words[at - 1].text == "." ? "." : "") + words[at].text;
    text += words[at].is_chosen_name
                ? '$' + std::to_string(numbers.try_emplace(key, numbers.size()).first->second)
                : words[at].text;
    text += ' ';
  }
  return text;
}

bool is_same_program(const std::string& first, const std::string& second) {
  return with_numbered_names(words_of(first)) == with_numbered_names(words_of(second));
}

bool has_main(const std::string& text) { return names_function(words_of(text), "main"); }

std::string program_of(const std::string& text) {
  const std::vector<Word> words = words_of(text);
  if (names_function(words, "mytoy")) return "mytoy";
  if (!names_function(words, "solution")) return "";
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    if (std::string name = replaced(word->text, "\"", "");
        name != word->text && find_rule(name) != nullptr)
      return name;
  }
  return "";
}

std::string exercise_of(const std::string& text) {
  const std::string program = program_of(text);
  return program == "mytoy" ? "" : program;
}

}  // namespace toy::mylab

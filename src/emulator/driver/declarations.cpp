#include "declarations.hpp"

#include "../source/tokens.hpp"

namespace emulator::driver {
namespace {

using Tokens = std::vector<std::string_view>;

bool is_one_of(std::string_view token, const Tokens& choices) {
  return std::find(choices.begin(), choices.end(), token) != choices.end();
}

// A statement such as `float sum[4], x = 0`, without its semicolon.
bool declares_without_value(const Tokens& statement) {
  int depth = 0;
  bool has_value = false;
  for (std::size_t at = 0; at < statement.size(); ++at) {
    const std::string_view token = statement[at];
    if (is_one_of(token,
                  {"__shared__", "return", "break", "continue", "goto", "using", "typedef"}) ||
        (at == 0 && !is_letter(token[0]) && token != ":"))
      return false;
    depth +=
        static_cast<int>(is_one_of(token, {"(", "["})) - (is_one_of(token, {")", "]"}) ? 1 : 0);
    has_value |= token == "=";
    if (token == "," && depth == 0) has_value = false;
    const bool ends_part = at + 1 == statement.size() || statement[at + 1] == ",";
    if (ends_part && at > 0 && depth == 0 && !has_value && (is_letter(token[0]) || token == "]"))
      return true;
  }
  return false;
}

// `at` is just behind the brace that opens the function's body, and is moved to its end.
bool body_may_leave_unset(const Tokens& tokens, std::size_t& at) {
  Tokens statement;
  int semicolons_in_head = 0;  // that are still to come, in the head of a for loop
  for (int braces = 1; at < tokens.size() && braces > 0; ++at) {
    const std::string_view token = tokens[at];
    braces += static_cast<int>(token == "{") - static_cast<int>(token == "}");
    if (token == ";" && semicolons_in_head-- != 1 && declares_without_value(statement)) return true;
    if (token == "(" && tokens[at - 1] == "for") semicolons_in_head = 2;
    statement.push_back(token);
    if (is_one_of(token, {";", "{", "}"}) || tokens[at - 1] == "for") statement.clear();
  }
  return false;
}

// With the macros that stand for them, as in #define KERNEL __global__ void.
Tokens marks_of_device_code(std::string_view source) {
  Tokens marks{"__global__", "__device__"};
  for (std::size_t at = 0; (at = source.find("#define", at)) != source.npos; ++at) {
    const Tokens words = tokens_in(source.substr(at + 1, source.find('\n', at) - at));
    if (std::find_first_of(words.begin(), words.end(), marks.begin(), marks.end()) != words.end())
      marks.push_back(words[1]);
  }
  return marks;
}

}  // namespace

bool may_leave_variable_unset(std::string_view source) {
  const Tokens tokens = tokens_in(source);
  const Tokens marks = marks_of_device_code(source);
  bool is_in_head = false;
  for (std::size_t at = 0; at < tokens.size();) {
    const std::string_view token = tokens[at++];
    if (token == "{" && is_in_head && body_may_leave_unset(tokens, at)) return true;
    is_in_head = is_one_of(token, marks) || (is_in_head && !is_one_of(token, {"{", ";"}));
  }
  return false;
}

bool has_shared_scalar(std::string_view source) {
  bool is_shared = false;
  std::string_view before;
  for (const std::string_view token : tokens_in(source)) {
    if (is_shared && is_one_of(token, {";", ","}) && before != "]") return true;
    is_shared = token == "__shared__" || (is_shared && token != ";");
    before = token;
  }
  return false;
}

bool passes_memset_on(std::string_view source) {
  const Tokens tokens = tokens_in(source);
  return std::adjacent_find(tokens.begin(), tokens.end(), [](auto name, auto next) {
           return is_one_of(name, {"cudaMemset", "cudaMemsetAsync", "cudaMemset2D"}) && next != "(";
         }) != tokens.end();
}

}  // namespace emulator::driver

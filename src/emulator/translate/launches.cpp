// `kernel<<<a, b>>>(x)` becomes `(configure(a, b), kernel(x))`.
#include "translate.hpp"

namespace emulator::translate {
namespace {

bool is_part_of_name(const Tokens& tokens, Position at) {
  return tokens.is_name(at) &&
         !tokens.is_any(at, {"if", "for", "while", "switch", "else", "do", "return", "constexpr"});
}

Position start_of_template_arguments(const Tokens& tokens, Position at) {
  for (int depth = 0; at < tokens.size(); at = std::min(at, tokens.partner(at)) - 1) {
    depth += static_cast<int>(tokens.is(at, ">")) - static_cast<int>(tokens.is(at, "<"));
    if (depth == 0) break;
  }
  return at;
}

// As in ns::kernel<float, 4>, (*kernel), table[i].kernel or choose(n).
Position start_of_kernel(const Tokens& tokens, Position end) {
  for (Position at = end - 1;;) {
    if (tokens.is(at, ">")) {
      at = start_of_template_arguments(tokens, at) - 1;
    } else if (tokens.is_any(at, {")", "]"})) {
      const Position open = tokens.partner(at);
      if (tokens.is(at, ")") && !is_part_of_name(tokens, open - 1) &&
          !tokens.is_any(open - 1, {">", "]"}))
        return open;
      at = open - 1;
    } else {
      if (tokens.is(at - 1, "template")) --at;
      if (!tokens.is_any(at - 1, {"::", ".", "->"})) return at;
      if (tokens.is(at - 1, "::") && !is_part_of_name(tokens, at - 2) && !tokens.is(at - 2, ">"))
        return at - 1;
      at -= 2;
    }
  }
}

}  // namespace

void rewrite_launches(Tokens& tokens) {
  for (Position open = 0; open < tokens.size(); ++open) {
    if (!tokens.spell(open, {"<", "<", "<"}) || tokens.is(open - 1, "operator")) continue;
    Position close = open;
    while (close < tokens.size() && !tokens.is(close, ";") &&
           !tokens.spell(close, {">", ">", ">", "("}))
      close = tokens.after(close);
    const Position start = start_of_kernel(tokens, open);
    if (!tokens.is(close, ">") || !(tokens.is_name(start) || tokens.is_any(start, {"(", "::"})))
      throw Refusal(tokens[open], "a launch is written as kernel<<<blocks, threads>>>(arguments)");
    const std::string kernel = tokens.joined(start, open);
    tokens.erase(start, open + 3);
    tokens.erase(close, close + 3);
    tokens[start].text = "(::emulator::configure(";
    tokens[close + 2].text = "), " + kernel;
    tokens[tokens.partner(close + 3)].text += ')';
    open = close;
  }
}

}  // namespace emulator::translate

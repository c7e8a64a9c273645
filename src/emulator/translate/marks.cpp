// Marks each statement, branch and loop of device code for a profile: see emulator/marks.hpp. What
// comes before a statement goes into the space before it, where no other edit erases it.
#include "translate.hpp"

namespace emulator::translate {
namespace {

class Marker {
 public:
  explicit Marker(Tokens& tokens) : tokens_(tokens) {}

  // Each of these returns the place after the statement.
  Position statement(Position at) {
    at = after_attributes(tokens_, at);
    if (tokens_.is(at, "{")) return block(at);
    if (is_label(at)) return label(at);
    if (tokens_.is(at, "if")) return branch(at);
    if (tokens_.is_any(at, {"for", "while", "do"})) return loop(at);
    return tokens_.is(at, "switch") ? choice(at) : simple_statement(at);
  }

 private:
  Position block(Position open) {
    for (Position at = open + 1; at < tokens_.partner(open);) at = statement(at);
    return tokens_.after(open);
  }

  // The statement after `head`, in braces that begin with `opening`.
  Position body(Position head, const std::string& opening) {
    tokens_[head].text += " {" + opening;
    const Position end = statement(head + 1);
    tokens_[end - 1].text += '}';
    return end;
  }

  bool is_label(Position at) const {
    return tokens_.is(at, "case") || (tokens_.is_name(at) && tokens_.is(at + 1, ":"));
  }

  // A jump may not enter the scope of an object.
  bool may_be_jumped_into(Position first) const {
    const Position end = after_statement(tokens_, first);
    for (Position at = first; at < end; ++at) {
      if (tokens_.is(at, "switch")) at = after_statement(tokens_, at) - 1;
      if (is_label(at) && tokens_.is_any(at - 1, {";", "{", "}"})) return true;
    }
    return false;
  }

  Position label(Position at) {
    const bool is_case = tokens_.is_any(at, {"case", "default"});
    while (at < tokens_.size() && !tokens_.is(at, ":")) at = tokens_.after(at);
    if (is_case && !tokens_.is_any(at + 1, {"case", "default"}))
      tokens_[at].text += " mytoy_switch.enter(" + std::to_string(at) + ");";
    return statement(at + 1);
  }

  // In the parentheses at `open`, the part after so many semicolons, or the last. It is left as it
  // is if it may declare a variable.
  bool mark_condition(Position open, int semicolons, const std::string& mark) {
    Position before = open;
    Position end = open + 1;
    for (; end < tokens_.partner(open); end = tokens_.after(end)) {
      if (!tokens_.is(end, ";")) continue;
      if (semicolons-- == 0) break;
      before = end;
    }
    for (Position at = before + 1; at < end; at = tokens_.after(at)) {
      if (tokens_.is_any(at, {"=", "{"})) return false;
    }
    if (end == before + 1 || (tokens_.is(open - 1, "for") && before == open)) return false;
    tokens_[before].text += "::emulator::" + mark + "(static_cast<bool>((";
    tokens_[end].text.insert(0, ")))");
    return true;
  }

  Position branch(Position at) {
    const bool is_constant = tokens_.is(at + 1, "constexpr");
    const Position open = at + (is_constant ? 2 : 1);
    const std::string scope =
        is_constant || may_be_jumped_into(at) ? "" : "::emulator::Scope mytoy_side(false);";
    if (!is_constant && !mark_condition(open, 1, "mark_branch")) mark_as_step(at);
    const Position end = body(tokens_.partner(open), scope);
    return tokens_.is(end, "else") ? body(end, scope) : end;
  }

  Position loop(Position at) {
    const bool is_scoped = !may_be_jumped_into(at);
    const std::string mark = is_scoped ? "mark_round" : "mark_branch";
    const bool is_do = tokens_.is(at, "do");
    const Position open = (is_do ? after_statement(tokens_, at + 1) : at) + 1;
    const std::string opening =
        mark_condition(open, 1, mark) ? "" : "::emulator::" + mark + "(true);";
    const Position after_body = body(is_do ? at : tokens_.partner(open), opening);
    const Position end = is_do ? tokens_.after(open) + 1 : after_body;
    if (is_scoped) enclose(at, end, "::emulator::Scope mytoy_loop(true);");
    return end;
  }

  Position choice(Position at) {
    const Position end = body(tokens_.partner(at + 1), "");
    enclose(at, end, "::emulator::Switch mytoy_switch;");
    return end;
  }

  void enclose(Position first, Position end, const std::string& object) {
    tokens_[first].space += '{' + object;
    tokens_[end - 1].text += '}';
  }

  void mark_as_step(Position at) { tokens_[at].space += " ::emulator::mark_step();"; }

  // Declarations without a value, and bare jumps, do no work.
  Position simple_statement(Position first) {
    Position end = first;
    while (end < tokens_.size() && !tokens_.is_any(end, {";", "}"})) end = tokens_.after(end);
    const bool only_declares =
        tokens_.is_any(first, {"struct", "class", "union", "enum"})
            ? tokens_.is_any(first + 2, {"{", ":"}) || tokens_.is(first + 1, "{")
            : tokens_.is_any(first, {"typedef", "using", "static_assert", "static", "extern",
                                     "constexpr", "__shared__"}) ||
                  tokens_.has_any(first, std::min(end, first + 3), {"__shared__", "constexpr"});
    const bool returns_value = tokens_.is(first, "return") && end > first + 1;
    if (!only_declares &&
        (returns_value || tokens_.has_any(first, end, {"=", "<=", ">=", "(", "{", "++", "--"}))) {
      mark_as_step(first);
      for (Position at = first; at < end; ++at) at = after_lambda(at);
    }
    return std::max(first + 1, tokens_.is(end, ";") ? end + 1 : end);
  }

  // Marks the lambda that starts here, if one does, and returns its last token.
  Position after_lambda(Position at) {
    if (!tokens_.is(at, "[") || tokens_.is_any(at - 1, {")", "]", ">", "*"}) ||
        (tokens_.is_name(at - 1) && !tokens_.is(at - 1, "return")))
      return at;
    Position open = at;
    while (open < tokens_.size() && !tokens_.is_any(open, {"{", ";", "=", "constexpr"}))
      open = tokens_.after(open);
    if (!tokens_.is(open, "{") || tokens_.is(at - 1, "&")) return at;
    return tokens_.is(at - 1, "=") && is_called_while_compiling(at - 2) ? tokens_.partner(open)
                                                                        : block(open) - 1;
  }

  bool is_called_while_compiling(Position name) const {
    bool in_constant = false;
    for (Position at = name; at < tokens_.size() && !tokens_.is(at, "}"); at = tokens_.after(at)) {
      in_constant =
          (tokens_.is_any(at, {"constexpr", "static_assert"}) && !tokens_.is(at - 1, "if")) ||
          (in_constant && !tokens_.is(at, ";"));
      if (in_constant && tokens_.has_any(at, tokens_.after(at), {tokens_[name].word})) return true;
    }
    return false;
  }

  Tokens& tokens_;
};

}  // namespace

void mark_for_profile(Tokens& tokens, const Function& function) {
  if (!tokens.has_any(start_of_declaration(tokens, function.name), function.body, {"constexpr"}))
    Marker(tokens).statement(function.body);
}

void note_pointer_parameters(Tokens& tokens, const Function& kernel) {
  const Position open = kernel.name + 1;
  for (Position at = open + 1; at < tokens.partner(open); at = tokens.after_arguments(at)) {
    const bool is_pointer = (tokens.is_any(at - 1, {"*", "__restrict__", "__restrict"}) ||
                             tokens.spell(at - 2, {"*", "const"})) &&
                            tokens.is_any(at + 1, {",", ")"});
    const bool is_array =
        tokens.spell(at + 1, {"[", "]"}) && tokens.is_name(at - 1) &&
        !tokens.is_any(at - 1, {"const", "unsigned", "signed", "long", "short", "struct"});
    if ((is_pointer || is_array) && tokens.is_name(at) &&
        !tokens.is_any(at, {"const", "volatile", "__restrict__", "__restrict"}))
      tokens[kernel.body].text += "::emulator::note_array(" + tokens[at].text + ", 0);";
  }
}

}  // namespace emulator::translate

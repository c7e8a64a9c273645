// Reads as much of a declaration as it takes to tell what it declares, and moves variables of the
// device into storage that the emulator knows.
#include <algorithm>

#include "translate.hpp"

namespace emulator::translate {
namespace {

bool opens_pointer_declarator(const Tokens& tokens, Position at) {
  return tokens.is(at, "(") && tokens.is_any(at + 1, {"*", "&"});
}

// Past what can be neither a declared name nor the punctuation around one.
Position after_specifier(const Tokens& tokens, Position at) {
  if (after_attributes(tokens, at) != at) return after_attributes(tokens, at);
  if (tokens.is_any(at, {"decltype", "__typeof__"})) return tokens.after(at + 1);
  if (tokens.is(at, "<")) return tokens.after_arguments(at);
  if (tokens.is_any(at, {"struct", "union", "class", "enum"})) {
    at = after_attributes(tokens, at + 1);
    if (tokens.is_name(at)) ++at;
    return tokens.is(at, "{") ? tokens.after(at) : at;
  }
  return at;
}

Position body_after(const Tokens& tokens, Position at) {
  for (bool initialisers = false; at < tokens.size() && !tokens.is_any(at, {";", "="});
       at = tokens.after(at)) {
    initialisers = initialisers || tokens.is(at, ":");
    if (tokens.is(at, "{") && !(initialisers && (tokens.is_name(at - 1) || tokens.is(at - 1, ">"))))
      return at;
  }
  return 0;
}

// The name in each declarator. `at` ends at the semicolon.
std::vector<Position> declared_names(const Tokens& tokens, Position& at) {
  std::vector<Position> names;
  Position name = 0;
  for (bool past_name = false; at < tokens.size();) {
    if (tokens.is_any(at, {",", ";"})) {
      if (name != 0) names.push_back(name);
      if (tokens.is(at, ";")) break;
      name = 0;
      past_name = false;
    } else if (!past_name && after_specifier(tokens, at) != at) {
      at = after_specifier(tokens, at);
      continue;
    } else if (!past_name && opens_pointer_declarator(tokens, at)) {
      for (Position inner = at + 1; inner < tokens.partner(at); inner = tokens.after(inner)) {
        if (tokens.is_name(inner)) name = inner;
      }
      past_name = true;
    } else if (tokens.is_any(at, {"=", "[", "(", "{"})) {
      past_name = true;
    } else if (!past_name && tokens.is_name(at) &&
               !tokens.is_any(at, {"__device__", "__shared__", "__constant__", "__managed__"})) {
      name = at;
    }
    at = tokens.after_arguments(at);
  }
  return names;
}

std::string declaration_of(const Token& name, const std::string& space,
                           const std::string& initial) {
  return "::emulator::Declaration{" + literal_of(name.word) + ", " + std::string(name.file) + ", " +
         std::to_string(name.line) + ", ::emulator::Space::" + space + ", " + initial + "}";
}

// A constant may be needed while compiling, and a name that was declared before cannot change its
// meaning. Such variables stay where they are, without padding.
std::string declared_in_place(const Token& name, const std::string& space,
                              const std::string& unique) {
  const std::string word(name.word);
  return " [[maybe_unused]] static const bool " + unique + " = ::emulator::declare(" +
         declaration_of(name, space, "nullptr") + ", &" + word + ", sizeof " + word + ", 0);";
}

std::string tag_for(const Token& name, const std::string& space, const std::string& unique,
                    const std::string& type, const std::string& initial) {
  return " struct " + unique + " { using Type = " + type +
         "; static ::emulator::Declaration declaration() { return " +
         declaration_of(name, space, initial) + "; } };";
}

std::string reference_to(const std::string& name, const std::string& tag) {
  return " [[maybe_unused]] static constexpr auto& " + name + " = ::emulator::variable<" + tag +
         ", mytoy_kernel>();";
}

// The declaration keeps its form under another name, to give the type and the initial value.
std::string declared_apart(Token& name, const std::string& space, const std::string& unique,
                           bool is_dynamic) {
  const std::string word(name.word);
  const std::string original = name.text = unique + '_' + word;
  if (is_dynamic)
    return " [[maybe_unused]] static " + original + "& " + word + " = reinterpret_cast<" +
           original + "&>(emulator_dynamic_shared[::emulator::padding_bytes]);";
  const bool is_shared = space == "shared";
  return tag_for(name, space, unique, is_shared ? original : "decltype(" + original + ')',
                 is_shared ? "nullptr" : '&' + original) +
         reference_to(word, unique);
}

// As declared_apart(), for each instance of a variable template that starts at `start`.
std::string declared_as_template(Tokens& tokens, Position start, Token& name,
                                 const std::string& space, const std::string& unique) {
  const Position end = tokens.after_arguments(start + 1);
  std::string arguments;
  bool in_default = false;
  for (Position at = start + 2; at < end - 1; at = tokens.after_arguments(at)) {
    in_default = tokens.is(at, "=") || (in_default && !tokens.is(at, ","));
    if (!in_default && (tokens.is_any(at + 1, {",", "="}) || at + 2 == end))
      arguments += (arguments.empty() ? "" : ", ") + tokens[at].text;
  }
  const std::string head = ' ' + tokens.joined(start, end);
  const std::string word(name.word);
  name.text = unique + '_' + word;
  const std::string original = name.text + '<' + arguments + '>';
  return head + tag_for(name, space, unique, "decltype(" + original + ')', '&' + original) + head +
         reference_to(word, unique + '<' + arguments + '>');
}

}  // namespace

Position after_attributes(const Tokens& tokens, Position at) {
  for (;;) {
    if (tokens.is_any(at, {"__attribute__", "alignas", "__launch_bounds__", "__cluster_dims__"})) {
      at = tokens.after(at + 1);
    } else if (tokens.spell(at, {"[", "["})) {
      at = tokens.after(at);
    } else {
      return at;
    }
  }
}

Position start_of_declaration(const Tokens& tokens, Position inside) {
  while (inside > 0 && !tokens.is_any(inside - 1, {";", "{", "}", ":", "("}))
    inside = std::min(inside - 1, tokens.partner(inside - 1));
  return inside;
}

bool declares_function(const Tokens& tokens, Position at, Function& function) {
  Position before = at - 1;
  while (tokens.is_any(before, {"__host__", "__device__"})) --before;
  if (tokens.is(before, "]") && !tokens.is(before - 1, "]")) {
    function = {at, body_after(tokens, at)};  // a lambda
    return true;
  }
  while (at < tokens.size() && !tokens.is_any(at, {"(", "operator", "=", ";", "[", ",", "{"})) {
    at = std::max(after_specifier(tokens, at), at + 1);
    at = after_attributes(tokens, at);
  }
  if (tokens.is(at, "operator")) {
    for (at += 2; at < tokens.size() && !tokens.is(at, "(");) ++at;
  } else if (!tokens.is(at, "(") || opens_pointer_declarator(tokens, at) ||
             !(tokens.is_name(at + 1) || tokens.is_any(at + 1, {")", "::", "[", "..."}))) {
    return false;
  }
  function = {at - 1, body_after(tokens, at)};
  return true;
}

Position rewrite_variables(Tokens& tokens, Position qualifier, bool in_function,
                           std::vector<std::string_view>& externs) {
  const Position start = start_of_declaration(tokens, qualifier);
  Position end = start;
  const std::vector<Position> names = declared_names(tokens, end);
  if (names.empty()) return qualifier;
  const auto says = [&](std::string_view word) {
    for (Position at = start; at < names.front(); at = tokens.after_arguments(at)) {
      if (tokens.is(at, word)) return true;
    }
    return false;
  };
  const std::string space = says("__shared__")     ? "shared"
                            : says("__constant__") ? "constant"
                            : says("__managed__")  ? "managed"
                                                   : "global";
  const bool is_shared = space == "shared";
  const bool has_value = tokens.has_any(names.front(), end, {"="});
  if (is_shared && has_value)
    throw Refusal(tokens[qualifier],
                  "a __shared__ variable cannot have an initial value: let a thread assign it");

  if (tokens.is(start, "template")) {
    if (is_shared || tokens.is(start + 2, ">"))
      throw Refusal(tokens[qualifier], "this kind of variable template" + std::string(needs_gpu));
    if (!says("constexpr"))
      tokens[end].text += declared_as_template(tokens, start, tokens[names[0]], space,
                                               "mytoy_" + std::to_string(start));
    return end;
  }
  for (Position at = start; is_shared && at < names.front(); at = tokens.after(at)) {
    if (tokens.is_any(at, {"extern", "static"})) tokens.erase(at, at + 1);
    if (tokens.is(at, "alignas")) tokens.erase(at, tokens.after(at + 1));
  }
  if (is_shared) tokens[start].text.insert(0, "typedef ");
  for (const Position name : names) {
    const std::string unique = "mytoy_" + std::to_string(name);
    const bool is_constant =
        says("constexpr") || (says("const") && !says("*") && !tokens.is(name + 1, "["));
    if (!is_shared && is_constant && in_function) continue;
    if (!is_shared && says("extern") && !has_value) {
      externs.push_back(tokens[name].word);
    } else if (!is_shared &&
               (is_constant || std::count(externs.begin(), externs.end(), tokens[name].word) > 0)) {
      tokens[end].text += declared_in_place(tokens[name], space, unique);
    } else {
      tokens[end].text += declared_apart(tokens[name], space, unique, is_shared && says("extern"));
    }
  }
  return end;
}

}  // namespace emulator::translate

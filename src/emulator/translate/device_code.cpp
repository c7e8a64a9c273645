// Edits inside functions that run on the device.
#include "translate.hpp"

namespace emulator::translate {
namespace {

// The end of an integer type's name that starts here, or `at` itself.
Position after_integer_type(const Tokens& tokens, Position at) {
  if (tokens.spell(at, {"std", "::"}) && after_integer_type(tokens, at + 2) > at + 2) return at + 3;
  while (tokens.is_any(
      at, {"int", "unsigned", "signed", "long", "short", "char", "uint", "size_t", "int8_t",
           "int16_t", "int32_t", "int64_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t"}))
    ++at;
  return at;
}

void clamp_cast(Tokens& tokens, Position at) {
  const bool is_named = tokens.spell(at, {"static_cast", "<"});
  const bool may_be_cast = tokens.is(at, "(") &&
                           (!tokens.is_name(at - 1) || tokens.is(at - 1, "return")) &&
                           !tokens.is(at - 1, "]") && !tokens.spell(at - 2, {"(", ")"});
  if (!is_named && !may_be_cast) return;
  const Position type = at + (is_named ? 2 : 1);
  const Position end = after_integer_type(tokens, type);
  if (end == type || !tokens.is(end, is_named ? ">" : ")")) return;
  const std::string clamped = "(::emulator::Clamped<" + tokens.joined(type, end) + ">)";
  if (is_named) {
    tokens[end + 1].text += clamped + '(';
    tokens[tokens.partner(end + 1)].text += ')';
  } else if ((tokens.is_name(end + 1) && !tokens.is_any(end + 1, {"const", "noexcept"})) ||
             tokens.is_any(end + 1, {"(", "-", "*", "::"})) {
    tokens[end].text += clamped;
  }
}

// A cast to a pointer to 16-byte vectors that is followed at once, as in *(float4*)p,
// ((float4*)p)[i] or reinterpret_cast<float4*>(p)[i].
void check_vector_cast(Tokens& tokens, Position at) {
  const bool is_named = tokens.spell(at, {"reinterpret_cast", "<"});
  Position type = at + (is_named ? 2 : 1);
  if (tokens.is(type, "const")) ++type;
  if (!(is_named || tokens.is(at, "(")) ||
      !tokens.is_any(type, {"float4", "int4", "uint4", "double2", "long2", "ulong2", "longlong2",
                            "ulonglong2"}) ||
      !tokens.spell(type + 1, {"*", is_named ? ">" : ")"}))
    return;
  const bool is_wrapped = tokens.is(at - 1, "(") && !tokens.is_name(at - 2);
  const Position first = is_wrapped ? at - 1 : at;
  const Position end = is_wrapped ? tokens.after(first) : is_named ? tokens.after(type + 3) : at;
  if (tokens.is(first - 1, "&") || !(tokens.is(first - 1, "*") || tokens.is(end, "["))) return;
  const std::string check = "(void*)(::emulator::VectorAddress)";
  if (is_named) {
    tokens[type + 3].text += check + '(';
    tokens[tokens.partner(type + 3)].text += ')';
  } else {
    tokens[type + 2].text += check;
  }
}

// An empty one only hides a value from the optimiser, in whichever register.
void rewrite_asm(Tokens& tokens, Position at) {
  Position open = at;
  while (open < tokens.size() && !tokens.is(open, "(")) ++open;
  if (tokens.is(open + 1, "\"\"") && tokens.is_any(open + 2, {":", "::", ")"})) {
    for (Position inner = open; inner < tokens.partner(open); ++inner) {
      if (tokens.is_any(inner, {"\"+f\"", "\"+d\"", "\"+l\"", "\"+h\""}))
        tokens[inner].text = "\"+r\"";
      if (tokens.is_any(inner, {"\"f\"", "\"d\"", "\"l\"", "\"h\""})) tokens[inner].text = "\"r\"";
    }
  } else {
    tokens.erase(at, tokens.after(open));
    tokens[at].text = "::emulator::inline_ptx()";
  }
}

bool calls_function(const Tokens& tokens, Position first, Position end) {
  for (Position at = first; at < end; ++at) {
    if (tokens.is(at + 1, "(") && (tokens.is(at, ">") || tokens.is_name(at)) &&
        !tokens.is_any(at, {"if", "for", "while", "switch"}))
      return true;
  }
  return false;
}

// Any loop may wait for another thread, which must get its turn. One that does nothing surely does.
void let_loop_give_way(Tokens& tokens, Position at) {
  const Position close = tokens.partner(at + 1);
  if (tokens.has_any(at, close, {"="})) return;  // it may declare a variable
  const bool ends_do =
      tokens.is(at - 1, "}")
          ? tokens.is(tokens.partner(at - 1) - 1, "do") && !tokens.is(at - 2, "{")
          : tokens.is(at - 1, ";") && tokens.is(start_of_declaration(tokens, at - 1), "do");
  const bool is_empty = !ends_do &&
                        (tokens.is(close + 1, ";") || tokens.spell(close + 1, {"{", "}"}) ||
                         tokens.is(close + 1, "continue")) &&
                        !tokens.has_any(at, close, {"++", "--"}) &&
                        !calls_function(tokens, at, close);
  tokens[at + 1].text += '(';
  tokens[close].text =
      (is_empty ? ") && (::emulator::idle(), true)" : ") && ::emulator::may_go_round()") +
      tokens[close].text;
}

// A thread that ends is not waited for at a barrier. These marks tell one that returned before the
// barrier, which is fine, from one that went around it and did something else.
void mark_statements(Tokens& tokens, Position body) {
  const Position close = tokens.partner(body);
  if (tokens.has_any(body, close, {"goto"})) return;
  for (Position at = body + 1, end = 0; at < close; at = end) {
    end = after_statement(tokens, at);
    if (end < close && !tokens.is_any(end, {"return", ";"}) &&
        tokens.is_any(at, {"if", "for", "while", "switch", "do", "{"}) &&
        calls_function(tokens, at, end)) {
      tokens[at].text.insert(0, "{");
      tokens[end - 1].text += "} ::emulator::pass_statement();";
    }
  }
}

// As on a GPU, a reference parameter still refers to the caller's variable.
std::string captures_for(const Tokens& tokens, Position open) {
  std::string captures = "=";
  bool in_default = false;
  for (Position at = open + 1; at < tokens.partner(open); at = tokens.after_arguments(at)) {
    in_default = tokens.is(at, "=") || (in_default && !tokens.is(at, ","));
    const Position name = at + (tokens.is(at + 1, "__restrict__") ? 2 : 1);
    if (!in_default && tokens.is(at, "&") && tokens.is_name(name))
      captures += ", &" + tokens[name].text;
  }
  return captures;
}

}  // namespace

Position after_statement(const Tokens& tokens, Position at) {
  if (tokens.is(at, "{")) return tokens.after(at);
  if (tokens.is_any(at, {"if", "for", "while", "switch"})) {
    const Position end =
        after_statement(tokens, tokens.after(at + (tokens.is(at + 1, "(") ? 1 : 2)));
    return tokens.is(at, "if") && tokens.is(end, "else") ? after_statement(tokens, end + 1) : end;
  }
  if (tokens.is(at, "do")) at = after_statement(tokens, at + 1);
  while (at < tokens.size() && !tokens.is_any(at, {";", "}"})) at = tokens.after(at);
  return at + 1;
}

void rewrite_device_code(Tokens& tokens, Position body) {
  for (Position at = body; at < tokens.partner(body); ++at) {
    if (tokens[at].text.empty()) continue;
    if (tokens.spell(at, {"<", "<", "<"}))
      throw Refusal(tokens[at], "a launch from a kernel" + std::string(needs_gpu));
    if (tokens.is_any(at, {"asm", "__asm", "__asm__"})) rewrite_asm(tokens, at);
    if (tokens.spell(at, {"while", "("})) let_loop_give_way(tokens, at);
    clamp_cast(tokens, at);
    check_vector_cast(tokens, at);
  }
}

void rewrite_kernel(Tokens& tokens, const Function& kernel, const std::string& most_threads) {
  Position name = kernel.name;
  if (tokens.is(name, ">")) {  // a specialisation
    while (name > 0 &&
           !(tokens.is(name + 1, "<") && tokens.after_arguments(name + 1) == kernel.name + 1))
      --name;
  }
  const std::string literal = literal_of(tokens[name].word);
  const Position close = tokens.partner(kernel.body);
  for (Position at = kernel.body; at < close; ++at) {
    if (tokens.is_any(at, {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"}))
      tokens[at].text = literal;
  }
  mark_statements(tokens, kernel.body);
  tokens[kernel.body].text += " struct mytoy_kernel; ::emulator::launch<mytoy_kernel>(" + literal +
                              ", (" + most_threads + "), [&] { return [" +
                              captures_for(tokens, kernel.name + 1) + "]() mutable -> void {";
  tokens[close].text.insert(0, "}; }); ");
}

}  // namespace emulator::translate

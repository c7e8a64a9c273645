#include "statements.hpp"

#include "emulator/source/tokens.hpp"

namespace emulator {

Statements::Statements(Line head) {
  SourcePosition at{1, 1};
  int depth = 0;
  bool may_return = false;
  bool has_just_ended = false;
  for (std::string_view rest = head.file->text; !rest.empty();) {
    const std::string_view token = rest.substr(0, token_length(rest));
    rest.remove_prefix(token.size());
    for (const char letter : token)
      at = letter == '\n' ? SourcePosition{at.first + 1, 1}
                          : SourcePosition{at.first, at.second + 1};
    if (at.first < head.number || std::isspace(static_cast<unsigned char>(token[0])) != 0 ||
        (token[0] == '/' && token.size() > 1))
      continue;

    if (depth == 0 && token == "{") start_ = at;
    depth += (token == "{" || token == "(") - (token == "}" || token == ")");
    if (start_.first == 0) continue;
    if (depth == 0) return;
    has_conditional_text_ |= token.substr(0, 3) == "#if";
    may_return |= token == "return" || token == "asm";
    // An else, or the semicolon after a brace, belongs to the statement before it.
    if (has_just_ended && (token == "else" || token == ";")) {
      may_return = all_.back().may_return;
      all_.pop_back();
    }
    has_just_ended = depth == 1 && (token == ";" || token == "}");
    if (has_just_ended) all_.push_back({at, std::exchange(may_return, false)});
  }
}

std::size_t Statements::number_at(SourcePosition position) const {
  if (position < start_) return all_.size();
  return std::find_if(all_.begin(), all_.end(),
                      [&](const Statement& one) { return position < one.end; }) -
         all_.begin();
}

// The compiler lets a thread end at once if it can see that the later statements do nothing for it.
bool Statements::goes_past(SourcePosition call, SourcePosition exit) const {
  const std::size_t own = number_at(call);
  const std::size_t last = number_at(exit);
  if (last == all_.size() || last < own) return false;
  return last > own || (!all_[own].may_return && !has_conditional_text_ && own + 1 < all_.size());
}

}  // namespace emulator

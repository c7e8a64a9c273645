// A call that fails does nothing, and prints nothing. That is a fault if the program drops the
// call's result, and does not ask cudaGetLastError either.
#include <algorithm>

#include "device.hpp"
#include "emulator/source/tokens.hpp"

namespace emulator {
namespace {

using Tokens = std::vector<std::string_view>;

// The place of the parenthesis that belongs to the one at `at`, or the size if there is none.
std::size_t partner_of(const Tokens& tokens, std::size_t at) {
  const int way = tokens[at] == "(" ? 1 : -1;
  for (int depth = 0; at < tokens.size(); at += way) {
    depth += static_cast<int>(tokens[at] == "(") - static_cast<int>(tokens[at] == ")");
    if (depth == 0) return at;
  }
  return tokens.size();
}

bool is_whole_statement(const Tokens& tokens, std::size_t call) {
  const std::size_t end = partner_of(tokens, call + 1) + 1;
  if (end >= tokens.size() || tokens[end] != ";") return false;
  std::string_view before = tokens[call - 1];
  if (const std::size_t open = before == ")" ? partner_of(tokens, call - 1) : 0; open > 0)
    before = tokens[open - 1];
  const Tokens starts =
      tokens[call - 1] == ")" ? Tokens{"if", "for", "while"} : Tokens{";", "{", "}", "else"};
  return std::count(starts.begin(), starts.end(), before) > 0;
}

// Empty unless the line has calls of CUDA's functions, and drops the result of each.
std::string dropped_call_in(Line line) {
  if (line.file == nullptr) return "";
  const Tokens tokens = tokens_in(line.file->text);
  const Span text{address_of(line.text().data()), line.text().size()};
  std::string name;
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    if (!text.holds(address_of(tokens[at].data())) || tokens[at].rfind("cuda", 0) != 0 ||
        tokens[at + 1] != "(")
      continue;
    if (!is_whole_statement(tokens, at)) return "";
    name = name.empty() || name == tokens[at] ? tokens[at] : "a call";
  }
  return name;
}

}  // namespace

cudaError_t Device::fail(cudaError_t error, const char* cause) {
  // An error of the CPU back end's own is not the program's fault. A failed allocation is reported
  // where its pointer is used, because the program may test the pointer.
  if (error != cudaErrorNotSupported && error != cudaErrorMemoryAllocation)
    note_error(error, cause);
  return this_thread(*this).last_error = error;
}

void Device::note_error(cudaError_t error, const char* cause) {
  constexpr std::size_t most_remembered = 64;
  if (faults.has_faults() || unseen_errors.size() >= most_remembered) return;
  const CodePlace* place = here();
  const auto report = [this, place, error, cause] {
    const std::string call = dropped_call_in(line_of(place));
    if (call.empty()) return false;
    faults.note({"ignored-errors", place}, [&]() -> Fault {
      return {call + " failed, and nothing asked why",
              {{line_of(place), "returns " + describe_error(error)}},
              cause + std::string(*cause == '\0' ? "" : " ") +
                  "Test the result of every CUDA call against cudaSuccess."};
    });
    return true;
  };
  if (unseen_errors.empty() || unseen_errors.back().place != place)
    unseen_errors.push_back({&this_thread(*this), place, error, report});
}

// The later errors mostly follow from the first.
void report_unseen_errors(Device& device) {
  for (const UnseenError& error : std::exchange(device.unseen_errors, {})) {
    if (error.report()) return;
  }
}

}  // namespace emulator

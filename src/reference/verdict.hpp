#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/arithmetic.hpp"

namespace toy {

// A mistake that shows in the values, and what usually causes it.
struct Pattern {
  const char* name = "";
  const char* hint = "";
};

struct WrongEntry {
  Index row = 0;  // from 1, as in the file
  Index column = 0;
  double expected = 0;
  double found = 0;
  std::string pattern;  // "never touched", "done twice"...; empty where none fits
  Index channel = 0;    // from 1, in a picture that has several
};

struct Verdict {
  Index total = 0;
  Index checked = 0;  // fewer than `total` in a sample
  Index wrong = 0;
  std::uint64_t allowed_ulps = 0;
  bool allows_rounding = false;       // of sums, whose order is free
  bool whole_numbers_passed = false;  // as well, in place of the input's values
  // Most results would be the same with one operation fewer, or rounding can hide a lost entry.
  bool proves_little = false;
  std::vector<WrongEntry> first_wrong;
  std::string pattern;  // the commonest among the wrong entries
  std::string hint;     // what usually causes it
  std::string fault;    // a failure that is not about one value, such as a write out of bounds

  bool passed() const { return wrong == 0 && fault.empty(); }
  // A known cause takes the place of what was guessed from the values.
  void blame(const std::string& cause);
};

// "PASS: ..." or "FAIL: ...", in lines without a final newline. `subject` says where the values
// were, as in "in out.txt".
std::string describe(const Verdict& verdict, const std::string& subject);

}  // namespace toy

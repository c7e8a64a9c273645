// The statements at the top level of a kernel's source. A thread that returns before a barrier is
// no fault, but a thread that goes around the barrier is. In the PTX the two can look the same.
#pragma once

#include <utility>
#include <vector>

#include "emulator/source/sources.hpp"

namespace emulator {

using SourcePosition = std::pair<int, int>;  // a line and a column

class Statements {
 public:
  // `head` is the line on which the kernel's definition starts.
  explicit Statements(Line head);

  // Whether a thread whose last instruction is from `exit` has gone on beyond the statement that
  // has `call`, without returning from within it.
  bool goes_past(SourcePosition call, SourcePosition exit) const;

 private:
  struct Statement {
    SourcePosition end;
    bool may_return;
  };
  std::size_t number_at(SourcePosition position) const;

  SourcePosition start_;
  std::vector<Statement> all_;
  bool has_conditional_text_ = false;  // such as #if 0
};

}  // namespace emulator

// From an address in the program to a line of the user's source.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "emulator/calls.hpp"

namespace emulator {

struct Line {
  const SourceFile* file = nullptr;  // none if the code is not the user's
  int number = 0;

  bool operator==(const Line& other) const { return file == other.file && number == other.number; }
  std::string name() const;       // FILE:LINE
  std::string_view text() const;  // without indentation
};

Line line_in(const char* path, int number);
// Of the call that returns to this address. Inlined libraries count as their caller.
Line line_of(const void* return_address);
// Makes line_of() quick for these.
void find_lines_of(const std::vector<const void*>& return_addresses);
// The innermost of the user's lines among the calls that are under way.
Line current_line();

bool sources_mention(std::string_view word);

}  // namespace emulator

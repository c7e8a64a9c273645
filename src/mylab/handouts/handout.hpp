// The handouts, and the answer sheets that are made from their prompts.
#pragma once

#include <vector>

#include "common/files.hpp"

namespace toy::mylab {

struct Handout {
  std::string name;   // 2-basic, for handouts/2-basic.md
  std::string topic;  // basic. Where the rubric has such a level, the handout has code to grade
  std::string text;
};

// By its number, its topic or its file. Throws InputError, which lists them all.
Handout find_handout(const std::string& typed);

// Each paragraph that starts with **Predict** or **Explain**, under its heading.
std::string blank_sheet(const Handout& handout);

// The headings under which a prompt has no answer.
std::vector<std::string> unanswered_in(const std::string& sheet);

// mylab begin and mylab hand-in.
void begin_handout(const Handout& handout);
void pack_hand_in(const Handout& handout, const std::string& student);

}  // namespace toy::mylab

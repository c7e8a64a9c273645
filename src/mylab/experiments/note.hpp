// note.md: the facts are filled in, and the thinking is left to the student.
#pragma once

#include "mylab/experiments/record.hpp"

namespace toy::mylab {

std::string note_text(const Record& record);

}  // namespace toy::mylab

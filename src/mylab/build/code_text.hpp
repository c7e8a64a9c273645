// Reads students' files, and compares them apart from their names, comments, layout and the values
// of the switches.
#pragma once

#include <string>
#include <vector>

#include "mylab/build/builder.hpp"

namespace toy::mylab {

bool is_same_program(const std::string& first, const std::string& second);

// The program that a student's file is for: "mytoy" if it defines mytoy(), or else the exercise
// that its solution() names. Empty if it does neither.
std::string program_of(const std::string& text);
// The same, but empty for mytoy too.
std::string exercise_of(const std::string& text);

// Whether the text defines or declares main().
bool has_main(const std::string& text);

// The statements that are not the starter's, sorted and without their names. Files with the same
// ones are similar. Empty if they are too few to tell anything.
std::string own_statements(const Source& source, const std::string& starter);

}  // namespace toy::mylab

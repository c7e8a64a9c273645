// Reads students' files, and compares them apart from their names, comments, layout and the values
// of the switches.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace toy::mylab {

struct Word {
  std::string text;
  bool is_chosen_name;  // one that the author could have chosen otherwise
};

std::vector<Word> words_of(std::string_view text);
// Each chosen name becomes the number of its first use.
std::string with_numbered_names(const std::vector<Word>& words);

bool is_same_program(const std::string& first, const std::string& second);

// The program that a student's file is for: "mytoy" if it defines mytoy(), or else the exercise
// that its solution() names. Empty if it does neither.
std::string program_of(const std::string& text);
// The same, but empty for mytoy too.
std::string exercise_of(const std::string& text);

// Whether the text defines or declares main().
bool has_main(const std::string& text);

}  // namespace toy::mylab

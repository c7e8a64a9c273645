// mylab's commands. Each function adds its own to the command line; the one that the user names
// runs while that is parsed, and leaves its exit status in `status`.
#pragma once

#include "common/command_line.hpp"

namespace toy::mylab {

void add_handout_commands(CommandLine& line);
void add_program_commands(CommandLine& line, int& status);
void add_matrix_commands(CommandLine& line, int& status);
void add_experiment_commands(CommandLine& line, int& status);
void add_grade_command(CommandLine& line, int& status);

// mylab with. Returns the command's exit status.
int run_with(const std::vector<std::string>& words);

}  // namespace toy::mylab

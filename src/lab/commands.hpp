// mylab's commands. Each function adds its own to the command line; the one that the user names
// runs while that is parsed, and leaves its exit status in `status`.
#pragma once

namespace CLI {
class App;
}

namespace toy::lab {

void add_matrix_commands(CLI::App& app, int& status);
void add_experiment_commands(CLI::App& app, int& status);
void add_grade_command(CLI::App& app, int& status);

}  // namespace toy::lab

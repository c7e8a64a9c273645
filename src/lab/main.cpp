#include "common/options.hpp"
#include "lab/commands.hpp"

int main(int argc, char** argv) {
  return toy::exit_status_of("mylab", [&] {
    CLI::App app("Everything around mytoy: matrices, experiments and grading.", "mylab");
    int status = toy::exit_fine;
    toy::lab::add_matrix_commands(app, status);
    toy::lab::add_experiment_commands(app, status);
    toy::lab::add_grade_command(app, status);
    app.require_subcommand(0, 1);
    const char* advice = "mylab --help lists the commands, and mylab COMMAND --help explains one.";
    if (toy::parse_command_line(app, argc, argv, advice) && app.get_subcommands().empty()) {
      throw toy::InputError("name a command.\n" + app.help());
    }
    return status;
  });
}

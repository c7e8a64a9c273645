#include <CLI/CLI.hpp>

#include "common/error.hpp"
#include "lab/commands.hpp"

int main(int argc, char** argv) {
  return toy::exit_status_of("mylab", [&] {
    CLI::App app("Everything around mytoy: matrices, experiments and grading.", "mylab");
    int status = toy::exit_fine;
    toy::lab::add_matrix_commands(app, status);
    app.require_subcommand(0, 1);
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? toy::exit_fine : toy::exit_bad_input;
    }
    if (app.get_subcommands().empty()) throw toy::InputError("name a command.\n" + app.help());
    return status;
  });
}

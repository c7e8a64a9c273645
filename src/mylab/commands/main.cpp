#include "common/error.hpp"
#include "mylab/commands/commands.hpp"

int main(int argc, char** argv) {
  return toy::exit_status_of("mylab", [&] {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() > 1 && words[0] == "with" && words[1] != "--help" && words[1] != "-h")
      return toy::mylab::run_with({words.begin() + (words[1] == "--" ? 2 : 1), words.end()});
    toy::CommandLine line("mylab", "Everything around mytoy: matrices, experiments and grading.");
    int status = toy::exit_fine;
    toy::mylab::add_handout_commands(line);
    toy::mylab::add_program_commands(line, status);
    toy::mylab::add_matrix_commands(line, status);
    toy::mylab::add_experiment_commands(line, status);
    toy::mylab::add_grade_command(line, status);
    const char* advice = "mylab --help lists the commands, and mylab COMMAND --help explains one.";
    if (line.parse(argc, argv, advice) && !line.names_a_command())
      throw toy::InputError("name a command.\n" + line.help());
    return status;
  });
}

#include <memory>

#include "common/strings.hpp"
#include "mylab/commands/commands.hpp"
#include "mylab/experiments/plan.hpp"
#include "mylab/profile_view/profile_run.hpp"

namespace toy::mylab {

void add_profile_command(CommandLine& line, int& status) {
  const auto options = std::make_shared<ProfileOptions>();
  CommandLine command =
      line.command("profile", "Count what each warp does, line by line, without a GPU",
                   [options, &status] { status = run_profile(*options); });
  command.footer(
      "As in: ./mylab profile transpose.cu -- 1024\n"
      "   or: ./mylab profile sparsematrices/samplematrix.rua MU3=256");
  command.text("FILE", options->program.file, "A .cu file with a main(), or an input for mytoy")
      .required();
  command.words(
      "MORE", options->program.arguments,
      "After --, the program's arguments. For an input: " + join(setting_names(), "=, ") + "=");
  command.text("--json", options->json, "Also write the counts to this file");
  command.text("--out", options->out, "A new folder for the page. Default: one under runs/");
  command.choice("--arch", options->architecture, names_of(architectures),
                 "For the occupancy. Default: " + options->architecture);
  command.choice("--boundary", options->boundary, names_of(all_steps),
                 "Which step of a student's file to count. Default: complete");
  command.repeated("-I", options->program.header_folders,
                   "Also look for a program's headers in this folder");
  command.flag("--no-check", options->program.unchecked, "Faster: leave out the checks of memory");
}

}  // namespace toy::mylab

// mylab run: builds any CUDA program that has a main(), and runs it.
#include <cstdio>
#include <memory>

#include "common/error.hpp"
#include "mylab/build/code_text.hpp"
#include "mylab/build/programs.hpp"
#include "mylab/commands/commands.hpp"

namespace toy::mylab {
namespace {

int run_program(const ProgramOptions& options) {
  BuildConfig config = last_build_config(project_root());
  if (options.unchecked && !config.gpu) config.nvcc.clear();
  const VariantBuilder builder(project_root(), config);
  catch_interrupts();
  const ScratchFolder scratch = builder.scratch_folder();
  const std::optional<Variant> built = build_if_program(builder, scratch, options);
  if (!built) {
    const std::string exercise = exercise_of(read_text(options.file));
    throw InputError(
        options.file + " has no main(). A file like " +
        (exercise.empty() ? "mytoy.cu is built with make" : "this is built with make " + exercise) +
        " TOY=FILE.cu");
  }
  std::fputs(built->log.c_str(), stderr);
  if (!config.gpu && !options.unchecked && !built->nvcc_accepted)
    warn("nvcc has not read this file, and may reject it. make nvcc installs it");
  return run_built(*built, scratch, options).status;
}

}  // namespace

void add_run_command(CommandLine& line, int& status) {
  const auto options = std::make_shared<ProgramOptions>();
  CommandLine command =
      line.command("run", "Build and run a CUDA program; without a GPU, name its faults",
                   [options, &status] { status = run_program(*options); });
  command.footer(
      "As in: ./mylab run hello.cu -- 1000\nIt exits with 1 after a fault, and otherwise as the "
      "program does.");
  command.text("FILE", options->file, "A .cu file with a main()").required();
  command.words("ARGUMENTS", options->arguments, "For the program, after --");
  command.repeated("-I", options->header_folders, "Also look for headers in this folder");
  command.flag("--no-check", options->unchecked,
               "Faster: leave out nvcc's opinion and the checks of memory");
}

}  // namespace toy::mylab

// mylab run, mylab with and mylab profile, for any CUDA program that has a main().
#include <cstdio>
#include <memory>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "mylab/build/cards.hpp"
#include "mylab/build/code_text.hpp"
#include "mylab/build/programs.hpp"
#include "mylab/build/toolkit.hpp"
#include "mylab/commands/commands.hpp"
#include "mylab/experiments/plan.hpp"
#include "mylab/profile_view/profile_run.hpp"

namespace toy::mylab {
namespace {

int run_program(const ProgramOptions& options) {
  const std::string index = R"(([0-9]{1,10}|\([0-9]{1,10}(, ?[0-9]{1,10}){1,2}\)))";
  if (!options.followed.empty() &&
      matched(('^' + index + ", ?" + index + '$').c_str(), options.followed).empty())
    throw InputError("--follow " + excerpt(options.followed) +
                     " is not a block and a thread, as in --follow 3,17 or --follow '(1,2),(0,5)'");
  // A GPU cannot be followed.
  const VariantBuilder builder =
      options.followed.empty() ? VariantBuilder() : VariantBuilder::for_profiles();
  catch_interrupts();
  const ScratchFolder scratch = builder.scratch_folder();
  const std::optional<Variant> built = build_if_program(builder, scratch, options);
  if (!built) {
    const std::string exercise = exercise_of(read_text(options.file));
    throw InputError(
        options.file +
        (options.other_files.empty() ? " has no main()" : " and the other files have no main()") +
        ". A file like " +
        (exercise.empty() ? "mytoy.cu is built with make" : "this is built with make " + exercise) +
        " TOY=FILE.cu");
  }
  std::fputs(built->log.c_str(), stderr);
  return run_built(*built, scratch, options).status;
}

void add_build_options(CommandLine& command, ProgramOptions& options) {
  command.keep_words_after_dashes();
  command.repeated("-I", options.header_folders,
                   "Also look for a program's headers in this folder");
  command.repeated("-D", options.macros, "Define a macro for a program, as in -D N=1024");
  command.repeated("-l", options.libraries, "Link a program with this library, as in -l cublas");
}

void add_run(CommandLine& line, int& status) {
  const auto options = std::make_shared<ProgramOptions>();
  CommandLine command =
      line.command("run", "Build and run a CUDA program; without a GPU, name its faults",
                   [options, &line, &status] {
                     options->take_other_files(line.words_after_dashes());
                     status = run_program(*options);
                   });
  command.footer(
      "As in: ./mylab run hello.cu -- 1000\nIt exits with 1 after a fault, and otherwise as the "
      "program does.");
  command.text("FILE", options->file, "A .cu file with a main()").required();
  command.words("MORE", options->arguments,
                "Its other .cu, .cpp and .c files. After --, its arguments");
  add_build_options(command, *options);
  add_arch_option(command, options->arch);
  command.text("--follow", options->followed,
               "BLOCK,THREAD: print the lines that this thread runs, and what it loads and stores");
  command.flag("--no-check", options->unchecked, "Faster: leave out the checks of memory");
}

// run_with() gets the command before CLI11 could take its options for mylab's. This is for the
// help.
void add_with(CommandLine& line, int& /*status*/) {
  line.command("with", "Run a course's own build, so that it builds for the CPU back end",
               [] { throw InputError("name the command that builds, as in: mylab with make"); })
      .footer(
          "As in: mylab with make\n   or: mylab with cmake -B build\n"
          "What it builds names its faults when you run it, and mylab profile accepts it.");
}

void add_profile(CommandLine& line, int& status) {
  const auto options = std::make_shared<ProfileOptions>();
  CommandLine command = line.command(
      "profile", "Estimate a program's time and its causes, line by line, without a GPU",
      [options, &line, &status] {
        options->program.take_other_files(line.words_after_dashes());
        options->program.unchecked |=
            options->sampled_blocks > 0;  // Skipped blocks leave memory unset.
        status = run_profile(*options);
      });
  command.footer(
      "As in: ./mylab profile transpose.cu -- 1024\n"
      "   or: ./mylab profile build/homework\n"
      "   or: ./mylab profile sparsematrices/samplematrix.rua MU3=256");
  command
      .text("FILE", options->program.file,
            "A .cu file with a main(), a program that mylab with has built, or an input for mytoy")
      .required();
  command.words("MORE", options->program.arguments,
                "The program's other files, and after -- its arguments. For an input: " +
                    join(setting_names(), "=, ") + "=");
  command.text("--json", options->json, "Also write the profile to this file");
  command.text("--out", options->out, "A new folder for the page. Default: one under runs/");
  add_arch_option(command, options->program.arch);
  command.text("--kernel", options->kernel, "Show only the kernels of this name");
  command.whole_number("--sample", options->sampled_blocks, 8, 1'000'000'000,
                       "Much faster: run only about this many blocks of each launch, unchecked");
  command.flag("--measure", options->measures,
               "Also run it on the GPU, and show the kernels' measured times");
  command.choice(
      "--boundary", options->boundary, names_of(all_steps),
      "Count launch() (kernels) or complete() (complete) of a student's file. Default: complete");
  add_build_options(command, options->program);
  command.flag("--no-check", options->program.unchecked, "Faster: leave out the checks of memory");
}

}  // namespace

void add_program_commands(CommandLine& line, int& status) {
  for (const auto add : {add_run, add_with, add_profile}) add(line, status);
}

int run_with(const std::vector<std::string>& words) {
  Command command{{"env", "--"}, {}, prepare_toolkit(VariantBuilder::for_profiles())};
  command.words.insert(command.words.end(), words.begin(), words.end());
  catch_interrupts();
  return run_attached("/usr/bin/env", command);
}

}  // namespace toy::mylab

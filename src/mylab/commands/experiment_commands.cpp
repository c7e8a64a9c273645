#include <memory>

#include "common/strings.hpp"
#include "mylab/build/cards.hpp"
#include "mylab/build/launcher.hpp"
#include "mylab/commands/commands.hpp"
#include "mylab/experiments/start.hpp"

namespace toy::mylab {
namespace {

struct ExperimentArguments {
  Plan plan;
  std::string boundary;
  std::string arch;
  RunOptions options;
  std::string folder;
};

void add_run_options(CommandLine& command, RunOptions& options) {
  command.text("--out", options.out, "A new folder for the record. Default: one under runs/");
  command.text("--launcher", options.launcher,
               std::string("Start the runs with this, as in ") + slurm_launcher);
  command.whole_number("--jobs", options.jobs, 1, 1024,
                       "How many to have with the launcher at once");
}

// Adds what every experiment takes. The caller adds the rest, to the plan that is returned.
std::pair<CommandLine, Plan*> add_experiment(CommandLine& line, int& status,
                                             const std::string& name, const char* purpose,
                                             const char* example) {
  const auto arguments = std::make_shared<ExperimentArguments>();
  Plan& plan = arguments->plan;
  plan.experiment = name;
  CommandLine command = line.command(name, purpose, [arguments, &status] {
    Plan& given = arguments->plan;
    given.boundary = named(all_steps, arguments->boundary).value_or(given.boundary);
    given.card = target_named(arguments->arch).card;
    status = given.experiment == "device" ? show_device(given, arguments->options)
                                          : run_experiment(given, arguments->options);
  });
  command.footer("As in: ./mylab " + name + " " + example);
  if (name != "device") {
    command.words("SETTINGS", plan.words,
                  "Inputs (files or recipes), and " + join(setting_names(), "=, ") + "=");
    command.whole_number("--repeat", plan.repeat, 1, 100'000, "Timed repetitions in each run");
    add_arch_option(command, arguments->arch);
  }
  if (name == "sweep" || name == "compare" || name == "tune") {
    command.choice("--boundary", arguments->boundary, names_of(all_steps),
                   "Which time counts. Default: kernels");
  }
  command.whole_number("--device", plan.device, 0, 9999, "The GPU's number");
  command.text("--question", plan.question, "What you want to find out, for note.md");
  command.text("--hypothesis", plan.hypothesis, "What you expect, for note.md");
  add_run_options(command, arguments->options);
  return {command, &plan};
}

void add_rounds(CommandLine& command, Plan& plan, int rounds) {
  plan.rounds = rounds;
  command.whole_number("--rounds", plan.rounds, 3, 1000,
                       "Pairs of runs in a comparison. Default: " + std::to_string(rounds));
}

}  // namespace

void add_experiment_commands(CommandLine& line, int& status) {
  add_experiment(line, status, "device", "Check the tools, and measure the GPU's ceilings", "");
  add_experiment(line, status, "sweep", "Run every combination of some settings",
                 "uniform:nonzeros=16M MU3=32,256,1024 MU5=whole");
  add_experiment(line, status, "roofline", "Place a kernel under the GPU's measured roofs",
                 "MU1=float MU5=whole");
  add_experiment(line, status, "timeline", "Draw kernels and copies on their streams",
                 "uniform:columns=32 MU4=4 OPERATIONS=16384")
      .second->boundary = Step::complete;

  auto [compare, sides] =
      add_experiment(line, status, "compare", "Is B faster than A?",
                     "sparsematrices/samplematrix.rua --a MU4=single --b MU4=8");
  compare
      .text("--a", sides->a,
            "Settings in one pair of quotes, or a .cu file, which may have its own main()")
      .required();
  compare.text("--b", sides->b, "Those of the other side").required();
  add_rounds(compare, *sides, 8);

  auto [tune, search] =
      add_experiment(line, status, "tune", "Search block sizes and unrollings",
                     "uniform:nonzeros=100k uniform:nonzeros=16M MU5=whole OPERATIONS=4,256");
  add_rounds(tune, *search, 5);

  const auto arguments = std::make_shared<ExperimentArguments>();
  CommandLine again = line.command(
      "replay", "Run a record again, and show old beside new",
      [arguments, &status] { status = replay(arguments->folder, arguments->options); });
  again.text("DIR", arguments->folder, "The record's folder").required();
  add_run_options(again, arguments->options);

  // What --launcher starts.
  CommandLine batch = line.command("run-batch", "", [arguments] {
    catch_interrupts();
    run_batch(arguments->folder);
  });
  batch.text("FOLDER", arguments->folder, "").required();
}

}  // namespace toy::mylab

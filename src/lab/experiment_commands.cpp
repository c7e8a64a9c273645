#include <memory>

#include "common/options.hpp"
#include "lab/commands.hpp"
#include "lab/experiments/entry.hpp"
#include "lab/launcher.hpp"

namespace toy::lab {
namespace {

struct Arguments {
  Plan plan;
  Venue venue;
  std::string folder;
};

void add_venue(CLI::App& command, Venue& venue) {
  command.add_option("--out", venue.out, "A new folder for the record. Default: one under runs/");
  command.add_option("--launcher", venue.launcher,
                     "Start the runs with this, as in 'srun --gres=gpu:1'");
  command.add_option("--jobs", venue.jobs, "How many to have with the launcher at once")
      ->transform(whole_number(1, 1024));
}

// Adds what every experiment takes. The caller adds the rest, to the plan that is returned.
std::pair<CLI::App*, Plan*> add_experiment(CLI::App& app, int& status, const std::string& name,
                                           const char* purpose, const char* example) {
  const auto arguments = std::make_shared<Arguments>();
  Plan& plan = arguments->plan;
  plan.experiment = name;
  CLI::App* command = app.add_subcommand(name, purpose);
  command->footer("As in: ./mylab " + name + " " + example);
  if (name != "device") {
    command->add_option(
        "SETTINGS", plan.words,
        "Inputs (files or recipes), and MU1= to MU5=, UNROLL=, OPERATIONS= and TOY=");
    command->add_option("--repeat", plan.repeat, "Timed repetitions in each run")
        ->transform(whole_number(1, 100'000));
  }
  if (name == "sweep" || name == "compare" || name == "tune") {
    command->add_option("--boundary", plan.boundary, "Which time counts. Default: kernels")
        ->check(CLI::IsMember({"kernels", "complete"}));
  }
  command->add_option("--device", plan.device, "The GPU's number")
      ->transform(whole_number(0, 9999));
  command->add_option("--question", plan.question, "What you want to find out, for note.md");
  command->add_option("--hypothesis", plan.hypothesis, "What you expect, for note.md");
  add_venue(*command, arguments->venue);
  command->callback([arguments, &status] {
    status = (arguments->plan.experiment == "device" ? show_device : conduct)(arguments->plan,
                                                                              arguments->venue);
  });
  return {command, &plan};
}

void add_rounds(CLI::App& command, Plan& plan, int rounds) {
  plan.rounds = rounds;
  command
      .add_option("--rounds", plan.rounds,
                  "Pairs of runs in a comparison. Default: " + std::to_string(rounds))
      ->transform(whole_number(3, 1000));
}

}  // namespace

void add_experiment_commands(CLI::App& app, int& status) {
  add_experiment(app, status, "device", "Check the tools, and measure the GPU's ceilings", "");
  add_experiment(app, status, "sweep", "Run every combination of some settings",
                 "uniform:nonzeros=16M MU3=32,256,1024 MU5=whole");
  add_experiment(app, status, "roofline", "Place a kernel under the GPU's measured roofs",
                 "MU1=float MU5=whole");
  add_experiment(app, status, "timeline", "Draw kernels and copies on their streams",
                 "uniform:columns=32 MU4=4 OPERATIONS=16384")
      .second->boundary = "complete";

  const auto [compare, sides] =
      add_experiment(app, status, "compare", "Is B faster than A?",
                     "sparsematrices/samplematrix.rua --a MU4=single --b MU4=8");
  compare->add_option("--a", sides->a, "Settings or a .cu file, in one pair of quotes")->required();
  compare->add_option("--b", sides->b, "Those of the other side")->required();
  add_rounds(*compare, *sides, 8);

  const auto [tune, search] =
      add_experiment(app, status, "tune", "Search block sizes and unrollings",
                     "uniform:nonzeros=100k uniform:nonzeros=16M MU5=whole OPERATIONS=4,256");
  add_rounds(*tune, *search, 5);

  const auto arguments = std::make_shared<Arguments>();
  CLI::App* again = app.add_subcommand("replay", "Run a record again, and show old beside new");
  again->add_option("DIR", arguments->folder, "The record's folder")->required();
  add_venue(*again, arguments->venue);
  again->callback([arguments, &status] { status = replay(arguments->folder, arguments->venue); });

  CLI::App* batch = app.add_subcommand("run-batch", "What --launcher starts")->group("");
  batch->add_option("FOLDER", arguments->folder)->required();
  batch->callback([arguments] {
    catch_interrupts();
    run_batch(arguments->folder);
  });
}

}  // namespace toy::lab

#include "mylab/experiments/start.hpp"

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/strings.hpp"
#include "mylab/build/code_text.hpp"
#include "mylab/build/toolchain.hpp"
#include "mylab/experiments/experiment.hpp"
#include "mylab/experiments/kinds.hpp"
#include "mylab/experiments/record_folder.hpp"
#include "mylab/experiments/runs.hpp"

namespace toy::mylab {
namespace {

// Everything else works without Python, so a chart that cannot be drawn is only a warning.
void draw_chart(const fs::path& folder) {
  const Finished result = run_process(
      {{"python3", (project_root() / "charts/draw.py").string(), fs::absolute(folder).string()}});
  if (result.ok()) return;
  const std::vector<std::string> lines = split(result.err, '\n');
  warn("no chart was drawn (" + (lines.empty() ? "python3 failed" : lines.back()) +
       "). Where matplotlib is installed, run: " +
       shell_text({"python3", "charts/draw.py", folder.string()}));
}

void finish(Experiment& experiment, bool complete) {
  experiment.save(complete);
  const Record& record = experiment.record();
  print("device    {}\n\n", printable(describe(record.device)));
  for (const Table& table : record.analysis.tables_to_read()) print("{}\n", text_table(table));
  if (record.replay_of) {
    print("Old ({}, {}) beside new:\n{}\n", printable(record.replay_of->started),
          printable(record.replay_of->device.name), text_table(replay_table(record)));
  }
  for (const std::string& finding : record.analysis.findings) print("{}\n", finding);
  std::fflush(stdout);
  for (const std::string& warning : record.analysis.warnings) warn(warning);
  if (complete) draw_chart(experiment.folder());
  print("record    {}\n", experiment.folder().string());
}

int run_plan(const Plan& plan, const RunOptions& options, std::optional<Record> replayed) {
  const ExperimentKind& kind = kind_named(plan.experiment);
  if (&kind != &compare_programs_kind) check_run_count(count_combinations(parse_axes(plan.words)));
  require_launcher_for(options.jobs, options.launcher);
  if (&kind == &device_kind && !last_build_config(project_root()).gpu) {
    throw GpuError("this record measures a GPU, and the last make built for the CPU back end");
  }
  catch_interrupts();
  Experiment experiment(plan, options, std::move(replayed));
  try {
    kind.measure(experiment);
  } catch (const std::exception&) {
    if (!experiment.record().runs.empty()) finish(experiment, false);
    throw;
  }
  finish(experiment, true);
  return all_succeeded(experiment.record()) ? exit_fine : exit_check_failed;
}

}  // namespace

int run_experiment(Plan plan, const RunOptions& options) {
  const auto is_program = [](const std::string& side) {
    return ends_with(side, ".cu") && fs::is_regular_file(side) && has_main(read_text(side));
  };
  for (const std::string& side : {plan.a, plan.b}) {
    if (ends_with(side, ".cu") && side.find('=') == std::string::npos && !fs::exists(side))
      throw InputError(side + ": there is no such file");
  }
  if (is_program(plan.a) != is_program(plan.b))
    throw InputError((is_program(plan.a) ? plan.a : plan.b) +
                     " has its own main(), so the other side must be a .cu file with a main() too");
  if (is_program(plan.a)) plan.experiment = compare_programs_kind.name;
  return run_plan(plan, options, std::nullopt);
}

int replay(const fs::path& folder, const RunOptions& options) {
  Record old = load_record(folder);
  // Records that lie side by side, as the handouts' do, may share one folder of sources.
  const bool shares = !fs::exists(folder / "sources") && fs::exists(folder / "../sources");
  for (auto& [name, copy] : old.sources)
    copy = folder / (shares ? "../sources" : "sources") / fs::path(copy).filename();
  return run_plan(old.plan, options, old);
}

int show_device(const Plan& plan, const RunOptions& options) {
  const Toolchain tools =
      inspect_toolchain(project_root(), Launcher(options.launcher, "."), plan.device);
  for (const Diagnosis& part : diagnose(tools)) {
    print("{:<10}{}\n", part.part, replaced(part.state, "\n", "\n          "));
    if (!part.fix.empty()) print("          Fix: {}\n", part.fix);
  }
  if (tools.built_for.empty()) {
    print(
        "\nNo ceilings are measured on the CPU back end. Checks, counts and estimates work without "
        "a GPU.\n");
    return exit_fine;
  }
  std::fflush(stdout);
  return run_experiment(plan, options);
}

}  // namespace toy::mylab

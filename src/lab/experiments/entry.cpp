#include "lab/experiments/entry.hpp"

#include <fmt/format.h>

#include "common/error.hpp"
#include "common/text.hpp"
#include "lab/experiments/experiment.hpp"
#include "lab/experiments/record.hpp"
#include "lab/toolchain.hpp"

namespace toy::lab {

int conduct(const Plan& plan, const Venue& venue) {
  catch_interrupts();
  Experiment experiment(plan, venue);
  try {
    method_named(plan.experiment).measure(experiment);
  } catch (const std::exception&) {
    if (!experiment.record()["runs"].empty()) experiment.finish("interrupted");
    throw;
  }
  return experiment.finish("complete");
}

int replay(const std::string& folder, Venue venue) {
  venue.replayed = folder;
  return conduct(plan_from(load_record(folder).at("plan")), venue);
}

int show_device(const Plan& plan, const Venue& venue) {
  const Toolchain tools = inspect_toolchain(build_configuration(project_root()),
                                            Launcher(venue.launcher, "."), plan.device);
  for (const Diagnosis& part : diagnose(tools)) {
    fmt::print("{:<10}{}\n", part.part, replaced(part.state, "\n", "\n          "));
    if (!part.fix.empty()) fmt::print("          Fix: {}\n", part.fix);
  }
  if (tools.built_for.empty()) {
    fmt::print(
        "\nNo ceilings are measured on the CPU back end. Checks and counts work without a GPU.\n");
    return exit_fine;
  }
  std::fflush(stdout);
  return conduct(plan, venue);
}

}  // namespace toy::lab

#include "mylab/grading/machine_check.hpp"

#include <csignal>

namespace toy::mylab {
namespace {

[[noreturn]] void stop_grading(const std::string& what, const std::string& evidence) {
  throw InputError(
      "grading stopped, because " + what +
      ". No student lost marks by it. Put it right, and run the same command again.\n" + evidence);
}

// The system's own words for a full disk and the like, if a log has them. Otherwise empty.
std::string machine_trouble_in(const std::string& log) {
  for (const char* words :
       {"No space left on device", "Disk quota exceeded", "disk full?", "Input/output error",
        "Stale file handle", "Read-only file system", "Too many open files",
        "Resource temporarily unavailable", "Killed signal terminated program",
        "unable to execute command: Killed"}) {
    if (holds(log, words)) return words;
  }
  return "";
}

std::string suspicion_about(const Finished& finished) {
  if (finished.how == Finished::How::signalled && finished.status == 128 + SIGKILL)
    return "it was killed, as happens when the machine runs out of memory";
  if (finished.status == exit_gpu_error) {
    for (const char* error : {"cudaErrorDevicesUnavailable", "cudaErrorNoDevice",
                              "cudaErrorECCUncorrectable", "cudaErrorUnknown"}) {
      if (holds(finished.err, error)) return error;
    }
  }
  return finished.ok() ? "" : machine_trouble_in(finished.err);
}

}  // namespace

Variant MachineCheck::build_starter(const VariantBuilder& builder, const fs::path& folder) const {
  Variant built = builder.build_in(folder, setup_.starter, switches_for(setup_.rubric.cases[0]));
  if (built.program.empty())
    stop_grading("the starter does not compile here", first_lines(built.log, 12));
  if (setup_.must_hear_nvcc && !built.nvcc_accepted) {
    stop_grading("nvcc cannot compile anything here",
                 "./mylab device says why. To grade without nvcc's errors, run: make NVCC=");
  }
  return built;
}

void MachineCheck::after_builds(const VariantBuilder& builder,
                                const std::vector<const Variant*>& variants,
                                bool must_hear_nvcc) const {
  bool has_failure = false;
  std::string suspicion;
  for (const Variant* variant : variants) {
    if (variant->program.empty()) {
      has_failure = true;
      if (suspicion.empty()) suspicion = machine_trouble_in(variant->log);
    } else if (must_hear_nvcc && !variant->nvcc_accepted) {
      suspicion = "nvcc gave no verdict";
    }
  }
  if (!has_failure && suspicion.empty()) return;
  require_room(setup_.work);
  build_starter(builder, ScratchFolder(setup_.work).path());
  if (!suspicion.empty()) throw UnsureOfMachine(suspicion);
}

void MachineCheck::after_runs(const std::vector<Trial*>& trials) {
  bool has_failure = false;
  std::string suspicion;
  for (const Trial* trial : trials) {
    // Wrong results are the submission's own.
    if (!trial->finished || trial->finished->status == exit_check_failed) continue;
    has_failure |= !trial->finished->ok() || !trial->report();
    if (suspicion.empty()) suspicion = suspicion_about(*trial->finished);
  }
  if (!has_failure) return;
  require_room(setup_.work);
  {
    const std::lock_guard guard(lock_);
    if (starter_.program.empty()) starter_ = build_starter(setup_.builder, setup_.work / "starter");
  }
  const ScratchFolder scratch(setup_.work);
  Trial trial(setup_, setup_.rubric.cases[0], starter_, setup_.on_gpu(), scratch.path());
  trial.use_matrix(setup_, setup_.matrices[0]);
  run_trials(setup_, {&trial});
  if (!trial.trouble().empty()) stop_grading("the starter does not run here", trial.trouble());
  if (!suspicion.empty()) throw UnsureOfMachine(suspicion);
}

}  // namespace toy::mylab

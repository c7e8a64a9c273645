// One run of one build of a file, in a folder that nothing else has used. Over NFS, a file that
// takes the place of one that was just removed can stay invisible.
#pragma once

#include "mylab/build/outcome.hpp"
#include "mylab/build/report.hpp"
#include "mylab/grading/setup.hpp"
#include "profile/profile.hpp"

namespace toy::mylab {

Switches switches_for(const Case& one);
std::string command_to_try(const Case& one, const std::string& input, bool needs_cpu = false);
void write_input(const Matrix& matrix, const std::string& name, const fs::path& path);

class Trial {
 public:
  // On the case's recipe, without an output file. `one` outlives the Trial. `variant` may have
  // failed to build.
  Trial(const GradingSetup& setup, const Case& one, const Variant& variant, bool on_gpu,
        fs::path folder);
  // On this matrix instead, within the limits for small cases, and with an output file.
  void use_matrix(const GradingSetup& setup, const Matrix& matrix);
  // For the CPU back end. The first needs a variant that is built for a profile.
  void ask_for_profile(bool with_estimate);
  void limit_instructions();
  // Makes it ready to run again, in a new folder.
  void renew();

  bool is_built() const { return !command.words[0].empty(); }
  // Empty if it ended well, and its harness found nothing wrong.
  std::string trouble() const;
  bool has(Outcome outcome) const { return has_outcome(folder(), outcome); }
  bool has_named_fault() const { return has(Outcome::fault) && !trouble().empty(); }
  // The harness or the CPU back end has judged it, so the machine did its part.
  bool has_verdict() const;
  // Its own code ended the program.
  bool exited_early() const;
  std::optional<Json> report() const;
  std::optional<Profile> profile() const;
  // Throws InputError, with a message for the student.
  Matrix output() const;
  bool on_gpu() const { return on_gpu_; }
  bool has_same_case(const Trial& other) const { return case_ == other.case_; }
  const fs::path& folder() const { return command.directory; }

  Command command;
  std::string build_log;
  std::optional<Finished> finished;  // none if it was not built, or if its turn never came

 private:
  const Case* case_;
  bool on_gpu_;
  const Matrix* matrix_ = nullptr;
};

// In one allocation, after a probe of the GPU with these arguments. Throws if that fails, since the
// machine is then at fault. There is no probe if no trial is for a GPU.
std::optional<Probe> run_trials(const GradingSetup& setup, const std::vector<Trial*>& trials,
                                const std::vector<std::string>& probe_arguments = {});

}  // namespace toy::mylab

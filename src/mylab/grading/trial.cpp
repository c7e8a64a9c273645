#include "mylab/grading/trial.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "common/resources.hpp"
#include "common/text.hpp"
#include "matrix/read.hpp"
#include "matrix/write.hpp"

namespace toy::mylab {
namespace {

// Of warps, in all the repetitions of a run. The CPU back end needs 3 to 10 s for so many.
constexpr Index most_instructions = 400'000'000;

// Beyond a container's limit, the system would end some process in place of this one.
void set_limits(Command& command, const Limits& limits, bool on_gpu) {
  command.timeout_s = limits.seconds;
  command.max_data_bytes =
      on_gpu ? limits.memory_bytes
             : std::min(limits.memory_bytes, static_cast<std::size_t>(host_memory_bytes()));
}

}  // namespace

Switches switches_for(const Case& one) {
  const std::string type(name_of(one.arithmetic.type));
  if (!one.arithmetic.exercise.empty()) return {{"MU1", type}, {"IS_EXERCISE", "1"}};
  return {{"MU1", type}, {"MU2", std::string(name_of(one.arithmetic.op))}};
}

std::string command_to_try(const Case& one, const std::string& input, bool needs_cpu) {
  const auto& [type, op, operations, exercise] = one.arithmetic;
  const std::string switches = format("{}MU1={}", needs_cpu ? "BACKEND=cpu " : "", name_of(type));
  if (!exercise.empty()) {
    const bool shows_pixels = rule_named(exercise).input == Rule::Input::picture;
    return format("make {0} {1} && ./{0} 0 {2} {3}", exercise, switches, input,
                  shows_pixels ? "out.png" : "/dev/null");
  }
  return format("make {} MU2={} && ./mytoy 0 {} {} /dev/null", switches, name_of(op), operations,
                input);
}

void write_input(const Matrix& matrix, const std::string& name, const fs::path& path) {
  OutputFile file(path);
  write_matrix_or_picture(file, matrix, name);
}

Trial::Trial(const GradingSetup& setup, const Case& one, const Variant& variant, bool on_gpu,
             fs::path folder)
    : build_log(variant.log), case_(&one), on_gpu_(on_gpu) {
  fs::create_directories(folder);
  // A few repetitions find a race or a kept result. A time that counts gets more.
  const bool timed = setup.rubric.speed && &one == &setup.rubric.speed->run;
  const char* repetitions = timed ? "15" : on_gpu ? "5" : "1";
  command.words = {
      variant.program.string(),          "--json", "report.json", "--repeat", repetitions,
      on_gpu ? setup.device_number : "0"};
  if (one.arithmetic.exercise.empty())
    command.words.push_back(std::to_string(one.arithmetic.operations));
  command.words.insert(command.words.end(), {one.recipe, "/dev/null"});
  command.directory = std::move(folder);
  command.environment = {asking_for_outcomes(".")};
  if (!on_gpu) {
    command.environment.insert(
        command.environment.end(),
        {"CUDA_VISIBLE_DEVICES=", "MYTOY_NO_CHECK", "MYTOY_CARD", "MYTOY_SAMPLE",
         "MYTOY_NO_ESTIMATE=1",
         setup.rubric.volatile_race ? "MYTOY_EXCUSE_VOLATILE=1" : "MYTOY_EXCUSE_VOLATILE"});
  }
  if (one.is_large) command.words.insert(command.words.end(), {"--check", "all"});
  if (one.is_large && !on_gpu) limit_instructions();
  command.is_watched = true;
  command.max_output_bytes = 1 << 20;
  command.max_file_bytes = 256 << 20;
  command.max_folder_bytes = 2 * command.max_file_bytes;
  set_limits(command, setup.rubric.large, on_gpu);
}

void Trial::use_matrix(const GradingSetup& setup, const Matrix& matrix) {
  matrix_ = &matrix;
  write_input(matrix, "a case", folder() / "matrix.rua");
  command.words.end()[-2] = "matrix.rua";
  command.words.back() = "out.txt";
  set_limits(command, setup.rubric.small, on_gpu_);
}

void Trial::ask_for_profile(bool with_estimate) {
  for (const std::string& setting : asking_for_profile("profile.json", case_->step))
    command.environment.push_back(setting);
  if (with_estimate) command.environment.emplace_back("MYTOY_NO_ESTIMATE");
}

void Trial::limit_instructions() {
  command.environment.push_back(format("MYTOY_MOST_INSTRUCTIONS={}", most_instructions));
}

void Trial::renew() {
  finished.reset();
  fs::create_directory(command.directory += "-again");
  if (matrix_ != nullptr) write_input(*matrix_, "a case", folder() / "matrix.rua");
}

std::optional<Json> Trial::report() const { return json_left_in(folder() / "report.json"); }

std::optional<Profile> Trial::profile() const {
  const std::optional<Json> json = json_left_in(folder() / "profile.json");
  return json ? std::optional(profile_from(*json)) : std::nullopt;
}

bool Trial::has_verdict() const {
  return has(Outcome::fault) || has(Outcome::needs_gpu) || has(Outcome::too_long) ||
         (has(Outcome::ended) && finished && finished->status <= exit_check_failed);
}

bool Trial::exited_early() const {
  return finished && finished->how == Finished::How::exited && !has(Outcome::ended);
}

std::string Trial::trouble() const {
  if (!is_built()) return "It does not compile with these switches.\n" + first_lines(build_log, 12);
  if (!finished) return "It was not run, because an earlier case ran out of time.";
  if (has(Outcome::too_long) && !has(Outcome::fault)) {
    return format("The CPU back end stopped it after its warps had run {} instructions.",
                  with_commas(most_instructions));
  }
  const std::optional<Json> json = report();
  const CheckReport check = json ? check_in(*json) : CheckReport{};
  if (finished->ok() && check.passed && has(Outcome::ended)) return "";
  if (finished->ok() || exited_early())
    return "It ended before the harness had checked its results.\n" +
           first_lines(finished->err, 14);
  return "It " + describe_ending(*finished) + ".\n" +
         first_lines(check.failure.empty() ? finished->err : check.failure, 14);
}

Matrix Trial::output() const {
  const fs::path path = folder() / "out.txt";
  if (!fs::is_regular_file(fs::symlink_status(path))) throw InputError("It wrote no output file.");
  try {
    return read_matrix(path);
  } catch (const InputError& error) {
    throw InputError("Its output file cannot be read: " +
                     replaced(error.what(), path.string(), "out.txt"));
  }
}

std::optional<Probe> run_trials(const GradingSetup& setup, const std::vector<Trial*>& trials,
                                const std::vector<std::string>& probe_arguments) {
  std::vector<Command> commands;
  const bool uses_gpu =
      std::any_of(trials.begin(), trials.end(), [](const Trial* trial) { return trial->on_gpu(); });
  if (uses_gpu) {
    commands.push_back({{setup.builder.probe().string(), setup.device_number}});
    commands[0].words.insert(commands[0].words.end(), probe_arguments.begin(),
                             probe_arguments.end());
  }
  for (const Trial* trial : trials) {
    if (!trial->is_built()) continue;
    commands.push_back(
        contained(trial->command, setup.containment, {trial->folder(), {trial->command.words[0]}}));
  }
  const std::vector<Finished> results = setup.launcher.run(commands);
  auto result = results.begin();
  std::optional<Probe> probe;
  try {
    if (uses_gpu) probe = probe_from(*result++);
  } catch (const JsonError& error) {
    throw GpuError(error.what());  // a JsonError would be taken for the submission's
  }
  for (Trial* trial : trials) {
    if (trial->is_built() && result != results.end()) trial->finished = *result++;
  }
  return probe;
}

}  // namespace toy::mylab

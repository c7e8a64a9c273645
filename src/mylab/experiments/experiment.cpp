#include "mylab/experiments/experiment.hpp"

#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <mutex>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/parallel.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "matrix/recipe.hpp"
#include "mylab/build/cards.hpp"
#include "mylab/build/code_text.hpp"
#include "mylab/build/outcome.hpp"
#include "mylab/experiments/kinds.hpp"
#include "mylab/experiments/record_folder.hpp"
#include "mylab/experiments/runs.hpp"

namespace toy::mylab {
namespace {

// A save rewrites the whole record. So that a long experiment's time stays linear in its runs, the
// next one waits this many times as long as the last one took.
constexpr double pause_per_save = 20;

// A profile takes about 30 ns for each operation, and as long as ten of them for each thread.
// Threads that cooperate take longer.
bool is_small_enough_to_profile(const Report& report) {
  const int operations = report.arithmetic.exercise.empty() ? report.arithmetic.operations : 100;
  return 1.0 * report.matrix.nonzeros * (operations + 10) <= 3e8;
}

Command run_command(const Variant& variant, const std::vector<std::string>& arguments,
                    const std::vector<std::string>& options) {
  Command command{{variant.program.string()}};
  command.words.insert(command.words.end(), options.begin(), options.end());
  command.words.emplace_back("--");
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  return command;
}

std::string checksum_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> buffer(1 << 20);
  uLong sum = crc32(0, nullptr, 0);
  while (file.read(buffer.data(), static_cast<std::streamsize>(buffer.size())) ||
         file.gcount() > 0) {
    throw_if_interrupted();
    sum = crc32(sum, reinterpret_cast<const Bytef*>(buffer.data()), file.gcount());
  }
  return format("{:08x}", sum);
}

}  // namespace

Experiment::Experiment(const Plan& plan, const RunOptions& options, std::optional<Record> replayed)
    : jobs_(options.jobs),
      folder_(options.out, plan.experiment),
      builder_(plan.experiment == compare_programs_kind.name ? VariantBuilder::for_profiles()
                                                             : VariantBuilder()),
      launcher_(options.launcher, folder_.scratch()),
      replayed_(std::move(replayed)) {
  record_.plan = plan;
  record_.started = utc_now();
  if (replayed_)
    record_.replay_of = {replayed_->started, replayed_->device, replayed_->analysis.table};
}

bool Experiment::is_profiled() const { return estimates() && plan().experiment == sweep_kind.name; }

std::vector<Finished> Experiment::launch(std::vector<Command> commands) const {
  for (Command& command : commands) command.environment.push_back(Target{plan().card}.setting());
  return launcher_.run(commands);
}

void Experiment::probe(const std::vector<std::string>& arguments) {
  std::vector<std::string> words{"probe", std::to_string(plan().device)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  Command command{words};
  command.words[0] = builder_.probe().string();
  record_.probes.push_back({shell_text(words), probe_from(launch({command}).front())});
  record_.device = record_.probes.back().output.device;
}

void Experiment::note_source(const std::string& name) {
  if (sources_.count(name) > 0) return;
  fs::path path = find_toy(name);
  if (replayed_) {
    if (replayed_->sources.count(name) == 0)
      throw InputError(
          format("{}: the key \"sources.{}\" is missing", replayed_->file.string(), name));
    path = replayed_->sources.at(name);
  }
  const std::string text = read_text(path);
  sources_[name] = {name, text};
  const std::string& exercise = exercises_[name] = exercise_of(text);
  if (!exercise.empty() && plan().experiment != sweep_kind.name &&
      !starts_with(plan().experiment, compare_kind.name)) {
    throw InputError(format("{} is for files like mytoy.cu. For {}, use sweep, compare or profile",
                            plan().experiment, exercise));
  }
  record_.sources[name] =
      format("sources/{}-{}", sources_.size(), fs::path(name).filename().string());
}

void Experiment::note_input(const std::string& input) {
  if (record_.inputs.count(input) > 0) return;
  if (is_recipe(input)) {
    parse_recipe(input);
    record_.inputs[input] = "recipe";
    return;
  }
  if (!fs::is_regular_file(input))
    throw InputError("cannot read " + input + ": there is no such file");
  const std::string identity = record_.inputs[input] = "crc32 " + checksum_of(input);
  if (replayed_ && replayed_->inputs.count(input) > 0 && replayed_->inputs.at(input) != identity)
    record_.notices.push_back(input + " has changed since the old record was made");
}

Experiment::Variants Experiment::build(const std::vector<Batch>& batches) {
  Variants variants;
  std::vector<Variants::value_type*> wanted;
  for (const Batch& batch : batches) {
    for (const Request& request : batch) {
      note_input(request.setup.input);
      note_source(request.setup.toy);
      check_exercise(exercises_.at(request.setup.toy), request.setup, plan().boundary);
      variants[{request.setup.toy, request.setup.switches}];
    }
  }
  print(stderr, "building {}\n", counted(static_cast<Index>(variants.size()), "variant"));
  for (auto& variant : variants) wanted.push_back(&variant);
  Variants for_profiles;
  if (is_profiled()) {
    for (const auto& [name, variant] : variants) for_profiles[{name.first, profiled(name.second)}];
  }
  for (auto& variant : for_profiles) wanted.push_back(&variant);
  const auto count = static_cast<Index>(wanted.size());
  const auto build_one = [&](Index i, Index) {
    const auto& [toy, switches] = wanted[i]->first;
    wanted[i]->second = builder_.build(sources_.at(toy), switches);
  };
  parallel_for(count, 1, build_one, usable_jobs());
  const auto is_built = [](const auto& entry) { return !entry.second.program.empty(); };
  if (count > 0 && std::none_of(variants.begin(), variants.end(), is_built)) {
    throw InputError("the build failed:\n" + first_lines(variants.begin()->second.log, 30));
  }
  variants.merge(for_profiles);
  return variants;
}

// The ordinary run has checked the results. Empty if this one fails.
ProfileTotals Experiment::profile(const Setup& setup, const Variants& variants,
                                  const std::string& path) const {
  const Variant& variant = variants.at({setup.toy, profiled(setup.switches)});
  if (variant.program.empty()) return {};
  Command command =
      run_command(variant, arguments_for(exercises_.at(setup.toy), setup, 0), {"--check", "off"});
  command.environment = asking_for_profile(path, plan().boundary);
  command.environment.emplace_back("MYTOY_NO_ESTIMATE=1");
  const std::optional<Json> json =
      launch({command}).front().ok() ? json_left_in(path) : std::nullopt;
  return json ? totals_of(profile_from(*json), plan().card.architecture) : ProfileTotals();
}

std::vector<Run> Experiment::run_batch(const Batch& batch, const Variants& variants) const {
  const ScratchFolder files(folder_.scratch());
  const auto file = [&](std::size_t i, const char* kind) {
    return files / (std::to_string(i) + kind);
  };
  const auto variant_for = [&](std::size_t i) -> const Variant& {
    return variants.at({batch[i].setup.toy, batch[i].setup.switches});
  };
  const bool traces = plan().experiment == timeline_kind.name;
  std::vector<Command> commands;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const Setup& setup = batch[i].setup;
    if (variant_for(i).program.empty()) continue;
    std::vector<std::string> options{"--json", file(i, ".json")};
    if (plan().repeat > 0)
      options.insert(options.end(), {"--repeat", std::to_string(plan().repeat)});
    if (traces) options.insert(options.end(), {"--trace", file(i, ".trace")});
    commands.push_back(run_command(
        variant_for(i), arguments_for(exercises_.at(setup.toy), setup, plan().device), options));
  }
  const std::vector<Finished> results = launch(commands);

  std::vector<Run> runs;
  auto result = results.begin();
  for (std::size_t i = 0; i < batch.size(); ++i) {
    Run run{
        batch[i],          command_for(exercises_.at(batch[i].setup.toy), batch[i].setup, plan()),
        "did not compile", first_lines(variant_for(i).log, 30),
        std::nullopt,      std::nullopt};
    if (!variant_for(i).program.empty())
      add_outcome(run, *result++, json_left_in(file(i, ".json")));
    if (run.succeeded() && traces) run.trace = trace_from(Json::read(file(i, ".trace")));
    if (run.succeeded() && is_profiled() && is_small_enough_to_profile(*run.report))
      run.profile = profile(run.setup, variants, file(i, ".profile"));
    runs.push_back(std::move(run));
  }
  return runs;
}

void Experiment::run(const std::vector<Batch>& batches) {
  std::size_t total = record_.runs.size();
  for (const Batch& batch : batches) total += batch.size();
  const Variants variants = build(batches);
  if (record_.probes.empty()) probe({});  // so that a missing GPU is one error, not one a row
  std::mutex record_lock;
  const auto work = [&](Index i, Index) {
    const std::vector<Run> runs = run_batch(batches[i], variants);
    const std::lock_guard lock(record_lock);
    for (const Run& run : runs) {
      record_.runs.push_back(run);
      print(stderr, "[{}/{}] {}{}\n", record_.runs.size(), total, printable(run.command),
            run.succeeded() ? "" : ": " + run.failure);
    }
    if (clock_.elapsed_ms() < next_save_ms_) return;
    const double saving_ms = time_ms([&] { save(false); });
    next_save_ms_ = clock_.elapsed_ms() + pause_per_save * saving_ms;
  };
  parallel_for(static_cast<Index>(batches.size()), 1, work, jobs_);
}

void Experiment::run_program(const std::string& file, const std::string& role) {
  note_source(file);
  const ScratchFolder scratch(folder_.scratch());
  const ScratchFolder build = builder_.scratch_folder();
  const Variant built = builder_.build_program(build.path(), {{sources_.at(file)}}, profiled({}));
  if (built.program.empty())
    throw InputError(file + " does not compile:\n" + first_lines(built.log, 30));
  if (record_.probes.empty()) probe({});

  Command command{{built.program.string()}, {}, asking_for_profile(scratch / "profile")};
  command.words.insert(command.words.end(), plan().words.begin(), plan().words.end());
  command.environment.push_back(asking_for_outcomes(scratch.path()));
  const Finished finished = launch({command}).front();
  const std::optional<Json> json = json_left_in(scratch / "profile");
  const Profile profile = json ? profile_from(*json) : Profile();
  std::vector<std::string> typed{"./mylab", "profile", file, "--"};
  typed.insert(typed.end(), plan().words.begin(), plan().words.end());
  Run& run = record_.runs.emplace_back(Run{{{file, "", 0, {}}, role},
                                           shell_text(typed),
                                           "",
                                           (finished.out + finished.err).substr(0, 1 << 16),
                                           std::nullopt,
                                           std::nullopt});
  run.failure = has_outcome(scratch.path(), Outcome::fault) ? "has a fault"
                : !finished.ok()          ? format("ended with status {}", finished.status)
                : profile.kernels.empty() ? "ran no kernel"
                                          : "";
  if (!run.succeeded()) return;
  run.profile = totals_of(profile, plan().card.architecture);
  for (const KernelProfile& kernel : profile.kernels)
    run.profile["estimate.kernels_ms"] += kernel.estimate.microseconds / 1e3;
  run.profile["estimate.complete_ms"] = profile.path_us.sum() / 1e3;
}

void Experiment::save(bool complete) {
  for (const auto& [name, source] : sources_) {
    fs::create_directories(folder() / "sources");
    write_text(folder() / record_.sources.at(name), source.text);
  }
  record_.complete = complete;
  record_.analysis = analyse(record_);
  folder_.write(record_);
}

}  // namespace toy::mylab

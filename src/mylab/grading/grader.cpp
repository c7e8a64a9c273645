#include "mylab/grading/grader.hpp"

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/random.hpp"
#include "common/strings.hpp"
#include "matrix/read.hpp"
#include "matrix/recipe.hpp"
#include "matrix/write.hpp"
#include "mylab/profiling/profile_report.hpp"
#include "reference/check.hpp"

#include <algorithm>

namespace toy::mylab {
namespace {

const std::string needs_gpu = "needs a GPU";  // as the CPU back end's compile errors put it

Switches switches_for(const Case& one) {
  return {{"MU1", std::string(name_of(one.arithmetic.type))},
          {"MU2", std::string(name_of(one.arithmetic.op))}};
}

std::string command_to_try(const Case& one, const std::string& input) {
  return format("make MU1={} MU2={} && ./mytoy 0 {} {} /dev/null", name_of(one.arithmetic.type),
                name_of(one.arithmetic.op), one.arithmetic.operations, input);
}

Matrix matrix_for(const Case& one, const std::string& seed) {
  const auto number = static_cast<Index>(hash_of(seed + one.name + seed) >> 1);
  if (one.recipe.empty()) return generate_columns(one.lengths, number);
  Recipe recipe = parse_recipe(one.recipe);
  recipe.seed = number;
  return generate(recipe);
}

// Writes report.json in `folder`.
Command run_command(const GradingSetup& setup, const Case& one, const fs::path& program,
                    const fs::path& folder, const std::string& input, const std::string& output) {
  const Limits& limits = input == one.recipe ? setup.rubric.large : setup.rubric.small;
  const bool timed = setup.rubric.speed && &one == &setup.rubric.speed->run;
  fs::create_directories(folder);
  fs::remove(folder / "report.json");
  // A few repetitions find a race or a kept result. A time that counts gets more.
  return {{program.string(), setup.device_number, std::to_string(one.arithmetic.operations), input,
           output, "--json", "report.json", "--repeat",
           timed                             ? "15"
           : setup.builder.has_gpu_backend() ? "5"
                                             : "1"},
          folder,
          setup.builder.has_gpu_backend() ? std::vector<std::string>{}
                                          : std::vector<std::string>{"CUDA_VISIBLE_DEVICES="},
          limits.seconds,
          1 << 20,
          // Beyond a container's limit, the system would end some process in place of this one.
          setup.builder.has_gpu_backend()
              ? limits.memory_bytes
              : std::min(limits.memory_bytes, static_cast<std::size_t>(host_memory_bytes())),
          256 << 20};
}

// Empty if the run ended well and its harness found nothing wrong.
std::string trouble_with(const Finished& finished, const std::optional<Json>& report) {
  const CheckReport check = report ? check_in(*report) : CheckReport{};
  if (finished.ok() && check.passed) return "";
  if (finished.ok()) return "It ended before the harness had checked its results.";
  return "It " + describe_ending(finished) + ".\n" +
         first_lines(check.failure.empty() ? finished.err : check.failure, 14);
}

std::string trouble_with_file(const GradingSetup& setup, std::size_t i, const fs::path& path) {
  if (!fs::is_regular_file(fs::symlink_status(path))) return "It wrote no output file.";
  try {
    const Verdict verdict =
        check_matrix(setup.matrices[i], setup.references[i], read_matrix(path), 0);
    return verdict.passed() ? "" : describe(verdict, "in its output file");
  } catch (const InputError& error) {
    return "Its output file cannot be read: " + replaced(error.what(), path.string(), "out.txt");
  }
}

void write_input(const Matrix& matrix, const std::string& name, const fs::path& path) {
  fs::create_directories(path.parent_path());
  OutputFile file(path);
  write_matrix(file, matrix, matrix.values(), name);
}

struct Timing {
  std::string trouble;
  SpeedReading reading;
  Json evidence;
};

// The ceilings and the program run in turn, on the same GPU.
Timing time_program(const GradingSetup& setup, const fs::path& program, const fs::path& folder) {
  const SpeedGoal& goal = *setup.rubric.speed;
  const Arithmetic& arithmetic = goal.run.arithmetic;
  const Index bytes = parse_recipe(goal.run.recipe).nonzeros * bytes_per_value(arithmetic.type);
  const std::vector<Finished> results = setup.launcher.run(
      {{{setup.builder.probe().string(), setup.device_number, std::to_string(bytes),
         std::string(name_of(arithmetic.type)), std::string(name_of(arithmetic.op))}},
       run_command(setup, goal.run, program, folder, goal.run.recipe, "/dev/null")});
  const Probe probe = probe_from(results[0]);
  const std::optional<Json> json = json_left_in(folder / "report.json");
  Timing timing{trouble_with(results[1], json),
                {},
                Json::object({{"case", "speed"}, {"probe", to_json(probe)}, {"report", json}})};
  if (!timing.trouble.empty()) return timing;
  const Report report = report_from(*json);
  if (!report.of(goal.run.step).times) json->refuse("holds no times");
  timing.reading = read_speed(goal, probe.ceilings.value(), report);
  return timing;
}

struct Profiling {
  std::string trouble;
  Profile profile;
};

// Of the counted case, on the CPU back end.
Profiling profile_source(const GradingSetup& setup, const Source& source, const fs::path& folder) {
  const Case& one = setup.rubric.counted;
  const Variant variant =
      setup.profile_builder->build_in(folder, source, profiled(switches_for(one)));
  if (variant.program.empty()) return {"It does not compile.\n" + first_lines(variant.log, 12), {}};
  Command command = run_command(setup, one, variant.program, folder, one.recipe, "/dev/null");
  command.words[1] = "0";  // the CPU back end's one device
  command.environment = asking_for_profile(folder / "profile.json", one.step);
  command.environment.emplace_back("MYTOY_NO_CHECK=1");
  const Finished finished = setup.launcher.run({command}).front();
  const std::string trouble = trouble_with(finished, json_left_in(folder / "report.json"));
  const std::optional<Json> json = json_left_in(folder / "profile.json");
  if (!trouble.empty() || !json) return {trouble.empty() ? "It left none." : trouble, {}};
  return {"", profile_from(*json)};
}

class SubmissionGrader {
 public:
  SubmissionGrader(const GradingSetup& setup, fs::path scratch, fs::path keep)
      : setup_(setup),
        rubric_(setup.rubric),
        scratch_(std::move(scratch)),
        keep_(std::move(keep)) {}

  Assessment assess(const Source& source) {
    build(source);
    const auto failed = [](const auto& entry) { return entry.second.program.empty(); };
    for (const auto& [switches, variant] : variants_) {
      if (variant.program.empty() && !setup_.builder.has_gpu_backend() &&
          variant.log.find(needs_gpu) != std::string::npos) {
        return not_run(rubric_, needs_gpu, first_lines(variant.log, 12));
      }
    }
    if (std::all_of(variants_.begin(), variants_.end(), failed)) {
      return not_run(rubric_, "does not compile", first_lines(variants_.begin()->second.log, 25));
    }
    run_cases_and_counts(source);
    // Several host threads show only when the program runs.
    for (const Mark& mark : found_.marks) {
      if (!setup_.builder.has_gpu_backend() &&
          mark.output.find("threads " + needs_gpu) != std::string::npos)
        return not_run(rubric_, needs_gpu, mark.output);
    }
    if (rubric_.speed) found_.marks.push_back(speed_mark());
    return found_;
  }

 private:
  void build(const Source& source) {
    for (const Case& one : rubric_.cases) variants_[switches_for(one)];
    variants_[switches_for(rubric_.counted)];
    if (rubric_.speed && setup_.builder.has_gpu_backend())
      variants_[switches_for(rubric_.speed->run)];
    const auto build_one = [&](Index i, Index) {
      auto& [switches, variant] = *std::next(variants_.begin(), i);
      variant = setup_.builder.build_in(scratch_ / format("build-{}", i), source, switches);
    };
    parallel_for(static_cast<Index>(variants_.size()), 1, build_one, setup_.build_threads);
  }

  const Variant& variant_for(const Case& one) const { return variants_.at(switches_for(one)); }
  fs::path folder_for(std::size_t i) const { return scratch_ / format("case-{}", i + 1); }

  // The count case runs last, so that all of them share one allocation.
  void run_cases_and_counts(const Source& source) {
    std::vector<Case> cases = rubric_.cases;
    cases.push_back(rubric_.counted);
    std::vector<Command> commands;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const fs::path& program = variant_for(cases[i]).program;
      const bool counted = i == rubric_.cases.size();
      if (program.empty()) continue;
      if (!counted) write_input(setup_.matrices[i], cases[i].name, folder_for(i) / "matrix.rua");
      commands.push_back(run_command(setup_, cases[i], program, folder_for(i),
                                     counted ? cases[i].recipe : "matrix.rua",
                                     counted ? "/dev/null" : "out.txt"));
    }
    const std::vector<Finished> results = setup_.launcher.run(commands);

    auto result = results.begin();
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const Variant& variant = variant_for(cases[i]);
      const std::optional<Json> report = json_left_in(folder_for(i) / "report.json");
      const std::string trouble =
          variant.program.empty()
              ? "It does not compile with these switches.\n" + first_lines(variant.log, 12)
          : result == results.end() ? "It was not run, because an earlier case ran out of time."
                                    : trouble_with(*result++, report);
      found_.runs.push_back(Json::object({{"case", cases[i].name}, {"report", report}}));
      found_.marks.push_back(i < rubric_.cases.size() ? case_mark(i, trouble)
                                                      : counts_mark(source, report, trouble));
    }
  }

  Mark case_mark(std::size_t i, std::string trouble) {
    const Case& one = rubric_.cases[i];
    if (trouble.empty()) trouble = trouble_with_file(setup_, i, folder_for(i) / "out.txt");
    if (!trouble.empty()) {
      const std::string file = format("case-{}.rua", i + 1);
      write_input(setup_.matrices[i], one.name, keep_ / file);
      trouble += format("\nThe matrix is {}, beside this feedback. Try: {}", file,
                        command_to_try(one, file));
      correct_ = false;
    }
    const std::string name = format("{}: {} {} x{}", one.name, name_of(one.arithmetic.type),
                                    name_of(one.arithmetic.op), one.arithmetic.operations);
    const double points = rubric_.correct_points / rubric_.cases.size();
    return {Part::correct, name, points_for(trouble.empty() ? 1 : 0, points), trouble};
  }

  Mark counts_mark(const Source& source, const std::optional<Json>& report,
                   const std::string& trouble) {
    if (!trouble.empty()) {
      return {Part::counts, "Count goals", points_for(0, rubric_.count_points),
              trouble + "\nTry: " + command_to_try(rubric_.counted, rubric_.counted.recipe)};
    }
    if (!setup_.profile_builder) return mark_counts(rubric_, report_from(*report));
    const Profiling profiling = profile_source(setup_, source, scratch_ / "profile");
    if (profiling.trouble.empty())
      return mark_counts(rubric_, report_from(*report), profiling.profile);
    found_.review = "it passed the counted case, but could not be profiled";
    return {Part::counts, "Count goals", points_for(0, rubric_.count_points),
            "There is no profile. " + profiling.trouble};
  }

  Mark speed_mark() {
    const SpeedGoal& goal = *rubric_.speed;
    const auto nothing = [&](const std::string& why) {
      return Mark{Part::speed, "Speed", points_for(0, rubric_.speed_points), why};
    };
    if (!setup_.builder.has_gpu_backend())
      return {Part::speed, "Speed", std::nullopt, "There is no GPU here."};
    if (!correct_ || variant_for(goal.run).program.empty())
      return nothing("Speed counts only when every case is correct.");

    std::optional<SpeedReading> reading;
    for (int attempt = 0; attempt < 2 && (!reading || !doubt_about(goal, *reading).empty());
         ++attempt) {
      const Timing timing = time_program(setup_, variant_for(goal.run).program, scratch_ / "speed");
      found_.runs.push_back(timing.evidence);
      if (!timing.trouble.empty()) {
        found_.review = "it passed every case, but not the timed run";
        return nothing(timing.trouble + "\nTry: " + command_to_try(goal.run, goal.run.recipe));
      }
      reading = reading ? better_of(*reading, timing.reading) : timing.reading;
    }
    found_.review = doubt_about(goal, *reading);
    return mark_speed(rubric_, *reading);
  }

  const GradingSetup& setup_;
  const Rubric& rubric_;
  fs::path scratch_;
  fs::path keep_;
  std::map<Switches, Variant> variants_;
  bool correct_ = true;
  Assessment found_;
};

}  // namespace

GradingSetup::GradingSetup(Rubric rubric, const std::string& seed, VariantBuilder builder,
                           Launcher launcher, int device_number)
    : rubric(std::move(rubric)),
      builder(std::move(builder)),
      launcher(std::move(launcher)),
      device_number(std::to_string(device_number)) {
  const Command probe{{this->builder.probe().string(), this->device_number}};
  device = probe_from(this->launcher.run({probe}).front()).device;
  for (const Case& one : this->rubric.cases) {
    matrices.push_back(matrix_for(one, seed));
    references.push_back(compute_reference(matrices.back(), one.arithmetic, Coverage::all));
  }
}

Assessment assess(const GradingSetup& setup, const Source& source, const fs::path& scratch,
                  const fs::path& keep) {
  try {
    return SubmissionGrader(setup, scratch, keep).assess(source);
  } catch (const JsonError& error) {
    Assessment assessment = not_run(setup.rubric, "unreadable report", error.what());
    assessment.review = "its report is not one that the harness writes";
    return assessment;
  }
}

Assessment not_run(const Rubric& rubric, const std::string& status, const std::string& why) {
  if (status == needs_gpu)
    return {status,
            "grade it on a machine with a GPU",
            {{Part::build, "Build", std::nullopt, why}},
            {}};
  const double points = rubric.correct_points + rubric.count_points + rubric.speed_points;
  return {status, "", {{Part::build, "Build", points_for(0, points), why}}, {}};
}

SpeedReading time_source(const GradingSetup& setup, const Source& source, const Switches& switches,
                         const fs::path& scratch) {
  Switches all = switches_for(setup.rubric.speed->run);
  all.insert(switches.begin(), switches.end());
  const Variant variant = setup.builder.build_in(scratch, source, all);
  if (variant.program.empty())
    throw InputError(source.name + " does not compile:\n" + first_lines(variant.log, 20));
  const Timing timing = time_program(setup, variant.program, scratch);
  if (!timing.trouble.empty()) throw Error(exit_check_failed, source.name + ": " + timing.trouble);
  return timing.reading;
}

}  // namespace toy::mylab

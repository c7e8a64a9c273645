#include "lab/grading/examiner.hpp"

#include <fmt/format.h>

#include "common/error.hpp"
#include "common/parallel.hpp"
#include "common/random.hpp"
#include "common/text.hpp"
#include "matrix/read.hpp"
#include "matrix/recipe.hpp"
#include "matrix/write.hpp"
#include "reference/check.hpp"

namespace toy::lab {
namespace {

const std::string needs_gpu = "needs a GPU";  // as the CPU back end's compile errors put it

Switches switches_for(const Case& one) {
  return {{"MU1", std::string(name_of(one.arithmetic.type))},
          {"MU2", std::string(name_of(one.arithmetic.op))}};
}

std::string command_for(const Case& one, const std::string& input) {
  return fmt::format("make MU1={} MU2={} && ./mytoy 0 {} {} /dev/null",
                     name_of(one.arithmetic.type), name_of(one.arithmetic.op),
                     one.arithmetic.operations, input);
}

Matrix matrix_for(const Case& one, const std::string& seed) {
  const auto number = static_cast<Index>(hash_of(seed + one.name + seed) >> 1);
  if (one.recipe.empty()) return generate_columns(one.lengths, number);
  Recipe recipe = parse_recipe(one.recipe);
  recipe.seed = number;
  return generate(recipe);
}

// Writes report.json in `folder`.
Command run_command(const Exam& exam, const Case& one, const fs::path& program,
                    const fs::path& folder, const std::string& input, const std::string& output) {
  const Limits& limits = input == one.recipe ? exam.rubric.large : exam.rubric.small;
  const bool timed = exam.rubric.speed && &one == &exam.rubric.speed->run;
  fs::create_directories(folder);
  fs::remove(folder / "report.json");
  // A few repetitions find a race or a kept result. A time that counts gets more.
  return {{program.string(), exam.device_number, std::to_string(one.arithmetic.operations), input,
           output, "--json", "report.json", "--repeat",
           timed                             ? "15"
           : exam.workshop.has_gpu_backend() ? "5"
                                             : "1"},
          folder,
          exam.workshop.has_gpu_backend() ? std::vector<std::string>{}
                                          : std::vector<std::string>{"CUDA_VISIBLE_DEVICES="},
          limits.seconds,
          1 << 20,
          limits.memory_bytes,
          256 << 20};
}

// Empty if the run ended well and its harness found nothing wrong.
std::string trouble_with(const Finished& finished, const Json& report) {
  const Json check = report.is_object() ? report.value("check", Json::object()) : Json::object();
  if (finished.ok() && check.value("status", "") == "pass") return "";
  if (finished.ok()) return "It ended before the harness had checked its results.";
  const std::string details = check.value("status", "") == "fail"
                                  ? check.value("text", "") + "\n" + check.value("when", "")
                                  : finished.err;
  return "It " + describe_ending(finished) + ".\n" + first_lines(details, 14);
}

std::string trouble_with_file(const Exam& exam, std::size_t i, const fs::path& path) {
  if (!fs::is_regular_file(fs::symlink_status(path))) return "It wrote no output file.";
  try {
    const Verdict verdict =
        check_matrix(exam.matrices[i], exam.references[i], read_matrix(path), 0);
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
Timing time_program(const Exam& exam, const fs::path& program, const fs::path& folder) {
  const SpeedGoal& goal = *exam.rubric.speed;
  const Switches switches = switches_for(goal.run);
  const Index bytes =
      parse_recipe(goal.run.recipe).nonzeros * bytes_per_value(goal.run.arithmetic.type);
  const std::vector<Finished> results = exam.launcher.run(
      {{{exam.workshop.probe().string(), exam.device_number, std::to_string(bytes),
         switches.at("MU1"), switches.at("MU2")}},
       run_command(exam, goal.run, program, folder, goal.run.recipe, "/dev/null")});
  if (!results[0].ok())
    throw GpuError("cannot measure the ceilings: " + first_lines(results[0].err, 10));
  const Json probe = Json::parse(results[0].out);
  const Json report = read_json(folder / "report.json");
  Timing timing{trouble_with(results[1], report),
                {},
                {{"case", "speed"}, {"probe", probe}, {"report", report}}};
  if (timing.trouble.empty()) timing.reading = read_speed(goal, probe["ceilings"], report);
  return timing;
}

class Examiner {
 public:
  Examiner(const Exam& exam, fs::path scratch, fs::path keep)
      : exam_(exam), rubric_(exam.rubric), scratch_(std::move(scratch)), keep_(std::move(keep)) {}

  Json examine(const Source& source) {
    build(source);
    const auto failed = [](const auto& entry) { return entry.second.program.empty(); };
    for (const auto& [switches, variant] : variants_) {
      if (variant.program.empty() && !exam_.workshop.has_gpu_backend() &&
          variant.log.find(needs_gpu) != std::string::npos) {
        return unexamined(rubric_, needs_gpu, first_lines(variant.log, 12));
      }
    }
    if (std::all_of(variants_.begin(), variants_.end(), failed)) {
      return unexamined(rubric_, "does not compile",
                        first_lines(variants_.begin()->second.log, 25));
    }
    run_cases_and_counts();
    if (rubric_.speed) grade_["tests"].push_back(test_speed());
    return grade_;
  }

 private:
  void build(const Source& source) {
    for (const Case& one : rubric_.cases) variants_[switches_for(one)];
    variants_[switches_for(rubric_.counted)];
    if (rubric_.speed && exam_.workshop.has_gpu_backend())
      variants_[switches_for(rubric_.speed->run)];
    const auto build_one = [&](Index i, Index) {
      auto& [switches, variant] = *std::next(variants_.begin(), i);
      variant = exam_.workshop.build_in(scratch_ / fmt::format("build-{}", i), source, switches);
    };
    parallel_for(static_cast<Index>(variants_.size()), 1, build_one, exam_.build_threads);
  }

  const Variant& variant_for(const Case& one) const { return variants_.at(switches_for(one)); }
  fs::path folder_for(std::size_t i) const { return scratch_ / fmt::format("case-{}", i + 1); }

  // The count case runs last, so that all of them share one allocation.
  void run_cases_and_counts() {
    std::vector<Case> cases = rubric_.cases;
    cases.push_back(rubric_.counted);
    std::vector<Command> commands;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const fs::path& program = variant_for(cases[i]).program;
      const bool counted = i == rubric_.cases.size();
      if (program.empty()) continue;
      if (!counted) write_input(exam_.matrices[i], cases[i].name, folder_for(i) / "matrix.rua");
      commands.push_back(run_command(exam_, cases[i], program, folder_for(i),
                                     counted ? cases[i].recipe : "matrix.rua",
                                     counted ? "/dev/null" : "out.txt"));
    }
    const std::vector<Finished> results = exam_.launcher.run(commands);

    auto result = results.begin();
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const Variant& variant = variant_for(cases[i]);
      const Json report = read_json(folder_for(i) / "report.json");
      const std::string trouble =
          variant.program.empty()
              ? "It does not compile with these switches.\n" + first_lines(variant.log, 12)
          : result == results.end() ? "It was not run, because an earlier case ran out of time."
                                    : trouble_with(*result++, report);
      grade_["runs"].push_back({{"case", cases[i].name}, {"report", report}});
      grade_["tests"].push_back(i < rubric_.cases.size() ? test_case(i, trouble)
                                                         : test_counts(report, trouble));
    }
  }

  Json test_case(std::size_t i, std::string trouble) {
    const Case& one = rubric_.cases[i];
    if (trouble.empty()) trouble = trouble_with_file(exam_, i, folder_for(i) / "out.txt");
    if (!trouble.empty()) {
      const std::string file = fmt::format("case-{}.rua", i + 1);
      write_input(exam_.matrices[i], one.name, keep_ / file);
      trouble += fmt::format("\nThe matrix is {}, beside this feedback. Try: {}", file,
                             command_for(one, file));
      correct_ = false;
    }
    const std::string name = fmt::format("{}: {} {} x{}", one.name, name_of(one.arithmetic.type),
                                         name_of(one.arithmetic.op), one.arithmetic.operations);
    return make_test("correct", name, trouble.empty() ? 1 : 0,
                     rubric_.correct_points / rubric_.cases.size(), trouble);
  }

  Json test_counts(const Json& report, const std::string& trouble) const {
    if (trouble.empty()) return mark_counts(rubric_, report);
    return make_test("counts", "Count goals", 0, rubric_.count_points,
                     trouble + "\nTry: " + command_for(rubric_.counted, rubric_.counted.recipe));
  }

  Json test_speed() {
    const SpeedGoal& goal = *rubric_.speed;
    const auto nothing = [&](const std::string& why) {
      return make_test("speed", "Speed", 0, rubric_.speed_points, why);
    };
    if (!exam_.workshop.has_gpu_backend())
      return ungraded_test("speed", "Speed", "There is no GPU here.");
    if (!correct_ || variant_for(goal.run).program.empty())
      return nothing("Speed counts only when every case is correct.");

    std::optional<SpeedReading> reading;
    for (int attempt = 0; attempt < 2 && (!reading || !doubt_about(goal, *reading).empty());
         ++attempt) {
      const Timing timing = time_program(exam_, variant_for(goal.run).program, scratch_ / "speed");
      grade_["runs"].push_back(timing.evidence);
      if (!timing.trouble.empty()) {
        grade_["review"] = "it passed every case, but not the timed run";
        return nothing(timing.trouble + "\nTry: " + command_for(goal.run, goal.run.recipe));
      }
      reading = reading ? better_of(*reading, timing.reading) : timing.reading;
    }
    grade_["review"] = doubt_about(goal, *reading);
    return mark_speed(rubric_, *reading);
  }

  const Exam& exam_;
  const Rubric& rubric_;
  fs::path scratch_;
  fs::path keep_;
  std::map<Switches, Variant> variants_;
  bool correct_ = true;
  Json grade_{
      {"status", "graded"}, {"review", ""}, {"tests", Json::array()}, {"runs", Json::array()}};
};

}  // namespace

Exam::Exam(Rubric rubric, const std::string& seed, Workshop workshop, Launcher launcher,
           int device_number)
    : rubric(std::move(rubric)),
      workshop(std::move(workshop)),
      launcher(std::move(launcher)),
      device_number(std::to_string(device_number)) {
  const Finished probe =
      this->launcher.run({{{this->workshop.probe().string(), this->device_number}}}).front();
  if (!probe.ok()) throw GpuError(first_lines(replaced(probe.err, "probe: ", ""), 20));
  device = Json::parse(probe.out)["device"];
  for (const Case& one : this->rubric.cases) {
    matrices.push_back(matrix_for(one, seed));
    references.push_back(compute_reference(matrices.back(), one.arithmetic, Coverage::all));
  }
}

Json examine(const Exam& exam, const Source& source, const fs::path& scratch,
             const fs::path& keep) {
  try {
    return Examiner(exam, scratch, keep).examine(source);
  } catch (const Json::exception& error) {
    Json grade = unexamined(exam.rubric, "unreadable report", error.what());
    grade["review"] = "its report is not one that the harness writes";
    return grade;
  }
}

Json unexamined(const Rubric& rubric, const std::string& status, const std::string& why) {
  const double points = rubric.correct_points + rubric.count_points + rubric.speed_points;
  const bool later = status == needs_gpu;
  return {{"status", status},
          {"review", later ? "grade it on a machine with a GPU" : ""},
          {"tests", Json::array({later ? ungraded_test("build", "Build", why)
                                       : make_test("build", "Build", 0, points, why)})},
          {"runs", Json::array()}};
}

SpeedReading time_source(const Exam& exam, const Source& source, const Switches& switches,
                         const fs::path& scratch) {
  Switches all = switches_for(exam.rubric.speed->run);
  all.insert(switches.begin(), switches.end());
  const Variant variant = exam.workshop.build_in(scratch, source, all);
  if (variant.program.empty())
    throw InputError(source.name + " does not compile:\n" + first_lines(variant.log, 20));
  const Timing timing = time_program(exam, variant.program, scratch);
  if (!timing.trouble.empty()) throw Error(exit_check_failed, source.name + ": " + timing.trouble);
  return timing.reading;
}

}  // namespace toy::lab

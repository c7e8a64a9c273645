#include "mylab/outputs/tools.hpp"

#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/process.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "matrix/read.hpp"
#include "mylab/archives/archive.hpp"
#include "mylab/outputs/output_rows.hpp"
#include "mylab/outputs/right_output.hpp"

namespace toy::mylab {
namespace {

bool trusts_titles(const CheckOptions& options) {
  return options.type.empty() ||
         (options.exercise.empty() && (options.op.empty() || options.operations < 0));
}

Arithmetic arithmetic_for(const CheckOptions& options, const Matrix& output,
                          const std::string& name) {
  const std::optional<Arithmetic> titled = titled_arithmetic(output);
  if (!titled && trusts_titles(options)) {
    throw InputError(
        "the title of " + name +
        " does not say what was computed, as \"mytoy "
        "double add 4\" would: give --type, --op and --operations, or --type and --exercise");
  }
  const Arithmetic base = titled.value_or(Arithmetic{});
  const Type type = named(all_types, options.type).value_or(base.type);
  const bool asks_for_game = !options.op.empty() || options.operations >= 0;
  const std::string& exercise = options.exercise.empty() ? base.exercise : options.exercise;
  if (!exercise.empty() && !asks_for_game) return arithmetic_of(rule_named(exercise), type);
  return {type, named(all_ops, options.op).value_or(base.op),
          options.operations >= 0 ? options.operations : base.operations};
}

// The input itself is a right output for 0 operations.
bool claims_no_work(const CheckOptions& options, const Arithmetic& arithmetic) {
  return arithmetic.exercise.empty() && arithmetic.operations == 0 && options.operations != 0;
}
const char* const no_work =
    "its title says 0 operations. If that was the task, give --operations 0";

int check_one(const CheckOptions& options) {
  const std::string& name = options.outputs[0];
  const Matrix input = load_matrix(options.input);
  const Matrix output = read_matrix(name);
  const Arithmetic arithmetic = arithmetic_for(options, output, name);
  if (claims_no_work(options, arithmetic)) {
    print("{}\nFAIL: {}: {}\n", arithmetic_text(arithmetic), name, no_work);
    return exit_check_failed;
  }
  for (const std::string& loss : conversion_warnings(input, arithmetic.type)) warn(loss);
  const Verdict verdict =
      RightOutput(input, arithmetic, coverage_named(options.coverage)).check(output, options.ulps);
  print("{}{}\n{}\n", arithmetic_text(arithmetic),
        trusts_titles(options) && !output.is_picture() ? ", as its title says" : "",
        describe(verdict, "in " + name));
  return verdict.passed() ? exit_fine : exit_check_failed;
}

class ClassCheck {
 public:
  explicit ClassCheck(const CheckOptions& options)
      : options_(options), input_(load_matrix(options.input)) {}

  bool takes_pictures() const { return input_.is_picture(); }

  Row row_for(const Student& student, const Output& output) {
    std::string result = "unreadable";
    std::string arithmetic;
    std::string remark = output.fault;
    try {
      if (output.matrix) {
        const Arithmetic wanted = arithmetic_for(options_, *output.matrix, output.file);
        arithmetic = arithmetic_text(wanted);
        tasks_[arithmetic].push_back(student.name);
        const Verdict verdict = right_output_for(wanted).check(*output.matrix, options_.ulps);
        const bool did_nothing = claims_no_work(options_, wanted);
        result = verdict.passed() && !did_nothing ? "PASS" : "FAIL";
        remark = did_nothing ? no_work : remark_on(verdict);
      }
    } catch (const InputError& error) {
      remark = error.what();
    }
    return {{"name", student.name},
            {"id", student.id},
            {"file", output.file == student.name ? "" : output.file},
            {"result", result},
            {"arithmetic", arithmetic},
            {"remark", remark}};
  }

  // A title is its writer's own claim, so titles stand for the task only if all of them agree.
  void require_one_task() const {
    if (tasks_.size() <= 1) return;
    std::string list;
    for (const auto& [task, names] : tasks_) {
      list += format("\n  {}: {}{}", task, printable(names[0]),
                     names.size() > 1 ? format(" and {} more", names.size() - 1) : "");
    }
    throw InputError(
        "the titles of the outputs do not agree. Say what the task was, with --type, --op and "
        "--operations, or with --type and --exercise. The titles say:" +
        list);
  }

 private:
  // Most files of a class have the same arithmetic.
  const RightOutput& right_output_for(const Arithmetic& arithmetic) {
    if (!right_ || arithmetic_text(right_->arithmetic()) != arithmetic_text(arithmetic)) {
      for (const std::string& loss : conversion_warnings(input_, arithmetic.type)) warn(loss);
      right_.emplace(input_, arithmetic, coverage_named(options_.coverage));
    }
    return *right_;
  }

  const CheckOptions& options_;
  Matrix input_;
  std::optional<RightOutput> right_;
  std::map<std::string, std::vector<std::string>> tasks_;  // with the students who claim each
};

}  // namespace

int check_outputs(const CheckOptions& options) {
  if (!options.csv.empty()) require_different(options.csv, "--csv", options.input, "INPUT");
  if (!options.exercise.empty() && (!options.op.empty() || options.operations >= 0))
    throw InputError(
        "--op and --operations are for mytoy's outputs: leave them out with --exercise");
  if (ends_with(lower_case(options.input), ".csv")) return check_personal_outputs(options);
  const std::string& first = options.outputs.at(0);
  if (options.outputs.size() == 1 && options.csv.empty() && !fs::is_directory(first) &&
      !is_archive(first))
    return check_one(options);

  ClassCheck check(options);
  catch_interrupts();
  const ScratchFolder scratch;
  Table rows;
  for (const HandIn& hand_in : outputs_handed_in(options, scratch.path())) {
    throw_if_interrupted();
    for (const Output& output : outputs_in(hand_in, scratch.path(), check.takes_pictures()))
      rows.push_back(check.row_for(hand_in.student, output));
  }
  check.require_one_task();
  return report_rows(rows, options);
}

}  // namespace toy::mylab

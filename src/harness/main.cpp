#include <fstream>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/stopwatch.hpp"
#include "device/counter.hpp"
#include "device/device.hpp"
#include "device/errors.hpp"
#include "harness/exercise.hpp"
#include "harness/sampling.hpp"
#include "matrix/read.hpp"
#include "measure/ceilings.hpp"
#include "measure/tracer.hpp"
#include "report/json.hpp"

#ifdef MYTOY_EMULATOR
#include "emulator/runtime/control.hpp"
#endif

namespace toy::harness {
namespace {

// Opened before the run, so that a name which cannot be written costs no time.
struct Outputs {
  explicit Outputs(const Options& options) : matrix(options.output) {
    std::vector<std::pair<std::string, const char*>> earlier{{options.input, "INPUT"}};
    for (const auto& [name, role] : {std::pair{options.output, "OUTPUT"},
                                     {options.json, "--json"},
                                     {options.trace, "--trace"}}) {
      for (const auto& [other, other_role] : earlier)
        require_different(name, role, other, other_role);
      earlier.emplace_back(name, role);
    }
    if (!options.json.empty()) json.emplace(options.json);
    if (!options.trace.empty()) trace.emplace(options.trace);
  }

  OutputFile matrix;
  std::optional<OutputFile> json;
  std::optional<OutputFile> trace;
};

void write_json(OutputFile& file, const Json& json) {
  file.write(json.indented());
  file.commit();
}

MatrixFacts facts_of(const Matrix& matrix, const std::string& name) {
  const ColumnLengths lengths = column_lengths(matrix);
  return {name,
          std::string(name_of(matrix.symmetry)),
          matrix.rows(),
          matrix.columns(),
          matrix.nonzeros(),
          lengths.empty,
          lengths.shortest,
          lengths.median,
          lengths.longest};
}

Steps prepare(Exercise& exercise) {
  counter().start();  // to learn what its graphs hold
  Steps steps = exercise.prepare();
  finish_checked("in prepare()");
  counter().stop();
  return steps;
}

// Wrong results are written too, so that they can be looked at.
void write_and_check(OutputFile& file, const Exercise& exercise, RunResult& result) {
  if (!file.is_null()) result.once.write_ms = time_ms([&] { exercise.write(file); });
  if (file.is_regular() && result.verdict && result.verdict->passed())
    result.once.check_ms += time_ms([&] { result.verdict = exercise.check_file(file.name()); });
  result.subject = file.is_regular() ? "in " + file.name() : "in memory";
  if (file.is_regular()) result.wrong_pixels = exercise.mark_wrong_pixels(file.name());
  if (result.failed()) {
    result.kernels.samples_ms.clear();
    result.complete.samples_ms.clear();
  }
}

int run(const Options& options, RunResult result) {
  Outputs outputs(options);
  if (outputs.trace) require_tracing();

  collect_faults(options.check != "off");
  result.looked_for_faults = looks_for_faults();
#ifdef MYTOY_EMULATOR
  emulator::set_profiled(false);  // until the step that is asked for
#endif

  const ExerciseKind kind = exercise_kind();
  Matrix matrix;
  result.once.read_ms = time_ms([&] {
    matrix = kind.program.takes_picture ? load_picture(options.input) : load_matrix(options.input);
  });
  result.matrix = facts_of(matrix, options.input);
  result.once.context_ms = time_ms([&] { result.device = open_device(options.device); });

  const Stopwatch allocating;
  const CacheFlusher cache(result.device);
  const double share = share_of_blocks_to_run(options, matrix.nonzeros(), outputs.matrix);
  Options current = options;
  if (share < 1) current.operations = few_operations;
  const std::unique_ptr<Exercise> exercise = kind.make(matrix, current);
  exercise->fill(Step::kernels, std::nullopt);
  finish_checked("while making the buffers");
  result.once.buffers_ms = allocating.elapsed_ms();
  result.settings = exercise->settings();
  result.arithmetic = exercise->arithmetic();
  result.work = exercise->work();

  Steps steps;
  result.once.prepare_ms = time_ms([&] { steps = prepare(*exercise); });
  run_repetitions(steps, *exercise, cache, current, result);
  if (share < 1 && !result.failed()) {
    current.operations = options.operations;
    result.arithmetic = exercise->arithmetic();
    result.work = exercise->work();
    steps = {};
    steps = prepare(*exercise);
    run_sample(steps, *exercise, share, result);
  }
  if (result.is_timed()) {
    result.yardsticks = {
        measure_operation_rate(result.device, result.arithmetic.type, result.arithmetic.op),
        measure_launch_ms(), measure_latency_ms()};
  }
  // On the CPU back end a trace is an estimate, which a wrong result does not get.
  if (outputs.trace && (!emulated || result.is_estimated())) {
    write_json(*outputs.trace,
               trace_json(trace(steps.complete ? steps.complete : steps.launch),
                          emulated ? "an estimate for " + shown_name(result.estimated_card)
                                   : result.device.name,
                          emulated));
  }
  write_and_check(outputs.matrix, *exercise, result);

  print("{}", text_report(result));
  std::fflush(stdout);
  if (result.is_timed()) {
    for (const std::string& doubt : doubts_about(result)) warn(doubt);
  }
  if (outputs.json) write_json(*outputs.json, to_json(result));
  return result.failed() ? exit_check_failed : exit_fine;
}

int run_program(int argc, char** argv) {
  Program program{};
  const int status = exit_status_of("mytoy", [&] {  // the file may name no known exercise
    program = exercise_kind().program;
    return exit_fine;
  });
  if (status != exit_fine) return status;
  return exit_status_of(program.name, [&] {
    const auto options = parse_options(program, argc, argv);
    if (!options) return exit_fine;
    RunResult result;
    result.program = program.name;
    result.command.assign(argv, argv + argc);
    result.started = utc_now();
    try {
      return run(*options, std::move(result));
    } catch (const NeedsAllBlocks&) {
      run_again_with_all_blocks(argv);
    }
  });
}

}  // namespace
}  // namespace toy::harness

int main(int argc, char** argv) {
  const int status = toy::harness::run_program(argc, argv);
  // The grader thereby knows that the student's code did not end the program.
  if (const char* folder = std::getenv("MYTOY_OUTCOMES"))
    const std::ofstream outcome(std::string(folder) + "/ended");
  return status;
}

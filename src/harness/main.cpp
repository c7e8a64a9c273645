#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "common/error.hpp"
#include "common/stopwatch.hpp"
#include "gpu/ceilings.hpp"
#include "gpu/device.hpp"
#include "gpu/errors.hpp"
#include "gpu/tracer.hpp"
#include "harness/repetitions.hpp"
#include "matrix/read.hpp"
#include "matrix/write.hpp"
#include "report/json.hpp"
#include "tally/tally.hpp"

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
  file.write(json_text(json));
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

Steps prepare(const Toy& toy, const AnyJob& job) {
  tally::start();  // to learn what its graphs hold
  Steps steps = toy.prepare(job);
  finish_checked("in prepare()");
  tally::stop();
  return steps;
}

// Wrong results are written too, so that they can be looked at.
void write_and_check(OutputFile& file, const Matrix& matrix, Judge& judge, RunResult& result) {
  if (!file.is_null()) {
    result.once.write_ms = time_ms(
        [&] { write_matrix(file, matrix, judge.results().data(), title_of(result.arithmetic)); });
  }
  if (file.is_regular()) judge.check_file(file.name());
  result.subject = file.is_regular() ? "in " + file.name() : "in memory";
  result.verdict = judge.verdict();
  result.once.check_ms = judge.spent_ms();
  if (result.failed()) {
    result.kernels.samples_ms.clear();
    result.complete.samples_ms.clear();
  }
}

int run(const Options& options, const Toy& toy, RunResult result) {
  Outputs outputs(options);
  if (outputs.trace) require_tracing();
  result.settings = toy.settings;
  result.arithmetic = {toy.type, toy.settings.op, options.operations};

  Matrix matrix;
  result.once.read_ms = time_ms([&] { matrix = load_matrix(options.input); });
  result.matrix = facts_of(matrix, options.input);
  for (const std::string& loss : conversion_warnings(matrix, toy.type)) warn(loss);

  result.once.context_ms = time_ms([&] { result.device = open_device(options.device); });
  const Stopwatch allocating;
  Buffers buffers(matrix, toy.type, result.device);
  buffers.reset(Step::launch, 0);
  finish_checked("while making the buffers");
  result.once.buffers_ms = allocating.elapsed_ms();

  Steps steps;
  const AnyJob job = buffers.job(options.operations);
  result.once.prepare_ms = time_ms([&] { steps = prepare(toy, job); });
  Judge judge(matrix, result.arithmetic, options, buffers);
  run_repetitions(steps, buffers, judge, options.repeat, result);
  if (result.is_timed()) {
    result.yardsticks = {measure_operation_rate(result.device, toy.type, toy.settings.op),
                         measure_launch_ms(), measure_latency_ms()};
  }
  if (outputs.trace)
    write_json(*outputs.trace, trace_json(trace(steps.complete), result.device.name));
  write_and_check(outputs.matrix, matrix, judge, result);

  fmt::print("{}", text_report(result));
  std::fflush(stdout);
  if (result.is_timed()) {
    for (const std::string& doubt : doubts_about(result)) warn(doubt);
  }
  if (outputs.json) write_json(*outputs.json, to_json(result));
  return result.failed() ? exit_check_failed : exit_fine;
}

}  // namespace
}  // namespace toy::harness

int main(int argc, char** argv) {
  return toy::exit_status_of("mytoy", [&] {
    const auto options = toy::harness::parse_options(argc, argv);
    if (!options) return toy::exit_fine;
    toy::RunResult result;
    result.command.assign(argv, argv + argc);
    result.started = toy::utc_now();
    return toy::harness::run(*options, mytoy(), std::move(result));
  });
}

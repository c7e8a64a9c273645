#include "mylab/profile_view/profile_run.hpp"

#include "common/format.hpp"
#include "common/output_file.hpp"
#include "mylab/build/code_text.hpp"
#include "mylab/build/toolkit.hpp"
#include "mylab/experiments/record_folder.hpp"
#include "mylab/experiments/runs.hpp"
#include "mylab/profile_view/changes.hpp"
#include "mylab/profile_view/measured.hpp"

namespace toy::mylab {
namespace {

struct Profiled {
  std::string source;
  std::string subject;
  int status = exit_fine;
  std::string trouble;  // why the counts may not be those of right code
  bool is_program = true;
  bool has_fault = false;  // of a program
};

Variant program_as_it_is(const ProfileOptions& options) {
  const ProgramOptions& program = options.program;
  if (!is_for_cpu_back_end(program.file))
    throw InputError(program.file +
                     " was not built for the CPU back end. Remove it and its objects, "
                     "and put mylab with before its build command, as in: mylab with make");
  if (options.measures ||
      program.macros.size() + program.libraries.size() + program.header_folders.size() > 0)
    throw InputError("-D, -I, -l and --measure are for source files, and " + program.file +
                     " is built already");
  return {fs::absolute(program.file), ""};
}

// None if the file has no main().
std::optional<Profiled> profile_program(const ProfileOptions& options,
                                        const VariantBuilder& builder,
                                        const ScratchFolder& scratch) {
  const ProgramOptions& program = options.program;
  const std::optional<Variant> built =
      is_program(program.file) ? program_as_it_is(options)
                               : build_if_program(builder, scratch, program, profiled({}));
  if (!built && (program.arguments.empty() || !program.other_files.empty()))
    throw InputError(program.file +
                     " has no main(). For a file like mytoy.cu, add an input, such as "
                     "sparsematrices/samplematrix.rua");
  if (!built) return std::nullopt;
  if (!options.boundary.empty())
    throw InputError("--boundary is for a file like mytoy.cu, and " + program.file +
                     " has a main()");
  std::vector<std::string> environment = asking_for_profile(scratch / "profile");
  environment.push_back(format("MYTOY_SAMPLE={}", options.sampled_blocks));
  const ProgramEnding ending = run_built(*built, scratch, program, environment);
  std::vector<std::string> words = options.words();
  for (const std::string& macro : program.macros) words.push_back("-D" + macro);
  return Profiled{program.file,
                  shell_text(words),
                  ending.status,
                  ending.has_fault     ? "the program has a fault"
                  : ending.status != 0 ? format("the program ended with status {}", ending.status)
                                       : "",
                  true,
                  ending.has_fault};
}

Profiled profile_toy(const ProfileOptions& options, const VariantBuilder& builder,
                     const ScratchFolder& scratch) {
  if (options.sampled_blocks > 0)
    throw InputError("--sample is for a program with a main(). For a large input, use mylab sweep");
  if (!options.program.macros.empty() || !options.program.libraries.empty())
    throw InputError(
        "-D and -l are for a program with a main(). For mytoy, give a setting such as MU3=256");
  const Setup setup = single_setup(parse_axes(options.words()), "profile");
  const Source source{setup.toy, read_text(find_toy(setup.toy))};
  const std::string exercise = exercise_of(source.text);
  const Step step = named(all_steps, options.boundary)
                        .value_or(exercise.empty() ? Step::complete : Step::kernels);
  check_exercise(exercise, setup, step);
  const Variant built = builder.build(source, profiled(setup.switches));
  if (built.program.empty())
    throw InputError(setup.toy + " does not compile:\n" + first_lines(built.log, 30));

  Command command{{built.program.string(), "--json", scratch / "report", "--"}};
  for (const std::string& word : arguments_for(exercise, setup, 0)) command.words.push_back(word);
  command.environment = asking_for_profile(scratch / "profile", step);
  command.environment.push_back(target_named(options.program.arch).setting());
  command.environment.emplace_back(options.program.unchecked ? "MYTOY_NO_CHECK=1"
                                                             : "MYTOY_NO_CHECK");
  const Finished finished = run_process(command);
  if (finished.status == exit_bad_input)
    throw InputError(first_lines(replaced(finished.err, program_of(source.text) + ": ", ""), 20));
  Run run{{setup}, "", "", "", std::nullopt, std::nullopt};
  add_outcome(run, finished, json_left_in(scratch / "report"));
  if (!finished.ok()) {
    const bool has_verdict = run.report && !run.report->check.failure.empty();
    print(stderr, "{}\n", has_verdict ? run.report->check.failure : finished.err);
  }
  std::vector<std::string> words{setup.toy, setup.input};
  if (exercise.empty()) words.push_back(format("OPERATIONS={}", setup.operations));
  for (const auto& [name, value] : setup.switches) words.push_back(join({name, value}, "="));
  return {setup.toy,
          format("{}, one call of {}", shell_text(words),
                 step == Step::kernels ? "launch()" : "complete()"),
          run.succeeded() ? exit_fine : exit_check_failed,
          run.succeeded() ? "" : (finished.ok() ? "" : "the program ") + run.failure, false};
}

// The program's own output has been shown once, and is left out now.
Json trace_on_gpu(const ProfileOptions& options, bool is_program) {
  const VariantBuilder builder;
  const ScratchFolder scratch = builder.scratch_folder();
  Command command;
  if (is_program) {
    command = {options.program.arguments, {}, {"MYTOY_TRACE=" + scratch / "trace"}};
    command.words.insert(
        command.words.begin(),
        build_if_program(builder, scratch, options.program, profiled({})).value().program);
  } else {
    const Setup setup = single_setup(parse_axes(options.words()), "profile");
    const Source source{setup.toy, read_text(find_toy(setup.toy))};
    command.words = {builder.build(source, setup.switches).program,
                     "--repeat",
                     "1",
                     "--trace",
                     scratch / "trace",
                     "--"};
    for (const std::string& word : arguments_for(exercise_of(source.text), setup, 0))
      command.words.push_back(word);
  }
  const Finished finished = run_process(command);
  const std::optional<Json> trace = json_left_in(scratch / "trace");
  if (!finished.ok() || !trace)
    throw GpuError("--measure: the run on the GPU has failed.\n" +
                   first_lines(finished.err + finished.out, 20));
  return *trace;
}

void write_record(const ProfileReport& report, const fs::path& folder,
                  std::optional<OutputFile>& copy) {
  const std::string json = to_json(report).indented();
  write_text(folder / "profile.json", json);
  write_text(folder / "profile.html", profile_page(report));
  if (!copy) return;
  copy->write(json);
  copy->commit();
}

}  // namespace

int run_profile(const ProfileOptions& options) {
  const Target target = target_named(options.program.arch);
  if (options.measures && !last_build_config(project_root()).gpu)
    throw GpuError("--measure needs a GPU, and the last make built for the CPU back end");
  const RecordFolder folder(options.out, "profile");
  std::optional<OutputFile> json;
  if (!options.json.empty()) {
    for (const std::string& word : options.words())
      require_different(options.json, "--json", starts_with(word, "TOY=") ? word.substr(4) : word,
                        "an input");
    json.emplace(options.json);
  }
  catch_interrupts();
  const VariantBuilder builder = VariantBuilder::for_profiles();
  const ScratchFolder scratch = builder.scratch_folder();
  std::optional<Profiled> run;
  const std::string& file = options.program.file;
  if (is_program(file) ||
      (is_source_file(file) && !starts_with(file, "TOY=") &&
       (options.program.arguments.empty() || exercise_of(read_text(file)).empty())))
    run = profile_program(options, builder, scratch);
  if (!run) run = profile_toy(options, builder, scratch);
  throw_if_interrupted();
  if (!fs::exists(scratch / "profile")) {
    throw Error(run->status == exit_fine ? exit_check_failed : run->status,
                "there is no profile, because " +
                    (run->trouble.empty() ? "the program did not end through main() or exit()"
                                          : run->trouble));
  }

  if (options.program.unchecked) run->subject += ", without the checks for races and unset memory";
  Profile profile = profile_from(Json::read(scratch / "profile"));
  if (sum_of(profile.kernels).skipped_blocks > 0) {
    run->subject += format(", with --sample {}", options.sampled_blocks);
    if (!run->has_fault) run->trouble = "";  // The program's own check is bound to fail.
  }
  ProfileReport report(std::move(profile), run->source, run->subject, target, run->trouble);
  if (!options.kernel.empty()) report.keep_only(options.kernel);
  if (options.measures && report.is_estimated())
    report.measured_us = measured_us(report.profile, trace_on_gpu(options, run->is_program));
  report.changes = changes_since_last(report, folder.path());
  print("{}", profile_text(report));
  std::fflush(stdout);
  write_record(report, folder.path(), json);
  for (const std::string& warning : report.warnings) warn(warning);
  print(
      "\npage      {}\n          Open this file in a browser to see the counts beside your "
      "source.\n",
      (folder.path() / "profile.html").string());
  return run->status;
}

}  // namespace toy::mylab

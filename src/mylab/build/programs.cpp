#include "mylab/build/programs.hpp"

#include "common/error.hpp"
#include "common/strings.hpp"
#include "mylab/build/cards.hpp"
#include "mylab/build/outcome.hpp"

namespace toy::mylab {

bool is_source_file(const std::string& name) {
  return ends_with(name, ".cu") || is_host_source(name);
}

void ProgramOptions::take_other_files(const std::vector<std::string>& words_after_dashes) {
  std::vector<std::string> rest;
  const bool is_program = is_source_file(file);
  for (const std::string& word : arguments) {
    if (is_program && !matched(R"(\.(h|cuh|hpp|o|a|so)$)", word).empty())
      throw InputError(word +
                       " is no source file. A header needs only its #include, and mylab with "
                       "can link objects. An argument for the program comes after --");
    (is_program && is_source_file(word) && !starts_with(word, "TOY=") ? other_files : rest)
        .push_back(word);
  }
  arguments = rest;
  arguments.insert(arguments.end(), words_after_dashes.begin(), words_after_dashes.end());
}

std::optional<Variant> build_if_program(const VariantBuilder& builder, const ScratchFolder& scratch,
                                        const ProgramOptions& options, const Switches& switches) {
  ProgramFiles files{{{options.file, read_text(options.file)}},
                     options.header_folders,
                     options.macros,
                     options.libraries};
  for (const std::string& file : options.other_files)
    files.sources.push_back({file, read_text(file)});
  target_named(options.arch);  // so that a wrong name costs no build
  for (const std::string& folder : options.header_folders) {
    if (!fs::is_directory(folder)) throw InputError("-I " + folder + ": there is no such folder");
  }
  Variant built = builder.build_program(scratch.path(), files, switches);
  if (!built.program.empty()) return built;
  if (built.lacks_main) return std::nullopt;
  throw InputError((options.other_files.empty() ? options.file : "the program") +
                   " does not compile:\n" + built.log);
}

ProgramEnding run_built(const Variant& built, const ScratchFolder& scratch,
                        const ProgramOptions& options, std::vector<std::string> environment) {
  environment.insert(
      environment.end(),
      {asking_for_outcomes(scratch.path()), target_named(options.arch).setting(),
       options.unchecked ? "MYTOY_NO_CHECK=1" : "MYTOY_NO_CHECK",
       options.followed.empty() ? "MYTOY_FOLLOW" : "MYTOY_FOLLOW=" + options.followed});
  Command command{
      {is_source_file(options.file) ? fs::path(options.file).stem().string() : options.file},
      {},
      std::move(environment)};
  command.words.insert(command.words.end(), options.arguments.begin(), options.arguments.end());
  const int status = run_attached(built.program, command);
  const bool has_fault = has_outcome(scratch.path(), Outcome::fault);
  return {has_fault ? exit_check_failed : status, has_fault};
}

}  // namespace toy::mylab

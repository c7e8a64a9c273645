#include "mylab/build/programs.hpp"

#include "common/error.hpp"
#include "mylab/build/cards.hpp"
#include "mylab/build/outcome.hpp"

namespace toy::mylab {

std::optional<Variant> build_if_program(const VariantBuilder& builder, const ScratchFolder& scratch,
                                        const ProgramOptions& options, const Switches& switches) {
  const Source source{options.file, read_text(options.file)};
  target_named(options.arch);  // so that a wrong name costs no build
  for (const std::string& folder : options.header_folders) {
    if (!fs::is_directory(folder)) throw InputError("-I " + folder + ": there is no such folder");
  }
  Variant built = builder.build_program(scratch.path(), source, options.header_folders, switches);
  if (!built.program.empty()) return built;
  if (built.lacks_main) return std::nullopt;
  throw InputError(options.file + " does not compile:\n" + built.log);
}

ProgramEnding run_built(const Variant& built, const ScratchFolder& scratch,
                        const ProgramOptions& options, std::vector<std::string> environment) {
  environment.insert(environment.end(),
                     {asking_for_outcomes(scratch.path()), target_named(options.arch).setting(),
                      options.unchecked ? "MYTOY_NO_CHECK=1" : "MYTOY_NO_CHECK"});
  Command command{{fs::path(options.file).stem().string()}, {}, std::move(environment)};
  command.words.insert(command.words.end(), options.arguments.begin(), options.arguments.end());
  const int status = run_attached(built.program, command);
  const bool has_fault = has_outcome(scratch.path(), Outcome::fault);
  return {has_fault ? exit_check_failed : status, has_fault};
}

}  // namespace toy::mylab

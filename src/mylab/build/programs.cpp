#include "mylab/build/programs.hpp"

#include "common/error.hpp"

namespace toy::mylab {

std::optional<Variant> build_if_program(const VariantBuilder& builder, const ScratchFolder& scratch,
                                        const ProgramOptions& options, const Switches& switches) {
  const Source source{options.file, read_text(options.file)};
  for (const std::string& folder : options.header_folders) {
    if (!fs::is_directory(folder)) throw InputError("-I " + folder + ": there is no such folder");
  }
  Variant built = builder.build_program(scratch.path(), source, options.header_folders, switches);
  if (!built.program.empty()) return built;
  if (built.log.find("reference to `main'") != std::string::npos) return std::nullopt;
  throw InputError(options.file + " does not compile:\n" + built.log);
}

ProgramEnding run_built(const Variant& built, const ScratchFolder& scratch,
                        const ProgramOptions& options, std::vector<std::string> environment) {
  const std::string mark = scratch / "fault";
  environment.insert(environment.end(),
                     {"MYTOY_FAULT_MARK=" + fs::absolute(mark).string(),
                      options.unchecked ? "MYTOY_NO_CHECK=1" : "MYTOY_NO_CHECK"});
  Command command{{fs::path(options.file).stem().string()}, {}, std::move(environment)};
  command.words.insert(command.words.end(), options.arguments.begin(), options.arguments.end());
  const int status = run_attached(built.program, command);
  return {fs::exists(mark) ? exit_check_failed : status, fs::exists(mark)};
}

}  // namespace toy::mylab

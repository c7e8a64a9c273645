// mylab run: builds any CUDA program that has a main(), and runs it.
#include <cstdio>
#include <memory>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/strings.hpp"
#include "mylab/commands/commands.hpp"
#include "mylab/variants/builder.hpp"

namespace toy::mylab {
namespace {

struct ProgramOptions {
  std::string file;
  std::vector<std::string> header_folders;
  bool unchecked = false;
  std::vector<std::string> arguments;
};

int run_program(const ProgramOptions& options) {
  const Source source{options.file, read_text(options.file)};
  for (const std::string& folder : options.header_folders) {
    if (!fs::is_directory(folder)) throw InputError("-I " + folder + ": there is no such folder");
  }
  BuildConfig config = last_build_config(project_root());
  if (options.unchecked && !config.gpu) config.nvcc.clear();
  const VariantBuilder builder(project_root(), config);
  catch_interrupts();
  const ScratchFolder scratch = builder.scratch_folder();
  const Variant built = builder.build_program(scratch.path(), source, options.header_folders);
  if (built.program.empty()) {
    const bool is_toy = built.log.find("reference to `main'") != std::string::npos;
    throw InputError(options.file +
                     (is_toy ? " has no main(). A file like mytoy.cu is built with make TOY=FILE.cu"
                             : " does not compile:\n" + built.log));
  }

  const std::string mark = scratch / "fault";
  std::fputs(built.log.c_str(), stderr);
  Command command{{fs::path(options.file).stem().string()},
                  {},
                  {"MYTOY_FAULT_MARK=" + fs::absolute(mark).string(),
                   options.unchecked ? "MYTOY_NO_CHECK=1" : "MYTOY_NO_CHECK"}};
  command.words.insert(command.words.end(), options.arguments.begin(), options.arguments.end());
  if (!config.gpu && !options.unchecked && !built.nvcc_accepted)
    warn("nvcc has not read this file, and may reject it. make nvcc installs it");
  const int status = run_attached(built.program, command);
  return fs::exists(mark) ? exit_check_failed : status;
}

}  // namespace

void add_run_command(CommandLine& line, int& status) {
  const auto options = std::make_shared<ProgramOptions>();
  CommandLine command =
      line.command("run", "Build and run a CUDA program; without a GPU, name its faults",
                   [options, &status] { status = run_program(*options); });
  command.footer(
      "As in: ./mylab run hello.cu -- 1000\nIt exits with 1 after a fault, and otherwise as the "
      "program does.");
  command.text("FILE", options->file, "A .cu file with a main()").required();
  command.words("ARGUMENTS", options->arguments, "For the program, after --");
  command.repeated("-I", options->header_folders, "Also look for headers in this folder");
  command.flag("--no-check", options->unchecked,
               "Faster: leave out nvcc's opinion and the checks of memory");
}

}  // namespace toy::mylab

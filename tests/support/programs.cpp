#include "support/programs.hpp"

#include <cstdlib>

namespace toy::test {

bool has_nvcc() { return !lab::build_configuration(".").at("NVCC").empty(); }

bool has_gpu() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  static const bool listed = run_process({{"nvidia-smi", "-L"}}).out.rfind("GPU ", 0) == 0;
  return listed && has_nvcc() && (visible == nullptr || (*visible != '\0' && *visible != '-'));
}

const lab::Workshop& workshop_for(const lab::Switches& configuration) {
  static std::map<lab::Switches, lab::Workshop> workshops;
  lab::Switches whole = lab::build_configuration(".");
  whole["CUDA_ARCH"] = "";
  for (const auto& [name, value] : configuration) whole[name] = value;
  return workshops.try_emplace(configuration, lab::fs::current_path(), whole).first->second;
}

lab::Source edited_toy(const Edits& edits) {
  lab::Source source = source_of("tests/toys/plain.cu");
  for (const auto& [from, to] : edits) {
    EXPECT_TRUE(contains(source.text, from));
    source.text = replaced(source.text, from, to);
  }
  return source;
}

Finished mylab(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "./mylab");
  return run_process({arguments});
}

const lab::Workshop& OnBothBackends::workshop(bool with_sanitizers) {
  return workshop_for(
      {{"BACKEND", GetParam()}, {"SANITIZE", with_sanitizers && !on_gpu() ? "1" : "0"}});
}

std::string OnBothBackends::build(const lab::Source& source, const lab::Switches& switches,
                                  bool with_sanitizers) {
  const lab::Variant variant = workshop(with_sanitizers).build(source, switches);
  if (variant.program.empty()) throw InputError(variant.log);
  return variant.program;
}

Finished OnBothBackends::run(const std::string& program, int operations, const std::string& input,
                             const std::vector<std::string>& options) const {
  Command command{{program, "0", std::to_string(operations), input, scratch / "out.txt", "--json",
                   scratch / "report.json"}};
  command.words.insert(command.words.end(), options.begin(), options.end());
  if (options.empty()) command.words.insert(command.words.end(), {"--repeat", "2"});
  lab::fs::remove(scratch / "report.json");
  return run_process(command);
}

}  // namespace toy::test

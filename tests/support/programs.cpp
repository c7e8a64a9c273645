#include "support/programs.hpp"

#include <unistd.h>

namespace toy::test {
namespace {

mylab::VariantBuilder builder_for(bool gpu, const std::string& cuda_arch, bool sanitize) {
  const mylab::BuildConfig last = mylab::last_build_config(".");
  return {fs::current_path(), {gpu, cuda_arch, last.cxx, last.nvcc, sanitize}};
}

}  // namespace

bool has_gpu() {
  static const bool listed = contains(run_process({{"build/tools/list-gpus"}}).out, "gpu sm_");
  return listed;
}

bool mylab_uses_gpu() { return mylab::last_build_config(".").gpu; }

// Asks the kernel, so that a fault in mylab cannot make the tests of containment skip themselves.
bool can_contain() {
  constexpr long landlock_create_ruleset = 444, ask_for_version = 1;
  return syscall(landlock_create_ruleset, nullptr, 0, ask_for_version) > 0;
}

bool has_headers_of_libraries() {
  return run_process(
             {{mylab::last_build_config(".").nvcc, "-M", "tests/programs/right_routines.cu"}})
      .ok();
}

const mylab::VariantBuilder& cpu_builder(bool sanitize) {
  static std::map<bool, mylab::VariantBuilder> builders;
  if (builders.count(sanitize) == 0) builders.emplace(sanitize, builder_for(false, "", sanitize));
  return builders.at(sanitize);
}

const mylab::VariantBuilder& gpu_builder() {
  static const mylab::VariantBuilder builder = builder_for(true, has_gpu() ? "" : "sm_90", false);
  return builder;
}

std::string build_program(const std::string& path, const ScratchFolder& folder,
                          const mylab::VariantBuilder& builder,
                          const std::vector<std::string>& libraries) {
  const mylab::Variant variant =
      builder.build_program(folder.path(), {{source_of(path)}, {}, {}, libraries});
  if (variant.program.empty()) throw InputError(variant.log);
  return variant.program;
}

mylab::Source edited(const std::string& path, const Edits& edits) {
  mylab::Source source = source_of(path);
  for (const auto& [from, to] : edits) {
    EXPECT_TRUE(contains(source.text, from));
    source.text = replaced(source.text, from, to);
  }
  return source;
}

std::string save_script(const std::string& path, const std::string& commands) {
  fs::permissions(save(path, "#!/bin/sh\n" + commands + "\n"), fs::perms::owner_all);
  return path;
}

Finished run_mylab(std::vector<std::string> arguments, const fs::path& folder,
                   const std::vector<std::string>& environment) {
  arguments.insert(arguments.begin(), fs::absolute("mylab"));
  return run_process({arguments, folder, environment});
}

void OnBothBackends::SetUp() {
  if (on_gpu() && !has_gpu()) GTEST_SKIP() << "no GPU";
}

const mylab::VariantBuilder& OnBothBackends::builder(bool with_sanitizers) {
  return on_gpu() ? gpu_builder() : cpu_builder(with_sanitizers);
}

std::string OnBothBackends::build(const mylab::Source& source, const mylab::Switches& switches,
                                  bool with_sanitizers) {
  const mylab::Variant variant = builder(with_sanitizers).build(source, switches);
  if (variant.program.empty()) throw InputError(variant.log);
  return variant.program;
}

Finished OnBothBackends::run(const std::string& program, int operations, const std::string& input,
                             const std::vector<std::string>& options) const {
  return run_with({program, "0", std::to_string(operations), input}, options);
}

Finished OnBothBackends::run(const std::string& program, const std::string& input,
                             const std::vector<std::string>& options) const {
  return run_with({program, "0", input}, options);
}

Finished OnBothBackends::run_with(std::vector<std::string> words,
                                  const std::vector<std::string>& options) const {
  words.insert(words.end(), {scratch / "out.txt", "--json", scratch / "report.json"});
  Command command{words};
  command.words.insert(command.words.end(), options.begin(), options.end());
  if (options.empty()) command.words.insert(command.words.end(), {"--repeat", "2"});
  fs::remove(scratch / "report.json");
  return run_process(command);
}

}  // namespace toy::test

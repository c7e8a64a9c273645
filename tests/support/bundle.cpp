#include "support/bundle.hpp"

#include <cstdlib>

#include "common/format.hpp"
#include "common/switches.hpp"
#include "mylab/build/code_text.hpp"

namespace toy::test {

Version Bundle::add(const std::string& path, const Edits& edits, const mylab::Switches& switches) {
  versions_.push_back({this, path, edits, switches, versions_.size()});
  return versions_.back();
}

// Each version is a header under its file's own name, so faults name the same lines as without a
// bundle.
mylab::Source Bundle::joined() const {
  mylab::Source source{"bundle.cu", "#include <cstdlib>\n#include \"gpu/toy.cuh\"\n"};
  const std::string exercise = mylab::exercise_of(versions_.at(0).source().text);
  const std::string entry = exercise.empty() ? "mytoy" : "solution";
  std::string namespaces;
  std::string choice;
  for (const Version& version : versions_) {
    const std::string path =
        format("{}/{}", version.number, fs::path(version.path).filename().c_str());
    for (const std::string& line : split(source.headers[path] = version.source().text, '\n')) {
      if (starts_with(line, "#include <")) source.text += line + '\n';
    }
    for (const auto& [name, value] : version.switches)
      namespaces += format("#define {} {}\n", name, value);
    namespaces += format("namespace v{} {{\n#include \"{}\"\n}}\n", version.number, path);
    for (const auto& one : switch_table::all) namespaces += format("#undef {}\n", one.name);
    choice += format("  if (number == {0}) return v{0}::{1}();\n", version.number, entry);
  }
  // The builder knows an exercise's file by the name in quotes.
  source.text += format(
      "{0}decltype({1}()) {1}() {{\n  const int number = std::atoi(std::getenv(\"VERSION\"));\n{2}"
      "  throw \"{3}\";\n}}\n",
      namespaces, entry, choice, exercise);
  return source;
}

std::string Version::program(const mylab::VariantBuilder& builder,
                             const mylab::Switches& for_make) const {
  const mylab::Variant built = builder.build(bundle->joined(), for_make);
  if (built.program.empty()) throw InputError(built.log);
  return save_script(
      format("{}-{}", built.program.c_str(), number),
      format("export VERSION={}; exec {} \"$@\"", number, shell_text({built.program})));
}

// On the CPU back end, the build for a profile serves for every run.
std::string Bundle::stand_in_for_make(const ScratchFolder& folder, const std::string& first) const {
  const fs::path tools = folder / "stand-in";
  fs::create_directories(tools);
  std::string script = R"(PATH=${PATH#*:}
    [ "$1" = variant ] || exec make "$@"
    )" + first + R"(
    asked=$(printf '%s\n' "$@" | grep -E '^(BACKEND|MU.)=' | xargs)
    offer() {
      [ "$asked" = "$1" ] && cmp -s "$TOY" "$2" && cp "$3" "$VARIANT_DIR/mytoy" && exit
    }
  )";
  for (const Version& version : versions_) {
    const std::string text = save(tools / format("{}.cu", version.number), version.source().text);
    std::string switches;
    for (const auto& [name, value] : version.switches) switches += format(" {}={}", name, value);
    const auto offer = [&](const std::string& backend, const std::string& program) {
      script +=
          shell_text({"offer", format("BACKEND={}{}", backend, switches), text, program}) + '\n';
    };
    offer("cpu", version.program(cpu_builder(), mylab::profiled({})));
    if (mylab_uses_gpu()) offer("gpu", version.program(gpu_builder()));
  }
  save_script(tools / "make", script + "exec make \"$@\"");
  return format("PATH={}:{}", tools.c_str(), std::getenv("PATH"));
}

}  // namespace toy::test

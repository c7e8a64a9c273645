// The part of the VariantBuilder that builds a program with its own main().
#include <algorithm>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/strings.hpp"
#include "mylab/build/builder.hpp"

namespace toy::mylab {
namespace {

// As the host's compiler reads a file of options.
std::string options_defining(const std::vector<std::string>& macros) {
  std::string text = "-DMYTOY_PROGRAM";  // Some compilers refuse an empty file.
  for (const std::string& macro : macros)
    text += " \"-D" + replaced(replaced(macro, "\\", "\\\\"), "\"", "\\\"") + '"';
  return text;
}

bool is_host_code(const Source& source) { return is_host_source(source.name); }

Switches switches_for(const ProgramFiles& files, Switches switches) {
  const std::vector<Source>& all = files.sources;
  for (const Source& source : all) {
    if (holds(source.text, "\"gpu/demo.hpp\"")) switches["IS_LAB"] = "1";
    if (!matched("#[ \t]*include[ \t]*[<\"]omp.h", source.text).empty())
      switches["USES_OPENMP"] = "1";
  }
  // One file may call a __device__ function of another.
  if (all.size() - std::count_if(all.begin(), all.end(), is_host_code) > 1)
    switches["IS_RELOCATABLE"] = "1";
  for (const std::string& name : files.libraries) {
    if (matched("^[A-Za-z0-9_.+-]+$", name).empty())
      throw InputError("-l " + excerpt(name) +
                       " is not the name of a library. For libm.so, write -l m");
    switches["MORE_LIBRARIES"] += " -l" + name;
  }
  return switches;
}

}  // namespace

bool is_host_source(const std::string& name) {
  return !matched(R"(\.(c|cc|cpp|cxx)$)", name).empty();
}

// Links and a file of options keep the user's names out of make and the shell.
Variant VariantBuilder::compile_part(const std::string& goal, const fs::path& folder,
                                     const Source& source, const ProgramFiles& files,
                                     Switches switches) const {
  std::map<std::string, fs::path> links{{"beside", fs::path(source.name).parent_path()},
                                        {"nvidia-headers", fetched_headers()}};
  switches["LINKS"] = "";
  for (std::size_t i = 0; i < files.header_folders.size(); ++i) {
    links[format("headers-{}", i)] = files.header_folders[i];
    switches["LINKS"] += format("headers-{} ", i);
  }
  fs::create_directories(folder);
  for (const auto& [name, target] : links) {
    if (!fs::is_symlink(folder / name))
      fs::create_directory_symlink(fs::absolute(target / "."), folder / name);
  }
  write_text(folder / "options", options_defining(files.macros));
  if (is_host_code(source)) switches["IS_HOST_CODE"] = "1";
  if (ends_with(source.name, ".c")) switches["IS_C"] = "1";

  Variant built = compile(goal, folder, source, switches);
  for (std::string fetched; !built.missing_library.empty() && built.missing_library != fetched;) {
    fetched = built.missing_library;
    const Command fetch{
        {"sh", root_ / "mk/fetch_headers.sh", fetched, compilers().back(), fetched_headers()}};
    if (run_attached("/bin/sh", fetch) == 0) built = compile(goal, folder, source, switches);
  }
  for (const auto& [name, target] : links)
    built.log = replaced(built.log, (fs::relative(folder, root_) / name / "").string(),
                         (target / "").string());
  return built;
}

Variant VariantBuilder::build_program(const fs::path& folder, const ProgramFiles& files,
                                      Switches switches) const {
  switches = switches_for(files, switches);
  std::string log;
  for (std::size_t i = 1; i < files.sources.size(); ++i) {
    const std::string name = format("part-{}", i);
    Variant part = compile_part("part", folder / name, files.sources[i], files, switches);
    if (part.program.empty()) return part;
    log += part.log;
    switches["OTHER_PARTS"] += name + ' ';
  }
  Variant built = compile_part("program", folder, files.sources.at(0), files, switches);
  // A kernel that launches another needs -rdc too.
  if (holds(built.log, "requires separate compilation") &&
      switches.emplace("IS_RELOCATABLE", "1").second)
    built = compile_part("program", folder, files.sources[0], files, switches);
  built.log.insert(0, log);
  // The linker names the driver's copies of the files.
  for (std::size_t i = 0; i < files.sources.size(); ++i) {
    const std::string copy =
        (i == 0 ? folder.filename().string() : format("part-{}", i)) + "/toy.o.parts/source";
    const std::string pattern = "[^:\n]*" + copy + R"(\.[a-z]+)";
    for (std::vector<std::string> found; !(found = matched(pattern.c_str(), built.log)).empty();)
      built.log = replaced(built.log, found[0], files.sources[i].name);
  }
  return built;
}

}  // namespace toy::mylab

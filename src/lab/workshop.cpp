#include "lab/workshop.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/output_file.hpp"
#include "common/random.hpp"
#include "common/text.hpp"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace toy::lab {
namespace {

fs::path user_cache() {
  if (const char* folder = std::getenv("XDG_CACHE_HOME")) return fs::absolute(folder) / "mytoy";
  if (const char* home = std::getenv("HOME")) return fs::path(home) / ".cache/mytoy";
  throw InputError(
      "set HOME or XDG_CACHE_HOME: mylab needs a folder for the programs that it builds");
}

// The text of make's own $(error), without the Makefile's name and line.
std::string reason_in(const std::string& log) {
  const std::size_t start = log.find("*** ");
  const std::size_t end = log.find(".  Stop.");
  return start < end && end != log.npos ? log.substr(start + 4, end - start - 4)
                                        : first_lines(log, 30);
}

}  // namespace

fs::path own_program() {
#ifdef __APPLE__
  std::array<char, 4096> path{};
  std::uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return fs::canonical(path.data());
#else
  return fs::read_symlink("/proc/self/exe");
#endif
}

fs::path project_root() {
  const fs::path folder = own_program().parent_path();
  for (const fs::path& root : {folder, folder.parent_path() / "share/mytoy"}) {
    if (fs::exists(root / "mk/programs.mk")) return root;
  }
  throw InputError("mylab was moved away from its project. Run it there, or use make install");
}

Switches build_configuration(const fs::path& root) {
  if (!fs::exists(root / "build/config"))
    throw InputError("run make in " + root.string() + " first");
  Switches configuration;
  for (const std::string& line : split(read_text(root / "build/config"), '\n')) {
    configuration[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  }
  return configuration;
}

Workshop::Workshop(fs::path root, Switches configuration)
    : root_(std::move(root)),
      configuration_(std::move(configuration)),
      prebuilt_(fs::exists(root_ / "prebuilt")) {
  const Finished harness =
      prebuilt_ ? Finished{{}, 0, read_text(root_ / "prebuilt"), ""} : make("harness");
  if (!harness.ok()) throw InputError("cannot build the harness: " + reason_in(harness.err));
  backend_folder_ = split(harness.out, '\n').back();
  stamp_ = backend_folder_ + read_text(root_ / backend_folder_ / "stamp");
}

Finished Workshop::make(const std::string& goal, const Switches& switches, Command command) const {
  command.words = {"make", goal};
  command.directory = root_;
  for (const Switches& settings : {configuration_, switches}) {
    for (const auto& [name, value] : settings)
      command.words.push_back(fmt::format("{}={}", name, value));
  }
  // Make reads these from the environment too, as it would inside `make test MU3=32`.
  for (const char* name : {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MU1", "MU2", "MU3", "MU4", "MU5",
                           "UNROLL", "SANITIZE", "V"}) {
    command.environment.emplace_back(name);
  }
  return run_process(command);
}

void Workshop::validate(const Switches& switches) const {
  for (const auto& [name, value] : switches) {
    // Make would expand or split anything else.
    if (value.empty() ||
        value.find_first_not_of(
            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.") != value.npos) {
      throw InputError(fmt::format("{}={} is not valid: make help lists the choices", name, value));
    }
  }
  const Finished result = make("FORCE", switches);
  if (!result.ok()) throw InputError(reason_in(result.err));
}

Variant Workshop::build_in(const fs::path& folder, const Source& source,
                           const Switches& switches) const {
  // A fixed name, because nvcc hands file names to a shell.
  fs::create_directories(folder);
  write_text(folder / "mytoy.cu", source.text);
  const fs::path place = fs::relative(folder, root_);
  const std::string file = (place / "mytoy.cu").string();
  Command command;
  command.environment = {"TOY=" + file, "VARIANT_DIR=" + place.string()};
  command.timeout_s = 120;
  command.max_output_bytes = 4 << 20;
  command.max_data_bytes = std::size_t{4} << 30;
  command.max_file_bytes = 1 << 30;
  const Finished result = make("variant", switches, command);
  std::string log = replaced(result.err, file, source.name);
  if (result.how == Finished::How::timed_out) log = "the compiler did not finish in 120 s\n" + log;
  fs::remove(folder / "toy.o");
  return {result.ok() ? folder / "mytoy" : fs::path(), log};
}

Variant Workshop::build(const Source& source, const Switches& switches) const {
  std::string key = stamp_;
  for (const auto& [name, value] : switches) key += fmt::format("{}={} ", name, value);
  const fs::path cache = prebuilt_ ? user_cache() : root_ / backend_folder_ / "variants";
  const fs::path program = cache / fmt::format("{:016x}", hash_of(key + source.text));
  if (fs::exists(program)) return {program, ""};

  fs::create_directories(cache);
  const ScratchFolder scratch(cache);
  Variant variant = build_in(scratch.path(), source, switches);
  if (variant.program.empty()) return variant;
  fs::rename(variant.program, program);
  return {program, variant.log};
}

Workshop Workshop::isolated_copy(const fs::path& folder) const {
  if (prebuilt_) return *this;
  Command command;
  command.environment = {"KIT_DIR=" + folder.string()};
  const Finished result = make("kit", {}, command);
  if (!result.ok()) throw InputError("cannot copy the harness: " + reason_in(result.err));
  return {folder, configuration_};
}

}  // namespace toy::lab

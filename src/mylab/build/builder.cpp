#include "mylab/build/builder.hpp"

#include <cstdlib>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/random.hpp"
#include "common/strings.hpp"
#include "common/switches.hpp"
#include "mylab/build/code_text.hpp"

namespace toy::mylab {
namespace {

// A copy of the harness has one for each back end that it holds.
const char* prebuilt_file(const BuildConfig& config) {
  return config.gpu ? "prebuilt-gpu" : "prebuilt-cpu";
}

// The text of make's own $(error), without the Makefile's name and line.
std::string reason_in(const std::string& log) {
  const std::size_t start = log.find("*** ");
  const std::size_t end = log.find(".  Stop.");
  return start < end && end != log.npos ? log.substr(start + 4, end - start - 4)
                                        : first_lines(log, 30);
}

// Make only adds that the compiler failed, and where in the Makefile.
std::string without_lines_of_make(const std::string& log) {
  std::string rest;
  for (const std::string& line : split(log, '\n')) {
    if (!starts_with(line, "make: *** [")) rest += line + '\n';
  }
  return rest;
}

// The lines that the recipes in mk/programs.mk print.
void read_outcome(const std::string& lines, Variant& built) {
  for (const std::string& line : split(lines, '\n')) {
    built.needs_gpu |= line == "needs a GPU";
    built.lacks_main |= line == "lacks main";
    if (starts_with(line, "lacks library "))
      built.missing_library = line.substr(line.rfind(' ') + 1);
    if (starts_with(line, "calls ")) built.calls.push_back(line.substr(line.find(' ') + 1));
  }
}

}  // namespace

fs::path project_root() {
  const fs::path folder = own_program().parent_path();
  for (const fs::path& root :
       {folder, folder.parent_path() / "share/mytoy", folder.parent_path().parent_path()}) {
    if (fs::exists(root / "mk/programs.mk")) return root;
  }
  throw InputError("mylab was moved away from its project. Run it there, or use make install");
}

fs::path user_cache() {
  if (const char* folder = std::getenv("XDG_CACHE_HOME")) return fs::absolute(folder) / "mytoy";
  if (const char* home = std::getenv("HOME")) return fs::path(home) / ".cache/mytoy";
  throw InputError(
      "set HOME or XDG_CACHE_HOME: mylab needs a folder for the programs that it builds");
}

fs::path find_toy(const std::string& name) {
  return name == "mytoy.cu" && !fs::exists(name) ? project_root() / name : fs::path(name);
}

Switches profiled(Switches switches) {
  switches["PROFILED"] = "1";
  return switches;
}

void write_source(const Source& source, const fs::path& folder) {
  for (const auto& [path, text] : source.headers) {
    fs::create_directories((folder / path).parent_path());
    write_text(folder / path, text);
  }
  write_text(folder / "mytoy.cu", source.text);
}

BuildConfig last_build_config(const fs::path& root) {
  if (!fs::exists(root / "build/config"))
    throw InputError("run make in " + root.string() + " first");
  BuildConfig config;
  for (const std::string& line : split(read_text(root / "build/config"), '\n')) {
    const std::string name = line.substr(0, line.find('='));
    const std::string value = line.substr(line.find('=') + 1);
    if (name == "BACKEND") config.gpu = value == "gpu";
    if (name == "CUDA_ARCH") config.cuda_arch = value;
    if (name == "CXX") config.cxx = value;
    if (name == "NVCC") config.nvcc = value;
  }
  return config;
}

VariantBuilder::VariantBuilder(fs::path root, BuildConfig config)
    : root_(std::move(root)),
      config_(std::move(config)),
      prebuilt_(fs::exists(root_ / prebuilt_file(config_))) {
  const Finished harness =
      prebuilt_ ? Finished{{}, 0, read_text(root_ / prebuilt_file(config_)), ""} : make("harness");
  if (!harness.ok()) throw InputError("cannot build the harness: " + reason_in(harness.err));
  const std::vector<std::string> words = split(split(harness.out, '\n').back(), ' ');
  backend_folder_ = words.at(0);
  harness_stamp_ = words.at(1);
  if (prebuilt_) return;
  std::error_code ignored;
  for (const fs::path& cache :
       fs::directory_iterator(root_ / backend_folder_ / "variants", ignored)) {
    if (cache.filename() != harness_stamp_) fs::remove_all(cache, ignored);
  }
}

VariantBuilder VariantBuilder::for_profiles() {
  const BuildConfig last = last_build_config(project_root());
  return {project_root(), {false, "", last.cxx, last.nvcc}};
}

Command VariantBuilder::make_command(const std::string& goal, const Switches& switches,
                                     Command command) const {
  command.words = {"make",
                   goal,
                   "--file=Makefile",  // a contained make cannot list its folder
                   "STEPS=",
                   config_.gpu ? "BACKEND=gpu" : "BACKEND=cpu",
                   "CUDA_ARCH=" + config_.cuda_arch,
                   "CXX=" + config_.cxx,
                   "NVCC=" + config_.nvcc,
                   config_.sanitize ? "SANITIZE=1" : "SANITIZE=0"};
  command.directory = root_;
  for (const auto& [name, value] : switches) command.words.push_back(join({name, value}, "="));
  // Make reads these from the environment too, as it would inside `make test MU3=32`.
  command.environment.insert(command.environment.end(), {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "V"});
  for (const auto& one : switch_table::all) command.environment.emplace_back(one.name);
  return command;
}

Finished VariantBuilder::make(const std::string& goal, const Switches& switches,
                              Command command) const {
  return run_process(make_command(goal, switches, std::move(command)));
}

Variant VariantBuilder::compile(const std::string& goal, const fs::path& folder,
                                const Source& source, const Switches& switches) const {
  // A fixed name, because nvcc hands file names to a shell.
  fs::create_directories(folder);
  write_source(source, folder);
  const fs::path place = fs::relative(folder, root_);
  const std::string ending = switches.count("IS_C") > 0           ? ".c"
                             : switches.count("IS_HOST_CODE") > 0 ? ".cpp"
                                                                  : ".cu";
  fs::rename(folder / "mytoy.cu", folder / ("mytoy" + ending));
  const std::string file = (place / ("mytoy" + ending)).string();
  Command command;
  command.environment = {"TOY=" + file, "VARIANT_DIR=" + place.string(), "SHOWN_AS=" + source.name,
                         "JOBS=1"};
  command.timeout_s = 120;
  command.max_output_bytes = 4 << 20;
  command.max_data_bytes = std::size_t{4} << 30;
  command.max_file_bytes = 1 << 30;
  command.is_watched = true;
  Needs needs{folder, {}, /*is_build=*/true};
  for (const char* part : {"Makefile", "mk", "src", "build", ".deps"})
    needs.readable.push_back(root_ / part);
  const Finished result =
      run_process(contained(make_command(goal, switches, command), containment_, needs));
  Variant built{{}, replaced(without_lines_of_make(result.err), file, source.name)};
  if (result.how == Finished::How::timed_out)
    built.log.insert(0, "the compiler did not finish in 120 s\n");
  built.was_starved = result.how == Finished::How::starved;
  read_outcome(result.out, built);
  if (result.ok() && goal == "part") return {folder / "toy.o", built.log};
  fs::remove(folder / "toy.o");
  if (!result.ok()) return built;
  // A contained linker cannot change permissions.
  built.program = folder / "mytoy";
  fs::permissions(built.program, fs::perms::owner_exec, fs::perm_options::add);
  return built;
}

Variant VariantBuilder::build_in(const fs::path& folder, const Source& source,
                                 const Switches& switches) const {
  Switches all = switches;
  if (!exercise_of(source.text).empty()) all["IS_EXERCISE"] = "1";
  Variant built = compile("variant", folder, source, all);
  built.log = replaced(built.log, (fs::relative(folder, root_) / "").string(), "");
  return built;
}

fs::path VariantBuilder::fetched_headers() const {
  return (prebuilt_ ? user_cache() : root_ / ".deps") / "nvidia-headers" /
         format("{:08x}", hash_of(config_.nvcc) >> 32);
}

fs::path VariantBuilder::cache_folder() const {
  return prebuilt_ ? user_cache() : root_ / backend_folder_ / "variants" / harness_stamp_;
}

ScratchFolder VariantBuilder::scratch_folder() const {
  fs::create_directories(cache_folder());
  return ScratchFolder(cache_folder());
}

Variant VariantBuilder::build(const Source& source, const Switches& switches) const {
  std::string key = stamp() + config_.nvcc + source.name;
  for (const auto& [name, value] : switches) key += format("{}={} ", name, value);
  for (const auto& [path, text] : source.headers) key += path + text;
  const fs::path program = cache_folder() / format("{:016x}", hash_of(key + source.text));
  if (fs::exists(program)) return {program, ""};

  const ScratchFolder scratch = scratch_folder();
  Variant variant = build_in(scratch.path(), source, switches);
  if (variant.program.empty()) return variant;
  fs::rename(variant.program, program);
  return {program, variant.log};
}

std::vector<std::string> VariantBuilder::compilers() const {
  std::vector<std::string> names = split(config_.cxx, ' ');  // as in "ccache g++"
  names.push_back(config_.nvcc);
  for (std::string& name : names) {
    if (holds(name, "/")) name = root_ / name;
  }
  return names;
}

VariantBuilder VariantBuilder::isolated_copy(const fs::path& folder,
                                             const std::optional<Containment>& containment) const {
  VariantBuilder copy = prebuilt_ ? *this : VariantBuilder(copy_harness(folder), config_);
  copy.containment_ = containment;
  return copy;
}

fs::path VariantBuilder::copy_harness(const fs::path& folder) const {
  Command command;
  command.environment = {"KIT_DIR=" + folder.string()};
  const Finished result = make("kit", {}, command);
  if (!result.ok()) throw InputError("cannot copy the harness: " + reason_in(result.err));
  // Make knows the nvcc that it has fetched by a relative path.
  if (starts_with(config_.nvcc, ".deps/")) {
    fs::create_directories(folder / ".deps");
    fs::create_directory_symlink(root_ / ".deps/cuda", folder / ".deps/cuda");
  }
  return folder;
}

}  // namespace toy::mylab

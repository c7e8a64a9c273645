#include "toolkit.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "compilation.hpp"
#include "linking.hpp"
#include "usual_place.hpp"

namespace emulator::driver {
namespace {

constexpr const char* settings_file = "mytoy-settings";

void remove_from(const char* variable, const std::function<bool(const fs::path&)>& is_removed) {
  const char* value = std::getenv(variable);
  std::string rest;
  for (const std::string& entry : split(value == nullptr ? "" : value, ':')) {
    if (!is_removed(entry)) rest += (rest.empty() ? "" : ":") + entry;
  }
  setenv(variable, rest.c_str(), 1);
}

}  // namespace

Toolkit::Toolkit() : folder(fs::read_symlink("/proc/self/exe").parent_path().parent_path()) {
  std::map<std::string, std::string> settings;
  for (const std::string& line : split(read_file(folder + '/' + settings_file), '\n'))
    settings[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  nvcc = settings["NVCC"];
  cxx = split(settings["CXX"], ' ');
  lab_ = settings["LAB"];
  fetched_headers_ = settings["FETCHED_HEADERS"];
  gcc_checks_ = split(settings["GCC_CHECKS"], ' ');
  clang_checks_ = split(settings["CLANG_CHECKS"], ' ');

  remove_from("PATH", [](const fs::path& bin) {
    std::error_code unreadable;
    return fs::exists(bin.parent_path() / settings_file, unreadable);
  });
  remove_from("LD_PRELOAD",
              [](const fs::path& file) { return file.filename() == "usual-place.so"; });
  // Otherwise the debugging tables could name a file through a link, and nvcc without one.
  unsetenv("PWD");
  // The library in LD_PRELOAD asks for this, in this process too.
  unsetenv("MYTOY_TOOLKIT");
}

std::string Toolkit::redirected(const std::string& word) const {
  const std::size_t at = word.find(usual_place);
  const std::size_t length = at == word.npos ? 0 : length_of_usual_place(&word[at]);
  return length == 0 ? word : word.substr(0, at) + folder + redirected(word.substr(at + length));
}

Words Toolkit::compiler_named(const std::string& name) const {
  for (const std::string& bin : split(std::getenv("PATH"), ':')) {
    std::error_code unreadable;
    if (fs::exists(fs::path(bin) / name, unreadable)) return {name};
  }
  return cxx;  // conda's compiler has a longer name
}

Words Toolkit::checks_for(const Words& compiler, const Words& user_options) const {
  const auto has = [&](const char* start) {
    return std::any_of(user_options.begin(), user_options.end(),
                       [&](const std::string& option) { return starts_with(option, start); });
  };
  const bool is_clang = holds(execute(compiler + Words{"--version"}).messages, "clang");
  // No other sanitizer can be combined with the one whose hooks the checks use.
  const Words checks = has("-fsanitize=") ? Words{"-g1"} : is_clang ? clang_checks_ : gcc_checks_;
  const bool is_for_debugger = has("-g") && (!has("-O") || has("-O0") || has("-Og"));
  return checks +
         Words{is_for_debugger ? "-O0" : "-O1", has("-g") ? "-g2" : "-g1", "-fno-lto",
               "-Wno-error"} +
         (is_clang ? Words{"-Qunused-arguments"} : Words());
}

// CUDA 12 had Thrust and NVTX among its other headers.
Words Toolkit::toolkit_headers() const {
  return Words{"-isystem" + folder + "/include", "-isystem" + folder + "/include/cccl"} +
         last_headers();
}

Words Toolkit::last_headers() const {
  return {"-idirafter" + folder + "/include/nvtx3", "-idirafter" + fetched_headers_};
}

void Toolkit::with_headers(const std::function<void()>& step) const {
  for (Words fetched;;) {
    try {
      return step();
    } catch (const MissingLibrary& missing) {
      if (is_among(missing.name, fetched)) throw;
      fetched.push_back(missing.name);
      execute_openly({"sh", lab_ + "/mk/fetch_headers.sh", missing.name, nvcc, fetched_headers_});
    }
  }
}

void Toolkit::link(const Words& command) const {
  link_to_runtime(command, folder + "/lib/libmytoy.so", {folder + "/include", fetched_headers_});
}

}  // namespace emulator::driver

#include "linking.hpp"

#include <algorithm>
#include <iostream>
#include <set>

namespace emulator::driver {
namespace {

// As in -lcudart and /opt/cuda/lib64/libcublas.so.12.
bool is_library_of_toolkit(const std::string& word) {
  const std::string file = fs::path(word).filename();
  const bool is_file = word[0] != '-' && starts_with(file, "lib") &&
                       (holds(file, ".so") || fs::path(file).extension() == ".a");
  if (!is_file && !starts_with(word, "-l")) return false;
  const std::string name = is_file ? name_at(file, 3) : name_at(word, 2);
  return starts_with(name, "npp") ||
         is_among(replaced(name, "_static", ""),
                  {"cuda", "cudart", "cudadevrt", "culibos", "cublas", "cublasLt", "cudnn", "cufft",
                   "cufftw", "curand", "cusolver", "cusparse", "nccl", "nvrtc", "nvToolsExt"});
}

// The names of C functions in the linker's complaints. That of a C++ function has parameters.
std::set<std::string> undefined_names_in(const std::string& messages) {
  std::set<std::string> names;
  for (const std::string& line : split(messages, '\n')) {
    for (const std::string complaint :
         {"undefined reference to `", "undefined reference to '", "undefined symbol: "}) {
      const std::size_t at = line.find(complaint);
      if (at != line.npos && !holds(line.substr(at), "("))
        names.insert(name_at(line, at + complaint.size()));
    }
  }
  return names;
}

std::string text_of_headers(const Words& folders) {
  std::string text;
  for (const std::string& folder : folders) {
    std::error_code absent;
    for (const fs::path& header : fs::directory_iterator(folder, absent)) {
      if (header.extension() == ".h") text += read_file(header);
    }
  }
  return text;
}

// It is empty if none of the names is CUDA's.
std::string code_for_lacking(const std::set<std::string>& names, const Words& header_folders) {
  const std::string headers = names.empty() ? "" : text_of_headers(header_folders);
  const Words prefixes{"cu", "__cu", "nccl", "npp", "nv"};
  std::string code;
  for (const std::string& name : names) {
    const auto starts_name = [&](const std::string& prefix) { return starts_with(name, prefix); };
    // The headers paste the number of a version to some names.
    const std::string plain = name.substr(0, name.rfind("_v"));
    if (std::any_of(prefixes.begin(), prefixes.end(), starts_name) &&
        (holds(headers, plain + '(') || holds(headers, plain + " (") ||
         holds(headers, plain + "_v")))
      code += "void " + name + replaced("(void) { emulator_lacks(\"@\"); }\n", "@", plain);
  }
  return code.empty() ? "" : "void emulator_lacks(const char*);\n" + code;
}

}  // namespace

void link_to_runtime(const Words& command, const std::string& runtime,
                     const Words& header_folders) {
  Words kept{"env", "LC_ALL=C"};
  // The runtime is a shared library, and faults need the tables that -s strips.
  for (const std::string& word : command) {
    if (!word.empty() && !is_library_of_toolkit(word) && word != "-static" && word != "-s")
      kept.push_back(word);
  }
  const Words with_runtime{"-Wl,--as-needed", runtime};
  Ending ending = execute(kept + with_runtime);
  const std::string lacking = code_for_lacking(undefined_names_in(ending.messages), header_folders);
  if (!lacking.empty()) {
    const WorkFolder work;
    write_file(work / "lacking.c", lacking);
    ending = execute(kept + Words{"-x", "c", work / "lacking.c", "-x", "none"} + with_runtime);
  }
  std::cerr << ending.messages;
  if (!ending.has_succeeded) throw ToolFailed();
}

}  // namespace emulator::driver

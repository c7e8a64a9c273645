#include "nvcc_request.hpp"

namespace emulator::driver {
namespace {

// The stand-in acts on these itself, or they would only change a GPU's code, or what is kept.
const Words not_for_nvcc{"compile",
                         "device-c",
                         "device-w",
                         "device-link",
                         "no-device-link",
                         "link",
                         "lib",
                         "run",
                         "run-args",
                         "shared",
                         "output-file",
                         "output-directory",
                         "x",
                         "relocatable-device-code",
                         "generate-dependencies-with-compile",
                         "generate-nonsystem-dependencies-with-compile",
                         "generate-dependency-targets",
                         "dependency-output",
                         "dependency-target-name",
                         "device-debug",
                         "dopt",
                         "Ofast-compile",
                         "generate-line-info",
                         "compiler-bindir",
                         "allow-unsupported-compiler",
                         "keep",
                         "keep-dir",
                         "save-temps",
                         "objdir-as-tempdir",
                         "dlink-time-opt",
                         "lto",
                         "threads",
                         "cudart",
                         "cudadevrt",
                         "nvlink-options",
                         "archive-options",
                         "archiver-binary",
                         "verbose",
                         "dryrun",
                         "profile",
                         "resource-usage",
                         "machine",
                         "m64"};

const std::map<std::string, std::string> options_of_preprocessor{{"define-macro", "-D"},
                                                                 {"undefine-macro", "-U"},
                                                                 {"include-path", "-I"},
                                                                 {"system-include", "-isystem"},
                                                                 {"pre-include", "-include"}};

// nvcc takes a list where a comma has no backslash before it.
Words items_of(const std::string& list) {
  Words items = split(replaced(list, "\\,", "\n"), ',');
  for (std::string& item : items) item = replaced(item, "\n", ",");
  return items;
}

// As in "arch=compute_61,code=sm_61". What is none of these is kept whole, as "native" is.
Words architectures_in(const std::string& value) {
  Words found;
  for (const std::string prefix : {"sm_", "compute_", "lto_"}) {
    for (std::size_t at = 0; (at = value.find(prefix, at)) != value.npos;)
      found.push_back(name_at(value, at += prefix.size()));
  }
  return found.empty() ? Words{value} : found;
}

}  // namespace

NvccRequest::NvccRequest(const std::vector<NvccOption>& options) {
  for (const auto& [name, value, words] : options) given[name] = value;
  const bool forwards = has("forward-unknown-to-host-compiler") || has("forward-unknown-opts") ||
                        has("forward-unknown-to-host-linker");
  for (const auto& [name, value, words] : options) {
    if (name.empty()) {
      inputs.push_back(value);
      for_linker.push_back(value);
    } else if (name == "library" || name == "library-path") {
      for (const std::string& item : items_of(value))
        for_linker.push_back((name == "library" ? "-l" : "-L") + item);
    } else if (name == "linker-options") {
      for (const std::string& item : split_quoted(value, ", ")) for_linker += {"-Xlinker", item};
    } else if (name == "unknown" && forwards) {
      (starts_with(value, "-Wl,") ? for_linker : for_host).push_back(value);
    } else if (name == "compiler-options") {
      for_host += split_quoted(value, ", ");
    } else if (name == "optimize" || name == "debug") {
      for_host.push_back(name == "debug" ? "-g" : "-O" + value);
    } else if (names_a_card(name)) {
      architectures += architectures_in(value);
    } else if (!is_among(name, not_for_nvcc)) {
      for_nvcc += words;
    }
    if (options_of_preprocessor.count(name) > 0) {
      for (const std::string& item : items_of(value))
        for_preprocessor += {options_of_preprocessor.at(name), item};
    }
    shows_usage |= name == "resource-usage" || (name == "ptxas-options" && holds(value, "-v"));
  }
  if (has("disable-warnings")) for_host.emplace_back("-w");
  if (value_of("default-stream") == "per-thread")
    for_preprocessor.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
}

}  // namespace emulator::driver

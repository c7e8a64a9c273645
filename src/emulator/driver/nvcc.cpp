// Stands in for nvcc. It builds for the CPU back end, whichever card the command names.
#include <algorithm>
#include <iostream>

#include "compilation.hpp"
#include "nvcc_request.hpp"
#include "toolkit.hpp"

namespace emulator::driver {
namespace {

// An H100 runs the code of older architectures too, as far as nvcc still knows them.
bool suits_h100(const std::string& architecture) {
  const int number = std::atoi(architecture.c_str());
  return starts_with(architecture, "all") || (number >= 75 && number <= 90);
}

class Nvcc {
 public:
  Nvcc(const Toolkit& toolkit, const std::vector<NvccOption>& options)
      : toolkit_(toolkit), options_(options), request_(options) {}

  void run() {
    for (const char* other :
         {"cuda", "cubin", "fatbin", "ptx", "preprocess", "generate-dependencies",
          "generate-nonsystem-dependencies", "help", "version", "list-gpu-code", "list-gpu-arch"}) {
      if (request_.has(other)) return leave_to_real_nvcc();
    }
    if (request_.has("verbose") || request_.has("dryrun")) describe_toolkit();
    if (request_.has("dryrun")) return;
    if (request_.inputs.empty()) throw std::runtime_error("nvcc: name at least one input file");
    for (const std::string& input : request_.inputs) {
      if (!fs::exists(input)) throw std::runtime_error("nvcc: there is no file " + input);
    }
    if (request_.has("compile") || request_.has("device-c") || request_.has("device-w")) {
      for (const std::string& input : request_.inputs)
        compile(input, output_or(fs::path(input).stem().string() + ".o"));
    } else if (request_.has("device-link")) {
      link_device_code();
    } else {
      link();
    }
  }

 private:
  std::string output_or(const std::string& usual) const {
    if (request_.has("output-file")) return request_.value_of("output-file");
    return fs::path(request_.value_of("output-directory")) / usual;
  }

  bool is_cuda(const std::string& input) const {
    return request_.has("x") ? request_.value_of("x") == "cu"
                             : fs::path(input).extension() == ".cu";
  }

  bool names_other_card() const {
    const Words& all = request_.architectures;
    return !all.empty() && std::none_of(all.begin(), all.end(), suits_h100);
  }

  // It runs only the preprocessor of the host's compiler.
  Words real_nvcc() const {
    Words words{toolkit_.nvcc, "-ccbin", toolkit_.cxx.back(), "-allow-unsupported-compiler"};
    for (const std::string& option : toolkit_.last_headers()) words += for_host_compiler(option);
    return words;
  }

  // nvcc splits such a value at commas, and then gives it to a shell.
  static Words for_host_compiler(const std::string& option) {
    return {"-Xcompiler", '\'' + replaced(replaced(option, "'", "'\"'\"'"), ",", "\\,") + '\''};
  }

  // These phases make no object, so there is nothing to add.
  void leave_to_real_nvcc() const {
    Words words = real_nvcc();
    for (const NvccOption& option : options_) {
      const bool is_card = names_a_card(option.name);
      const Words& all = request_.architectures;
      if (option.name != "compiler-bindir" &&
          (!is_card || std::all_of(all.begin(), all.end(), suits_h100)))
        words += option.words;
      else if (is_card && !is_among("-arch=sm_90", words))
        words.emplace_back("-arch=sm_90");
    }
    become(words);
  }

  // CMake learns from these lines where the Toolkit is, and how to link.
  void describe_toolkit() const {
    const std::string& top = toolkit_.folder;
    const std::string libraries = "\"-L" + top + "/lib\"";
    std::cerr << "#$ TOP=" << top << "\n#$ NVVMIR_LIBRARY_DIR=" << top << "/nvvm/libdevice\n"
              << "#$ PATH=" << top << "/bin:" << std::getenv("PATH") << '\n'
              << "#$ INCLUDES=\"-I" << top << "/include\"\n"
              << "#$ LIBRARIES=  " << libraries << '\n'
              << "#$ cicc -arch compute_90\n"
              << "#$ g++ " << libraries << " -lcudadevrt -lcudart_static -lrt -lpthread -ldl\n";
  }

  void note_what_differs(const std::string& input) const {
    if (names_other_card()) {
      const std::string& asked = request_.architectures[0];
      std::cerr << "note: " << input
                << " is built for the CPU back end, which acts as an H100 (sm_90), in place of "
                << (asked == "native" ? "-arch=native" : "sm_" + asked) << ".\n";
    }
    if (request_.has("device-debug"))
      std::cerr << "note: " << input
                << " is built without -G. Its estimates are those of optimised kernels.\n";
  }

  void compile(const std::string& input, const std::string& object) const {
    const bool is_c =
        request_.has("x") ? request_.value_of("x") == "c" : fs::path(input).extension() == ".c";
    Words host = toolkit_.cxx + request_.for_host;
    if (request_.has("std") && !is_c) host.push_back("-std=" + request_.value_of("std"));
    const bool writes_rule = request_.has("generate-dependencies-with-compile") ||
                             request_.has("generate-nonsystem-dependencies-with-compile");
    const std::string target = request_.has("dependency-target-name")
                                   ? request_.value_of("dependency-target-name")
                                   : as_make_reads(object);
    Compilation job{input, object, input, host, host + toolkit_.checks_for(toolkit_.cxx, host)};
    if (writes_rule)
      job.rule_file = request_.has("dependency-output")
                          ? request_.value_of("dependency-output")
                          : fs::path(object).replace_extension("d").string();
    job.rule_start = target + ": " + as_make_reads(input);
    job.shows_usage = request_.shows_usage;
    job.cuda_12_header = toolkit_.cuda_12_header();
    toolkit_.with_headers(
        [&] { is_cuda(input) ? compile_device_file(job) : compile_host_file(job, is_c); });
  }

  void compile_device_file(Compilation job) const {
    note_what_differs(job.input);
    const bool is_relocatable =
        request_.has("device-c") || request_.value_of("relocatable-device-code") == "true";
    job.front_end = real_nvcc() + request_.for_nvcc +
                    Words{is_among("90a", request_.architectures) ? "-arch=sm_90a" : "-arch=sm_90",
                          "-lineinfo", "-x", "cu", is_relocatable ? "-rdc=true" : "-rdc=false"};
    for (const std::string& option : request_.for_host) {
      if (!starts_with(option, "-O")) job.front_end += for_host_compiler(option);
    }
    job.host_compiler += {"-Wno-psabi", "-Wno-unused-function"};
    compile_cuda(job);
  }

  void compile_host_file(Compilation job, bool is_c) const {
    Words options = request_.for_preprocessor + toolkit_.toolkit_headers() + Words{"-D__NVCC__"};
    if (!job.rule_file.empty())
      options +=
          {"-MD", "-MF", job.rule_file, "-MT", job.rule_start.substr(0, job.rule_start.find(": "))};
    job.front_end += options;
    if (!compile_host_code(job, is_c, true))
      execute_openly(job.front_end +
                     Words{"-x", is_c ? "c" : "c++", "-c", job.input, "-o", job.output});
  }

  // The runtime links the PTX when the program starts. So the object that a build expects is empty.
  void link_device_code() const {
    execute_openly(toolkit_.cxx +
                   Words{"-x", "c", "-c", "/dev/null", "-o", output_or("a_dlink.o")});
  }

  void link() const {
    const WorkFolder work;
    Words words = request_.for_linker;
    Words objects;
    for (std::string& word : words) {
      if (!is_among(word, request_.inputs)) continue;
      const bool is_linked_as_it_is = is_among(fs::path(word).extension(), {".o", ".a", ".so"});
      if (!is_linked_as_it_is && (is_cuda(word) || is_host_source(word) || request_.has("x"))) {
        const std::string object =
            work / std::to_string(objects.size()) + fs::path(word).stem().string() + ".o";
        compile(word, object);
        word = object;
      }
      objects.push_back(word);
    }
    if (request_.has("lib")) return execute_openly(Words{"ar", "rcs", output_or("a.a")} + objects);

    const std::string program = output_or("a.out");
    // As for nvcc, a library may come before the object that needs it.
    toolkit_.link(toolkit_.cxx + request_.for_host +
                  (request_.has("shared") ? Words{"-shared"} : Words()) +
                  Words{"-Wl,--no-as-needed,--start-group"} + words +
                  Words{"-lpthread", "-ldl", "-Wl,--end-group", "-o", program});
    if (!request_.has("run")) return;
    fs::remove_all(work.path());
    become(Words{fs::absolute(program)} + split_quoted(request_.value_of("run-args"), ", "));
  }

  const Toolkit& toolkit_;
  std::vector<NvccOption> options_;
  NvccRequest request_;
};

}  // namespace

void act_as_nvcc(const Toolkit& toolkit, const Words& arguments) {
  std::vector<NvccOption> options =
      parse_nvcc_options(arguments, execute({toolkit.nvcc, "--help"}).messages);
  // A file of options may name the usual place too.
  for (NvccOption& option : options) {
    option.value = toolkit.redirected(option.value);
    for (std::string& word : option.words) word = toolkit.redirected(word);
  }
  Nvcc(toolkit, options).run();
}

}  // namespace emulator::driver

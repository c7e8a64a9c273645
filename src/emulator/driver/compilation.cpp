// nvcc splits a .cu file into host code and PTX. The host's compiler then compiles the host code,
// with the PTX and the user's source added as text.
#include "compilation.hpp"

#include <functional>
#include <iostream>

#include "additions.hpp"
#include "declarations.hpp"
#include "older_cuda.hpp"

namespace emulator::driver {
namespace {

// Those of the messages that ptxas -v has printed, or all the others.
std::string lines_in(const std::string& messages, bool of_usage) {
  std::string chosen;
  for (std::size_t at = 0; at < messages.size();) {
    const std::string line = messages.substr(at, messages.find('\n', at) - at);
    if (of_usage == (starts_with(line, "ptxas info") || holds(line, "bytes stack frame,")))
      chosen += line + '\n';
    at += line.size() + 1;
  }
  return chosen;
}

std::string in_quotes(const std::string& text) {
  return '"' + replaced(replaced(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

void require_libraries(const std::string& messages) {
  for (const std::string library :
       {"cublas", "cudnn", "cufft", "curand", "cusolver", "cusparse", "nccl", "npp", "nvrtc"}) {
    if (holds(replaced(messages, "'", ""), "fatal error: " + library))
      throw MissingLibrary(library);
  }
}

// The steps that both kinds of file share.
class Steps {
 public:
  explicit Steps(const Compilation& job)
      : work(job.hides_name ? WorkFolder(job.output + ".parts") : WorkFolder()),
        source(job.hides_name ? work / "source" + fs::path(job.input).extension().string()
                              : job.input),
        job_(job) {
    if (job.hides_name) write_file(source, read_file(job.input));
  }

  // For the host's preprocessor, so that the copy behaves as the input would.
  Words options_for_copy() const {
    if (!job_.hides_name) return {};
    const fs::path input = job_.input;
    write_file(work / "options",
               "-iquote " + in_quotes(input.has_parent_path() ? input.parent_path() : ".") + ' ' +
                   in_quotes("-fmacro-prefix-map=" + source + '=' + job_.name));
    return {'@' + work / "options"};
  }

  // Prints the messages, with the user's name for the file.
  void require(const Ending& ending) const {
    if (!ending.has_succeeded) require_libraries(ending.messages);
    const std::string messages = replaced(ending.messages, source, job_.name);
    std::cerr << (job_.shows_usage ? messages : lines_in(messages, false));
    if (!ending.has_succeeded) throw ToolFailed();
  }

  // Makes the attempt again, with more options, while a bridge from an older CUDA may help.
  Ending bridged(const std::function<Ending(const Words& more)>& attempt) const {
    Words more;
    std::string notes;
    for (Ending ending = attempt(more);; ending = attempt(more)) {
      if (ending.has_succeeded) return {true, notes + ending.messages};
      const std::optional<Bridge> bridge = bridge_for(ending.messages, job_.cuda_12_header);
      if (job_.cuda_12_header.empty() || !bridge || is_among(bridge->options.back(), more))
        return ending;
      more += bridge->options;
      notes += "note: " + job_.name + ' ' + bridge->note + ".\n";
    }
  }

  std::vector<UserFile> files_in(const std::string& code) const {
    std::vector<UserFile> files{{source, job_.name}};
    for (const std::string& path : user_headers_in(code, work.path())) {
      if (path != source) files.push_back({path, fs::path(path).filename()});
    }
    return files;
  }

  Ending compile(const std::string& code, const char* language, const Words& bridges) const {
    write_file(preprocessed, code);
    return execute(job_.host_compiler +
                   (is_among("-std=c++17", bridges) ? Words{"-std=c++17"} : Words()) +
                   Words{"-x", language, "-c", preprocessed, "-o", job_.output});
  }

  const WorkFolder work;
  const std::string source;
  const std::string preprocessed = work / "host.ii";

 private:
  const Compilation& job_;
};

// For the runtime's rehearsal. A second compile takes time, so it is made only where the rehearsal
// can find something.
std::string unoptimised_ptx(const Steps& steps, const Words& nvcc,
                            const std::vector<UserFile>& files, const std::string& messages) {
  std::string source;
  for (const UserFile& file : files) source += read_file(file.path) + '\n';
  const bool is_needed = may_leave_variable_unset(source) || has_shared_scalar(source) ||
                         holds(messages, "missing return statement");
  const std::string path = steps.work / "unoptimised.ptx";
  if (!is_needed || !execute(nvcc + Words{"--ptx", "-G", steps.source, "-o", path}).has_succeeded)
    return "";
  const std::string text = read_file(path);
  return text.substr(0, text.find("\t.section"));  // the rest is for a debugger
}

void write_rule(const Compilation& job, const std::vector<UserFile>& files) {
  std::string headers;
  for (std::size_t i = 1; i < files.size(); ++i) headers += ' ' + as_make_reads(files[i].path);
  write_file(job.rule_file,
             job.rule_start + headers + '\n' + (headers.empty() ? "" : headers + ":\n"));
}

}  // namespace

bool is_host_source(const std::string& path) {
  return !starts_with(path, "-") &&
         is_among(fs::path(path).extension(), {".c", ".cc", ".cpp", ".cxx", ".c++", ".C"});
}

std::string as_make_reads(const std::string& path) {
  return replaced(replaced(replaced(path, "$", "$$"), "#", "\\#"), " ", "\\ ");
}

void compile_cuda(const Compilation& job) {
  const Steps steps(job);
  Words nvcc = job.front_end;
  for (const std::string& option : steps.options_for_copy())
    nvcc.insert(nvcc.begin() + 1, {"-Xcompiler", option});
  if (!passes_memset_on(read_file(steps.source))) {
    write_file(steps.work / "memset.h", memset_overloads);
    nvcc += {"-include", steps.work / "memset.h"};
  }
  Words bridges;
  const Ending ending = steps.bridged([&](const Words& more) {
    return execute(nvcc + (bridges = more) +
                   Words{"--cuda", "-Xptxas", "-v", "--keep", "--keep-dir", steps.work.path(),
                         steps.source, "-o", steps.preprocessed});
  });
  steps.require(ending);

  const std::string code = read_file(steps.preprocessed);
  const std::vector<UserFile> files = steps.files_in(code);
  const DeviceTexts texts{read_file(steps.work / fs::path(steps.source).stem().string() + ".ptx"),
                          lines_in(ending.messages, true),
                          unoptimised_ptx(steps, nvcc + bridges, files, ending.messages)};
  steps.require(steps.compile(with_additions(code, files, texts, !job.hides_name), "c++-cpp-output",
                              bridges));
  if (!job.rule_file.empty()) write_rule(job, files);
}

bool compile_host_code(const Compilation& job, bool is_c, bool only_with_cuda) {
  const Steps steps(job);
  bool is_wanted = true;
  const Ending ending = steps.bridged([&](const Words& more) -> Ending {
    Ending first =
        execute(job.front_end + steps.options_for_copy() + more +
                Words{"-E", "-x", is_c ? "c" : "c++", steps.source, "-o", steps.preprocessed});
    if (!first.has_succeeded) return first;
    const std::string code = read_file(steps.preprocessed);
    is_wanted = !only_with_cuda || holds(code, "/driver_types.h\"");
    if (!is_wanted) return first;
    const Ending second = steps.compile(with_additions(code, steps.files_in(code), is_c),
                                        is_c ? "cpp-output" : "c++-cpp-output", more);
    return {second.has_succeeded, first.messages + second.messages};
  });
  if (is_wanted) steps.require(ending);
  return is_wanted;
}

}  // namespace emulator::driver

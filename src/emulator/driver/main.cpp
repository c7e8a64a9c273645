// Compiles a .cu file for the CPU back end. nvcc splits the file into host code and PTX. The host's
// compiler then compiles the host code, with the PTX and the user's source added as text.
//
// usage: compile-cu INPUT.cu OUTPUT.o NVCC [OPTION]... -- COMPILER [OPTION]...
//
// SHOWN_AS, in the environment, is the name that messages give INPUT. Among nvcc's options,
// "-MT TARGET -MF FILE" asks for a make rule with the user's headers.
// The exit status is 3 if INPUT includes a library of the Toolkit that is not installed.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <iostream>
#include <sstream>

#include "additions.hpp"
#include "declarations.hpp"

namespace emulator::driver {
namespace {

using Words = std::vector<std::string>;

struct MissingLibrary : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// Takes the option and its value out of the words.
std::string take_value(Words& words, const std::string& option) {
  const auto found = std::find(words.begin(), words.end(), option);
  if (words.end() - found < 2) return "";
  std::string value = found[1];
  words.erase(found, found + 2);
  return value;
}

// Those of the messages that ptxas -v has printed, or all the others.
std::string lines_in(const std::string& messages, bool of_usage) {
  std::string chosen;
  std::istringstream lines(messages);
  for (std::string line; std::getline(lines, line);) {
    if (of_usage ==
        (line.rfind("ptxas info", 0) == 0 || line.find("bytes stack frame,") != line.npos))
      chosen += line + '\n';
  }
  return chosen;
}

// nvcc hands its arguments to a shell. So it gets a copy of the file under a fixed name, and the
// user's names reach the host's compiler in a file of options.
class Compilation {
 public:
  Compilation(std::string input, std::string output)
      : input_(std::move(input)),
        output_(std::move(output)),
        name_(std::getenv("SHOWN_AS") != nullptr ? std::getenv("SHOWN_AS") : input_) {
    fs::create_directory(work_);
  }
  Compilation(const Compilation&) = delete;
  ~Compilation() {
    std::error_code ignored;
    fs::remove_all(work_, ignored);
  }

  void run(Words nvcc, const Words& compiler) {
    const std::string target = take_value(nvcc, "-MT");
    const std::string rule = take_value(nvcc, "-MF");
    const std::string folder =
        fs::path(input_).has_parent_path() ? fs::path(input_).parent_path() : ".";
    write_file(copy_, read_file(input_));
    write_file(work_ + "/options", "-iquote " + quoted(folder) + ' ' +
                                       quoted("-fmacro-prefix-map=" + copy_ + '=' + name_));
    nvcc.insert(nvcc.begin() + 1, {"-Xcompiler", '@' + work_ + "/options"});
    if (!passes_memset_on(read_file(copy_))) {
      write_file(work_ + "/memset.h", memset_overloads);
      nvcc.insert(nvcc.end(), {"-include", work_ + "/memset.h"});
    }
    const std::string messages = require(
        nvcc, {"--cuda", "-Xptxas", "-v", "--keep", "--keep-dir", work_, copy_, "-o", host_code_});

    const std::string host_code = read_file(host_code_);
    std::vector<UserFile> files{{copy_, name_}};
    for (const std::string& path : user_headers_in(host_code, work_))
      files.push_back({path, fs::path(path).filename()});
    const DeviceTexts texts{read_file(work_ + "/source.ptx"), lines_in(messages, true),
                            unoptimised_ptx(nvcc, files, messages)};
    write_file(host_code_, host_code + additions(files, texts));
    require(compiler, {"-x", "c++-cpp-output", "-c", host_code_, "-o", output_});

    std::string headers;
    for (std::size_t i = 1; i < files.size(); ++i)
      headers +=
          ' ' + replaced(replaced(replaced(files[i].path, "$", "$$"), "#", "\\#"), " ", "\\ ");
    if (!rule.empty())
      write_file(rule, target + ':' + headers + '\n' + (headers.empty() ? "" : headers + ":\n"));
  }

 private:
  static std::string quoted(const std::string& text) {
    return '"' + replaced(replaced(text, "\\", "\\\\"), "\"", "\\\"") + '"';
  }

  // For the runtime's rehearsal. A second compile takes time, so it is made only where the
  // rehearsal can find something.
  std::string unoptimised_ptx(const Words& nvcc, const std::vector<UserFile>& files,
                              const std::string& messages) const {
    std::string source;
    for (const UserFile& file : files) source += read_file(file.path) + '\n';
    const bool is_needed = may_leave_variable_unset(source) || has_shared_scalar(source) ||
                           messages.find("missing return statement") != std::string::npos;
    const std::string path = work_ + "/unoptimised.ptx";
    if (!is_needed || !execute(nvcc, {"--ptx", "-G", copy_, "-o", path})) return "";
    const std::string text = read_file(path);
    return text.substr(0, text.find("\t.section"));  // the rest is for a debugger
  }

  // Returns whether the command has succeeded. Its messages are in the log.
  bool execute(Words command, const Words& more) const {
    command.insert(command.end(), more.begin(), more.end());
    std::vector<char*> words;
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log_.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0666);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0], &files, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0)
      throw std::runtime_error("cannot run " + command[0] + ": " + std::strerror(error));
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
  }

  // Prints the command's messages, with the user's name for the file. Throws if the command fails.
  std::string require(const Words& command, const Words& more) const {
    const bool has_succeeded = execute(command, more);
    std::string messages = replaced(read_file(log_), copy_, name_);
    std::cerr << lines_in(messages, false);
    if (has_succeeded) return messages;
    for (const std::string library :
         {"cublas", "cudnn", "cufft", "curand", "cusolver", "cusparse", "nccl", "npp"}) {
      if (replaced(messages, "'", "").find("fatal error: " + library) != std::string::npos)
        throw MissingLibrary("error: " + library + " needs a GPU, and a CUDA Toolkit that has it");
    }
    throw std::runtime_error("");
  }

  std::string input_, output_, name_;
  std::string work_ = output_ + ".parts";
  std::string copy_ = work_ + "/source.cu";
  std::string log_ = work_ + "/log";
  std::string host_code_ = work_ + "/host.ii";
};

}  // namespace
}  // namespace emulator::driver

int main(int argc, char** argv) {
  using namespace emulator::driver;
  try {
    const Words words(argv + 1, argv + argc);
    const auto dashes = std::find(words.begin(), words.end(), "--");
    if (dashes - words.begin() < 3 || words.end() - dashes < 2)
      throw std::runtime_error(
          "usage: compile-cu INPUT.cu OUTPUT.o NVCC [OPTION]... -- COMPILER [OPTION]...");
    Compilation(words[0], words[1]).run({words.begin() + 2, dashes}, {dashes + 1, words.end()});
    return 0;
  } catch (const std::exception& error) {
    if (*error.what() != '\0') std::cerr << error.what() << '\n';
    return dynamic_cast<const MissingLibrary*>(&error) != nullptr ? 3 : 1;
  }
}

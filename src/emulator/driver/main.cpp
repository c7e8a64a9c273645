// Compiles and links for the CPU back end. The lab's own Makefile calls it in these ways:
//
//   driver cu INPUT.cu OUTPUT.o NVCC [OPTION]... -- COMPILER [OPTION]...
//   driver host INPUT.cpp OUTPUT.o COMPILER [OPTION]... -- COMPILER [OPTION]...
//   driver link RUNTIME.so [FOLDER OF CUDA'S HEADERS]... -- COMPILER [OPTION]...
//
// SHOWN_AS, in the environment, is the name that messages give INPUT. Among the first options,
// "-MT TARGET -MF FILE" asks for a make rule with the user's headers, and "--older-cuda HEADER"
// accepts what older_cuda.hpp describes. If INPUT includes a library of the Toolkit that is not
// installed, the exit status is 3, and the library's name is printed.
//
// Under the name nvcc, g++ or the like, it stands in for that program: see toolkit.hpp.
#include <algorithm>
#include <iostream>

#include "compilation.hpp"
#include "linking.hpp"
#include "toolkit.hpp"

namespace emulator::driver {
namespace {

// Takes the option and its value out of the words, and returns the value.
std::string take_out(Words& words, const std::string& option) {
  const auto found = std::find(words.begin(), words.end(), option);
  if (words.end() - found < 2) return "";
  std::string value = found[1];
  words.erase(found, found + 2);
  return value;
}

void serve_makefile(const Words& words) {
  const auto dashes = std::find(words.begin(), words.end(), "--");
  if (dashes - words.begin() < 3 || words.end() - dashes < 2)
    throw std::runtime_error("usage: see src/emulator/driver/main.cpp");
  const Words compiler(dashes + 1, words.end());
  if (words[0] == "link") return link_to_runtime(compiler, words[1], {words.begin() + 2, dashes});

  const char* name = std::getenv("SHOWN_AS");
  Compilation job{
      words[1], words[2], name != nullptr ? name : words[1], {words.begin() + 3, dashes}, compiler};
  job.rule_start = take_out(job.front_end, "-MT") + ':';
  job.rule_file = take_out(job.front_end, "-MF");
  job.hides_name = true;
  job.cuda_12_header = take_out(job.front_end, "--older-cuda");
  if (words[0] == "cu") return compile_cuda(job);
  compile_host_code(job, fs::path(job.input).extension() == ".c", false);
}

void act_as(const std::string& name, Words arguments) {
  if (name == "driver") return serve_makefile(arguments);
  if (name == "__nvcc_device_query") return void(std::cout << "90");
  const Toolkit toolkit;
  if (name == "nvcc") return act_as_nvcc(toolkit, arguments);
  for (std::string& word : arguments) word = toolkit.redirected(word);
  act_as_host_compiler(toolkit, name, arguments);
}

}  // namespace
}  // namespace emulator::driver

int main(int argc, char** argv) {
  using namespace emulator::driver;
  try {
    act_as(fs::path(argv[0]).filename(), {argv + 1, argv + argc});
    return 0;
  } catch (const MissingLibrary& missing) {
    std::cerr << missing.what() << '\n';
    std::cout << "lacks library " << missing.name << '\n';
    return 3;
  } catch (const std::exception& error) {
    if (*error.what() != '\0') std::cerr << error.what() << '\n';
    return 1;
  }
}

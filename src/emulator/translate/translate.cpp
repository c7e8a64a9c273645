#include "translate.hpp"

#include <map>
#include <set>

namespace emulator::translate {
namespace {

// The assembler sends these to warps/library.cpp, as language.hpp has it do with malloc.
constexpr std::string_view heap_in_kernels = R"cuda(
asm(".set _Znwm, emulator_new\n.set _Znam, emulator_new\n.set _ZdlPv, emulator_delete\n"
    ".set _ZdaPv, emulator_delete\n.set _ZdlPvm, emulator_delete\n.set _ZdaPvm, emulator_delete");
)cuda";

class Translator {
 public:
  Translator(std::string_view text, bool for_profile) : tokens_(text), for_profile_(for_profile) {}

  std::string run() {
    for (Position at = 0; at < tokens_.size(); ++at) {
      Function function{};
      if (tokens_.is_any(at, {"__global__", "__device__"}) && !is_storage(at) &&
          declares_function(tokens_, at, function)) {
        if (at >= device_code_end_) enter_device_code(function);
        if (tokens_.is(at, "__global__")) add_kernel(at, function);
      } else if (at > variables_end_ || variables_end_ == 0) {
        if (tokens_.is_any(at, {"__device__", "__shared__", "__constant__", "__managed__"}) ||
            is_static_in_device_code(at))
          variables_end_ = rewrite_variables(tokens_, at, is_in_device_code(at), externs_);
      }
      if (kernels_.count(tokens_[at].word) > 0 || is_launched_by_address(at))
        note_cast_of_kernel(at);
      if (tokens_.spell(at, {"<", "<", "<"}) && !tokens_.is(at - 1, "operator")) check_launch(at);
      if (tokens_.is(at - 1, "void") && tokens_.is(at + 1, "("))
        void_functions_.insert(tokens_[at].word);
      remove_keyword(at);
    }
    rewrite_launches(tokens_);
    return tokens_.text() + std::string(uses_new_ ? heap_in_kernels : "");
  }

 private:
  bool is_storage(Position at) const {
    return tokens_.has_any(at - (at > 0 ? 1 : 0), at + 2,
                           {"__shared__", "__constant__", "__managed__"});
  }

  bool is_in_device_code(Position at) const {
    return at >= device_code_start_ && at < device_code_end_;
  }

  bool is_static_in_device_code(Position at) const {
    Function member{};
    return is_in_device_code(at) && tokens_.is(at, "static") && !tokens_.is(at + 1, "const") &&
           !declares_function(tokens_, at, member);
  }

  void enter_device_code(const Function& function) {
    if (function.body == 0) return;
    device_code_start_ = function.body;
    device_code_end_ = tokens_.partner(function.body);
    uses_new_ =
        uses_new_ || tokens_.has_any(device_code_start_, device_code_end_, {"new", "delete"});
    if (for_profile_) mark_for_profile(tokens_, function);
    rewrite_device_code(tokens_, function.body);
  }

  // The bounds may stand on the definition, or on a declaration before it.
  void add_kernel(Position qualifier, const Function& kernel) {
    std::string& prototype_bound =
        kernels_.try_emplace(tokens_[kernel.name].word, "0").first->second;
    std::string most_threads = prototype_bound;
    for (Position at = start_of_declaration(tokens_, qualifier); at < kernel.name; ++at) {
      if (!tokens_.is(at, "__launch_bounds__")) continue;
      Position end = at + 2;
      while (end < tokens_.partner(at + 1) && !tokens_.is(end, ","))
        end = tokens_.after_arguments(end);
      most_threads = tokens_.joined(at + 2, end);
      tokens_.erase(at, tokens_.after(at + 1));
    }
    prototype_bound = kernel.body == 0 ? most_threads : "0";
    if (kernel.body == 0) return;
    rewrite_kernel(tokens_, kernel, most_threads);
    if (for_profile_) note_pointer_parameters(tokens_, kernel);
  }

  // As in cudaLaunchKernel((void*)pointer, ...), whatever the pointer is called.
  bool is_launched_by_address(Position at) const {
    const Position open = tokens_.partner(at - 1);
    return tokens_.is(at - 1, ")") &&
           tokens_.is_any(open - 2, {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"});
  }

  // (void*)kernel, or reinterpret_cast<void*>(kernel).
  void note_cast_of_kernel(Position at) {
    if (tokens_.is_any(at + 1, {"(", "[", ".", "->"}) && !is_launched_by_address(at)) return;
    while (tokens_.is(at - 1, "::") && tokens_.is_name(at - 2)) at -= 2;
    if (tokens_.is(at - 1, "&")) --at;
    const Position type_end = at - (tokens_.is(at - 1, "(") ? 2 : 1);
    if (tokens_.spell(type_end - 2, {"void", "*", ")"}))
      tokens_[type_end].text += "(::emulator::KernelAddress)";
    if (tokens_.spell(type_end - 2, {"void", "*", ">", "("}))
      tokens_[type_end + 1].text += "(void*)(::emulator::KernelAddress)";
  }

  void check_launch(Position open) const {
    const Token& name = tokens_[open - 1];
    if (void_functions_.count(name.word) > 0 && kernels_.count(name.word) == 0 &&
        !tokens_.is_any(open - 2, {".", "->"}))
      throw Refusal(
          name, std::string(name.word) + " is launched, but is no kernel: declare it __global__");
    Position at = open;
    while (at < tokens_.size() && !tokens_.is_any(at, {",", ";"})) at = tokens_.after(at);
    if (!tokens_.is(at, ","))
      throw Refusal(name, "a launch needs two sizes: kernel<<<blocks, threads>>>(arguments)");
  }

  void remove_keyword(Position at) {
    Token& token = tokens_[at];
    if (tokens_.is(at, "__cluster_dims__"))
      throw Refusal(token, "a cluster of blocks" + std::string(needs_gpu));
    if (tokens_.is(at, "__noinline__") && !tokens_.is_any(at - 1, {"(", ",", "::"}))
      token.text = "__attribute__((noinline))";
    if (tokens_.is_any(at, {"__global__", "__device__", "__host__", "__shared__", "__constant__",
                            "__managed__"}) &&
        !token.text.empty())
      token.text.erase(token.text.find(token.word), token.word.size());
  }

  Tokens tokens_;
  bool for_profile_;
  std::map<std::string_view, std::string> kernels_;  // with the bound that a prototype gave
  std::set<std::string_view> void_functions_;
  std::vector<std::string_view> externs_;
  Position device_code_start_ = 0;
  Position device_code_end_ = 0;
  Position variables_end_ = 0;
  bool uses_new_ = false;
};

}  // namespace

std::string translated(std::string_view preprocessed, bool for_profile) {
  return Translator(preprocessed, for_profile).run();
}

}  // namespace emulator::translate

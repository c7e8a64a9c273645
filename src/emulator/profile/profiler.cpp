// The profile's watcher, and the marks and hooks that a program which was built for it calls.
#include <cxxabi.h>

#include <cfenv>
#include <cstdlib>

#include "emulator/marks.hpp"
#include "launch_trace.hpp"
#include "work_order.hpp"

namespace emulator {
namespace {

// <float, 256>, from sum<float, 256>(float*)::mytoy_kernel.
std::string template_arguments_in(const std::type_info& tag, const std::string& kernel) {
  char* demangled = abi::__cxa_demangle(tag.name(), nullptr, nullptr, nullptr);
  const std::string name = demangled == nullptr ? "" : demangled;
  std::free(demangled);
  const std::size_t start = name.find(kernel + '<');
  if (start > name.find(kernel + '(') || start == name.npos) return "";
  std::string arguments;
  int depth = 0;
  for (const char letter : name.substr(start + kernel.size())) {
    arguments += letter;
    if ((depth += (letter == '<') - (letter == '>')) == 0) break;
  }
  return arguments;
}

LaunchTrace* followed = nullptr;  // while a launch is counted
LaunchTrace* trace_here() { return in_kernel() ? followed : nullptr; }

class Profiler final : public Watcher {
 public:
  void task_queued(TaskId id, const std::vector<TaskId>& after,
                   const Operation& operation) override {
    if (device().is_profiled) order_.queued(id, after, operation);
  }
  void task_starts(TaskId id) override {
    task_ = id;
    steps_ = 0;
  }
  void task_ends() override { order_.ran(task_, steps_); }
  void host_resumes(bool /*nothing_is_queued*/) override {
    order_.host_resumed(device().is_exiting ? nullptr : device().call_site);
  }

  void grid_starts() override {
    if (!device().is_profiled) return;
    if (rounds_to_zero_) std::fesetround(FE_TOWARDZERO);
    const Kernel* kernel = running.launch->kernel;
    const auto [counts, is_new] = counts_.try_emplace(kernel, kernel->name);
    if (is_new) kernels_.push_back(kernel);
    followed = &trace_;
    trace_.start(counts->second);
  }
  void grid_ends() override {
    if (rounds_to_zero_) std::fesetround(FE_TONEAREST);
    if (std::exchange(followed, nullptr) != nullptr) steps_ = trace_.end();
  }
  void block_enters(bool is_new) override {
    if (followed != nullptr) trace_.block_enters(is_new);
  }
  void block_leaves(bool has_ended) override {
    if (followed != nullptr && has_ended) trace_.block_ended();
  }
  void block_synchronized() override {
    if (followed != nullptr) trace_.block_synchronized();
  }
  void warp_synchronized(int warp, unsigned /*lanes*/) override {
    if (followed != nullptr) trace_.warp_synchronized(warp);
  }
  void fenced(bool /*whole_device*/) override {
    if (followed != nullptr) trace_.lane().forget_values();
  }
  void accessed(const Access& access) override {
    if (trace_here() != nullptr) trace_.accessed(access);
  }

  LaunchTrace& trace() { return trace_; }
  void note_instance(const Kernel& kernel, const std::type_info& tag) { tags_[&kernel] = &tag; }

  Profile profile() const {
    std::vector<const void*> addresses;
    for (const auto& [kernel, counts] : counts_) counts.add_addresses_to(addresses);
    order_.add_addresses_to(addresses);
    find_lines_of(addresses);
    Profile profile;
    for (const Kernel* kernel : kernels_) {
      KernelProfile& own =
          profile.kernels.emplace_back(counts_.at(kernel).by_line(profile.sources));
      if (tags_.count(kernel) > 0)
        own.template_arguments = template_arguments_in(*tags_.at(kernel), own.name);
    }
    profile.overlap = order_.overlap(profile.sources);
    return profile;
  }

  Tally total() const {
    Tally sum;
    for (const auto& [kernel, counts] : counts_) sum += counts.total();
    return sum;
  }

 private:
  // With kernels that round otherwise than the host, a result shows which of them computed it.
  bool rounds_to_zero_ = std::getenv("MYTOY_KERNELS_ROUND_TO_ZERO") != nullptr;
  LaunchTrace trace_;
  WorkOrder order_;
  TaskId task_ = 0;
  Count steps_ = 0;
  std::vector<const Kernel*> kernels_;
  std::map<const Kernel*, KernelCounts> counts_;
  std::map<const Kernel*, const std::type_info*> tags_;
};

Profiler& profiler() {
  static auto* const only = new Profiler;
  return *only;
}

[[maybe_unused]] const bool is_watching = (add_watcher(profiler()), true);

}  // namespace

Profile make_profile() { return profiler().profile(); }
Tally tally_so_far() { return profiler().total(); }
Crowds take_crowds() { return profiler().trace().take_crowds(); }

void note_instance(const Kernel& kernel, const std::type_info& tag) {
  profiler().note_instance(kernel, tag);
}

void note_elements(const volatile void* array, std::size_t bytes, std::size_t alignment) {
  profiler().trace().note_elements(array, {bytes, alignment});
}

void mark_step() {
  if (LaunchTrace* trace = trace_here()) trace->step(__builtin_return_address(0));
}

bool mark_branch(bool is_taken) {
  if (LaunchTrace* trace = trace_here()) trace->branch(__builtin_return_address(0), is_taken);
  return is_taken;
}

bool mark_round(bool goes_on) {
  if (LaunchTrace* trace = trace_here()) trace->go_round(__builtin_return_address(0), goes_on);
  return goes_on;
}

Scope::Scope(bool is_loop) : is_loop_(is_loop) {
  if (trace_here() == nullptr) return;
  Lane& lane = followed->lane();
  ++lane.depth;
  if (!is_loop) return;
  lane.enter(__builtin_return_address(0), nullptr);
  lane.round = 0;
}

Scope::~Scope() {
  if (trace_here() == nullptr) return;
  Lane& lane = followed->lane();
  --lane.depth;
  lane.global_values.forget_deeper_than(lane.depth);
  lane.shared_values.forget_deeper_than(lane.depth);
  if (is_loop_) lane.leave();
}

Switch::Switch() : code_(__builtin_return_address(0)) {}

void Switch::enter(int label) {
  if (code_ != nullptr && trace_here() != nullptr)
    followed->choose(std::exchange(code_, nullptr), label);
}

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier): the compilers set the names
extern "C" void __tsan_func_entry(const void* caller) {
  if (emulator::LaunchTrace* trace = emulator::trace_here()) trace->lane().enter(caller, caller);
}

extern "C" void __tsan_func_exit() {
  if (emulator::LaunchTrace* trace = emulator::trace_here()) trace->lane().leave();
}
// NOLINTEND(bugprone-reserved-identifier)

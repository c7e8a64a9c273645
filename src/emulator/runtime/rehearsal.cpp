// The optimiser may remove every trace of a variable that is read before it is set. It also hides
// which threads read a shared scalar. So some blocks of a kernel are first rehearsed from PTX that
// is not optimised, and their stores are undone.
#include <algorithm>
#include <cstring>

#include "device.hpp"
#include "emulator/tools/tools.hpp"

namespace emulator {
namespace {

// Over all launches of a kernel. Each launch may take half of what is left.
constexpr s64 steps_for_a_kernel = 300'000;
// In addition, for the first two blocks of the first launch.
constexpr s64 steps_for_two_blocks = 500'000;

// It does nothing that could not be undone.
class Stage final : public Tool, public KernelServices {
 public:
  // `steps` loses `extra` when the third block starts.
  Stage(s64& steps, s64 extra) : steps_(steps), extra_(extra) {}
  ~Stage() override {
    for (auto old = undo_.rbegin(); old != undo_.rend(); ++old)
      std::memcpy(old->place, old->bytes.data(), old->count);
  }

  void block_enters(Worker& /*worker*/, bool is_new) override {
    if (is_new && ++blocks_ == 3) steps_ -= extra_;
  }
  void accesses(Worker& /*worker*/, const WarpAccess& access) override {
    if (!changes_memory(access.op->access) || access.region->space == Space::shared) return;
    for (const int lane : EachLane{access.lanes}) {
      Old& old = undo_.emplace_back(Old{access.bytes_of(lane), access.op->bytes});
      std::memcpy(old.bytes.data(), old.place, old.count);
    }
  }
  void strays(Worker& /*worker*/, const WarpAccess& /*access*/) override { stop(); }

  void print(const Launch& /*launch*/, const std::string& /*text*/) override {}
  void assertion_failed(const Worker& /*worker*/, ThreadAt /*who*/,
                        const std::string& /*condition*/) override {}
  Address allocate(std::size_t /*bytes*/, const CodePlace* /*place*/) override { stop(); }
  bool release(Address /*address*/, const CodePlace* /*place*/) override { stop(); }

 private:
  struct Old {
    char* place;
    std::uint8_t count;
    std::array<char, 32> bytes = {};
  };

  [[noreturn]] static void stop() { throw Stop{Stop::reported}; }

  s64& steps_;
  s64 extra_;
  s64 blocks_ = 0;
  std::deque<Old> undo_;
};

// Shows a race check the plain accesses to shared scalars. Flags and guards are known only from
// optimised code, so a kernel with a fence is left to the real run.
class ScalarRaces final : public Tool {
 public:
  explicit ScalarRaces(const Launch& launch) {
    check_->task_queued(1, {}, {launch.kernel->name.name, launch.place, nullptr, launch.shape});
    check_->task_starts(1);
  }
  FaultLog take_found() { return has_fences_ ? FaultLog() : std::move(found_); }

  void block_enters(Worker& worker, bool is_new) override { check_->block_enters(worker, is_new); }
  void barrier_opens(Worker& worker) override { check_->barrier_opens(worker); }
  void lanes_meet(Worker& worker, const Meeting& meeting) override {
    check_->lanes_meet(worker, meeting);
  }
  void fences(Worker& /*worker*/, Lanes /*lanes*/, Scope /*scope*/) override { has_fences_ = true; }
  void accesses(Worker& worker, const WarpAccess& access) override {
    const Op& op = *access.op;
    if (access.region->space == Space::shared &&
        access.region->usable.bytes <= largest_scalar_bytes &&
        (op.access == AccessKind::read || op.access == AccessKind::write) && !op.is_in_library)
      check_->accesses(worker, access);
  }

 private:
  FaultLog found_;
  std::unique_ptr<Tool> check_{new_race_check(found_)};
  bool has_fences_ = false;
};

}  // namespace

FaultLog rehearse(Device& device, Launch launch) {
  Module* original = launch.kernel->module;
  const auto second = device.unoptimised.find(original);
  if (device.checks.empty() || second == device.unoptimised.end() ||
      launch.kernel->code->place == nullptr)
    return {};
  s64& steps_left =
      device.rehearsal_steps.try_emplace(launch.kernel, steps_for_a_kernel).first->second;
  if (steps_left < steps_for_a_kernel / 16) return {};
  auto& [texts, module] = second->second;
  try {
    if (!module)
      module.emplace(joined_program(texts), device.regions, device.sources, "", original);
  } catch (const ptx::SyntaxError&) {  // which is no reason to refuse the optimised PTX
    device.unoptimised.erase(second);
    return {};
  }
  launch.kernel = module->kernel_named(launch.kernel->code->function->name);
  if (launch.kernel == nullptr) return {};
  // The last block is the one that runs over the end of the input.
  launch.starts_with_last_block = true;
  launch.swaps_starts = false;
  launch.sampled_share = 1;

  const s64 share = steps_left / 2;
  const s64 extra = steps_left == steps_for_a_kernel ? steps_for_two_blocks : 0;
  s64 steps = share + extra;
  Stage stage(steps, extra);
  const std::unique_ptr<Tool> check(new_local_check(device.faults, steps));
  ScalarRaces races(launch);
  const std::vector<Tool*> tools{&stage, check.get(), &races};
  Worker(device.regions, stage, tools).run(launch);
  steps_left -= share - std::clamp<s64>(steps, 0, share) +
                steps_for_a_kernel / 100;  // a start costs time too
  return races.take_found();
}

}  // namespace emulator

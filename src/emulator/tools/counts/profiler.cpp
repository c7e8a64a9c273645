// The tool that makes a profile.
#include <cfenv>
#include <cstdlib>
#include <utility>

#include "emulator/runtime/control.hpp"
#include "launch_counts.hpp"
#include "work_order.hpp"

namespace emulator {
namespace {

class Profiler final : public Tool {
 public:
  void counting_set(bool is_on) override {
    bytes_to_host_ = bytes_to_host();
    managed_bytes_before_ = managed_bytes_read_by_host();
    is_on_ = is_on;
  }
  void copies(const Copy& copy) override {
    if (is_on_ && !is_of_host(copy.from_region) && is_of_host(copy.to_region))
      bytes_to_host_ += static_cast<Count>(copy.from.bytes);
  }
  void task_queued(TaskId id, const std::vector<TaskId>& after,
                   const Operation& operation) override {
    if (is_on_) order_.queued(id, after, operation);
  }
  void task_starts(TaskId id) override {
    task_ = id;
    steps_ = 0;
  }
  void task_ends() override { order_.ran(task_, steps_); }
  void host_resumes(const CodePlace* wait, bool /*nothing_is_queued*/) override {
    order_.host_resumed(wait);
  }

  bool must_watch() const override { return is_on_; }
  std::function<void()> replay_of_launch() override {
    return [this, launch = last_] { count(*launch); };
  }

  void grid_starts(Worker& worker) override {
    if (!is_on_) return;
    if (rounds_to_zero_) std::fesetround(FE_TOWARDZERO);
    last_ = std::make_shared<Counted>(*worker.launch->kernel);
    launch_ = std::make_unique<LaunchCounts>(last_->counts, last_->crowds);
  }
  void grid_ends(Worker& worker, bool was_stopped) override {
    if (rounds_to_zero_) std::fesetround(FE_TONEAREST);
    if (!launch_) return;
    last_->steps = std::exchange(launch_, nullptr)->grid_ends(worker, was_stopped);
    count(*last_);
  }
  void block_enters(Worker& worker, bool is_new) override {
    if (!launch_) return;
    launch_->block_enters(worker, is_new);
    for (Warp& warp : worker.block->warps) warp.add_follower(*this);
  }
  void block_ends(Worker& /*worker*/) override {
    if (launch_) launch_->block_ends();
  }
  void block_is_skipped(Worker& /*worker*/) override {
    if (launch_) launch_->block_is_skipped();
  }
  void executes(Worker& worker, const Op& op, Lanes lanes) override {
    launch_->executes(worker, op, lanes);
  }
  void accesses(Worker& worker, const WarpAccess& access) override {
    if (!launch_) return;
    launch_->accesses(worker, access);
    if (is_of_host(access.region) && changes_memory(access.op->access))
      bytes_to_host_ += Count{count_of(access.lanes)} * access.op->bytes;
  }
  void barrier_opens(Worker& /*worker*/) override {
    if (launch_) launch_->barrier_opens();
  }

  Profile profile() const {
    std::vector<const CodePlace*> places;
    order_.add_places_to(places);
    look_up_lines(places);
    Profile profile;
    for (const KernelCounts* kernel : kernels_)
      profile.kernels.push_back(kernel->by_line(profile.sources));
    profile.overlap = order_.overlap(profile.sources);
    profile.bytes_to_host = bytes_to_host();
    return profile;
  }

  Tally total() const {
    Tally sum;
    for (const KernelCounts* kernel : kernels_) sum += kernel->total();
    return sum;
  }

  Crowds crowds;

 private:
  // One launch.
  struct Counted {
    explicit Counted(const Kernel& kernel) : kernel(kernel), counts(kernel) {}
    const Kernel& kernel;
    KernelCounts counts;
    Crowds crowds;
    Count steps = 0;
  };

  void count(const Counted& launch) {
    const auto [counts, is_new] = counts_.try_emplace(&launch.kernel, launch.kernel);
    if (is_new) kernels_.push_back(&counts->second);
    counts->second.add(launch.counts);
    crowds = {std::max(crowds.global, launch.crowds.global),
              std::max(crowds.shared, launch.crowds.shared)};
    steps_ += launch.steps;
  }

  static bool is_of_host(const Region* region) {
    return region == nullptr || region->space == Space::pinned;
  }
  Count bytes_to_host() const {
    return bytes_to_host_ + (is_on_ ? managed_bytes_read_by_host() - managed_bytes_before_ : 0);
  }

  bool is_on_ = true;
  Count bytes_to_host_ = 0;
  Count managed_bytes_before_ = 0;  // when counting was last switched
  // With kernels that round otherwise than the host, a result shows which of them computed it.
  bool rounds_to_zero_ = std::getenv("MYTOY_KERNELS_ROUND_TO_ZERO") != nullptr;
  std::shared_ptr<Counted> last_;
  std::unique_ptr<LaunchCounts> launch_;
  WorkOrder order_;
  TaskId task_ = 0;
  Count steps_ = 0;
  std::map<const Kernel*, KernelCounts> counts_;
  std::vector<const KernelCounts*> kernels_;  // in the order of their first runs
};

Profiler& profiler() {
  static auto* const only = new Profiler;
  return *only;
}

}  // namespace

void start_profile() { [[maybe_unused]] static const bool once = (add_tool(profiler()), true); }

Profile make_profile() { return profiler().profile(); }
Tally tally_so_far() { return profiler().total(); }
Crowds take_crowds() { return std::exchange(profiler().crowds, {}); }

}  // namespace emulator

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
    return [this, launch = last_] { count(launch); };
  }

  bool needs_one_core() const override { return is_on_ && rounds_to_zero_; }
  void cores_start(const Launch& launch) override {
    launch_ = is_on_ ? std::make_unique<LaunchCounts>(*launch.kernel) : nullptr;
  }
  std::unique_ptr<Tool> new_twin(const TwinSetting& setting) override {
    return launch_ ? launch_->new_twin(setting) : nullptr;
  }
  void learn_from(Tool& twin) override { launch_->learn_from(twin); }
  void cores_succeed(const Launch& launch) override { end(launch, false); }

  void grid_starts(Worker& worker) override {
    if (is_on_ && rounds_to_zero_) std::fesetround(FE_TOWARDZERO);
    cores_start(*worker.launch);
  }
  void grid_ends(Worker& worker, bool was_stopped) override {
    if (rounds_to_zero_) std::fesetround(FE_TONEAREST);
    end(*worker.launch, was_stopped);
  }
  void block_enters(Worker& worker, bool is_new) override {
    if (launch_) launch_->block_enters(worker, is_new);
  }
  void block_ends(Worker& worker) override {
    if (launch_) launch_->block_ends(worker);
  }
  void block_is_skipped(Worker& worker) override {
    if (launch_) launch_->block_is_skipped(worker);
  }
  void accesses(Worker& worker, const WarpAccess& access) override {
    if (launch_) launch_->accesses(worker, access);
  }
  void barrier_opens(Worker& worker) override {
    if (launch_) launch_->barrier_opens(worker);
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
  struct Counted {
    std::shared_ptr<const LaunchCounts> counts;
    Count steps = 0;
  };

  void end(const Launch& launch, bool was_stopped) {
    if (!launch_) return;
    const Count steps = launch_->sums.launch_ended(launch, was_stopped);
    count(last_ = {std::move(launch_), steps});
  }

  void count(const Counted& counted) {
    const LaunchCounts& launch = *counted.counts;
    const auto [counts, is_new] = counts_.try_emplace(&launch.kernel, launch.kernel);
    if (is_new) kernels_.push_back(&counts->second);
    counts->second.add(launch.sums);
    crowds = {std::max(crowds.global, launch.crowds.global),
              std::max(crowds.shared, launch.crowds.shared)};
    bytes_to_host_ += launch.bytes_to_host;
    steps_ += counted.steps;
  }

  Count bytes_to_host() const {
    return bytes_to_host_ + (is_on_ ? managed_bytes_read_by_host() - managed_bytes_before_ : 0);
  }

  bool is_on_ = true;
  Count bytes_to_host_ = 0;
  Count managed_bytes_before_ = 0;  // when counting was last switched
  // With kernels that round otherwise than the host, a result shows which of them computed it.
  bool rounds_to_zero_ = std::getenv("MYTOY_KERNELS_ROUND_TO_ZERO") != nullptr;
  Counted last_;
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

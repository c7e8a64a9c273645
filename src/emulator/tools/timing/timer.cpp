#include "timer.hpp"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "emulator/execute/spares.hpp"
#include "launch_model.hpp"

namespace emulator {
namespace {

Card card_from_environment() {
  const char* setting = std::getenv("MYTOY_CARD");
  if (setting == nullptr) return known_cards()[0];
  std::string row;
  std::getline(std::ifstream(setting), row, '\0');
  try {
    return card_from(row.find('=') == std::string::npos ? setting : row);
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "MYTOY_CARD: %s\n", error.what());
    std::_Exit(2);
  }
}

class Timer final : public Tool {
 public:
  void streams_changed(std::size_t count) override { run_.streams_changed(count); }
  void task_queued(TaskId id, const std::vector<TaskId>& after,
                   const Operation& operation) override {
    run_.task_queued(id, after, operation);
  }
  void task_starts(TaskId id) override {
    run_.task_starts(id);
    last_launch_ = {};
  }
  // A GPU may run a kernel's children side by side. Here their times add up.
  void child_starts(const Operation& /*launch*/) override {
    last_launch_.alone_us[Limit::latency] += kernel_start_us;
    if (must_watch() && !std::exchange(has_told_of_children_, true))
      std::fputs(
          "note: the estimate adds up the kernels that kernels launch. It is not validated for "
          "such a program.\n",
          stderr);
  }
  void task_ends() override {
    const std::optional<TimedWork> work = run_.task_ends(last_launch_);
    if (work && is_on_) estimate_->work.push_back(*work);
  }
  void host_resumes(const CodePlace* /*wait*/, bool nothing_is_queued) override {
    run_.host_resumes(nothing_is_queued);
  }

  bool must_watch() const override { return is_on_ || has_timed_events; }
  // The caches are cold for each launch, so a repeat takes just as long.
  std::function<void()> replay_of_launch() override {
    return [this, launch = last_] { count(launch); };
  }

  bool needs_one_core() const override { return false; }
  void cores_start(const Launch& launch) override {
    if (must_watch()) start_model(launch);
  }
  std::unique_ptr<Tool> new_twin(const TwinSetting& setting) override {
    if (!must_watch()) return nullptr;
    return std::make_unique<Recorder>(tables_, [this, in_order = setting.in_order](Trace& full) {
      std::shared_ptr<Trace> trace = spare_traces_.take();
      std::swap(*trace, full);
      in_order([this, trace = std::move(trace)] { model_->follow(*trace); });
    });
  }
  void learn_from(Tool& twin) override {
    recorder_.has_seen_managed_memory |= static_cast<Recorder&>(twin).has_seen_managed_memory;
  }
  void cores_succeed(const Launch& launch) override {
    if (must_watch()) end_model(launch);
  }

  void grid_starts(Worker& worker) override {
    if ((is_recording_ = must_watch())) start_model(*worker.launch);
  }
  void block_enters(Worker& worker, bool is_new) override {
    if (is_recording_) recorder_.block_enters(worker, is_new);
  }
  void accesses(Worker& worker, const WarpAccess& access) override {
    if (is_recording_) recorder_.accesses(worker, access);
  }
  void atomics_done(Worker& worker, const WarpAccess& access, Lanes stored) override {
    if (is_recording_) recorder_.atomics_done(worker, access, stored);
  }
  void barrier_opens(Worker& worker) override {
    if (is_recording_) recorder_.barrier_opens(worker);
  }
  void block_ends(Worker& worker) override {
    if (is_recording_) recorder_.block_ends(worker);
  }
  void block_is_skipped(Worker& worker) override {
    if (is_recording_) recorder_.block_is_skipped(worker);
  }
  void grid_ends(Worker& worker, bool was_stopped) override {
    if (!std::exchange(is_recording_, false)) return;
    recorder_.grid_ends(worker, was_stopped);
    end_model(*worker.launch);
  }

  void start() {
    if (!wants_estimates()) return;
    is_on_ = true;
    estimate_.emplace();
    places_.clear();
    started_ = run_.host_clock();
  }
  const std::optional<RunEstimate>& finish() {
    for (std::size_t i = 0; is_on_ && i < started_.each.size(); ++i)
      estimate_->path_us.each[i] = run_.host_clock().each[i] - started_.each[i];
    is_on_ = false;
    return estimate_;
  }
  double time_of_task() const { return run_.ready_us(); }

  bool has_seen_managed_memory() const { return recorder_.has_seen_managed_memory; }

  bool has_timed_events = false;

 private:
  struct Estimated {
    const Kernel* kernel = nullptr;
    LaunchEstimate launch;
    KernelEstimate parts;
  };

  void start_model(const Launch& launch) {
    if (!model_) model_.emplace(estimated_card(), tables_);
    model_->grid_starts(launch);
  }
  void end_model(const Launch& launch) {
    last_ = {launch.kernel, model_->grid_ends(), {}};
    model_->add_to(last_.parts, last_.launch);
    count(last_);
  }
  void count(const Estimated& one) {
    last_launch_.alone_us += one.launch.alone_us;
    last_launch_.whole_gpu_us += one.launch.whole_gpu_us;
    last_launch_.fills_gpu |= one.launch.fills_gpu;
    if (!is_on_) return;
    const auto [place, is_new] = places_.try_emplace(one.kernel, places_.size());
    if (is_new) estimate_->kernels.emplace_back();
    estimate_->kernels[place->second] += one.parts;
  }

  Estimated last_;
  RunModel run_{estimated_card()};
  std::optional<LaunchModel> model_;
  StepTables tables_{estimated_card()};
  Recorder recorder_{tables_, [this](Trace& trace) {
                       model_->follow(trace);
                       trace.clear();
                     }};
  bool is_recording_ = false;
  Spares<Trace> spare_traces_;
  LaunchEstimate last_launch_;

  bool is_on_ = false;
  bool has_told_of_children_ = false;
  std::optional<RunEstimate> estimate_;
  std::map<const Kernel*, std::size_t> places_;  // among its kernels
  PerLimit started_;
};

Timer& timer() {
  static auto* const only = new Timer;
  return *only;
}

}  // namespace

const Card& estimated_card() {
  static const auto* const card = new Card(card_from_environment());
  return *card;
}

bool wants_estimates() { return std::getenv("MYTOY_NO_ESTIMATE") == nullptr; }

Tool& the_timer() { return timer(); }
void estimate_for_events() { timer().has_timed_events = true; }
double estimated_time_of_task() { return timer().time_of_task(); }
bool has_estimated_managed_memory() { return timer().has_seen_managed_memory(); }
void start_estimate() { timer().start(); }
const std::optional<RunEstimate>& finish_estimate() { return timer().finish(); }

}  // namespace emulator

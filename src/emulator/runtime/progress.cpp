// Kernels run thousands of times slower here than on a GPU, and some never end. So once a second
// the faults so far are printed. Notes, and Ctrl-C, say where the kernel is.
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include "device.hpp"
#include "emulator/report/forecast.hpp"

namespace emulator {
namespace {

// A signal handler can be given nothing else.
std::atomic<Worker*> busy_worker{nullptr};
std::atomic<int> caught_signal{0};

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void interrupt(int signal) {
  Worker* worker = busy_worker;
  if (worker == nullptr) return end_by(signal);
  int none = 0;
  caught_signal.compare_exchange_strong(none, signal);
  worker->has_knock = true;
}

class ProgressNotes final : public Tool {
 public:
  explicit ProgressNotes(Device& device) : device_(device) {}

  void grid_starts(Worker& worker) override {
    busy_worker = &worker;
    started_ = Clock::now();
    if (std::exchange(has_started_, true)) return;
    std::thread([this] { count_seconds(); }).detach();
    for (const int signal : {SIGINT, SIGTERM}) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler == SIG_DFL) std::signal(signal, interrupt);
    }
  }
  void grid_ends(Worker& /*worker*/, bool /*was_stopped*/) override {
    busy_worker = nullptr;
    count_launch();
    if (caught_signal != 0) end_by(caught_signal);
  }

  // A library's routine cannot be interrupted, so its note comes when it has ended.
  void task_queued(TaskId id, const std::vector<TaskId>& /*after*/,
                   const Operation& operation) override {
    if (operation.library_cost) routines_[id] = operation.name;
  }
  void task_starts(TaskId id) override {
    task_ = id;
    if (routines_.count(id) > 0) started_ = Clock::now();
  }
  void task_ends() override {
    const auto routine = routines_.extract(task_);
    if (!routine) return;
    in_routines_ += Clock::now() - started_;
    if (is_note_due())
      print_note("note: after " + std::to_string(seconds_so_far()) + " s on the CPU back end, " +
                 routine.mapped() + " has ended\n" + forecast(routine.mapped(), 1, 1));
    count_launch();
  }

  void pauses(Worker& worker, const Op& op) override {
    if (!device_.checks.empty() && is_machine_nearly_full(device_)) throw std::bad_alloc();
    device_.faults.print(false);
    const int signal = caught_signal;
    if (signal == 0 && !is_note_due()) return;
    device_.faults.show_held();
    const Launch& launch = *worker.launch;
    print_note((signal != 0 ? "note: interrupted"
                            : "note: after " + std::to_string(seconds_so_far()) + " s") +
               " on the CPU back end, kernel " + launch.kernel->name.name + " is at block " +
               with_commas(worker.block->number + 1) + " of " +
               with_commas(volume(launch.shape.grid)) + ", in " +
               line_of(place_of(op, *worker.path.frame)).name() + '\n' +
               (signal != 0 ? ""
                            : forecast(launch.kernel->name.name, worker.block->number,
                                       volume(launch.shape.grid))));
    if (device_.sampled_blocks == 0 && !launch.kernel->blocks_may_cooperate &&
        volume(launch.shape.grid) >= 1024)
      print_note_once(device_, "with --sample 256, a profile runs only 256 blocks of each launch.");
    if (signal != 0) end_by(signal);
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  int seconds_so_far() const { return seconds_ + static_cast<int>(in_routines_.count()); }

  // The first note comes after 5 s in kernels and routines, and then after twice as long each time,
  // up to a minute.
  bool is_note_due() {
    const int seconds = seconds_so_far();
    if (seconds < next_note_) return false;
    next_note_ = seconds + std::min(seconds, 60);
    return true;
  }

  void count_launch() {
    in_recent_launches_ += Clock::now() - started_;
    ++recent_launches_;
  }

  std::string forecast(const std::string& name, s64 blocks_done, s64 blocks) {
    RunSoFar run{blocks_done, blocks, Seconds(Clock::now() - started_).count(),
                 std::exchange(recent_launches_, 0),
                 std::exchange(in_recent_launches_, {}).count()};
    for (const auto& [id, task] : device_.pending) {
      if (task.operation.launch || task.operation.library_cost)
        ++(task.operation.name == name ? run.queued_alike : run.queued_others);
    }
    return forecast_for(run);
  }

  void count_seconds() {
    for (;;) {
      std::this_thread::sleep_for(std::chrono::seconds(1));
      Worker* worker = busy_worker;
      if (worker == nullptr) continue;
      ++seconds_;
      worker->has_knock = true;
    }
  }

  Device& device_;
  bool has_started_ = false;
  std::atomic<int> seconds_{0};
  int next_note_ = 5;
  Clock::time_point started_;
  Seconds in_routines_{};
  Seconds in_recent_launches_{};  // since the last note
  s64 recent_launches_ = 0;
  std::map<TaskId, std::string> routines_;  // that are queued or running
  TaskId task_ = 0;
};

}  // namespace

Tool* new_progress_notes(Device& device) { return new ProgressNotes(device); }

}  // namespace emulator

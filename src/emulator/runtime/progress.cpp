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
    in_earlier_kernels_ += Clock::now() - started_;
    ++earlier_kernels_;
    if (caught_signal != 0) end_by(caught_signal);
  }

  // The first note comes after 5 s in kernels, and then after twice as long each time, up to a
  // minute.
  void pauses(Worker& worker, const Op& op) override {
    if (!device_.checks.empty() && is_machine_nearly_full(device_)) throw std::bad_alloc();
    device_.faults.print(false);
    const int seconds = seconds_;
    const int signal = caught_signal;
    if (signal == 0 && seconds < next_note_) return;
    next_note_ += std::min(next_note_, 60);
    device_.faults.show_held();
    const Launch& launch = *worker.launch;
    print_note(
        (signal != 0 ? "note: interrupted" : "note: after " + std::to_string(seconds) + " s") +
        " on the CPU back end, kernel " + launch.kernel->name.name + " is at block " +
        with_commas(worker.block->number + 1) + " of " + with_commas(volume(launch.shape.grid)) +
        ", in " + line_of(place_of(op, *worker.path.frame)).name() + '\n' +
        (signal != 0 ? "" : forecast(worker)));
    if (device_.sampled_blocks == 0 && !launch.kernel->blocks_may_cooperate &&
        volume(launch.shape.grid) >= 1024)
      print_note_once(device_, "with --sample 256, a profile runs only 256 blocks of each launch.");
    if (signal != 0) end_by(signal);
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  std::string forecast(const Worker& worker) const {
    const auto is_launch = [](const auto& task) {
      return task.second.operation.launch.has_value();
    };
    return forecast_for({worker.block->number, volume(worker.launch->shape.grid),
                         Seconds(Clock::now() - started_).count(), earlier_kernels_,
                         in_earlier_kernels_.count(),
                         std::count_if(device_.pending.begin(), device_.pending.end(), is_launch)});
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
  Seconds in_earlier_kernels_{};
  s64 earlier_kernels_ = 0;
};

}  // namespace

Tool* new_progress_notes(Device& device) { return new ProgressNotes(device); }

}  // namespace emulator

// The tool that warns of a clock which times only the launch of a kernel. It cannot see which
// readings the program subtracts. So it keeps quiet wherever the readings could be meant well:
//
//   start; launch; reading; wait; reading           the launch alone is timed, and then the whole
//   launch; start; host work; stop; wait            the host's own work is timed
#include <utility>

#include "../tools.hpp"
#include "emulator/report/words.hpp"

namespace emulator {
namespace {

constexpr std::size_t most_doubtful = 8;

class ClockCheck final : public Tool {
 public:
  explicit ClockCheck(FaultLog& faults) : faults_(faults) {}

  void task_queued(TaskId id, const std::vector<TaskId>& /*after*/,
                   const Operation& operation) override {
    if (!operation.launch) return;
    if (is_done_) judge(true);
    // A reading before a launch may be a start. Two may be a stop and a start, as the next stop
    // shows.
    if (kernel_ != 0 && early_readings_ == 2 && doubtful_.size() < most_doubtful)
      doubtful_.emplace_back(stop_, launch_);
    stop_ = nullptr;
    early_readings_ = 0;
    if (last_reading_ == nullptr) return;
    kernel_ = id;
    launch_ = operation;
    start_ = last_reading_;
  }
  void grid_starts(Worker& /*worker*/) override { has_timed_kernel_ = last_reading_ != nullptr; }
  void task_starts(TaskId id) override {
    if (id != kernel_) return;
    kernel_ = 0;
    is_done_ = early_readings_ % 2 == 1;
    if (!is_done_) forget();
    early_readings_ = 0;
  }
  void requested(const Operation& operation) override {
    has_copied_ |= stop_ != nullptr && operation.bytes_copied > 0 && late_readings_ == 0;
  }
  // A program that asks whether the work is done knows that it may not be.
  void host_queries() override {
    if (!is_done_) forget();
  }

  void host_reads_clock(const CodePlace* place) override {
    if (has_timed_kernel_ && !std::exchange(has_told_of_clock_, true))
      print_note(
          "note: the host's clock times the CPU back end here, and says nothing of a GPU. "
          "cudaEventElapsedTime and mylab profile give estimates for a GPU.\n");
    last_reading_ = place;
    if (is_done_) {
      if (late_readings_++ == 0) restarts_ = place == start_;
    } else if (kernel_ != 0) {
      if (stop_ == nullptr) stop_ = place;
      ++early_readings_;
    }
  }
  void program_ends() override {
    if (is_done_) judge(false);
  }

 private:
  void judge(bool is_at_launch) {
    const bool stops_again =
        !has_copied_ && !restarts_ && (is_at_launch ? late_readings_ > 0 : late_readings_ % 2 == 1);
    if (!stops_again) {
      for (const auto& [stop, launch] : doubtful_) warn(stop, launch);
      warn(stop_, launch_);
    }
    forget();
  }

  void forget() {
    kernel_ = 0;
    stop_ = nullptr;
    doubtful_.clear();
    early_readings_ = late_readings_ = 0;
    is_done_ = has_copied_ = restarts_ = false;
  }

  void warn(const CodePlace* stop, const Operation& launch) {
    faults_.warn({"host-clocks", stop, launch.place}, [&] {
      Fault fault{"the clock is stopped before kernel " + launch.name + " was waited for",
                  {{line_of(stop), "reads the clock"}},
                  "A launch returns before the kernel has finished. So the clock measures only the "
                  "launch, and not the kernel. Call cudaDeviceSynchronize() before the clock is "
                  "read, or use events."};
      if (stop->caller.file != nullptr)
        fault.places.push_back({stop->caller, "is the call that leads there"});
      fault.places.push_back({line_of(launch.place), "launches " + launch.name});
      return fault;
    });
  }

  FaultLog& faults_;
  const CodePlace* last_reading_ = nullptr;
  bool has_timed_kernel_ = false;  // a kernel has run since a reading
  bool has_told_of_clock_ = false;
  TaskId kernel_ = 0;  // that was launched after a reading, and has yet to run
  Operation launch_;
  const CodePlace* start_ = nullptr;
  const CodePlace* stop_ = nullptr;  // the first reading since the launch
  std::vector<std::pair<const CodePlace*, Operation>>
      doubtful_;             // earlier stops, with their kernels
  int early_readings_ = 0;   // since the last launch
  bool is_done_ = false;     // the kernel has run, after the stop
  int late_readings_ = 0;    // since then
  bool has_copied_ = false;  // between the stop and the first late reading
  bool restarts_ = false;    // the first late reading is the start again, in a loop
};

}  // namespace

Tool* new_clock_check(FaultLog& faults) { return new ClockCheck(faults); }

}  // namespace emulator

#include "all_cores.hpp"

#include <sched.h>

#include <condition_variable>
#include <cstdlib>
#include <thread>

#include "emulator/report/fault_log.hpp"
#include "footprints.hpp"

namespace emulator {
namespace {

int usable_cores() {
  if (const char* wanted = std::getenv("MYTOY_CORES")) return std::clamp(std::atoi(wanted), 1, 256);
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

s64 threads_in(const Launch& launch) {
  return volume(launch.shape.grid) * volume(launch.shape.block);
}

// What the cores of one attempt share.
struct Team {
  Team(const Launch& launch, RegionUses& uses, Tool& progress, int cores)
      : launch(launch), uses(uses), progress(progress), cores(cores) {}

  const Launch& launch;
  RegionUses& uses;
  Tool& progress;
  int cores;
  std::atomic<s64> next_block{0};
  std::atomic<bool> has_failed{false}, wants_report{false};

  std::mutex turn;
  std::condition_variable one_has_ended;
  int running = 0;
};

// A core has its own Worker and its own checks. It does nothing that could not be undone.
class Core final : public Tool, public KernelServices {
 public:
  Core(Team& team, Worker& own)
      : footprint(team.uses), worker(own.regions, *this, tools_), team_(team) {
    for (Tool* tool : own.tools) {
      if (std::unique_ptr<Tool> twin = tool->new_twin(faults_, team.launch)) {
        tools_.push_back(twin.get());
        twins_.emplace_back(tool, std::move(twin));
      }
    }
  }

  // The shares shrink, so that the cores end together.
  void run() noexcept {
    Launch part = team_.launch;
    const s64 blocks = volume(part.shape.grid);
    try {
      while (!team_.has_failed) {
        const s64 share = std::clamp<s64>((blocks - team_.next_block) / (s64{4} * team_.cores), 1,
                                          blocks / (s64{32} * team_.cores) + 1);
        part.first_turn = team_.next_block.fetch_add(share);
        part.turns = share;
        if (part.first_turn >= blocks) break;
        if (worker.run(part)) throw Interference();
      }
      tell(tools_, &Tool::task_ends);
      look_for_trouble();
    } catch (...) {
      team_.has_failed = true;
    }
    const std::lock_guard guard(team_.turn);
    --team_.running;
    team_.one_has_ended.notify_one();
  }

  void hand_over() const {
    for (const auto& [tool, twin] : twins_) tool->learn_from(*twin);
  }

  void block_ends(Worker& /*worker*/) override { look_for_trouble(); }
  void pauses(Worker& /*worker*/, const Op& op) override {
    look_for_trouble();
    if (!team_.wants_report.exchange(false)) return;
    const std::lock_guard guard(team_.turn);
    team_.progress.pauses(worker, op);
  }

  void print(const Launch& /*launch*/, const std::string& /*text*/) override {
    throw Interference();
  }
  void assertion_failed(const Worker& /*worker*/, ThreadAt /*who*/,
                        const std::string& /*condition*/) override {
    throw Interference();
  }
  Address allocate(std::size_t /*bytes*/, const CodePlace* /*place*/) override {
    throw Interference();
  }
  bool release(Address /*address*/, const CodePlace* /*place*/) override { throw Interference(); }

  CoreFootprint footprint;
  Worker worker;

 private:
  void look_for_trouble() const {
    if (team_.has_failed || faults_.has_doubts()) throw Interference();
  }

  Team& team_;
  FaultLog faults_ = FaultLog::only_for_doubts();
  std::vector<Tool*> tools_{&footprint, this};
  std::vector<std::pair<Tool*, std::unique_ptr<Tool>>> twins_;
};

// A core in an endless loop notices another's failure only when it is knocked at.
void run_cores(Team& team, std::deque<Core>& cores, Worker& own) {
  std::vector<std::thread> threads;
  std::unique_lock guard(team.turn);
  try {
    for (Core& core : cores) {
      threads.emplace_back(&Core::run, &core);
      ++team.running;
    }
  } catch (const std::exception&) {  // The system has no more threads.
    team.has_failed = true;
  }
  while (!team.one_has_ended.wait_for(guard, std::chrono::milliseconds(20),
                                      [&] { return team.running == 0; })) {
    if (own.has_knock.exchange(false)) team.wants_report = true;
    for (Core& core : cores) core.worker.has_knock = team.wants_report || team.has_failed;
  }
  for (std::thread& thread : threads) thread.join();
}

bool have_collided(const std::deque<Core>& cores) {
  for (std::size_t i = 0; i < cores.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      if (cores[i].footprint.collides_with(cores[k].footprint)) return true;
    }
  }
  return false;
}

}  // namespace

AllCores::AllCores(Worker& own, Tool& progress)
    : own_(own), progress_(progress), cores_(usable_cores()) {}

// To start the cores and their checks takes some hundred microseconds.
bool AllCores::may_help(const Launch& launch) const {
  const auto known = histories_.find(launch.kernel);
  const History history = known == histories_.end() ? History() : known->second;
  return cores_ > 1 && volume(launch.shape.grid) > 1 && !history.has_failed &&
         !launch.kernel->blocks_may_cooperate && launch.kernel->is_self_contained &&
         launch.sampled_share == 1 && !launch.swaps_starts &&
         history.seconds_for_a_thread * static_cast<double>(threads_in(launch)) > 1e-3;
}

void AllCores::note_duration(const Launch& launch, std::chrono::duration<double> duration) {
  histories_[launch.kernel].seconds_for_a_thread =
      duration.count() / static_cast<double>(threads_in(launch));
}

std::optional<Touched> AllCores::attempt(const Launch& launch) {
  const s64 blocks = volume(launch.shape.grid);
  own_.launch = &launch;
  progress_.grid_starts(own_);
  std::optional<Touched> touched;
  for (RegionUses uses; !touched;) {
    Team team(launch, uses, progress_, static_cast<int>(std::min<s64>(cores_, blocks)));
    std::deque<Core> cores;
    for (int i = 0; i < team.cores; ++i) cores.emplace_back(team, own_);
    run_cores(team, cores, own_);
    if (!team.has_failed && !have_collided(cores)) {
      for (const Core& core : cores) core.hand_over();
      touched = {uses.all(), uses.reads_what_it_writes()};
    } else if (!uses.start_again()) {
      histories_[launch.kernel].has_failed = true;
      break;
    }
  }
  progress_.grid_ends(own_, false);
  return touched;
}

}  // namespace emulator

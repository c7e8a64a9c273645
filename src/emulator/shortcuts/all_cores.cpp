#include "all_cores.hpp"

#include <sched.h>

#include <cstdlib>
#include <fstream>
#include <thread>

#include "core.hpp"

namespace emulator {
namespace {

// A container may see all of the machine's cores, and get the time of only a few.
int cores_to_use() {
  if (const char* wanted = std::getenv("MYTOY_CORES")) return std::clamp(std::atoi(wanted), 1, 256);
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  int quota = 0, period = 0;
  return std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period
             ? std::min(cores, (quota + period - 1) / period)
             : cores;
}

s64 threads_in(const Launch& launch) {
  return volume(launch.shape.grid) * volume(launch.shape.block);
}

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
    team.fail();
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
    : own_(own), progress_(progress), cores_(cores_to_use()) {}

// To start the cores and their checks takes some hundred microseconds.
bool AllCores::may_help(const Launch& launch) const {
  const auto known = histories_.find(launch.kernel);
  const History history = known == histories_.end() ? History() : known->second;
  return cores_ > 1 && volume(launch.shape.grid) > 1 &&
         history.seconds_wasted <= 0.05 * history.seconds_run &&
         launch.kernel->blocks_only_reduce && launch.kernel->is_self_contained &&
         launch.sampled_share == 1 && !launch.swaps_starts &&
         history.seconds_for_a_thread * static_cast<double>(threads_in(launch)) > 1e-3;
}

void AllCores::note_duration(const Launch& launch, std::chrono::duration<double> duration) {
  History& history = histories_[launch.kernel];
  history.seconds_for_a_thread = duration.count() / static_cast<double>(threads_in(launch));
  history.seconds_run += duration.count();
}

std::optional<Touched> AllCores::attempt(const Launch& launch, const std::vector<Tool*>& tools) {
  if (!may_help(launch) ||
      std::any_of(tools.begin(), tools.end(), std::mem_fn(&Tool::needs_one_core)))
    return {};
  const s64 blocks = volume(launch.shape.grid);
  const auto started = std::chrono::steady_clock::now();
  own_.launch = &launch;
  progress_.grid_starts(own_);
  std::optional<Touched> touched;
  for (RegionUses uses; !touched;) {
    Team team(launch, uses, progress_, static_cast<int>(std::min<s64>(cores_, blocks)));
    tell(tools, &Tool::cores_start, launch);
    std::deque<Core> cores;
    for (int i = 0; i < team.cores; ++i) cores.emplace_back(team, own_.regions, tools);
    run_cores(team, cores, own_);
    if (!team.has_failed && !have_collided(cores)) {
      for (const Core& core : cores) core.hand_over();
      tell(tools, &Tool::cores_succeed, launch);
      touched = {uses.all(), uses.reads_what_it_writes()};
    } else if (!uses.start_again()) {
      histories_[launch.kernel].seconds_wasted +=
          std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
      break;
    }
  }
  progress_.grid_ends(own_, false);
  return touched;
}

}  // namespace emulator

// Measures the solutions of spmv, reduce and compact beside NVIDIA's libraries and a device copy,
// in one run. The whole output of every lap is checked.

#include <algorithm>
#include <cmath>
#include <map>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/statistics.hpp"
#include "common/text.hpp"
#include "device/device.hpp"
#include "matrix/read.hpp"
#include "measure/clock.hpp"
#include "problems.hpp"
#include "solvers.hpp"

namespace toy::bench {
namespace {

constexpr int rounds = 21;
constexpr int preparations = 5;

const std::pair<const char*, const char*> patterns[] = {
    {"2D grid, 5", "grid:side=2500,points=5"},
    {"3D grid, 7", "grid:side=190,points=7"},
    {"3D grid, 27", "grid:side=110,points=27"},
    {"band of 128", "banded:columns=250k,nonzeros=32M"},
    {"32 random rows", "uniform:columns=1M,nonzeros=32M"},
    {"1,000 long", "uniform:columns=1000,nonzeros=32M"},
    {"power, random", "skewed:columns=500k,nonzeros=32M"},
    {"power, near", "skewed:columns=500k,nonzeros=32M,reach=100"},
    {"0 to 4", "ragged:columns=12M,nonzeros=24M,reach=100"},
    {"4 huge", "uniform:columns=4M,nonzeros=32M,full=4,reach=100"}};

// Not a number for a library that this toolkit lacks.
struct Times {
  double launch_ms = NAN;
  double prepare_ms = NAN;
};

struct Runner {
  std::string name;
  std::function<void()> launch{};
  double prepare_ms = 0;
  std::vector<double> laps_ms{};
};

Runner runner_for(const Solver& solver, const Problem& problem) {
  Runner runner{solver.name};
  runner.prepare_ms = median_ms(
      preparations, [&] { runner.launch = solver.solution.prepare(problem.task); },
      [&] { runner.launch = nullptr; });
  return runner;
}

// The medians of each name's fastest solver, and of a "copy" that moves as many bytes as the
// problem has. They take turns, so that drift hits all.
std::map<std::string, Times> race(const Problem& problem, const DeviceFacts& device) {
  std::vector<Runner> runners;
  for (const Solver& solver : solvers()) {
    if (solver.solution.exercise == problem.exercise && solver.solution.type == problem.type)
      runners.push_back(runner_for(solver, problem));
  }
  const Index half = problem.bytes_moved / 2;
  const DeviceArray<char> from(half);
  const DeviceArray<char> to(half);
  CUDA_CHECK(cudaMemset(from, 0x5A, half));
  runners.push_back(
      {"copy", [&] { CUDA_CHECK(cudaMemcpyAsync(to, from, half, cudaMemcpyDeviceToDevice)); }});

  const CacheFlusher cache(device);
  for (int round = -1; round < rounds; ++round) {
    for (Runner& runner : runners) {
      spoil_output(problem);
      cache.flush();
      const double lap_ms = time_on_device(runner.launch).total_ms;
      if (round >= 0) runner.laps_ms.push_back(lap_ms);
      if (&runner != &runners.back() && !output_is_right(problem))
        throw Error(exit_check_failed, problem.exercise + ": a wrong result from " + runner.name);
    }
  }
  std::map<std::string, Times> best;
  for (const Runner& runner : runners) {
    Times& times = best[runner.name];
    if (std::isnan(times.launch_ms) || median(runner.laps_ms) < times.launch_ms)
      times = {median(runner.laps_ms), runner.prepare_ms};
  }
  return best;
}

void race_products(const DeviceFacts& device) {
  print("\nsolutions/spmv-tuned.cu. Times are in ms, and prepare's in its own products.\n");
  print("{:<23}{:>6}{:>8}{:>10}{:>8}{:>12}{:>8}{:>15}{:>10}\n", "", "x L2", "ours", "cuSPARSE",
        "copy", "x cuSPARSE", "x copy", "prepare: ours", "cuSPARSE");
  double log_sum = 0;
  double least = HUGE_VAL;
  int points = 0;
  for (const auto& [name, recipe] : patterns) {
    const Matrix matrix = load_matrix(recipe);
    for (const Type type : {Type::float32, Type::float64}) {
      const Problem problem = spmv_problem(type, matrix);
      auto times = race(problem, device);
      const Times ours = times["ours"];
      const Times theirs = times["cuSPARSE"];
      const double copy_ms = times["copy"].launch_ms;
      const double ratio = theirs.launch_ms / ours.launch_ms;
      print("{:<16}{:<7}{:6.1f}{:8.3f}{:10.3f}{:8.3f}{:12.3f}{:8.2f}{:15.1f}{:10.2f}\n", name,
            name_of(type), 1.0 * problem.bytes_moved / device.l2_bytes, ours.launch_ms,
            theirs.launch_ms, copy_ms, ratio, copy_ms / ours.launch_ms,
            ours.prepare_ms / ours.launch_ms, theirs.prepare_ms / theirs.launch_ms);
      log_sum += std::log(ratio);
      least = std::min(least, ratio);
      ++points;
    }
  }
  if (std::isnan(log_sum)) {
    print("This toolkit has no cuSPARSE.\n");
  } else {
    print("Against cuSPARSE: at least {:.3f}, geometric mean {:.3f}\n", least,
          std::exp(log_sum / points));
  }
}

void race_arrays(const DeviceFacts& device, Index bytes) {
  print("\nsolutions/reduce.cu and compact.cu on {}, of which half is kept. Times are in ms.\n",
        format_bytes(bytes));
  print("{:<16}{:>8}{:>8}{:>8}{:>8}{:>8}\n", "", "ours", "CUB", "copy", "x CUB", "x copy");
  for (const auto make_problem : {reduce_problem, compact_problem}) {
    for (const Type type : {Type::float32, Type::float64}) {
      const Problem problem = make_problem(type, static_cast<int>(bytes / bytes_per_value(type)));
      auto times = race(problem, device);
      const double ours_ms = times["ours"].launch_ms;
      const double cub_ms = times["CUB"].launch_ms;
      const double copy_ms = times["copy"].launch_ms;
      print("{:<9}{:<7}{:8.3f}{:8.3f}{:8.3f}{:8.3f}{:8.2f}\n", problem.exercise, name_of(type),
            ours_ms, cub_ms, copy_ms, cub_ms / ours_ms, copy_ms / ours_ms);
    }
  }
}

int run(int device_number) {
  const DeviceFacts device = open_device(device_number);
  print("{}\n", describe(device));
  race_products(device);
  race_arrays(device, std::min<Index>(1 << 30, device.free_memory_bytes / 4) >> 20 << 20);
  return exit_fine;
}

}  // namespace
}  // namespace toy::bench

int main(int argc, char** argv) {
  return toy::exit_status_of("exercise_bench",
                             [&] { return toy::bench::run(argc > 1 ? std::stoi(argv[1]) : 0); });
}

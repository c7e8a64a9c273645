#include "race.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/statistics.hpp"
#include "measure/clock.hpp"
#include "solvers.hpp"

namespace toy::bench {
namespace {

constexpr int rounds = 21;
constexpr int preparations = 11;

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

}  // namespace

std::map<std::string, Times> race(const Problem& problem, const std::vector<std::string>& names,
                                  const DeviceFacts& device) {
  std::vector<Runner> runners;
  for (const Solver& solver : solvers()) {
    if (solver.solution.exercise == problem.exercise && solver.solution.type == problem.type &&
        std::count(names.begin(), names.end(), solver.name) > 0)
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

}  // namespace toy::bench

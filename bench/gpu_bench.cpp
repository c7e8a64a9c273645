// Measures solutions/tuned.cu beside CUB, a device copy and the starter, in one run. Every entry's
// results are compared with the CPU reference, on a sample, before it is timed.

#include <cmath>
#include <cstring>
#include <map>
#include <set>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/statistics.hpp"
#include "common/text.hpp"
#include "device/device.hpp"
#include "entries.hpp"
#include "matrix/read.hpp"
#include "measure/ceilings.hpp"
#include "measure/clock.hpp"
#include "reference/reference.hpp"

namespace toy::bench {
namespace {

// A matrix as one type, and the buffers for it.
class Arena {
 public:
  Arena(const std::string& input, Type type, const DeviceFacts& device)
      : matrix_(load_matrix(input)),
        type_(type),
        bytes_(matrix_.nonzeros() * bytes_per_value(type)),
        input_(bytes_),
        output_(bytes_),
        original_(bytes_),
        values_(bytes_),
        cache_(device) {
    with_type(type, [&](auto zero) {
      auto* typed = reinterpret_cast<decltype(zero)*>(input_.get());
      for (Index k = 0; k < count(); ++k)
        typed[k] = static_cast<decltype(zero)>(convert(matrix_.values()[k], type));
    });
    CUDA_CHECK(cudaMemcpy(original_, input_, bytes_, cudaMemcpyHostToDevice));
  }

  Index count() const { return matrix_.nonzeros(); }

  Steps prepare(const Entry& entry, int operations) const {
    return entry.toy.prepare({matrix_.columns(), matrix_.columns() - column_lengths(matrix_).empty,
                              count(), matrix_.column_start(), operations, 0, values_, input_,
                              output_});
  }

  double lap_ms(const std::function<void()>& step) const {
    CUDA_CHECK(cudaMemcpy(values_, original_, bytes_, cudaMemcpyDeviceToDevice));
    cache_.flush();
    return time_on_device(step).total_ms;
  }

  // The copies of a complete step, as two that need not wait for anything.
  void copy_both_ways() const {
    CUDA_CHECK(cudaMemcpyAsync(values_, input_, bytes_, cudaMemcpyHostToDevice, inward_));
    CUDA_CHECK(cudaMemcpyAsync(output_, original_, bytes_, cudaMemcpyDeviceToHost, outward_));
  }

  // After launch() the results are on the device, and after complete() on the host.
  void require_right(const Entry& entry, int operations, bool on_host) const {
    constexpr Index places = 64;
    for (Index place = 0; place <= places; ++place) {
      const Index k = (count() - 1) * place / places;
      const double found = with_type(type_, [&](auto value) {
        const char* results = on_host ? output_.get() : values_.get();
        CUDA_CHECK(cudaMemcpy(&value, results + k * sizeof value, sizeof value, cudaMemcpyDefault));
        return static_cast<double>(value);
      });
      if (found !=
          expected_result(matrix_.values()[k], {type_, entry.toy.settings.op, operations})) {
        throw Error(exit_check_failed, entry.name + " gave a wrong result");
      }
    }
  }

 private:
  Matrix matrix_;
  Type type_;
  Index bytes_;
  PinnedArray<char> input_;
  PinnedArray<char> output_;
  DeviceArray<char> original_;
  DeviceArray<char> values_;
  CacheFlusher cache_;
  Stream inward_;
  Stream outward_;
};

// The median time of each name's fastest entry. The entries take turns, so that drift hits all.
std::map<std::string, double> race(const Arena& arena, const Arithmetic& arithmetic,
                                   int most_rounds = 9) {
  struct Runner {
    const Entry& entry;
    Steps steps;
    std::vector<double> samples_ms;
  };
  std::vector<Runner> runners;
  double round_ms = 0;
  for (const Entry& entry : entries()) {
    if (entry.toy.type != arithmetic.type || entry.toy.settings.op != arithmetic.op) continue;
    runners.push_back({entry, arena.prepare(entry, arithmetic.operations), {}});
    round_ms += arena.lap_ms(runners.back().steps.launch);
    arena.require_right(entry, arithmetic.operations, false);
  }
  for (int round = 0; round < (round_ms > 100 ? 3 : most_rounds); ++round) {
    for (Runner& runner : runners) runner.samples_ms.push_back(arena.lap_ms(runner.steps.launch));
  }
  std::map<std::string, double> best_ms;
  for (const Runner& runner : runners) {
    double& best = best_ms.emplace(runner.entry.name, HUGE_VAL).first->second;
    best = std::min(best, median(runner.samples_ms));
  }
  return best_ms;
}

std::string recipe_of(Index bytes, Type type) {
  return format("uniform:columns=256,nonzeros={}", bytes / bytes_per_value(type));
}

const Entry& tuned_entry(Type type, Op op) {
  return *std::find_if(entries().begin(), entries().end(), [&](const Entry& entry) {
    return entry.name == "tuned" && entry.toy.type == type && entry.toy.settings.op == op;
  });
}

// At the ridge, the operations take as long as the copy, and the roof is hardest to reach. This
// tries every count from half of it to twice it, and returns the one that is furthest below.
int hardest_count(const Arena& arena, const Entry& tuned, double ridge) {
  int hardest = 0;
  double most_ms = 0;  // for each copy's time that the roof allows
  for (int operations = static_cast<int>(ridge / 2); operations <= 2 * ridge; ++operations) {
    const Steps steps = arena.prepare(tuned, operations);
    std::vector<double> samples_ms(3);
    for (double& sample_ms : samples_ms) sample_ms = arena.lap_ms(steps.launch);
    const double ms = median(samples_ms) / std::max(1.0, operations / ridge);
    if (ms > most_ms) {
      most_ms = ms;
      hardest = operations;
    }
  }
  return hardest;
}

void race_kernels(const DeviceFacts& device, Index bytes) {
  const double copy_gbs = measure_memory_gbs(device, bytes);
  print("\nKernels on {} ({:.0f} times L2). A device copy moves {} GB/s.\n", format_bytes(bytes),
        1.0 * bytes / device.l2_bytes, three_digits(copy_gbs));
  print("{:<18}{:>10}{:>8}{:>8}{:>9}{:>8}{:>11}\n", "", "tuned ms", "GB/s", "Top/s", "of roof",
        "x CUB", "x starter");
  double log_sum = 0;
  double least_against_cub = HUGE_VAL;
  double least_of_roof = HUGE_VAL;
  double most_of_issue = 0;
  int points = 0;
  for (const Type type : all_types) {
    const Arena arena(recipe_of(bytes, type), type, device);
    for (const Op op : all_ops) {
      const double peak = measure_operation_rate(device, type, op);
      const double ridge = peak * 2e-9 * bytes_per_value(type) / copy_gbs;
      const int at_ridge = static_cast<int>(std::lround(ridge));
      const int hardest = hardest_count(arena, tuned_entry(type, op), ridge);
      for (const int operations : std::set{1, 4, 16, 64, 256, 1024, at_ridge, hardest}) {
        auto ms = race(arena, {type, op, operations});
        const double rate = 1e3 * arena.count() * operations / ms["tuned"];
        const double gbs = 2e-6 * bytes / ms["tuned"];
        const double of_roof = std::max(gbs / copy_gbs, rate / peak);
        const double against_cub = ms.count("cub") > 0 ? ms["cub"] / ms["tuned"] : NAN;
        print("{:<7}{} x{:<6}{:10.3f}{:8.0f}{:8.2f}{:9.3f}{:8.3f}{:11.2f}{}{}\n", name_of(type),
              name_of(op), operations, ms["tuned"], gbs, rate / 1e12, of_roof, against_cub,
              ms["starter"] / ms["tuned"], operations == at_ridge ? "  ridge" : "",
              operations == hardest ? "  hardest" : "");
        log_sum += std::log(against_cub);
        least_against_cub = std::min(least_against_cub, against_cub);
        if (op != Op::div) least_of_roof = std::min(least_of_roof, of_roof);
        most_of_issue = std::max(most_of_issue, rate / device.most_instructions_per_s());
        ++points;
      }
    }
  }
  if (std::isnan(log_sum)) {
    print("This toolkit's CUB has no DeviceTransform.\n");
  } else {
    print("Against CUB: at least {:.3f}, geometric mean {:.3f} over {} points\n", least_against_cub,
          std::exp(log_sum / points), points);
  }
  print("add, mul and fma: at least {:.3f} of the roof\n", least_of_roof);
  print("Highest rate: {:.3f} of the {:.1f} T instructions/s that the chip can issue\n",
        most_of_issue, device.most_instructions_per_s() / 1e12);
}

void race_complete(const DeviceFacts& device) {
  constexpr Index bytes = 256 << 20;
  const Arena arena(recipe_of(bytes, Type::float32), Type::float32, device);
  const Entry& tuned = tuned_entry(Type::float32, Op::add);
  print("\nFrom host to host, float add on 256 MiB, in ms\n{:<8}{:>10}{:>18}{:>10}{:>16}\n", "",
        "kernels", "copies both ways", "complete", "x the larger");
  for (const int operations : {4, 1024, 2048, 2560, 4096, 16384}) {
    std::vector<double> copies_ms;
    const Steps steps = arena.prepare(tuned, operations);
    std::vector<double> kernels_ms;
    std::vector<double> complete_ms;
    for (int round = 0; round < 21; ++round) {
      copies_ms.push_back(arena.lap_ms([&] { arena.copy_both_ways(); }));
      kernels_ms.push_back(arena.lap_ms(steps.launch));
      complete_ms.push_back(arena.lap_ms(steps.complete));
    }
    arena.require_right(tuned, operations, true);
    print("x{:<7}{:10.2f}{:18.2f}{:10.2f}{:16.3f}\n", operations, median(kernels_ms),
          median(copies_ms), median(complete_ms),
          median(complete_ms) / std::max(median(kernels_ms), median(copies_ms)));
  }
}

int run(int device_number) {
  const DeviceFacts device = open_device(device_number);
  print("{}\n", describe(device));
  race_kernels(device, std::min<Index>(1 << 30, device.free_memory_bytes / 4) >> 20 << 20);
  race_complete(device);
  auto ms = race(Arena("sparsematrices/samplematrix.rua", Type::float64, device),
                 {Type::float64, Op::add, 4}, 51);
  print("\nThe sample matrix, double add x4: starter {}, tuned {}: 1/{:.0f}\n",
        format_ms(ms["starter"]), format_ms(ms["tuned"]), ms["starter"] / ms["tuned"]);
  return exit_fine;
}

}  // namespace
}  // namespace toy::bench

int main(int argc, char** argv) {
  return toy::exit_status_of("gpu_bench",
                             [&] { return toy::bench::run(argc > 1 ? std::stoi(argv[1]) : 0); });
}

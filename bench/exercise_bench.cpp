// Measures the solutions of the exercises beside NVIDIA's libraries and a device copy, in one run.

#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/text.hpp"
#include "device/device.hpp"
#include "matrix/read.hpp"
#include "race.hpp"

namespace toy::bench {
namespace {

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

// Our speeds over a peer's.
class Ratios {
 public:
  double add(const Times& ours, const Times& peer) {
    return all_.emplace_back(peer.launch_ms / ours.launch_ms);
  }

  void print_against(const char* peer) const {
    double log_sum = 0;
    for (const double ratio : all_) log_sum += std::log(ratio);
    if (std::isnan(log_sum)) return print("This toolkit has no {}.\n", peer);
    print("Against {}: at least {:.3f}, geometric mean {:.3f}\n", peer,
          *std::min_element(all_.begin(), all_.end()), std::exp(log_sum / all_.size()));
  }

 private:
  std::vector<double> all_;
};

void race_spmv(const DeviceFacts& device) {
  const std::string tuned = "solutions/spmv-tuned";
  print("\nsolutions/spmv-tuned.cu. Times are in ms, and prepare's in its own products.\n");
  print("{:<23}{:>6}{:>8}{:>10}{:>8}{:>12}{:>8}{:>15}{:>10}\n", "", "x L2", "ours", "cuSPARSE",
        "copy", "x cuSPARSE", "x copy", "prepare: ours", "cuSPARSE");
  Ratios ratios;
  for (const auto& [name, recipe] : patterns) {
    const Matrix matrix = load_matrix(recipe);
    for (const Type type : {Type::float32, Type::float64}) {
      const Problem problem = spmv_problem(type, matrix);
      auto times = race(problem, {tuned, "cuSPARSE"}, device);
      const Times ours = times[tuned];
      const Times theirs = times["cuSPARSE"];
      const double copy_ms = times["copy"].launch_ms;
      const double ratio = ratios.add(ours, theirs);
      print("{:<16}{:<7}{:6.1f}{:8.3f}{:10.3f}{:8.3f}{:12.3f}{:8.2f}{:15.1f}{:10.2f}\n", name,
            name_of(type), 1.0 * problem.bytes_moved / device.l2_bytes, ours.launch_ms,
            theirs.launch_ms, copy_ms, ratio, copy_ms / ours.launch_ms,
            ours.prepare_ms / ours.launch_ms, theirs.prepare_ms / theirs.launch_ms);
    }
  }
  ratios.print_against("cuSPARSE");
}

void race_reduce(const DeviceFacts& device, Index bytes) {
  print("\nsolutions/reduce.cu on {}. Times are in ms.\n", format_bytes(bytes));
  print("{:<7}{:>8}{:>8}{:>8}{:>8}{:>8}\n", "", "ours", "CUB", "copy", "x CUB", "x copy");
  for (const Type type : {Type::float32, Type::float64}) {
    const Problem problem = reduce_problem(type, static_cast<int>(bytes / bytes_per_value(type)));
    auto times = race(problem, {"solutions/reduce", "CUB"}, device);
    const double ours_ms = times["solutions/reduce"].launch_ms;
    const double cub_ms = times["CUB"].launch_ms;
    const double copy_ms = times["copy"].launch_ms;
    print("{:<7}{:8.3f}{:8.3f}{:8.3f}{:8.3f}{:8.2f}\n", name_of(type), ours_ms, cub_ms, copy_ms,
          cub_ms / ours_ms, copy_ms / ours_ms);
  }
}

void race_compact(const DeviceFacts& device, Index most_bytes) {
  const std::string plain = "solutions/compact";
  const std::string tuned = "solutions/compact-tuned";
  print("\n{}.cu and compact.cu. Times are in ms.\n", tuned);
  print("{:<16}{:>6}{:>8}{:>8}{:>8}{:>8}{:>14}{:>14}\n", "", "kept", "tuned", "plain", "CUB",
        "copy", "tuned x CUB", "plain x CUB");
  Ratios ratios;
  for (const Index bytes : {most_bytes / 4, most_bytes}) {
    for (const Type type : {Type::float32, Type::float64}) {
      for (const int percent : {10, 50, 90}) {
        const int count = static_cast<int>(bytes / bytes_per_value(type));
        auto times = race(compact_problem(type, count, percent), {plain, tuned, "CUB"}, device);
        print("{:<9}{:<7}{:4} %{:8.3f}{:8.3f}{:8.3f}{:8.3f}{:14.3f}{:14.3f}\n", format_bytes(bytes),
              name_of(type), percent, times[tuned].launch_ms, times[plain].launch_ms,
              times["CUB"].launch_ms, times["copy"].launch_ms,
              ratios.add(times[tuned], times["CUB"]),
              times["CUB"].launch_ms / times[plain].launch_ms);
      }
    }
  }
  ratios.print_against("CUB");
}

// Each file beside a peer. A library's call is slower after the host has waited for a slow file. So
// each file has a race of its own, and the peer's best time counts.
void race_ladder(const Problem& problem, const std::vector<std::string>& files, const char* peer,
                 const DeviceFacts& device) {
  std::vector<std::pair<std::string, double>> rows;
  double peer_ms = NAN;
  for (const std::string& file : files) {
    auto times = race(problem, {file, peer}, device);
    rows.emplace_back(file, times[file].launch_ms);
    peer_ms = std::fmin(peer_ms, times[peer].launch_ms);
  }
  rows.emplace_back(peer, peer_ms);
  print("{:<36}{:>9}{:>10}\n", "", "ms", format("x {}", peer));
  for (const auto& [name, ms] : rows) print("{:<36}{:9.3f}{:10.3f}\n", name, ms, peer_ms / ms);
}

void race_blur(const DeviceFacts& device) {
  const std::string tuned = "solutions/blur-tuned";
  print("\n{}.cu, with a float for each value. Times are in ms.\n", tuned);
  print("{:<20}{:>6}{:>8}{:>8}{:>8}\n", "", "x L2", "ours", "copy", "x copy");
  Ratios ratios;
  for (const auto& [width, height, channels] :
       {std::array{4032, 3024, 3}, {7680, 4320, 4}, {8191, 6001, 1}, {16384, 16384, 1}}) {
    const Problem problem = blur_problem(width, height, channels);
    auto times = race(problem, {tuned}, device);
    print("{:<20}{:6.1f}{:8.3f}{:8.3f}{:8.3f}\n", format("{} x {} x {}", width, height, channels),
          1.0 * problem.bytes_moved / device.l2_bytes, times[tuned].launch_ms,
          times["copy"].launch_ms, ratios.add(times[tuned], times["copy"]));
  }
  ratios.print_against("a copy");

  print("\nThe steps of blur, on 4032 x 3024 x 3.\n");
  race_ladder(blur_problem(4032, 3024, 3),
              {"exercises/blur", "solutions/steps/blur-grid", "solutions/steps/blur-constant",
               "solutions/blur", tuned},
              "copy", device);
}

void race_matmul(const DeviceFacts& device) {
  const std::string tuned = "solutions/matmul-tuned";
  print("\n{}.cu, on squares of floats. Times are in ms.\n", tuned);
  print("{:>6}{:>9}{:>9}{:>10}{:>15}\n", "side", "ours", "cuBLAS", "x cuBLAS", "our TFLOP/s");
  Ratios ratios;
  // One more than a multiple of 128 is hardest for our tiles.
  for (const int side :
       {2048, 2049, 2177, 2433, 2560, 2817, 3000, 3072, 3457, 4096, 5001, 6144, 7000, 8191, 8192}) {
    auto times = race(matmul_problem(side, side, side), {tuned, "cuBLAS"}, device);
    print("{:6}{:9.3f}{:9.3f}{:10.3f}{:15.1f}\n", side, times[tuned].launch_ms,
          times["cuBLAS"].launch_ms, ratios.add(times[tuned], times["cuBLAS"]),
          2e-9 * side * side * side / times[tuned].launch_ms);
  }
  ratios.print_against("cuBLAS");

  // The second size is the rubric's timed case.
  for (const auto& [rows, inner, columns] : {std::array{2048, 2048, 2048}, {1920, 128, 1024}}) {
    print("\nThe ladder of matmul, on {0} x {1} by {1} x {2}.\n", rows, inner, columns);
    race_ladder(matmul_problem(rows, inner, columns),
                {"exercises/matmul", "solutions/steps/matmul-coalesced",
                 "solutions/steps/matmul-tiles", "solutions/steps/matmul-registers",
                 "solutions/matmul", tuned, "solutions/steps/matmul-tensor"},
                "cuBLAS", device);
  }
}

// `only` is an exercise, or empty for all.
int run(int device_number, const std::string& only) {
  const DeviceFacts device = open_device(device_number);
  print("{}\n", describe(device));
  const Index bytes = std::min<Index>(1 << 30, device.free_memory_bytes / 8) >> 20 << 20;
  const std::pair<const char*, std::function<void()>> races[] = {
      {"spmv", [&] { race_spmv(device); }},
      {"reduce", [&] { race_reduce(device, bytes); }},
      {"compact", [&] { race_compact(device, bytes); }},
      {"blur", [&] { race_blur(device); }},
      {"matmul", [&] { race_matmul(device); }}};
  int ran = 0;
  for (const auto& [exercise, start] : races) {
    if (!only.empty() && only != exercise) continue;
    start();
    ++ran;
  }
  if (ran == 0) throw InputError("there is no benchmark of " + only);
  return exit_fine;
}

}  // namespace
}  // namespace toy::bench

int main(int argc, char** argv) {
  return toy::exit_status_of("exercise_bench", [&] {
    return toy::bench::run(argc > 1 ? std::stoi(argv[1]) : 0, argc > 2 ? argv[2] : "");
  });
}

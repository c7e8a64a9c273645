#include "gpu/demo.hpp"

#include <cmath>
#include <mutex>
#include <utility>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/random.hpp"
#include "common/statistics.hpp"
#include "common/stopwatch.hpp"
#include "common/text.hpp"
#include "device/errors.hpp"
#include "matrix/numbers.hpp"

#ifdef MYTOY_EMULATOR
#include "profile/profile.hpp"
#endif

namespace toy {
namespace {

// Without a GPU, a row shows what the warps have done since the row before.
#ifdef MYTOY_EMULATOR
[[maybe_unused]] const bool is_counting = (emulator::start_profile(), true);

const char* headings_of(Demo::Counts counts) {
  if (counts == Demo::Counts::memory)
    return "   loads  sectors/load  sectors/store  wavefronts/request";
  if (counts == Demo::Counts::atomics)
    return "  global atomics  most on one  shared atomics  most on one";
  return "  requests   sectors  bytes used     steps  active lanes";
}

std::string cost_of_request(const Traffic& traffic) {
  return traffic.requests == 0 ? "-" : format("{:.1f}", per_request(traffic));
}

std::string counts_of_row(Demo::Counts counts) {
  static Tally before;
  Tally own = emulator::tally_so_far();
  const Tally earlier = std::exchange(before, own);
  for_each_count([](const emulator::CountName&, Count& count, Count old) { count -= old; }, own,
                 earlier);
  const emulator::Crowds crowds = emulator::take_crowds();
  if (own.steps == 0) return "";
  if (counts == Demo::Counts::memory) {
    return format("{:>8}{:>14}{:>15}{:>20}", with_commas(own[Act::global_load].requests),
                  cost_of_request(own[Act::global_load]), cost_of_request(own[Act::global_store]),
                  cost_of_request(shared_traffic(own)));
  }
  if (counts == Demo::Counts::atomics) {
    return format(
        "{:>16}{:>13}{:>16}{:>13}", with_commas(own.atomic_operations - own.atomics_on_shared),
        with_commas(crowds.global), with_commas(own.atomics_on_shared), with_commas(crowds.shared));
  }
  const Traffic global = global_traffic(own);
  return format("{:>10}{:>10}{:>12}{:>10}{:>14.1f}", with_commas(global.requests),
                with_commas(global.transfers), format_percent(used_share(global)),
                with_commas(own.steps), mean_active_lanes(own));
}
#else
const char* headings_of(Demo::Counts /*counts*/) { return ""; }
std::string counts_of_row(Demo::Counts /*counts*/) { return ""; }
#endif

template <typename Value>
double largest_error(Value* results, Index count, const std::function<Value(Index)>& expected) {
  std::vector<Value> found(count);
  CUDA_CHECK(cudaMemcpy(found.data(), results, count * sizeof(Value), cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaMemset(results, 0xFF, count * sizeof(Value)));
  double largest = 0;
  std::mutex lock;
  parallel_for(count, 1 << 14, [&](Index begin, Index end) {
    double own = 0;
    for (Index i = begin; i < end; ++i) {
      const double error = std::abs(static_cast<double>(found[i]) - expected(i));
      own = std::isnan(error) ? HUGE_VAL : std::max(own, error);
    }
    const std::lock_guard guard(lock);
    largest = std::max(largest, own);
  });
  return largest;
}

}  // namespace

double Measurement::median_ms() const { return median(samples_ms); }

Demo::Demo(DeviceFacts device, double context_ms, bool show_samples)
    : device_(std::move(device)),
      context_ms_(context_ms),
      show_samples_(show_samples),
      cache_(device_) {}

int Demo::run(int argc, char** argv, const std::function<void(Demo&)>& body) {
  return exit_status_of(argv[0], [&] {
    int number = 0;
    bool show_samples = false;
    for (const std::string_view word : std::vector<std::string_view>(argv + 1, argv + argc)) {
      const Index given = parse_integer(word).value_or(-1);
      if (word == "--samples") {
        show_samples = true;
      } else if (given >= 0 && given <= 9999) {
        number = static_cast<int>(given);
      } else {
        throw InputError("the arguments are [DEVICE] [--samples]");
      }
    }
    const Stopwatch watch;
    DeviceFacts device = open_device(number);
    Demo demo(std::move(device), watch.elapsed_ms(), show_samples);
    print("device    {}\n", describe(demo.device_));
    collect_faults(true);
    body(demo);
    if (const std::string faults = take_faults(); !faults.empty())
      throw Error(exit_check_failed, faults);
    print("\ncheck     {}\n", demo.failed_ ? "FAIL" : "PASS: every result equals the CPU's");
    return demo.failed_ ? exit_check_failed : exit_fine;
  });
}

Index Demo::large_count() const {
  if (emulated) return 1 << 16;
  Index count = 1 << 24;
  while (count < device_.l2_bytes && 64 * count < device_.free_memory_bytes) count *= 2;
  return count;
}

Measurement Demo::measure(const std::function<void()>& work, Cache cache) const {
  time_on_device(work);
  Measurement measurement;
  for (int i = 0; i < 21 && !emulated; ++i) {
    if (cache == Cache::flushed) cache_.flush();
    measurement.samples_ms.push_back(time_on_device(work).total_ms);
  }
  return measurement;
}

void Demo::heading(const std::string& title, const std::string& rate, Counts counts) {
  counts_ = counts;
  print("\n{:<42}{:>10}", title, "max error");
  print("{}\n",
        emulated ? headings_of(counts) : format("{:>12}{:>8}{:>10}", "median", "spread", rate));
}

void Demo::row(const std::string& label, const Measurement& measurement, double amount,
               double max_error) {
  const bool right = max_error == 0;
  const std::vector<double>& samples = measurement.samples_ms;
  failed_ |= !right;
  print("  {:<40}{:>10.3g}", label, max_error);
  if (!right || emulated) {
    const std::string counts = counts_of_row(counts_);
    print("{}\n", right ? counts : "  WRONG");
    return;
  }
  print("{:>12}{:>8}{:>10}\n", format_ms(median(samples)),
        samples.size() < 3 ? "-" : format_percent(spread(samples)),
        three_digits(amount / median(samples) / 1e6));
  if (!show_samples_) return;
  print("    ms:");
  for (const double sample : samples) print(" {:.4f}", sample);
  print("\n");
}

std::vector<float> random_floats(Index count, int seed) {
  std::vector<float> values(count);
  for (Index i = 0; i < count; ++i)
    values[i] = 1 + static_cast<float>(random_at(seed, i) >> 41) * 0x1p-23F;
  return values;
}

template <typename Value>
DeviceArray<Value> to_device(const std::vector<Value>& values) {
  DeviceArray<Value> array(values.size());
  CUDA_CHECK(
      cudaMemcpy(array, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice));
  return array;
}
template DeviceArray<float> to_device(const std::vector<float>&);
template DeviceArray<int> to_device(const std::vector<int>&);

double max_error(float* results, Index count, const std::function<float(Index)>& expected) {
  return largest_error(results, count, expected);
}

double max_error(int* results, Index count, const std::function<int(Index)>& expected) {
  return largest_error(results, count, expected);
}

}  // namespace toy

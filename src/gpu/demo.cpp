#include "gpu/demo.hpp"

#include <cmath>
#include <mutex>
#include <utility>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/random.hpp"
#include "common/statistics.hpp"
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
  switch (counts) {
    case Demo::Counts::sectors:
      return "  requests    sectors  used %";
    case Demo::Counts::lanes:
      return "  instructions  lanes  sectors";
    case Demo::Counts::tiles:
      return "      loads  sectors/load  sectors/store  wavefronts/request";
    case Demo::Counts::atomics:
      return "  global atomics  most on one  shared atomics  most on one";
    default:
      return "";
  }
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
  if (counts == Demo::Counts::none) return "";
  if (counts == Demo::Counts::tiles) {
    return format("{:>11}{:>14}{:>15}{:>20}", with_commas(own[Act::global_load].requests),
                  cost_of_request(own[Act::global_load]), cost_of_request(own[Act::global_store]),
                  cost_of_request(shared_traffic(own)));
  }
  if (counts == Demo::Counts::atomics) {
    return format(
        "{:>16}{:>13}{:>16}{:>13}", with_commas(own.atomic_operations - own.atomics_on_shared),
        with_commas(crowds.global), with_commas(own.atomics_on_shared), with_commas(crowds.shared));
  }
  const Traffic global = global_traffic(own);
  if (counts == Demo::Counts::lanes) {
    return format("{:>14}{:>7.1f}{:>9}", with_commas(own.steps), mean_active_lanes(own),
                  with_commas(global.transfers));
  }
  return format("{:>10}{:>11}{:>8}", with_commas(global.requests), with_commas(global.transfers),
                three_digits(100 * used_share(global)));
}
#else
const char* headings_of(Demo::Counts /*counts*/) { return ""; }
std::string counts_of_row(Demo::Counts /*counts*/) { return ""; }
#endif

struct TimedEvent : Owner<cudaEvent_t, cudaEventDestroy> {
  TimedEvent() { CUDA_CHECK(cudaEventCreate(&handle_)); }
};

template <typename Value>
double largest_error(Value* results, Index count, const std::function<Value(Index)>& expected) {
  std::vector<Value> found(count);
  CUDA_CHECK(cudaMemcpy(found.data(), results, count * sizeof(Value), cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaMemset(results, 0xFF, count * sizeof(Value)));
  double largest = 0;
  const auto keep_larger = [](double& kept, double error) {
    if (std::isnan(error) || std::abs(error) > std::abs(kept)) kept = error;
  };
  std::mutex lock;
  parallel_for(count, 1 << 14, [&](Index begin, Index end) {
    double own = 0;
    for (Index i = begin; i < end; ++i)
      keep_larger(own, static_cast<double>(found[i]) - expected(i));
    const std::lock_guard guard(lock);
    keep_larger(largest, own);
  });
  return largest;
}

}  // namespace

Demo::Demo(const DeviceFacts& device, bool show_samples)
    : show_samples_(show_samples), cache_(device) {}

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
    const DeviceFacts device = open_device(number);
    Demo demo(device, show_samples);
    print("device    {}\n", describe(device));
    collect_faults(true);
    body(demo);
    if (const std::string faults = take_faults(); !faults.empty())
      throw Error(exit_check_failed, faults);
    print("\ncheck     {}\n", demo.failed_ ? "FAIL" : "PASS: every result equals the CPU's");
    return demo.failed_ ? exit_check_failed : exit_fine;
  });
}

Measurement Demo::measure_once(const std::function<void()>& work) {
  if (!emulated) return {{time_on_device(work).total_ms}};
  const TimedEvent start;
  const TimedEvent end;
  time_on_device([&] {
    CUDA_CHECK(cudaEventRecord(start));
    work();
    CUDA_CHECK(cudaEventRecord(end));
  });
  float estimate_ms = 0;
  CUDA_CHECK(cudaEventElapsedTime(&estimate_ms, start, end));
  return {{estimate_ms}};
}

Measurement Demo::measure(const std::function<void()>& work, Cache cache) const {
  Measurement first = measure_once(work);
  if (emulated) return first;
  Measurement measurement;
  for (int i = 0; i < 21; ++i) {
    if (cache == Cache::flushed) cache_.flush();
    measurement.samples_ms.push_back(time_on_device(work).total_ms);
  }
  return measurement;
}

void Demo::heading(const std::string& title, const std::string& rate, Counts counts) {
  counts_ = counts;
  heading_ = emulated ? format("\n{:<28}{:>12}{:>14}{}\n", title, "estimate", "est. " + rate,
                               headings_of(counts))
                      : format("\n{:<28}{:>12}{:>8}{:>10}\n", title, "median", "spread", rate);
}

void Demo::check(const std::string& label, double max_error) {
  counts_of_row(counts_);  // so that the next row has only its own counts
  if (max_error == 0) return;
  failed_ = true;
  print("{}  {:<26}  WRONG: a result is {}\n", std::exchange(heading_, ""), label,
        std::isnan(max_error)
            ? "not a number"
            : format("{:g} too {}", std::abs(max_error), max_error < 0 ? "low" : "high"));
}

void Demo::row(const std::string& label, const Measurement& measurement, double amount,
               double max_error) {
  if (max_error != 0) return check(label, max_error);
  const std::vector<double>& samples = measurement.samples_ms;
  const std::string rate = three_digits(amount / median(samples) / 1e6);
  print("{}  {:<26}{:>9} µs", std::exchange(heading_, ""), label,
        three_digits(1000 * median(samples)));
  if (emulated) return print("{:>14}{}\n", rate, counts_of_row(counts_));
  print("{:>8}{:>10}\n", samples.size() < 3 ? "-" : format_percent(spread(samples)), rate);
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

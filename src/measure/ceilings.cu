#include <cstring>

#include "device/operations.cuh"
#include "measure/ceilings.hpp"
#include "measure/clock.hpp"

#ifdef MYTOY_EMULATOR
#include "emulator/runtime/control.hpp"
#include "emulator/tools/timing/timer.hpp"
#endif

namespace toy {
namespace {

// A division is many instructions, and too long a loop outgrows the instruction cache.
template <Op op>
constexpr int chains_for = op == Op::div ? 4 : 8;
template <Op op>
constexpr int steps_for = op == Op::div ? 16 : 32;
constexpr int block_size = 256;

// Independent chains keep the pipelines full. The results are stored only under a condition that
// never holds, which the compiler cannot know.
template <typename T, Op op>
__global__ void spin(T* never_written, T seed, T factor, int rounds) {
  constexpr int chains = chains_for<op>;
  T x[chains];
  T v[chains];
  for (int c = 0; c < chains; ++c) v[c] = x[c] = seed + static_cast<T>(threadIdx.x * chains + c);
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int step = 0; step < steps_for<op>; ++step) {
      for (int c = 0; c < chains; ++c) v[c] = apply<op>(v[c], x[c], factor);
    }
  }
  if (never_written == nullptr) return;
  for (int c = 0; c < chains; ++c) never_written[c] = v[c];
}

__global__ void do_nothing() {}

template <typename T, Op op>
double operation_rate([[maybe_unused]] const DeviceFacts& device) {
#ifdef MYTOY_EMULATOR
  const auto blocks = static_cast<int>(emulator::estimated_card().multiprocessors);
#else
  const int blocks = 4 * device.multiprocessors * (device.threads_per_multiprocessor / block_size);
#endif
  int rounds = 1;
  const auto work = [&] {
    spin<T, op><<<blocks, block_size>>>(static_cast<T*>(nullptr), T(1000), factor_for<T>, rounds);
  };
  const double operations_in_round = 1.0 * blocks * block_size * chains_for<op> * steps_for<op>;
#ifdef MYTOY_EMULATOR
  rounds = 16;
  emulator::sample_blocks(0);  // All blocks are alike, so two will do.
  emulator::start_estimate();
  time_on_device(work);
  return operations_in_round * rounds /
         emulator::finish_estimate().value().kernels[0].alone_us[emulator::Limit::issue] * 1e6;
#else
  while (rounds < 4096 && median_ms(1, work) < 1.5) rounds *= 2;
  return operations_in_round * rounds / (median_ms(3, work) / 1e3);
#endif
}

}  // namespace

double measure_operation_rate(const DeviceFacts& device, Type type, Op op) {
  return with_type(type, [&](auto zero) {
    using T = decltype(zero);
    if (op == Op::add) return operation_rate<T, Op::add>(device);
    if (op == Op::mul) return operation_rate<T, Op::mul>(device);
    if (op == Op::div) return operation_rate<T, Op::div>(device);
    return operation_rate<T, Op::fma>(device);
  });
}

double measure_memory_gbs(const DeviceFacts& device, Index bytes) {
  const DeviceArray<char> from(bytes);
  const DeviceArray<char> to(bytes);
  const CacheFlusher cache(device);
  CUDA_CHECK(cudaMemset(from, 0x5A, bytes));
  const auto copy = [&] { CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice)); };
  return 2.0 * bytes / median_ms(15, copy, [&] { cache.flush(); }) / 1e6;
}

TransferRates measure_transfers(Index bytes) {
  const PinnedArray<char> host(2 * bytes);
  const DeviceArray<char> device(2 * bytes);
  std::memset(host, 0x5A, 2 * bytes);
  CUDA_CHECK(cudaMemset(device, 0x5A, 2 * bytes));
  const Stream inward;
  const Stream outward;
  const auto in = [&] {
    CUDA_CHECK(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, inward));
  };
  const auto out = [&] {
    CUDA_CHECK(
        cudaMemcpyAsync(host + bytes, device + bytes, bytes, cudaMemcpyDeviceToHost, outward));
  };
  const auto both = [&] {
    in();
    out();
  };
  return {bytes / median_ms(5, in) / 1e6, bytes / median_ms(5, out) / 1e6,
          bytes / median_ms(5, both) / 1e6};
}

double measure_launch_ms() {
  constexpr int launches = 200;
  const Stream stream;
  const auto work = [&] {
    for (int i = 0; i < launches; ++i) do_nothing<<<1, 32, 0, stream>>>();
  };
  return median_ms(5, work) / launches;
}

double measure_latency_ms() {
  return median_ms(21, [] { do_nothing<<<1, 32>>>(); });
}

}  // namespace toy

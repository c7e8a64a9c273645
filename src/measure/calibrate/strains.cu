#include <vector>

#include "measure/calibrate/strains.hpp"
#include "measure/clock.hpp"

namespace toy {
namespace {

constexpr int steps = 256;
constexpr int words_in_line = 32;

__global__ void spin_for(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

// Each block times `steps` loads, of which each needs the one before.
__global__ void chase(const int* next, int lines, int warm_ups, float* cycles) {
  int at = static_cast<int>(blockIdx.x * steps % lines * words_in_line);
  for (int k = 0; k < warm_ups; ++k) at = next[at];
  const long long start = clock64();
  for (int k = 0; k < steps; ++k) at = next[at];
  if (at >= 0) atomicAdd(cycles, static_cast<float>(clock64() - start) / steps / gridDim.x);
}

__global__ void add_doubles(double value, float* cycles) {
  const double addend = value;
  const long long start = clock64();
#pragma unroll
  for (int k = 0; k < 4 * steps; ++k) value += addend;
  if (value >= 0) *cycles = static_cast<float>(clock64() - start) / (4 * steps);
}

// `together` neighbouring lanes read neighbouring values, past L1.
template <int together>
__global__ void gather(const float* table, unsigned count, float* never_written) {
  const unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) / together * 2654435761U;
  float sum = 0;
#pragma unroll 8
  for (unsigned k = 0; k < steps; ++k)
    sum +=
        __ldcg(&table[(first * (2 * k + 1) >> 7) * together + threadIdx.x % together & count - 1]);
  if (sum < 0) *never_written = sum;
}

__global__ void add_to(float* total) { atomicAdd(total, 1); }
__global__ void end_at_once() {}

double fetched(const DeviceArray<float>& number) {
  float value = 0;
  CUDA_CHECK(cudaMemcpy(&value, number, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

// The largest power of 2 that is at most a quarter of L2, in values of 4 bytes.
int words_within_l2(const DeviceFacts& device) {
  int words = 1;
  while (words * Index{32} <= device.l2_bytes) words *= 2;
  return words;
}

template <int together>
double requests_per_ns(const DeviceFacts& device) {
  const int count = words_within_l2(device);
  const DeviceArray<float> table(count);
  CUDA_CHECK(cudaMemset(table, 0, count * sizeof(float)));
  const int blocks = 64 * device.multiprocessors;
  const double ms = median_ms(5, [&] { gather<together><<<blocks, 256>>>(table, count, table); });
  return 256.0 / together * blocks * steps / ms / 1e6;
}

}  // namespace

double measure_clock_ghz() {
  constexpr long long cycles = 20'000'000;
  return cycles / median_ms(5, [] { spin_for<<<1, 1>>>(cycles); }) / 1e6;
}

LoadCycles measure_load_cycles(const DeviceFacts& device) {
  const CacheFlusher cache(device);
  const DeviceArray<float> cycles(1);
  const int blocks =
      std::min(device.multiprocessors, words_within_l2(device) / words_in_line / steps);
  const auto run = [&](int lines, int warm_ups, int launches) {
    std::vector<int> next(static_cast<std::size_t>(lines) * words_in_line);
    for (int at = 0; at < lines * words_in_line; ++at)
      next[at] = (at + words_in_line) % (lines * words_in_line);
    const DeviceArray<int> on_device(static_cast<Index>(next.size()));
    CUDA_CHECK(
        cudaMemcpy(on_device, next.data(), next.size() * sizeof(int), cudaMemcpyHostToDevice));
    cache.flush();
    for (int i = 0; i < launches; ++i) {
      CUDA_CHECK(cudaMemset(cycles, 0, sizeof(float)));
      chase<<<blocks, 1>>>(on_device, lines, warm_ups, cycles);
    }
    return fetched(cycles);
  };
  // A launch empties L1 and leaves L2 as it is.
  return {run(16, 16, 2), run(blocks * steps, 0, 2), run(blocks * steps, 0, 1)};
}

double measure_double_cycles() {
  const DeviceArray<float> cycles(1);
  for (int i = 0; i < 2; ++i) add_doubles<<<1, 32>>>(1, cycles);
  return fetched(cycles);
}

double measure_l2_gbs(const DeviceFacts& device) { return 128 * requests_per_ns<32>(device); }
double measure_l2_request_ns(const DeviceFacts& device) { return 1 / requests_per_ns<1>(device); }

double measure_block_ns() {
  constexpr int blocks = 1 << 22;
  return median_ms(5, [] { end_at_once<<<blocks, 32>>>(); }) * 1e6 / blocks;
}

double measure_atomic_ns() {
  constexpr int blocks = 1 << 13;
  const DeviceArray<float> total(1);
  CUDA_CHECK(cudaMemset(total, 0, sizeof(float)));
  return median_ms(5, [&] { add_to<<<blocks, 256>>>(total); }) * 1e6 / blocks / 256;
}

double measure_graph_node_us() {
  constexpr int kernels = 500;
  const Stream stream;
  CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < kernels; ++i) end_at_once<<<1, 32, 0, stream>>>();
  const Graph graph = end_capture(stream);
  return median_ms(9, [&] { CUDA_CHECK(cudaGraphLaunch(graph, stream)); }) * 1e3 / kernels;
}

double measure_pageable_gbs() {
  constexpr Index bytes = 64 << 20;
  std::vector<char> host(bytes);
  const DeviceArray<char> device(bytes);
  const auto there_and_back = [&] {
    CUDA_CHECK(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(host.data(), device, bytes, cudaMemcpyDeviceToHost));
  };
  return 2.0 * bytes / median_ms(5, there_and_back) / 1e6;
}

}  // namespace toy

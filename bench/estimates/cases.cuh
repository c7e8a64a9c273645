// What the sets of kernels share. docs/estimates.md says how their times are taken.
//
// A set prints "job,way" for each launch, and on the CPU back end its estimate in microseconds too.
// Two ways to do one job are a pair, whose order the estimates must get right. An argument runs
// only the jobs that start with it.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#ifdef MYTOY_EMULATOR
#include "emulator/tools/timing/timer.hpp"
#endif

inline std::string wanted_jobs;
inline std::vector<void*> arrays;

inline void require_success(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

// The same on every machine, and without a pattern.
__host__ __device__ inline unsigned scrambled(unsigned i) {
  i = (i ^ i >> 16) * 0x7FEB352DU + 1;
  i = (i ^ i >> 15) * 0x846CA68BU;
  return i ^ i >> 16;
}
// From 0 to 1.
__host__ __device__ inline float fraction(unsigned i) {
  return static_cast<float>(scrambled(i) >> 8) / (1 << 24);
}

// An array on the device, with value(i) at the index i. It lasts until the next call of
// free_arrays.
template <typename T, typename Value>
T* array_of(int count, const Value& value) {
  std::vector<T> values(count);
  for (int i = 0; i < count; ++i) values[i] = value(i);
  T* array = nullptr;
  require_success(cudaMalloc(&array, count * sizeof(T)));
  require_success(cudaMemcpy(array, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  arrays.push_back(array);
  return array;
}
template <typename T>
T* zeros(int count) {
  return array_of<T>(count, [](int) { return T{}; });
}
template <typename T = float>
T* fractions(int count) {
  return array_of<T>(count, fraction);
}

inline void free_arrays() {
  for (void* array : arrays) require_success(cudaFree(array));
  arrays.clear();
}

// As in time_of("transpose", "tiled", transpose_tiled, grid, block)(in, out, n).
template <typename... Parameters>
auto time_of(const std::string& job, const std::string& way, void (*kernel)(Parameters...),
             dim3 grid, dim3 block, int shared_bytes = 0) {
  return [=](Parameters... arguments) {
    if (job.rfind(wanted_jobs, 0) != 0) return;
#ifdef MYTOY_EMULATOR
    emulator::start_estimate();
#endif
    kernel<<<grid, block, shared_bytes>>>(arguments...);
    require_success(cudaGetLastError());
    require_success(cudaDeviceSynchronize());
    std::printf("%s,%s", job.c_str(), way.c_str());
#ifdef MYTOY_EMULATOR
    std::printf(",%.2f", emulator::finish_estimate()->kernels[0].microseconds);
#endif
    std::printf("\n");
  };
}

// Each set defines this.
void launch_all();

int main(int argc, char** argv) {  // NOLINT(misc-definitions-in-headers): a set is one file
  if (argc > 1) wanted_jobs = argv[1];
  launch_all();
}

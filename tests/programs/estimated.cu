// What the estimates must get right. The margins are wide: bench/estimates has the exact errors.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <chrono>
#include <functional>

#include "cases.cuh"

constexpr int count = 1 << 19;

double time_us(const std::function<void()>& work) {
  cudaEvent_t start = nullptr, stop = nullptr;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&stop));
  OK(cudaDeviceSynchronize());
  OK(cudaEventRecord(start));
  work();
  OK(cudaEventRecord(stop));
  OK(cudaEventSynchronize(stop));
  float ms = 0;
  OK(cudaEventElapsedTime(&ms, start, stop));
  return 1e3 * ms;
}

__device__ int own_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

template <typename T, bool divides>
__global__ void chain(T* values, T factor, int rounds) {
  T v = values[own_index()] + 1;
#pragma unroll 32
  for (int k = 0; k < rounds; ++k) v = divides ? v / factor : v * factor;
  values[own_index()] = v;
}

// An H100 took 0.24, 0.43 and 3.0 ms for these in handout 2.
RIGHT(latencies_of_arithmetic) {
  float* floats = zeros<float>(32);
  double* doubles = zeros<double>(32);
  const auto is_near = [](double us, double measured) {
    return us < 1.25 * measured && measured < 1.25 * us;
  };
  EXPECT(is_near(time_us([&] { chain<float, false><<<1, 32>>>(floats, 1, 100'000); }), 237));
  EXPECT(is_near(time_us([&] { chain<double, false><<<1, 32>>>(doubles, 1, 100'000); }), 427));
  EXPECT(is_near(time_us([&] { chain<float, true><<<1, 32>>>(floats, 1, 100'000); }), 3037));
}

RIGHT(one_block_more_than_the_sms_doubles_the_time) {
  float* values = zeros<float>(count);
  const auto with = [&](int blocks) {
    return time_us([&] { chain<float, true><<<blocks, 1024>>>(values, 1, 512); });
  };
  const double full_us = with(132);
  EXPECT(with(66) > 0.9 * full_us && with(133) > 1.6 * full_us);
}

__global__ void meet(int rounds) {
  for (int k = 0; k < rounds; ++k) cooperative_groups::this_grid().sync();
}

// A waiting block polls thousands of times here, and a few times on a GPU.
RIGHT(waiting_for_the_grid_costs_little) {
  int rounds = 20;
  void* arguments[] = {&rounds};
  const double us = time_us([&] { OK(cudaLaunchCooperativeKernel(meet, 32, 64, arguments)); });
  EXPECT(us > 0.4 * rounds && us < 3 * rounds);
}

__global__ void add_by_swapping(int* totals, int apart) {
  int* total = apart == 0 ? totals : totals + own_index();
  int seen = *static_cast<volatile int*>(total), old = 0;
  do {
    old = seen;
    seen = atomicCAS(total, old, old + 1);
  } while (seen != old);
}

// An H100 took 90 µs for the first.
RIGHT(swaps_on_one_address_take_turns) {
  int* totals = zeros(256);
  EXPECT(time_us([&] { add_by_swapping<<<2, 128>>>(totals, 0); }) > 60);
  EXPECT(time_us([&] { add_by_swapping<<<2, 128>>>(totals, 1); }) < 10);
}

__global__ void probe(int* table) {
  int slot = 0;
  while (atomicCAS(&table[slot], 0, 1) != 0) ++slot;
}

RIGHT(a_loop_that_moves_on_is_no_wait) {
  int* table = allocate(101);
  OK(cudaMemset(table, 1, 100 * sizeof(int)));
  OK(cudaMemset(table + 100, 0, sizeof(int)));
  EXPECT(time_us([&] { probe<<<1, 1>>>(table); }) > 100 * 0.14);
}

// Each round fetches one value by cp.async. It waits for all but the last `ahead` of its copies.
template <int ahead>
__global__ void fetch_ahead(float* values) {
  __shared__ float arrived[64][32];
  for (int round = 0; round < 64; ++round) {
    __pipeline_memcpy_async(&arrived[round][threadIdx.x], values + 1024L * round + threadIdx.x, 4);
    __pipeline_commit();
    __pipeline_wait_prior(ahead);
  }
  __pipeline_wait_prior(0);
  values[threadIdx.x] = arrived[63][threadIdx.x];
}

RIGHT(a_warp_goes_on_until_it_waits_for_its_copies) {
  float* values = zeros<float>(count);
  const double waiting_us = time_us([&] { fetch_ahead<0><<<1, 32>>>(values); });
  EXPECT(waiting_us > 64 * 0.3);
  EXPECT(waiting_us > 2 * time_us([&] { fetch_ahead<3><<<1, 32>>>(values); }));
}

RIGHT(streams_overlap_and_graphs_save_launches) {
  float* values = zeros<float>(count);
  std::vector<cudaStream_t> streams(8);
  for (cudaStream_t& stream : streams) OK(cudaStreamCreate(&stream));
  const auto launch = [&](int stream_count, int rounds) {
    for (long i = 0; i < 64; ++i)
      chain<float, false><<<1, 32, 0, streams[i % stream_count]>>>(values + 32 * i, 1, rounds);
  };
  EXPECT(time_us([&] { launch(1, 20'000); }) > 6 * time_us([&] { launch(8, 20'000); }));
  const double launched_us = time_us([&] { launch(1, 1); });
  EXPECT(time_us([&] { launch(8, 1); }) > 0.9 * launched_us);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  OK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  launch(1, 1);
  OK(cudaStreamEndCapture(streams[0], &graph));
  OK(cudaGraphInstantiate(&executable, graph, 0));
  EXPECT(launched_us > 2 * time_us([&] { OK(cudaGraphLaunch(executable, streams[0])); }));
}

RIGHT(pinned_copies_are_quicker_and_go_both_ways_at_once) {
  constexpr int bytes = 4 << 20;
  char* device = zeros<char>(2 * size_t{bytes});
  std::vector<char> pageable(bytes);
  char* pinned = nullptr;
  OK(cudaMallocHost(&pinned, 2 * size_t{bytes}));
  std::memset(pinned, 0, bytes);
  cudaStream_t in = nullptr, out = nullptr;
  OK(cudaStreamCreate(&in));
  OK(cudaStreamCreate(&out));
  const auto copy_in = [&](const char* from) {
    OK(cudaMemcpyAsync(device, from, bytes, cudaMemcpyDefault, in));
  };
  const auto both_ways = [&](cudaStream_t back) {
    copy_in(pinned);
    OK(cudaMemcpyAsync(pinned + bytes, device + bytes, bytes, cudaMemcpyDefault, back));
  };
  const double pinned_us = time_us([&] { copy_in(pinned); });
  EXPECT(time_us([&] { copy_in(pageable.data()); }) > 3 * pinned_us);
  EXPECT(time_us([&] { both_ways(out); }) < 1.4 * pinned_us);
  EXPECT(time_us([&] { both_ways(in); }) > 1.8 * pinned_us);
}

RIGHT(events_around_host_code_measure_it) {
  const auto spin = [] {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
    while (std::chrono::steady_clock::now() < end) continue;
  };
  EXPECT(time_us(spin) >= 19'000);
}

// Each of these kernels is named after its limit. tests/emulator/profile_test.cpp looks for that.

__global__ void blocks(float* values) { values[0] > 0 ? void(values[1] = 1) : void(); }
__global__ void dram(const float4* in, float* out) {
  if (in[own_index()].x > 0) *out = 1;
}
__global__ void l2(float* out) {
  for (int k = 0; k < 8; ++k) out[own_index() % 32 * 4096 + own_index() / 32 * 8 % 4096 + k] = 1;
}
__global__ void l1(float* out, int stride) {
  __shared__ float table[2048];
  for (unsigned i = threadIdx.x; i < 2048; i += blockDim.x) table[i] = 1;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 32; ++k) sum += table[threadIdx.x % 32 * stride + 3 * k];
  out[own_index()] = sum;
}
__global__ void issue(float* out) {
  float v = out[own_index()];
  for (int k = 0; k < 256; ++k) v = __sinf(v);
  out[own_index()] = v;
}
__global__ void latency(int* next) {
  int at = 0;
  for (int k = 0; k < 256; ++k) at = next[at] + 64 * k;
  next[1] = at;
}
__global__ void atomics(float* total) { atomicAdd(total, 1); }
__global__ void launches() {}

RIGHT(limits) {
  auto* values = zeros<float>(8 * size_t{count});
  blocks<<<16384, 32>>>(values);
  dram<<<2 * count / 256, 256>>>(reinterpret_cast<float4*>(values), values);
  l2<<<512, 32>>>(values);
  l1<<<264, 256>>>(values, 32);
  issue<<<264, 512>>>(values);
  latency<<<1, 1>>>(zeros(count));
  atomics<<<64, 256>>>(values);
  launches<<<1, 1>>>();
}

// Each of these is named after its finding, or has none.

template <int blocks_on_sm>
__global__ void __launch_bounds__(256, blocks_on_sm) spills(float* out, int rounds) {
  float v[96];
  for (int i = 0; i < 96; ++i) v[i] = out[own_index()] + static_cast<float>(i);
#pragma unroll 1
  for (int k = 0; k < rounds; ++k) {
#pragma unroll
    for (int i = 0; i < 96; ++i) v[i] = v[i] * 0.5F + v[(i + 7) % 96];
  }
  float sum = 0;
  for (const float one : v) sum += one;
  out[own_index()] = sum;
}
__global__ void local_memory(float* out) {
  float own[64] = {};
  for (int k = 0; k < 64; ++k) own[(threadIdx.x * 7 + k * 5) % 64] += 1;
  out[own_index()] = own[threadIdx.x % 64];
}
__global__ void idle_warps(float* values, int size) {
  __shared__ float tile[64];
  tile[threadIdx.x] = own_index() < size ? values[own_index()] : 0;
  __syncthreads();
  if (own_index() < size) values[own_index()] = tile[63 - threadIdx.x];
}
__global__ void few_blocks(float* values, int size) {
  for (int i = own_index(); i < size; i += 64) values[i] += 1;
}

// It multiplies 16 x 8 zeros by 8 x 8 zeros.
__global__ void tensor_product(float* out) {
  float sums[4] = {};
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(0));
  out[own_index()] = sums[0];
}

RIGHT(findings) {
  float* values = zeros<float>(count);
  spills<8><<<32, 256>>>(values, 8);
  spills<1><<<32, 256>>>(values, 8);
  local_memory<<<32, 256>>>(values);
  idle_warps<<<16 * 4, 64>>>(values, 4 * 64);
  few_blocks<<<1, 64>>>(values, 1 << 17);
  chain<float, false><<<1, 64>>>(values, 1, 20'000);
  tensor_product<<<1, 32>>>(values);
}

// Launches that the CPU back end may skip, or spread over the cores. After each case it prints how
// many launches ran on one core. A case whose name starts with "wrong" has a fault.
#include "cases.cuh"
#include "emulator/execute/tool.hpp"
#include "emulator/runtime/control.hpp"

struct LaunchCounter : emulator::Tool {
  LaunchCounter() { emulator::add_tool(*this); }
  void grid_starts(emulator::Worker& /*worker*/) override { ++launches; }
  void program_ends() override { std::printf("%d on one core\n", launches); }
  int launches = 0;
};
auto* const counter = new LaunchCounter;

constexpr int blocks = 128, n = blocks * 256;
__constant__ int addend;

__global__ void add(const int* in, int* out) {
  out[thread_number()] = in[thread_number()] + addend;
}
__global__ void move(const int* in, int* out) { out[thread_number()] = in[thread_number()]; }
__global__ void say(const int* in) {
  if (thread_number() == n - 1) printf("%d,", in[0]);
}

RIGHT(repeats_are_skipped) {
  int *in = counting(n), *middle = allocate(n), *out = allocate(n);
  for (int i = 0; i < 5; ++i) {
    add<<<blocks, 256>>>(in, middle);
    move<<<blocks, 256>>>(middle, out);
  }
  EXPECT(holds(out, n, [](int i) { return i; }));
}

RIGHT(any_change_makes_a_repeat_run) {
  int *in = counting(32), *out = allocate(32), *both = managed_zeros(32);
  const int seven = 7;
  const auto first_after_launch = [&](const int* from) {
    add<<<1, 32>>>(from, out);
    return value_at(out);
  };
  EXPECT(first_after_launch(in) == 0);
  OK(cudaMemcpy(in, &seven, sizeof seven, cudaMemcpyHostToDevice));
  EXPECT(first_after_launch(in) == 7);
  OK(cudaMemcpyToSymbol(addend, &seven, sizeof seven));
  EXPECT(first_after_launch(in) == 14);
  for (int i = 0; i < 2; ++i) {
    OK(cudaMemset(out, 0, sizeof(int)));
    EXPECT(value_at(out) == 0 && first_after_launch(in) == 14);
  }
  add<<<1, 32>>>(in, in);
  add<<<1, 32>>>(in, in);
  EXPECT(first_after_launch(in) == 28 && first_after_launch(both) == 7);
  both[0] = 1;
  EXPECT(first_after_launch(both) == 8);
}

RIGHT(printing_is_repeated) {
  const int* in = counting(1);
  for (int i = 0; i < 3; ++i) say<<<blocks, 256>>>(in);
}

// The stores before the last block's must not be made twice.
__global__ void increase(int* values, int* flag, int late_index) {
  values[thread_number()] += 1 + flag[1];
  if (flag[2] != 0 && threadIdx.x == 0) *flag = 1;
  if (thread_number() == n - 1 && late_index > 0)
    flag[late_index] = values[late_index - 3 + (late_index == 3 ? n - 1 : 0)];
}
RIGHT(an_array_is_changed_in_place) {
  int* values = counting(n);
  increase<<<blocks, 256>>>(values, zeros(8), 3);
  EXPECT(holds(values, n, [](int i) { return i + 1; }));
}
RIGHT(all_blocks_raise_one_flag) {
  const auto before = [](int i) { return i < n / 2 ? i : 5 + i % 2; };
  std::vector<int> start(n);
  for (int i = 0; i < n; ++i) start[i] = before(i);
  int* values = upload(start);
  increase<<<blocks, 256>>>(values, upload<int>({0, 0, 1}), 0);
  EXPECT(holds(values, n, [&](int i) { return before(i) + 1; }));
}

// Some of these bytes equal the pattern of unset memory.
__global__ void fill_bytes(unsigned* words) {
  words[thread_number()] = thread_number() % 2 == 0 ? 0x7FB5D9E1 : 0x7FF7A5C3;
}
RIGHT(stores_that_look_unset_are_remembered) {
  int *words = allocate(n), *out = allocate(n);
  fill_bytes<<<blocks, 256>>>(reinterpret_cast<unsigned*>(words));
  add<<<1, 32>>>(words, out);
  EXPECT(value_at(out) == 0x7FB5D9E1);
}

RIGHT(wrong_between_far_blocks) {
  int* flag = zeros(8);
  increase<<<blocks, 256>>>(counting(n), flag, 4);
  std::printf("%d ", value_at(flag + 4));
}
RIGHT(wrong_in_the_last_block) { add<<<blocks, 256>>>(counting(n - 1), allocate(n)); }
RIGHT(wrong_between_streams) {
  int *in = counting(n), *middle = zeros(n), *out = allocate(n);
  add<<<blocks, 256>>>(in, middle);
  OK(cudaDeviceSynchronize());
  add<<<blocks, 256, 0, new_stream()>>>(in, middle);
  add<<<blocks, 256, 0, new_stream()>>>(middle, out);
}
RIGHT(wrong_between_copies_after_a_launch) {
  int *in = counting(n), *out = allocate(n), *host = pinned_zeros(2 * size_t{n});
  add<<<blocks, 256>>>(in, out);
  OK(cudaDeviceSynchronize());
  OK(cudaMemcpyAsync(out, host, n * sizeof(int), cudaMemcpyHostToDevice, new_stream()));
  OK(cudaMemcpyAsync(host + n, out, n * sizeof(int), cudaMemcpyDeviceToHost, new_stream()));
}
RIGHT(wrong_after_a_copy_of_unset_values) {
  int *in = allocate(n), *middle = zeros(n + 1);
  move<<<blocks, 256>>>(in, middle + 1);
  add<<<blocks, 256>>>(middle + 1, allocate(n));
}

// A kernel's later launches get all cores only if they are long.
RIGHT(timed_repeats) {
  int *in = zeros(64 * size_t{n}), *out = allocate(64 * size_t{n});
  add<<<64 * blocks, 256>>>(in, out);
  OK(cudaDeviceSynchronize());
  cudaEvent_t events[3];
  for (cudaEvent_t& event : events) OK(cudaEventCreate(&event));
  float ms[2];
  for (int i = 0; i < 3; ++i) {
    OK(cudaEventRecord(events[i]));
    if (i < 2) add<<<64 * blocks, 256>>>(in, out);
  }
  OK(cudaDeviceSynchronize());
  for (int i = 0; i < 2; ++i) OK(cudaEventElapsedTime(&ms[i], events[i], events[i + 1]));
  EXPECT(ms[1] > 0.002F && ms[1] > 0.7F * ms[0] && ms[1] < 1.3F * ms[0]);
}

// The cases below print their results to the last bit, which depends on the order of the additions.
__global__ void add_up(float* total, int* bins, const volatile int* idle, int idle_rounds) {
  int idled = 0;
#pragma unroll 1
  for (int i = 0; i < idle_rounds * static_cast<int>(blockIdx.x % 3); ++i) idled += *idle;
  atomicAdd(total, 1.0F / static_cast<float>(1 + thread_number() % 1000 + idled));
  atomicMax(&bins[thread_number() % 7], thread_number());
}
void print_sum(int idle_rounds) {
  float* total = zeros<float>(1);
  int* bins = zeros(7);
  add_up<<<blocks, 256>>>(total, bins, zeros(1), idle_rounds);
  EXPECT(holds(bins, 7, [](int i) { return n - 1 - (n - 1 - i) % 7; }));
  std::printf("%a ", value_at(total));
}
RIGHT(atomics_keep_their_order) { print_sum(0); }
RIGHT(atomics_keep_their_order_if_blocks_pause) { print_sum(20); }

__global__ void draw_numbers(int* next, int* drawn) { drawn[thread_number()] = atomicAdd(next, 1); }
RIGHT(old_values_keep_their_order) {
  int* drawn = allocate(n);
  draw_numbers<<<blocks, 256>>>(zeros(1), drawn);
  EXPECT(holds(drawn, n, [](int i) { return i; }));
}

__global__ void count_until_full(int* counts) {
  for (bool is_full = false; !is_full;) {
    atomicAdd(&counts[blockIdx.x], 1);
    __syncthreads();
    is_full = counts[blockIdx.x] >= 512;
    __syncthreads();
  }
}
RIGHT(a_block_reads_its_own_atomics) {
  int* counts = zeros(blocks);
  count_until_full<<<blocks, 256>>>(counts);
  EXPECT(holds(counts, blocks, [](int) { return 512; }));
}

__global__ void count_threads(int* count, int* seen) {
  if (thread_number() == 0) atomicAdd(count, 0x7FB5D9E1);
  if (thread_number() == n - 1 && seen != nullptr) *seen = *count;
}
RIGHT(atomics_that_look_unset_are_remembered) {
  int *count = allocate(2), *out = allocate(1);
  add<<<1, 1>>>(zeros(1), count);
  count_threads<<<blocks, 256>>>(count, nullptr);
  add<<<1, 1>>>(count, out);
  EXPECT(value_at(out) == 0x7FB5D9E1);
}
RIGHT(wrong_atomics_on_unset_memory) { count_threads<<<blocks, 256>>>(allocate(1), nullptr); }
RIGHT(wrong_read_of_a_far_blocks_atomic) { count_threads<<<blocks, 256>>>(zeros(1), zeros(1)); }

// It has some of everything that the estimate follows.
__device__ __noinline__ float share_of(float part, float whole) { return part / whole; }
__global__ void mix(const int* in, float* out) {
  __shared__ int tile[256];
  int own[8];
  for (int i = 0; i < 8; ++i) own[i] = in[(thread_number() * (i + 1)) % n];
  tile[threadIdx.x] = own[in[thread_number()] % 8];
  __syncthreads();
  if (threadIdx.x <= blockIdx.x)
    out[thread_number()] = share_of(static_cast<float>(tile[threadIdx.x * 2 % 256] % 3), 7);
}
RIGHT(timed_launches) {
  int* in = counting(n);
  cudaEvent_t start = nullptr, stop = nullptr;
  for (cudaEvent_t* event : {&start, &stop}) OK(cudaEventCreate(event));
  OK(cudaEventRecord(start));
  mix<<<blocks, 256>>>(in, allocate<float>(n));
  add_up<<<blocks, 256>>>(zeros<float>(1), zeros(7), in, 0);
  OK(cudaEventRecord(stop));
  OK(cudaEventSynchronize(stop));
  float ms = 0;
  OK(cudaEventElapsedTime(&ms, start, stop));
  std::printf("%a ", ms);
}

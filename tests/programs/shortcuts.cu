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
__global__ void say(const int* in) {
  if (thread_number() == n - 1) printf("%d,", in[0]);
}

RIGHT(repeats_are_skipped) {
  int *in = counting(n), *middle = allocate(n), *out = allocate(n);
  for (int i = 0; i < 5; ++i) {
    add<<<blocks, 256>>>(in, middle);
    add<<<blocks, 256>>>(middle, out);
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
  int* values = counting(n);
  increase<<<blocks, 256>>>(values, upload<int>({0, 0, 1}), 0);
  EXPECT(holds(values, n, [](int i) { return i + 1; }));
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
__global__ void move(const int* in, int* out) { out[thread_number()] = in[thread_number()]; }
RIGHT(wrong_after_a_copy_of_unset_values) {
  int *in = allocate(n), *middle = zeros(n + 1);
  move<<<blocks, 256>>>(in, middle + 1);
  add<<<blocks, 256>>>(middle + 1, allocate(n));
}

RIGHT(timed_repeats) {
  int *in = counting(n), *out = allocate(n);
  add<<<blocks, 256>>>(in, out);
  OK(cudaDeviceSynchronize());
  cudaEvent_t events[3];
  for (cudaEvent_t& event : events) OK(cudaEventCreate(&event));
  float ms[2];
  for (int i = 0; i < 3; ++i) {
    OK(cudaEventRecord(events[i]));
    if (i < 2) add<<<blocks, 256>>>(in, out);
  }
  OK(cudaDeviceSynchronize());
  for (int i = 0; i < 2; ++i) OK(cudaEventElapsedTime(&ms[i], events[i], events[i + 1]));
  EXPECT(ms[1] > 0.002F && ms[1] > 0.7F * ms[0] && ms[1] < 1.3F * ms[0]);
}

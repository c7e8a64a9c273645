// Right code: threads that work together, also in ways that look like faults.
#include <cooperative_groups.h>

#include "cases.cuh"

namespace cg = cooperative_groups;

// For kernels that make many checks: whether any was made, and the line of one that failed.
__device__ int any_verified, failed_line;

__device__ void verify(bool right, int line) {
  any_verified = 1;
  if (!right) atomicMax(&failed_line, line);
}
#define VERIFY(...) verify((__VA_ARGS__), __LINE__)

void expect_verified() {
  int any = 0, line = 0;
  OK(cudaMemcpyFromSymbol(&any, any_verified, sizeof(int)));
  OK(cudaMemcpyFromSymbol(&line, failed_line, sizeof(int)));
  EXPECT(any == 1);
  expect(line == 0, "a check in a kernel", line);
}

__global__ void vote_at_barriers() {
  __shared__ int tile[70];
  const int t = threadIdx.x;
  tile[t] = t;
  VERIFY(__syncthreads_count(t % 7 == 0) == 10);
  VERIFY(tile[69 - t] == 69 - t);
  VERIFY(__syncthreads_and(t + 1) != 0);
  tile[t] = -t;
  VERIFY(__syncthreads_or(t == 69) != 0);
  VERIFY(tile[69 - t] == t - 69);
  VERIFY(__syncthreads_and(t != 40) == 0);
  VERIFY(__syncthreads_or(t > 69) == 0);
}
RIGHT(barrier_variants) {
  vote_at_barriers<<<2, 70>>>();
  expect_verified();
}

__global__ void rotate_by_block_number(int* out) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  int value = t;
  for (unsigned round = 0; round < blockIdx.x; ++round) {
    tile[t] = value;
    __syncthreads();
    value = tile[(t + 1) % 64];
    if (blockIdx.x % 2 == 0) {
      __syncthreads();
    } else {
      cg::this_thread_block().sync();
    }
  }
  out[thread_number()] = value;
}
RIGHT(barriers_in_uniform_branches) {
  int* out = allocate(256);
  rotate_by_block_number<<<4, 64>>>(out);
  EXPECT(holds(out, 256, [](int i) { return (i + i / 64) % 64; }));
}

__global__ void sum_with_early_returns(const int* in, int count, int* total) {
  __shared__ int tile[128];
  const int t = threadIdx.x;
  if (t >= count) return;
  tile[t] = in[t];
  for (int gap = 64; gap > 0; gap /= 2) {
    __syncthreads();
    if (t >= gap) return;
    if (t + gap < count) tile[t] += tile[t + gap];
  }
  *total = tile[0];
}
RIGHT(threads_return_before_a_barrier) {
  int* total = allocate(1);
  sum_with_early_returns<<<1, 128>>>(counting(75), 75, total);
  EXPECT(value_at(total) == 75 * 74 / 2);
}

__global__ void sum_with_warp_tail(int* data) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  tile[t] = data[t];
  __syncthreads();
  if (t < 32) {
    for (int gap = 32; gap > 0; gap /= 2) {
      const int sum = tile[t] + tile[t + gap];
      __syncwarp();
      tile[t] = sum;
      __syncwarp();
    }
  }
  __syncthreads();
  data[t] = tile[0];
}
RIGHT(syncwarp_orders_a_warp) {
  int* data = counting(64);
  sum_with_warp_tail<<<1, 64>>>(data);
  EXPECT(holds(data, 64, [](int) { return 2016; }));
}

__global__ void sync_parts_of_a_warp() {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  tile[t] = t;
  __syncwarp(t < 16 ? 0x0000ffff : 0xffff0000);
  VERIFY(tile[t ^ 15] == (t ^ 15));
  // Lane 0's store reaches lane 31 by way of lane 15.
  if (t == 15 || t == 31) __syncwarp(0x80008000);
  if (t == 31) VERIFY(tile[0] == 0);
}
RIGHT(syncwarp_with_partial_masks) {
  sync_parts_of_a_warp<<<1, 32>>>();
  expect_verified();
}

template <typename T>
__global__ void shuffle_every_way(T unit) {
  const int lane = (threadIdx.y * blockDim.x + threadIdx.x) % 32;
  const T mine = unit * lane;
  for (int width = 2; width <= 32; width *= 2) {
    const int at = lane % width, first = lane - at, gap = width / 2;
    VERIFY(__shfl_sync(all_lanes, mine, 1, width) == unit * (first + 1));
    VERIFY(__shfl_sync(all_lanes, mine, at + 1, width) == unit * (first + (at + 1) % width));
    VERIFY(__shfl_up_sync(all_lanes, mine, gap, width) == unit * (at < gap ? lane : lane - gap));
    VERIFY(__shfl_down_sync(all_lanes, mine, gap, width) == unit * (at < gap ? lane + gap : lane));
    VERIFY(__shfl_xor_sync(all_lanes, mine, gap, width) == unit * (lane ^ gap));
  }
  // A group may read from an earlier group, but not from a later one.
  VERIFY(__shfl_xor_sync(all_lanes, mine, 16, 16) == unit * (lane % 16));
  VERIFY(__shfl_sync(all_lanes, mine, 31) == unit * 31);
}
RIGHT(shuffles_with_widths) {
  shuffle_every_way<<<1, 64>>>(-3);
  shuffle_every_way<<<1, 32>>>(3U);
  shuffle_every_way<<<1, dim3(8, 8)>>>(0.5F);
  shuffle_every_way<<<2, 32>>>(0.25);
  shuffle_every_way<<<1, 32>>>((1LL << 40) + 1);
  expect_verified();
}

// Some lanes read from outside the mask, and drop what they get.
__global__ void sum_of_a_partial_warp(int count, int* total) {
  const int lane = threadIdx.x;
  const unsigned mask = __ballot_sync(all_lanes, lane < count);
  if (lane >= count) return;
  int sum = lane;
  for (int gap = 16; gap > 0; gap /= 2) {
    const int other = __shfl_down_sync(mask, sum, gap);
    if (lane + gap < count) sum += other;
  }
  if (lane == 0) *total = sum;
}
RIGHT(mask_from_a_ballot) {
  int* total = allocate(1);
  sum_of_a_partial_warp<<<1, 32>>>(21, total);
  EXPECT(value_at(total) == 210);
}

// Since Volta, lanes with the same mask may meet from different lines.
__global__ void shuffle_in_branches() {
  const int lane = threadIdx.x;
  if (lane % 2 == 0) {
    VERIFY(__shfl_xor_sync(0x55555555, lane, 2) == (lane ^ 2));
    VERIFY(__shfl_sync(all_lanes, lane, 1) == -1);
  } else {
    VERIFY(__shfl_sync(all_lanes, -lane, 2) == 2);
  }
}
RIGHT(shuffles_in_branches) {
  shuffle_in_branches<<<1, 32>>>();
  expect_verified();
}

__global__ void vote_and_match() {
  const int lane = threadIdx.x % 32;
  VERIFY(__ballot_sync(all_lanes, lane % 4 == 1) == 0x22222222);
  VERIFY(__all_sync(all_lanes, lane + 1) != 0);
  VERIFY(__all_sync(all_lanes, lane) == 0);
  VERIFY(__any_sync(all_lanes, lane == 31) != 0);
  VERIFY(__any_sync(all_lanes, lane > 31) == 0);
  if (lane < 8) VERIFY(__ballot_sync(0xff, 1) == 0xff);
  VERIFY(__match_any_sync(all_lanes, lane / 8) == 0xffU << (lane / 8 * 8));
  VERIFY(__match_any_sync(all_lanes, lane % 2 * (1LL << 40)) == 0x55555555U << (lane % 2));
  int same = 0;
  VERIFY(__match_all_sync(all_lanes, 1.5F, &same) == all_lanes && same != 0);
  VERIFY(__match_all_sync(all_lanes, lane, &same) == 0 && same == 0);
}
RIGHT(votes_and_matches) {
  vote_and_match<<<1, 64>>>();
  expect_verified();
}

// One atomic for whichever lanes happen to be together.
__global__ void take_slots(int* next, int* slots) {
  if (threadIdx.x % 3 != 0) return;
  const int lane = threadIdx.x % 32;
  const unsigned active = __activemask();
  const int leader = __ffs(active) - 1;
  int first = 0;
  if (lane == leader) first = atomicAdd(next, __popc(active));
  slots[__shfl_sync(active, first, leader) + __popc(active & ((1U << lane) - 1))] += 1;
}
RIGHT(activemask) {
  int *next = zeros(1), *slots = zeros(34);
  take_slots<<<2, 50>>>(next, slots);
  EXPECT(value_at(next) == 34 && holds(slots, 34, [](int) { return 1; }));
}

template <typename T>
__device__ void try_integer_atomics(T* cell) {
  *cell = 5;
  VERIFY(atomicAdd(cell, T{3}) == 5 && atomicExch(cell, T{20}) == 8);
  VERIFY(atomicMin(cell, T{12}) == 20 && atomicMax(cell, T{14}) == 12);
  VERIFY(atomicAnd(cell, T{7}) == 14 && atomicOr(cell, T{9}) == 6 && atomicXor(cell, T{5}) == 15);
  VERIFY(atomicCAS(cell, T{1}, T{2}) == 10 && atomicCAS(cell, T{10}, T{2}) == 10);
  VERIFY(atomicAdd_block(cell, T{1}) == 2 && atomicAdd_system(cell, T{1}) == 3 && *cell == 4);
}
struct Cells {
  unsigned long long wide;
  long long signed_wide;
  double precise;
  float real;
  int whole;
  unsigned natural;
  unsigned short narrow;
};
__device__ void try_atomics(Cells* c) {
  *c = Cells{};
  try_integer_atomics(&c->whole);
  try_integer_atomics(&c->natural);
  try_integer_atomics(&c->wide);
  VERIFY(atomicSub(&c->whole, 6) == 4 && atomicMax(&c->whole, 1) == -2 && c->whole == 1);
  VERIFY(atomicSub(&c->natural, 1U) == 4 && atomicInc(&c->natural, 3) == 3);
  VERIFY(atomicDec(&c->natural, 9) == 0 && atomicDec(&c->natural, 5) == 9 && c->natural == 5);
  VERIFY(atomicMin(&c->signed_wide, -4LL) == 0 && atomicMax(&c->signed_wide, 1LL) == -4);
  VERIFY(atomicAdd(&c->real, 1.5F) == 0 && atomicExch(&c->real, 4.0F) == 1.5F && c->real == 4);
  VERIFY(atomicAdd(&c->precise, 0.25) == 0 && c->precise == 0.25);
  const unsigned short before = 0, after = 7;
  VERIFY(atomicCAS(&c->narrow, before, after) == 0 && c->narrow == 7);
}
__global__ void try_atomics_everywhere(Cells* global) {
  __shared__ Cells shared;
  try_atomics(global);
  try_atomics(&shared);
}
RIGHT(each_atomic_returns_the_old_value) {
  try_atomics_everywhere<<<1, 1>>>(zeros<Cells>(1));
  expect_verified();
}

__global__ void histogram(const int* in, float* bins) {
  __shared__ int own[8];
  const int t = threadIdx.x;
  if (t < 8) own[t] = 0;
  __syncthreads();
  atomicAdd(&own[in[thread_number()] % 8], 1);
  __syncthreads();
  if (t < 8) atomicAdd(&bins[t], own[t]);
}
RIGHT(atomics_from_many_threads) {
  auto* bins = zeros<float>(8);
  histogram<<<4, 96>>>(counting(384), bins);
  EXPECT(holds(bins, 8, [](int) { return 48; }));
}

__global__ void add_by_compare_and_swap(double* total) {
  auto* bits = reinterpret_cast<unsigned long long*>(total);
  unsigned long long seen = *bits, guess = 0;
  do {
    guess = seen;
    seen = atomicCAS(bits, guess, __double_as_longlong(__longlong_as_double(guess) + 0.5));
  } while (seen != guess);
}
RIGHT(compare_and_swap_after_a_plain_read) {
  auto* total = zeros<double>(1);
  add_by_compare_and_swap<<<3, 40>>>(total);
  EXPECT(value_at(total) == 60);
}

__global__ void add_under_lock(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  *total += 1;
  __threadfence();
  atomicExch(lock, 0);
}
RIGHT(spin_lock_within_a_warp) {
  int* total = zeros(1);
  add_under_lock<<<1, 32>>>(zeros(1), total);
  EXPECT(value_at(total) == 32);
}
RIGHT(spin_lock_between_blocks) {
  int* total = zeros(1);
  add_under_lock<<<6, 3>>>(zeros(1), total);
  EXPECT(value_at(total) == 18);
}

// One thread takes the lock for its whole block.
__global__ void add_under_block_lock(int* lock, int* totals) {
  if (threadIdx.x == 0) {
    while (atomicExch(lock, 1) != 0) __nanosleep(20);
    __threadfence();
  }
  __syncthreads();
  totals[threadIdx.x] += 1;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicExch(lock, 0);
  }
}
RIGHT(spin_lock_held_by_a_block) {
  int* totals = zeros(64);
  add_under_block_lock<<<5, 64>>>(zeros(1), totals);
  EXPECT(holds(totals, 64, [](int) { return 5; }));
}

// The consumer is thread 0, so it waits for a thread that comes after it.
__global__ void pass_within_block(volatile int* ready, int* cells, unsigned producer) {
  if (threadIdx.x == producer) {
    cells[0] = 42;
    __threadfence_block();
    *ready = 1;
  } else if (threadIdx.x == 0) {
    while (*ready == 0) continue;
    __threadfence_block();
    cells[1] = cells[0];
  }
}
RIGHT(volatile_flag_within_a_block) {
  for (const unsigned producer : {5, 63}) {
    int* cells = zeros(2);
    pass_within_block<<<1, 64>>>(zeros(1), cells, producer);
    EXPECT(value_at(cells + 1) == 42);
  }
}

// A ticket makes sure that a block waits only for one that has started.
__global__ void pass_between_blocks(int* tickets, volatile int* ready, int* sums) {
  const int me = atomicAdd(tickets, 1);
  while (me > 0 && ready[me - 1] == 0) continue;
  __threadfence();
  sums[me] = me + (me > 0 ? sums[me - 1] : 0);
  __threadfence_system();
  ready[me] = 1;
}
RIGHT(volatile_flag_between_blocks) {
  int* sums = allocate(8);
  pass_between_blocks<<<8, 1>>>(zeros(1), zeros(8), sums);
  EXPECT(holds(sums, 8, [](int i) { return i * (i + 1) / 2; }));
}

__device__ unsigned blocks_done = 0;

__global__ void sum_in_last_block(int* partial, int* total) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = *total + blockIdx.x;
    __threadfence();
    last = atomicInc(&blocks_done, gridDim.x) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!last) return;
  if (threadIdx.x < gridDim.x) atomicAdd(total, partial[threadIdx.x]);
  if (threadIdx.x == 0) blocks_done = 0;
}
RIGHT(last_block) {
  int *partial = allocate(40), *total = zeros(1);
  for (int i = 0; i < 2; ++i) sum_in_last_block<<<40, 64>>>(partial, total);
  EXPECT(value_at(total) == 42 * 780);
}

// The usual form: volatile partial sums, and a fence on the writer's side alone.
__global__ void sum_volatile_in_last_block(volatile int* partial, int* total) {
  partial[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicAdd(&blocks_done, 1) != gridDim.x - 1) return;
  for (unsigned block = 0; block < gridDim.x; ++block) *total += partial[block];
}
RIGHT(last_block_with_one_fence) {
  int* total = zeros(1);
  sum_volatile_in_last_block<<<10, 1>>>(allocate(10), total);
  EXPECT(value_at(total) == 45);
}

__global__ void rotate_across_the_grid(int* data) {
  const cg::grid_group grid = cg::this_grid();
  for (int round = 0; round < 3; ++round) {
    const int value = data[(grid.thread_rank() + 33) % grid.size()];
    grid.sync();
    data[grid.thread_rank()] = value;
    grid.sync();
  }
}
RIGHT(cooperative_launch) {
  int* data = counting(128);
  void* arguments[] = {static_cast<void*>(&data)};
  OK(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(rotate_across_the_grid), 4, 32,
                                 arguments));
  EXPECT(holds(data, 128, [](int i) { return (i + 99) % 128; }));
}

__global__ void flag_odd_values(const int* in, bool* found, int* found_in_block) {
  __shared__ int any;
  any = 0;
  __syncthreads();
  if (in[thread_number()] % 2 == 1) any = 1, *found = true;
  __syncthreads();
  found_in_block[blockIdx.x] = any;
}
RIGHT(many_threads_store_the_same_flag) {
  auto* found = allocate<bool>(1);
  int* found_in_block = allocate(3);
  flag_odd_values<<<3, 64>>>(counting(192), found, found_in_block);
  EXPECT(value_at(found) && holds(found_in_block, 3, [](int) { return 1; }));
}

// Neighbours belong to different blocks in global memory, and to different warps in shared.
template <typename T>
__global__ void update_neighbours(T* data) {
  __shared__ T tile[64];
  const int t = threadIdx.x, i = t * gridDim.x + blockIdx.x;
  tile[t % 32 * 2 + t / 32] = data[i];
  data[i] = 0;
  __syncthreads();
  data[i] += tile[t % 32 * 2 + t / 32] + 1;
}
RIGHT(neighbouring_bytes) {
  auto* bytes = counting<unsigned char>(192);
  auto* shorts = counting<short>(192);
  update_neighbours<<<3, 64>>>(bytes);
  update_neighbours<<<3, 64>>>(shorts);
  const auto expected = [](int i) { return i + 1; };
  EXPECT(holds(bytes, 192, expected) && holds(shorts, 192, expected));
}

struct Padded {
  char tag;
  double value;
};
// Copying a struct reads its padding, which nothing wrote.
__global__ void copy_padded_structs() {
  __shared__ Padded filled[32], copied[32];
  const int t = threadIdx.x;
  filled[t].tag = 'a';
  filled[t].value = t;
  __syncthreads();
  copied[t] = filled[31 - t];
  __syncthreads();
  VERIFY(copied[31 - t].tag == 'a' && copied[31 - t].value == t);
}
RIGHT(padding_in_structs) {
  copy_padded_structs<<<2, 32>>>();
  expect_verified();
}

__global__ void work_at_the_edges(const int* end, const int* from_one) {
  const int t = threadIdx.x, divisor = end[t - 4];
  VERIFY(divisor == t && from_one[t + 1] == t);
  VERIFY((divisor == 0 ? 0 : 12 / divisor) * t == (t == 0 ? 0 : 12));
  VERIFY(1.0F / divisor > (t == 0 ? 1e30F : 0.3F));
}
RIGHT(pointers_at_the_edges_and_guarded_division) {
  const int* data = counting(4);
  work_at_the_edges<<<1, 4>>>(data + 4, data - 1);
  expect_verified();
}

__global__ void count_then_store_floats(float* out) {
  const int next = __shfl_down_sync(all_lanes, 1, 1);
  const int count = threadIdx.x + 1 < blockDim.x ? 1 + next : 1;
  out[threadIdx.x] = static_cast<float>(count);
}
RIGHT(a_dropped_shuffle_does_not_taint_what_follows) {
  float* out = zeros<float>(5);
  count_then_store_floats<<<1, 5>>>(out);
  EXPECT(holds(out, 5, [](int i) { return i < 4 ? 2 : 1; }));
}

// A thread that returns is not waited for, whatever it did first.
__global__ void store_and_return(int* data, int count) {
  const int t = threadIdx.x;
  if (t >= count) {
    data[t] = -1;
    return;
  }
  data[t] = t;
  __syncthreads();
  data[64 + t] = data[count - 1 - t];
}
RIGHT(return_after_a_store) {
  int* data = zeros(128);
  store_and_return<<<1, 64>>>(data, 40);
  EXPECT(holds(data + 64, 40, [](int i) { return 39 - i; }));
}

__global__ void return_in_loop(int* data) {
  const unsigned t = threadIdx.x;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (t >= half) return;
    data[t] += data[t + half];
    __syncthreads();
  }
  data[64] = data[0];
}
RIGHT(return_from_a_loop_with_a_barrier) {
  int* data = counting(65);
  return_in_loop<<<1, 64>>>(data);
  EXPECT(value_at(data + 64) == 63 * 64 / 2);
}

__global__ void guard_at_the_end(int* data, int count) {
  const int t = threadIdx.x;
  if (t < count) {
    data[t] = t;
    __syncthreads();
    data[64 + t] = data[count - 1 - t];
  }
}
RIGHT(barrier_in_a_guard_that_nothing_follows) {
  int* data = zeros(128);
  guard_at_the_end<<<1, 64>>>(data, 40);
  EXPECT(holds(data + 64, 40, [](int i) { return 39 - i; }));
}

// One fault in each case: races, barriers, masks and deadlocks.
#include <cooperative_groups.h>

#include <cassert>

#include "cases.cuh"

__global__ void swap_pairs(int* out) {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  tile[t] = t + 1;       // FAULT swap_pairs
  out[t] = tile[t ^ 1];  // FAULT swap_pairs
}
WRONG(swap_pairs, "within a warp") { swap_pairs<<<1, 32>>>(zeros(32)); }

__global__ void volatile_tail(int* data) {
  __shared__ volatile int tile[64];
  const int t = threadIdx.x;
  tile[t] = data[t] + 1;
  __syncthreads();
  if (t >= 32) return;
  for (int gap = 32; gap > 0; gap /= 2) tile[t] += tile[t + gap];  // FAULT volatile_tail
  if (t == 0) data[0] = tile[0];
}
WRONG(volatile_tail, "within a warp") { volatile_tail<<<1, 64>>>(counting(64)); }

// Right if the threads run one after the other, and right in lockstep.
__global__ void shift_left(int* data) {
  const int next = data[threadIdx.x + 1];  // FAULT shift_left
  data[threadIdx.x] = next;                // FAULT shift_left
}
WRONG(shift_left, "within a warp") { shift_left<<<1, 16>>>(counting(17)); }

__global__ void half_syncwarp(int* data) {
  const int t = threadIdx.x;
  data[t] = t + 1;  // FAULT half_syncwarp
  __syncwarp(t < 16 ? 0x0000ffff : 0xffff0000);
  data[32 + t] = data[t ^ 16];  // FAULT half_syncwarp
}
WRONG(half_syncwarp, "within a warp") { half_syncwarp<<<1, 32>>>(zeros(64)); }

// Every thread stores the same result, but each has read the cell first.
__global__ void plain_count(int* total) {
  *total += 1;  // FAULT plain_count
}
WRONG(plain_count, "within a warp") { plain_count<<<1, 32>>>(zeros(1)); }

__global__ void syncwarp_for_block(int* out) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  tile[t] = t + 1;  // FAULT syncwarp_for_block
  __syncwarp();
  out[t] = tile[63 - t];  // FAULT syncwarp_for_block
}
WRONG(syncwarp_for_block, "between warps") { syncwarp_for_block<<<1, 64>>>(zeros(64)); }

__global__ void tile_reused(int* out) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  for (int round = 1; round <= 3; ++round) {
    tile[t] = 100 * round + t;  // FAULT tile_reused
    __syncthreads();
    out[t] += tile[t ^ 32];  // FAULT tile_reused
  }
}
WRONG(tile_reused, "between warps") { tile_reused<<<1, 64>>>(zeros(64)); }

// Right whenever warp 0 runs first.
__global__ void late_zero(int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;              // FAULT late_zero
  if (threadIdx.x >= 32) atomicAdd(&total, 1);  // FAULT late_zero
  __syncthreads();
  out[threadIdx.x] = total;
}
WRONG(late_zero, "between warps") { late_zero<<<1, 64>>>(zeros(64)); }

__global__ void fence_for_barrier(int* data) {
  const int t = threadIdx.x;
  data[t] = t + 1;  // FAULT fence_for_barrier
  __threadfence();
  if (t >= 32) data[32 + t] = data[t - 32];  // FAULT fence_for_barrier
}
WRONG(fence_for_barrier, "between warps") { fence_for_barrier<<<1, 64>>>(zeros(96)); }

// The last thread to read the cell is the one that writes it.
__global__ void early_reader(int* data) {
  const int t = threadIdx.x;
  if (t % 32 != 0) return;
  data[1 + t / 32] = data[0];  // FAULT early_reader
  if (t == 96) data[0] = 7;    // FAULT early_reader
}
WRONG(early_reader, "between warps") { early_reader<<<1, 128>>>(zeros(5)); }

__global__ void byte_in_word(int* out) {
  extern __shared__ int words[];
  if (threadIdx.x == 0) words[0] = 0;
  __syncthreads();
  if (threadIdx.x == 0) reinterpret_cast<char*>(words)[3] = 1;  // FAULT byte_in_word
  if (threadIdx.x == 40) *out = words[0];                       // FAULT byte_in_word
}
WRONG(byte_in_word, "between warps") { byte_in_word<<<1, 64, sizeof(int)>>>(zeros(1)); }

__global__ void block_totals(int* total) {
  if (threadIdx.x == 0) *total += blockIdx.x + 1;  // FAULT block_totals
}
WRONG(block_totals, "between blocks") { block_totals<<<4, 32>>>(zeros(1)); }

__global__ void barrier_for_grid(int* data, int* out) {
  const int i = thread_number();
  data[i] = i + 1;  // FAULT barrier_for_grid
  __syncthreads();
  if (i > 0) out[i] = data[i - 1];  // FAULT barrier_for_grid
}
WRONG(barrier_for_grid, "between blocks") { barrier_for_grid<<<2, 32>>>(zeros(64), zeros(64)); }

__global__ void forgot_block(int* out) {
  out[threadIdx.x] = thread_number() + 1;  // FAULT forgot_block
}
WRONG(forgot_block, "between blocks") { forgot_block<<<2, 32>>>(zeros(64)); }

__device__ int running_total = 5;

__global__ void reset_in_kernel() {
  if (blockIdx.x == 0) running_total = 0;  // FAULT reset_in_kernel
  atomicAdd(&running_total, 1);            // FAULT reset_in_kernel
}
WRONG(reset_in_kernel, "between blocks") { reset_in_kernel<<<3, 1>>>(); }

__global__ void no_fence(int* done, int* partial, int* total) {
  partial[blockIdx.x] = blockIdx.x + 1;  // FAULT no_fence
  if (atomicAdd(done, 1) != 3) return;
  for (int block = 0; block < 4; ++block) *total += partial[block];  // FAULT no_fence
}
WRONG(no_fence, "between blocks") { no_fence<<<4, 1>>>(zeros(1), zeros(4), zeros(1)); }

__global__ void lock_for_each(int* locks, int* total) {
  while (atomicCAS(&locks[blockIdx.x], 0, 1) != 0) continue;
  __threadfence();
  *total += 1;  // FAULT lock_for_each
  __threadfence();
  atomicExch(&locks[blockIdx.x], 0);
}
WRONG(lock_for_each, "between blocks") { lock_for_each<<<2, 1>>>(zeros(2), zeros(1)); }

__global__ void add_one(int* data) {
  data[threadIdx.x] += 1;  // FAULT overlapping_parts
}
WRONG(overlapping_parts, "between streams") {
  int* data = zeros(63);
  add_one<<<1, 32, 0, new_stream()>>>(data);
  add_one<<<1, 32, 0, new_stream()>>>(data + 31);
}

__global__ void read_upload(const int* in, int* out) {
  *out = *in;  // FAULT other_stream
}
WRONG(other_stream, "between streams") {
  int *host = pinned_zeros(1), *in = zeros(1), *out = zeros(1);
  cudaStream_t copies = new_stream(), kernels = new_stream();
  *host = 5;
  cudaMemcpyAsync(in, host, sizeof(int), cudaMemcpyHostToDevice, copies);  // FAULT other_stream
  read_upload<<<1, 1, 0, kernels>>>(in, out);
}

__global__ void produce(int* cell) {
  *cell = 5;  // FAULT early_event
}
__global__ void consume(const int* cell, int* out) {
  *out = *cell;  // FAULT early_event
}
WRONG(early_event, "between streams") {
  int *cell = zeros(1), *out = zeros(1);
  cudaStream_t first = new_stream(), second = new_stream();
  cudaEvent_t event = new_event();
  cudaEventRecord(event, first);
  produce<<<1, 1, 0, first>>>(cell);
  cudaStreamWaitEvent(second, event);
  consume<<<1, 1, 0, second>>>(cell, out);
}

__global__ void write_result(int* cell) {
  *cell = 5;  // FAULT non_blocking
}
WRONG(non_blocking, "between streams") {
  int *cell = zeros(1), got = 0;
  write_result<<<1, 1, 0, new_stream(cudaStreamNonBlocking)>>>(cell);
  cudaMemcpy(&got, cell, sizeof(int), cudaMemcpyDeviceToHost);  // FAULT non_blocking
  std::printf("%d\n", got);
}

__global__ void count_threads(int* total) {
  atomicAdd(total, 1);  // FAULT memset_aside
}
WRONG(memset_aside, "between streams") {
  int* total = upload<int>({-1});
  cudaStream_t first = new_stream(), second = new_stream();
  cudaMemsetAsync(total, 0, sizeof(int), first);  // FAULT memset_aside
  count_threads<<<1, 32, 0, second>>>(total);
}

__global__ void write_managed(int* cell) {
  *cell = 5;  // FAULT managed_no_wait
}
WRONG(managed_no_wait, "between the host and unfinished work") {
  int* cell = managed_zeros(1);
  write_managed<<<1, 1>>>(cell);
  std::printf("%d\n", *cell);  // FAULT managed_no_wait
}

WRONG(wrong_wait, "between the host and unfinished work") {
  int *host = pinned_zeros(1), *cell = upload<int>({5});
  cudaStream_t busy = new_stream(), idle = new_stream();
  cudaMemcpyAsync(host, cell, sizeof(int), cudaMemcpyDeviceToHost, busy);  // FAULT wrong_wait
  cudaStreamSynchronize(idle);
  std::printf("%d\n", *host);  // FAULT wrong_wait
}

WRONG(refill, "between the host and unfinished work") {
  int *host = pinned_zeros(1), *cells = zeros(2);
  cudaStream_t stream = new_stream();
  for (int i = 0; i < 2; ++i) {
    *host = i + 1;                                                                  // FAULT refill
    cudaMemcpyAsync(cells + i, host, sizeof(int), cudaMemcpyHostToDevice, stream);  // FAULT refill
  }
}

__managed__ int setting = 1;

__global__ void read_setting(int* out) {
  *out = setting;  // FAULT changed_setting
}
WRONG(changed_setting, "between the host and unfinished work") {
  read_setting<<<1, 1>>>(zeros(1));
  setting = 2;  // FAULT changed_setting
}

__global__ void barrier_in_guard(int* data, int count) {
  if (thread_number() < count) {
    data[thread_number()] += 1;
    __syncthreads();  // FAULT barrier_in_guard
  }
  data[thread_number()] *= 2;
  __syncthreads();
}
WRONG(barrier_in_guard, "barrier that only some threads reach") {
  barrier_in_guard<<<2, 64>>>(zeros(128), 100);
}

__global__ void barrier_each_side(int* data) {
  if (threadIdx.x % 2 == 0) {
    data[threadIdx.x] += 1;
    __syncthreads();  // FAULT barrier_each_side
  } else {
    __syncthreads();  // FAULT barrier_each_side
    data[threadIdx.x] -= 1;
  }
}
WRONG(barrier_each_side, "barrier that only some threads reach") {
  barrier_each_side<<<1, 64>>>(zeros(64));
}

// The same call ends both branches, which invites a compiler to merge them.
__global__ void twin_barriers(int* data) {
  if (threadIdx.x < 32) {
    data[threadIdx.x] += 1;
    __syncthreads();  // FAULT twin_barriers
  } else {
    data[threadIdx.x] *= 3;
    __syncthreads();  // FAULT twin_barriers
  }
}
WRONG(twin_barriers, "barrier that only some threads reach") {
  twin_barriers<<<1, 64>>>(zeros(64));
}

__global__ void uneven_loop(int* data, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    data[i] += 1;
    __syncthreads();  // FAULT uneven_loop
  }
  __syncthreads();
  data[threadIdx.x] *= 2;
}
WRONG(uneven_loop, "barrier that only some threads reach") {
  uneven_loop<<<1, 64>>>(zeros(160), 160);
}

__global__ void short_mask(int* out) {
  out[threadIdx.x] = __shfl_xor_sync(0xffff, thread_number(), 1);  // FAULT short_mask
}
WRONG(short_mask, "wrong mask") { short_mask<<<1, 32>>>(zeros(32)); }

__global__ void full_mask_in_branch(int* data) {
  int value = data[threadIdx.x];
  if (threadIdx.x < 16) value += __shfl_xor_sync(all_lanes, value, 8);  // FAULT full_mask_in_branch
  __syncthreads();
  data[threadIdx.x] = value;
}
WRONG(full_mask_in_branch, "wrong mask") { full_mask_in_branch<<<1, 32>>>(counting(32)); }

__global__ void absent_source(int* out) {
  const int t = threadIdx.x;
  if (t < 16) out[t] = __shfl_sync(0xffff, t, 20);  // FAULT absent_source
}
WRONG(absent_source, "wrong mask") { absent_source<<<1, 32>>>(zeros(32)); }

__global__ void size_for_mask(unsigned* out) {
  out[threadIdx.x] = __ballot_sync(32, threadIdx.x % 2 == 0);  // FAULT size_for_mask
}
WRONG(size_for_mask, "wrong mask") { size_for_mask<<<1, 32>>>(zeros<unsigned>(32)); }

__global__ void never_unlocked(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) continue;  // FAULT never_unlocked
  atomicAdd(total, 1);
}
WRONG(never_unlocked, "deadlock") { never_unlocked<<<2, 1>>>(zeros(1), zeros(1)); }

__global__ void flag_after_barrier(volatile int* ready) {
  while (threadIdx.x == 0 && *ready == 0) continue;  // FAULT flag_after_barrier
  __syncthreads();
  if (threadIdx.x == 32) *ready = 1;
}
WRONG(flag_after_barrier, "deadlock") { flag_after_barrier<<<1, 64>>>(zeros(1)); }

// Every thread counts itself in, but the wait is for the number of blocks.
__global__ void wrong_count(int* arrived) {
  atomicAdd(arrived, 1);
  __syncthreads();
  while (atomicAdd(arrived, 0) != 2) continue;  // FAULT wrong_count
}
WRONG(wrong_count, "deadlock") { wrong_count<<<2, 32>>>(zeros(1)); }

__global__ void answer_late(int* answer) {
  *answer = 42;  // FAULT assertion_before_the_wait
}
WRONG(assertion_before_the_wait, "between the host and unfinished work") {
  int* answer = nullptr;
  OK(cudaMallocManaged(&answer, sizeof(int)));
  answer_late<<<1, 1>>>(answer);
  assert(*answer == 42);  // FAULT assertion_before_the_wait
}

__global__ void wait_with_fences(int* flag) {
  if (threadIdx.x == 32) *flag = 1;    // FAULT plain_flag
  while (*flag == 0) __threadfence();  // FAULT plain_flag
}
WRONG(plain_flag, "between warps") { wait_with_fences<<<1, 33>>>(zeros(1)); }

__global__ void sum_of_the_first(const float* in, float* out, unsigned count) {
  if (threadIdx.x >= count) return;
  float sum = in[threadIdx.x];
  for (int gap = 16; gap > 0; gap /= 2)
    sum += __shfl_down_sync(all_lanes, sum, gap);  // FAULT lanes_that_returned
  if (threadIdx.x == 0) *out = sum;
}
WRONG(lanes_that_returned, "wrong mask") {
  sum_of_the_first<<<1, 32>>>(counting<float>(20), zeros<float>(1), 20);
}

__global__ void take_copy(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x];  // FAULT one_of_four_readers
}
WRONG(one_of_four_readers, "between streams") {
  int *in = counting(8), *out = zeros(32);
  cudaStream_t writer = new_stream();
  for (size_t i = 0; i < 4; ++i) {
    cudaStream_t reader = new_stream();
    cudaEvent_t done = new_event();
    take_copy<<<1, 8, 0, reader>>>(in, out + 8 * i);
    OK(cudaEventRecord(done, reader));
    if (i != 1) OK(cudaStreamWaitEvent(writer, done));
  }
  OK(cudaMemsetAsync(in + 7, 0, sizeof(int), writer));  // FAULT one_of_four_readers
}

__global__ void count_while_waiting(int* flag, unsigned* rounds) {
  if (blockIdx.x == 1) *flag = 1;  // FAULT busy_wait
  unsigned count = 0;
  while (*flag == 0) ++count;  // FAULT busy_wait
  rounds[blockIdx.x] = count;
}
WRONG(busy_wait, "between blocks") { count_while_waiting<<<2, 1>>>(zeros(1), zeros<unsigned>(2)); }

// One stamp stands for all 32 lanes of the first warp, and the report must still name lane 5.
__global__ void one_of_a_run(int* data) {
  if (threadIdx.x < 32) data[threadIdx.x] = 1;  // FAULT one_of_a_run
  if (threadIdx.x == 40) data[40] = data[5];    // FAULT one_of_a_run
}
WRONG(one_of_a_run, "thread 5 writes") { one_of_a_run<<<1, 64>>>(zeros(64)); }

// The threads that leave the loop have nothing more to do, so nvcc lets them end at once.
__global__ void halving(int* data) {
  const unsigned t = threadIdx.x;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) {
      data[t] += data[t + half];
      __syncthreads();  // FAULT halving
    }
  }
  if (t == 0) data[64] = data[0];
}
WRONG(halving, "barrier that only some threads reach") { halving<<<1, 64>>>(counting(65)); }

__global__ void halving_unrolled(int* data) {
  const unsigned t = threadIdx.x;
#pragma unroll
  for (unsigned half = 32; half > 0; half /= 2) {
    if (t < half) {
      data[t] += data[t + half];
      __syncthreads();  // FAULT halving_unrolled
    }
  }
  if (t == 0) data[64] = data[0];
}
WRONG(halving_unrolled, "barrier that only some threads reach") {
  halving_unrolled<<<1, 64>>>(counting(65));
}

__global__ void around_a_shuffle(int* data) {
  int value = data[threadIdx.x];
  if (threadIdx.x < 16) value += __shfl_xor_sync(all_lanes, value, 8);  // FAULT around_a_shuffle
  data[threadIdx.x] = value;
}
WRONG(around_a_shuffle, "wrong mask") { around_a_shuffle<<<1, 32>>>(counting(32)); }

__global__ void odd_width(int* data, int width) {
  data[threadIdx.x] = __shfl_down_sync(all_lanes, data[threadIdx.x], 1, width);  // FAULT odd_width
}
WRONG(odd_width, "a width of 12") { odd_width<<<1, 32>>>(counting(32), 12); }

__global__ void wide_shuffle(int* data) {
  data[threadIdx.x] = __shfl_sync(all_lanes, data[threadIdx.x], 1, 64);  // FAULT wide_shuffle
}
WRONG(wide_shuffle, "a width of 64") { wide_shuffle<<<1, 32>>>(counting(32)); }

__global__ void whole_grid(int* data) {
  data[thread_number()] = 1;
  cooperative_groups::this_grid().sync();  // FAULT whole_grid
}
WRONG(whole_grid, "cudaLaunchCooperativeKernel") { whole_grid<<<2, 32>>>(zeros(64)); }

// nvcc lets every thread load the variable. Thread 40 really uses it.
__global__ void loaded_in_advance(int* data) {
  __shared__ int total;
  if (threadIdx.x == 0) total = data[7];
  __syncthreads();
  data[threadIdx.x] += threadIdx.x == 40 ? total : 0;  // FAULT loaded_in_advance
  if (threadIdx.x == 0) total = data[0];               // FAULT loaded_in_advance
  __syncthreads();
  data[64 + threadIdx.x] = total;
}
WRONG(loaded_in_advance, "thread 40 reads") { loaded_in_advance<<<1, 64>>>(counting(128)); }

__global__ void second_condition(int* data) {
  __shared__ int total;
  if (threadIdx.x == 0) total = data[7];             // FAULT second_condition
  if (threadIdx.x == 33 && total > 5) data[33] = 0;  // FAULT second_condition
}
WRONG(second_condition, "thread 33 reads") { second_condition<<<1, 64>>>(counting(64)); }

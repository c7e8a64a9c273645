// One fault in each case: volatile, scopes, fences, and reads beside atomics. The phrase is mostly
// from the cure.
#include <cuda_pipeline.h>

#include <cuda/atomic>

#include "cases.cuh"

__global__ void volatile_total(volatile int* total) {
  __threadfence();
  if (threadIdx.x == 0) *total = *total + 1;  // FAULT volatile_total
}
WRONG(volatile_total, "Use an atomic function") { volatile_total<<<4, 32>>>(zeros(1)); }

__global__ void volatile_between_warps(volatile int* total) {
  if (threadIdx.x % 32 == 0) *total = *total + 1;  // FAULT volatile_between_warps
}
WRONG(volatile_between_warps, "volatile does not make an access atomic") {
  volatile_between_warps<<<1, 64>>>(zeros(1));
}

__global__ void volatile_maximum(volatile int* most) {
  if (thread_number() >= *most) *most = thread_number() + 1;  // FAULT volatile_maximum
}
WRONG(volatile_maximum, "between blocks") { volatile_maximum<<<2, 1>>>(zeros(1)); }

__global__ void volatile_exchange(volatile int* cells, int* out) {
  cells[blockIdx.x] = 7 + blockIdx.x;       // FAULT volatile_exchange
  out[blockIdx.x] = cells[blockIdx.x ^ 1];  // FAULT volatile_exchange
}
WRONG(volatile_exchange, "Split the kernel") { volatile_exchange<<<2, 1>>>(zeros(2), zeros(2)); }

// The value is only tested, as a flag's is.
__global__ void volatile_neighbour(volatile int* cells, int* out) {
  cells[threadIdx.x] = 1;                                  // FAULT volatile_neighbour
  if (cells[threadIdx.x ^ 32] == 1) out[threadIdx.x] = 1;  // FAULT volatile_neighbour
}
WRONG(volatile_neighbour, "Put __syncthreads()") {
  volatile_neighbour<<<1, 64>>>(zeros(64), zeros(64));
}

__global__ void volatile_for_barrier(int* data) {
  __shared__ volatile int is_odd;
  if (threadIdx.x == 0) is_odd = data[1] % 2;   // FAULT volatile_for_barrier
  if (is_odd != 0) data[64 + threadIdx.x] = 0;  // FAULT volatile_for_barrier
}
WRONG(volatile_for_barrier, "Put __syncthreads()") {
  volatile_for_barrier<<<1, 64>>>(counting(128));
}

__global__ void last_warp(int* data) {
  __shared__ int tile[128];
  const int t = threadIdx.x;
  tile[t] = data[t];
  __syncthreads();
  volatile int* sums = tile;
  if (t < 32) {
    sums[t] = sums[t] + sums[t + 32];
    if (sums[t + 16] > sums[t]) sums[t] = sums[t + 16];  // FAULT last_warp
  }
  if (t == 0) data[0] = tile[0];
}
WRONG(last_warp, "__syncwarp()") { last_warp<<<1, 128>>>(counting(128)); }

// The first race is within a warp, but only a barrier for the block cures them all.
__global__ void scan_in_place(int* cells) {
  const int t = threadIdx.x;
  if (t > 0) cells[t] += cells[t - 1];  // FAULT scan_in_place
}
WRONG(scan_in_place, "Read into a variable, call __syncthreads()") {
  scan_in_place<<<1, 64>>>(counting(64));
}

__global__ void volatile_lock(volatile int* lock, int* total) {
  while (*lock != 0) continue;
  *lock = 1;
  *total += 1;  // FAULT volatile_lock
  *lock = 0;
}
WRONG(volatile_lock, "between blocks") { volatile_lock<<<2, 1>>>(zeros(1), zeros(1)); }

// The fences are all there, but two threads can find the lock open at once.
__global__ void fenced_volatile_lock(volatile int* lock, int* total) {
  while (*lock != 0) continue;
  *lock = 1;  // FAULT fenced_volatile_lock
  __threadfence();
  *total += 1;
  __threadfence();
  *lock = 0;
}
WRONG(fenced_volatile_lock, "atomicCAS") { fenced_volatile_lock<<<2, 1>>>(zeros(1), zeros(1)); }

__global__ void volatile_count_in(volatile int* arrived) {
  *arrived = *arrived + 1;  // FAULT volatile_count_in
  while (*arrived < 2) continue;
}
WRONG(volatile_count_in, "Use an atomic function") { volatile_count_in<<<2, 1>>>(zeros(1)); }

__global__ void flag_without_fence(volatile int* ready, volatile int* letter, int* out) {
  if (blockIdx.x == 0) {
    *letter = 42;  // FAULT flag_without_fence
    *ready = 1;
    return;
  }
  while (*ready == 0) continue;  // FAULT flag_without_fence
  *out = *letter;                // FAULT flag_without_fence
}
WRONG(flag_without_fence, "before the flag is set") {
  flag_without_fence<<<2, 1>>>(zeros(1), zeros(1), zeros(1));
}

__global__ void narrow_fence(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  *total += 1;  // FAULT narrow_fence
  __threadfence_block();
  atomicExch(lock, 0);
}
WRONG(narrow_fence, "is not enough between") { narrow_fence<<<2, 1>>>(zeros(1), zeros(1)); }

__global__ void ignored_flag(int* ready, int* cells) {
  if (blockIdx.x == 0) {
    cells[0] = 42;  // FAULT ignored_flag
    __threadfence();
    atomicExch(ready, 1);
    return;
  }
  cells[1] = atomicAdd(ready, 0);
  __threadfence();
  cells[2] = cells[0];  // FAULT ignored_flag
}
WRONG(ignored_flag, "between blocks") { ignored_flag<<<2, 1>>>(zeros(1), zeros(3)); }

// The writer waits for the first and the last reader.
__global__ void third_reader(int* cell, int* done, int* out) {
  if (blockIdx.x < 3) {
    out[blockIdx.x] = *cell;  // FAULT third_reader
    __threadfence();
    if (blockIdx.x != 1) atomicAdd(done, 1);
    return;
  }
  while (atomicAdd(done, 0) < 2) continue;
  __threadfence();
  *cell = 9;  // FAULT third_reader
}
WRONG(third_reader, "block 1 reads") { third_reader<<<4, 1>>>(zeros(1), zeros(1), zeros(3)); }

__global__ void lane_left_out(int* cell, int* out) {
  out[threadIdx.x] = *cell;  // FAULT lane_left_out
  if (threadIdx.x != 9) __syncwarp(~(1U << 9));
  if (threadIdx.x == 0) *cell = 9;  // FAULT lane_left_out
}
WRONG(lane_left_out, "thread 9 reads") { lane_left_out<<<1, 32>>>(zeros(1), zeros(32)); }

// The atomic for the block is neither the first nor the last.
__global__ void one_narrow_atomic(int* total) {
  if (blockIdx.x == 1) atomicAdd_block(total, 1);  // FAULT one_narrow_atomic
  atomicAdd(total, 1);                             // FAULT one_narrow_atomic
}
WRONG(one_narrow_atomic, "leave out _block") { one_narrow_atomic<<<3, 32>>>(zeros(1)); }

__global__ void narrow_scope(int* total) {
  cuda::atomic_ref<int, cuda::thread_scope_block>(*total).fetch_add(1);  // FAULT narrow_scope
}
WRONG(narrow_scope, "thread_scope_device") { narrow_scope<<<2, 1>>>(zeros(1)); }

template <typename Count>
__global__ void read_then_count(Count* count, int* out) {
  const int place = *count;  // FAULT read_then_count, volatile_read_then_count
  atomicAdd(const_cast<int*>(count), 1);
  out[thread_number()] = place;
}
WRONG(read_then_count, "atomic function returns") {
  read_then_count<<<1, 32>>>(zeros(1), zeros(32));
}
WRONG(volatile_read_then_count, "atomic function returns") {
  read_then_count<volatile int><<<2, 1>>>(zeros(1), zeros(2));
}

__global__ void test_then_count(volatile int* taken, int* seats) {
  if (*taken < 10) seats[atomicAdd(const_cast<int*>(taken), 1)] = 1;  // FAULT test_then_count
}
WRONG(test_then_count, "between blocks") { test_then_count<<<2, 1>>>(zeros(1), zeros(10)); }

__global__ void count_then_test(int* done, int* out) {
  atomicAdd(done, 1);
  if (*done == 2) *out = 1;  // FAULT count_then_test
}
WRONG(count_then_test, "between blocks") { count_then_test<<<2, 1>>>(zeros(1), zeros(1)); }

__global__ void place_of_maximum(int* most, int* place) {
  atomicMax(most, thread_number());
  if (*most == thread_number()) atomicMax(place, thread_number());  // FAULT place_of_maximum
}
WRONG(place_of_maximum, "If you need the final value") {
  place_of_maximum<<<2, 32>>>(zeros(1), zeros(1));
}

__global__ void guard_that_is_kept(int* most, int* out) {
  const int old = *most;  // FAULT guard_that_is_kept
  if (thread_number() > old) atomicMax(most, thread_number());
  out[thread_number()] = old;
}
WRONG(guard_that_is_kept, "race on") { guard_that_is_kept<<<2, 32>>>(zeros(1), zeros(64)); }

__global__ void guard_of_other_work(int* seen, int* count) {
  if (*seen != 0) return;  // FAULT guard_of_other_work
  atomicOr(seen, 1);
  atomicAdd(count, 1);
}
WRONG(guard_of_other_work, "test the value that it returns") {
  guard_of_other_work<<<2, 1>>>(zeros(1), zeros(1));
}

__global__ void first_guess_is_kept(int* count, int* places) {
  const int place = *count;  // FAULT first_guess_is_kept
  for (int seen = place, guess = -1; seen != guess;) {
    guess = seen;
    seen = atomicCAS(count, guess, guess + 1);
  }
  places[blockIdx.x] = place;
}
WRONG(first_guess_is_kept, "Use only the value") {
  first_guess_is_kept<<<2, 1>>>(zeros(1), zeros(2));
}

__global__ void volatile_election(volatile int* is_taken, int* winners) {
  if (*is_taken != 0) return;  // FAULT volatile_election
  *is_taken = 1;
  atomicAdd(winners, 1);
}
WRONG(volatile_election, "race on") { volatile_election<<<2, 1>>>(zeros(1), zeros(1)); }

__global__ void shared_place(int* out) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  out[threadIdx.x] = count;  // FAULT shared_place
  atomicAdd(&count, 1);
}
WRONG(shared_place, "atomic function returns") { shared_place<<<1, 64>>>(zeros(64)); }

// A barrier is missing between the test and the reset.
__global__ void volatile_changed(int* data) {
  __shared__ volatile int has_changed;
  has_changed = 1;
  __syncthreads();
  while (has_changed != 0) {                 // FAULT volatile_changed
    if (threadIdx.x == 63) has_changed = 0;  // FAULT volatile_changed
    __syncthreads();
    if (data[threadIdx.x]-- > 0) has_changed = 1;
    __syncthreads();
  }
}
WRONG(volatile_changed, "Put __syncthreads()") { volatile_changed<<<1, 64>>>(counting(64)); }

__global__ void plain_store_to_flag(int* ready) {
  if (blockIdx.x == 0) *ready = 1;  // FAULT plain_store_to_flag
  while (blockIdx.x == 1 && atomicAdd(ready, 0) == 0) continue;
}
WRONG(plain_store_to_flag, "must be volatile or atomic") {
  plain_store_to_flag<<<2, 1>>>(zeros(1));
}

__global__ void swap_without_loop(int* total) {
  const int old = *total;  // FAULT swap_without_loop
  atomicCAS(total, old, old + 1);
}
WRONG(swap_without_loop, "race on") { swap_without_loop<<<2, 1>>>(zeros(1)); }

__global__ void volatile_reset(int* out) {
  __shared__ volatile int count;
  if (threadIdx.x == 0) count = 0;  // FAULT volatile_reset
  if (threadIdx.x != 40) return;
  if (atomicAdd(const_cast<int*>(&count), 1) < 4) *out = 1;  // FAULT volatile_reset
}
WRONG(volatile_reset, "between warps") { volatile_reset<<<1, 64>>>(zeros(1)); }

// nvcc takes the test out of the loop, so only the rehearsal sees who makes it.
__global__ void test_in_a_loop(int* data, int rounds) {
  __shared__ int limit;
  if (threadIdx.x == 0) limit = data[7];  // FAULT test_in_a_loop
  int value = data[64 + threadIdx.x];
  for (int i = 0; i < rounds; ++i) {
    if (limit > 3) data[128 + threadIdx.x] += value;  // FAULT test_in_a_loop
    value += data[i];
  }
  data[64 + threadIdx.x] = value;
}
WRONG(test_in_a_loop, "Put __syncthreads()") { test_in_a_loop<<<1, 64>>>(counting(192), 3); }

__global__ void newest_copy(const int* in, int* out) {
  __shared__ int tile[32];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(int));  // FAULT newest_copy
  __pipeline_commit();
  __pipeline_wait_prior(1);
  __syncthreads();
  out[threadIdx.x] = tile[31 - threadIdx.x];  // FAULT newest_copy
}
WRONG(newest_copy, "asynchronous copy") { newest_copy<<<1, 32>>>(zeros(32), zeros(32)); }

__global__ void count_with_the_host(int* total) { atomicAdd_system(total, 1); }
WRONG(host_reads_then_counts, "unfinished work") {
  int* total = managed_zeros(1);
  count_with_the_host<<<1, 32>>>(total);
  const int place = *total;  // FAULT host_reads_then_counts
  __sync_fetch_and_add(total, 1);
  std::printf("%d\n", place);
}

__global__ void produce(int* cell) { *cell = 5; }
__global__ void consume(const int* cell, int* out) { *out = *cell; }
WRONG(stream_waits_too_early, "not yet recorded does nothing") {
  int *cell = zeros(1), *out = zeros(1);
  cudaStream_t first = new_stream(), second = new_stream();
  cudaEvent_t event = new_event();
  produce<<<1, 1, 0, first>>>(cell);
  cudaStreamWaitEvent(second, event);  // FAULT stream_waits_too_early
  cudaEventRecord(event, first);
  consume<<<1, 1, 0, second>>>(cell, out);
}
WRONG(event_of_the_last_round, "at the last cudaEventRecord") {
  int *cell = zeros(1), *out = zeros(1);
  cudaStream_t first = new_stream(), second = new_stream();
  cudaEvent_t event = new_event();
  cudaEventRecord(event, first);
  produce<<<1, 1, 0, first>>>(cell);
  cudaStreamWaitEvent(second, event);  // FAULT event_of_the_last_round
  consume<<<1, 1, 0, second>>>(cell, out);
}
WRONG(host_waits_too_early, "not yet recorded does nothing") {
  int* cell = managed_zeros(1);
  cudaEvent_t event = new_event();
  produce<<<1, 1>>>(cell);
  cudaEventSynchronize(event);  // FAULT host_waits_too_early
  std::printf("%d\n", *cell);
}
// A pipeline's first wait may do nothing. Here the wait that is missing is another one.
WRONG(first_wait_is_not_to_blame, "Put both pieces of work on one stream") {
  int *cell = zeros(1), *out = zeros(1);
  cudaStream_t first = new_stream(), second = new_stream();
  cudaEvent_t consumed = new_event();
  cudaStreamWaitEvent(first, consumed);
  produce<<<1, 1, 0, first>>>(cell);
  consume<<<1, 1, 0, second>>>(cell, out);  // FAULT first_wait_is_not_to_blame
  cudaEventRecord(consumed, second);
}

// Legal code that misleads its author. Each case gets a warning, and no fault.
#include <sys/time.h>

#include <chrono>
#include <climits>
#include <ctime>
#include <cuda/atomic>

#include "cases.cuh"

__global__ void plain_after_flag(volatile int* ready, int* cells) {
  if (blockIdx.x == 0) {
    cells[0] = 42;
    __threadfence();
    *ready = 1;
    return;
  }
  while (threadIdx.x == 0 && *ready == 0) continue;
  __syncthreads();
  cells[1 + threadIdx.x] = cells[0];  // WARN plain_after_flag
}
WARNED(plain_after_flag, "no fence after") { plain_after_flag<<<2, 1>>>(zeros(1), zeros(2)); }

__global__ void narrow_fence_after_lock(int* lock, int* total) {
  while (atomicExch(lock, 1) != 0) continue;
  __threadfence_block();
  *total += 1;  // WARN narrow_fence_after_lock
  __threadfence();
  atomicExch(lock, 0);
}
WARNED(narrow_fence_after_lock, "Call __threadfence()") {
  narrow_fence_after_lock<<<2, 1>>>(zeros(1), zeros(1));
}

// The block that lacks the fence happens to come first.
__global__ void first_holder(int* lock, volatile int* cell) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  if (blockIdx.x > 0) __threadfence();
  *cell = blockIdx.x;  // WARN first_holder
  __threadfence();
  atomicExch(lock, 0);
}
WARNED(first_holder, "no fence after") { first_holder<<<2, 1>>>(zeros(1), zeros(1)); }

__global__ void relaxed_load(int* ready, int* cells) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> flag(*ready);
  if (blockIdx.x == 0) {
    cells[0] = 42;
    flag.store(1, cuda::memory_order_release);
    return;
  }
  while (flag.load(cuda::memory_order_relaxed) == 0) continue;
  cells[1] = cells[0];  // WARN relaxed_load
}
WARNED(relaxed_load, "no fence after") { relaxed_load<<<2, 1>>>(zeros(1), zeros(2)); }

__global__ void work(int* cell) { *cell += 1; }

WARNED(stopped_before_the_wait, "clock is stopped") {
  int* cell = zeros(1);
  const std::clock_t start = std::clock();
  work<<<1, 1>>>(cell);
  const std::clock_t stop = std::clock();  // WARN stopped_before_the_wait
  OK(cudaDeviceSynchronize());
  // The host's own work is timed next.
  const std::clock_t again = std::clock();
  EXPECT(start <= stop && again <= std::clock());
}

double seconds() {
  timeval now{};
  gettimeofday(&now, nullptr);
  return static_cast<double>(now.tv_sec);
}
WARNED(copy_gets_the_time, "clock is stopped") {
  const double start = seconds();
  int* cell = zeros(1);
  const double uploaded = seconds();
  work<<<1, 1>>>(cell);
  const double computed = seconds();  // WARN copy_gets_the_time
  EXPECT(value_at(cell) == 1);
  EXPECT(start + uploaded + computed + seconds() > 0);
}

WARNED(timed_in_a_loop, "clock is stopped") {
  int* cell = zeros(1);
  for (volatile int round = 0; round < 3; round = round + 1) {
    const auto start = std::chrono::high_resolution_clock::now();
    work<<<1, 1>>>(cell);
    EXPECT(std::chrono::high_resolution_clock::now() >= start);  // WARN timed_in_a_loop
    OK(cudaDeviceSynchronize());
  }
}

WARNED(two_kernels, "clock is stopped") {
  int* cell = zeros(1);
  const double first_start = seconds();
  work<<<1, 1>>>(cell);
  const double first = seconds() - first_start;  // WARN two_kernels
  const double second_start = seconds();
  work<<<1, 1>>>(cell);
  EXPECT(first + seconds() - second_start >= 0);  // WARN two_kernels
}

WARNED(many_launches, "clock is stopped") {
  int* cell = zeros(1);
  timespec start{}, stop{};
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int round = 0; round < 3; ++round) work<<<1, 1>>>(cell);
  clock_gettime(CLOCK_MONOTONIC, &stop);  // WARN many_launches
}

template <typename T>
void fill_with(T* array, T value) {
  OK(cudaMemsetAsync(array, value, 4 * sizeof(T)));  // WARN half_becomes_zero
}
WARNED(half_becomes_zero, "floating-point") { fill_with(allocate<double>(4), 0.5); }

WARNED(too_large_for_a_byte, "does not fit a byte") {
  OK(cudaMemset(allocate(4), INT_MAX, 4 * sizeof(int)));  // WARN too_large_for_a_byte
}

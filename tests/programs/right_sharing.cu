// Right code: flags, locks and bounds, which threads share without a barrier.
#include <cuda_pipeline.h>

#include <cuda/atomic>

#include "cases.cuh"

using Word = unsigned long long;

// The status word carries its own flag, so it needs no fence.
__global__ void look_back(int* tickets, volatile Word* status, int* sums) {
  constexpr Word own = Word{1} << 32, prefix = Word{2} << 32;
  const int tile = atomicAdd(tickets, 1);
  if (tile > 0) status[tile] = own | tile;
  int before = 0;
  for (int look = tile - 1; look >= 0; --look) {
    Word word = 0;
    while (word == 0) word = status[look];
    before += static_cast<int>(word);
    if ((word & prefix) != 0) break;
  }
  status[tile] = prefix | (before + tile);
  sums[tile] = before;
}
__global__ void look_back_in_one_loop(int* tickets, volatile int* status, int* sums) {
  const int tile = atomicAdd(tickets, 1);
  atomicExch(const_cast<int*>(status) + tile, 4 * tile + 1);
  int before = 0;
  for (int look = tile - 1; look >= 0;) {
    const int word = status[look];
    before += word >> 2;
    look = (word & 2) != 0 ? -1 : look - (word & 1);
  }
  atomicExch(const_cast<int*>(status) + tile, 4 * (before + tile) + 2);
  sums[tile] = before;
}
// Each lane looks at one tile, and a second read follows the wait.
__global__ void look_back_by_warp(int* tickets, volatile int* status, int* sums) {
  const int lane = threadIdx.x;
  const int tile = __shfl_sync(all_lanes, lane == 0 ? atomicAdd(tickets, 1) : 0, 0);
  if (lane == 0) status[tile] = tile + 1;
  while (__any_sync(all_lanes, lane < tile && status[lane] == 0)) continue;
  int before = lane < tile ? status[lane] - 1 : 0;
  for (int gap = 16; gap > 0; gap /= 2) before += __shfl_xor_sync(all_lanes, before, gap);
  if (lane == 0) sums[tile] = before;
}
RIGHT(words_that_carry_their_own_flags) {
  const auto expected = [](int i) { return i * (i - 1) / 2; };
  int *first = allocate(12), *second = allocate(12), *third = allocate(12);
  look_back<<<12, 1>>>(zeros(1), zeros<Word>(12), first);
  look_back_in_one_loop<<<12, 1>>>(zeros(1), zeros(12), second);
  look_back_by_warp<<<12, 32>>>(zeros(1), zeros(12), third);
  EXPECT(holds(first, 12, expected) && holds(second, 12, expected) && holds(third, 12, expected));
}

__global__ void take_turns(int* next, volatile int* serving, int* total) {
  for (int round = 0; round < 3; ++round) {
    const int ticket = atomicAdd(next, 1);
    while (*serving != ticket) __nanosleep(10);
    __threadfence();
    *total += 1;
    __threadfence();
    *serving = *serving + 1;
  }
}
RIGHT(ticket_lock) {
  int* total = zeros(1);
  take_turns<<<3, 2>>>(zeros(1), zeros(1), total);
  EXPECT(value_at(total) == 18);
}

// Both threads write the flag, and each waits for its turn.
__global__ void mailbox(volatile int* full, int* letter, int* total) {
  for (int round = 1; round <= 4; ++round) {
    while (*full != static_cast<int>(blockIdx.x)) continue;
    __threadfence();
    *(blockIdx.x == 0 ? letter : total) += blockIdx.x == 0 ? round : *letter;
    __threadfence();
    *full = 1 - static_cast<int>(blockIdx.x);
  }
}
RIGHT(flag_with_two_writers) {
  int* total = zeros(1);
  mailbox<<<2, 1>>>(zeros(1), zeros(1), total);
  EXPECT(value_at(total) == 1 + 3 + 6 + 10);
}

__global__ void try_until_done(int* lock, int* total) {
  for (bool is_done = false; !is_done;) {
    if (*static_cast<volatile int*>(lock) != 0 || atomicCAS(lock, 0, 1) != 0) continue;
    __threadfence();
    *total += 1;
    __threadfence();
    *static_cast<volatile int*>(lock) = 0;
    is_done = true;
  }
}
RIGHT(lock_that_is_tried_and_released_by_a_store) {
  int* total = zeros(1);
  try_until_done<<<3, 40>>>(zeros(1), total);
  EXPECT(value_at(total) == 120);
}

__global__ void lock_in_block(int* totals) {
  __shared__ int lock, total;
  if (threadIdx.x == 0) lock = total = 0;
  __syncthreads();
  while (atomicCAS_block(&lock, 0, 1) != 0) continue;
  __threadfence_block();
  total += 1;
  __threadfence_block();
  atomicExch_block(&lock, 0);
  __syncthreads();
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}
RIGHT(lock_and_fences_for_one_block) {
  int* totals = allocate(3);
  lock_in_block<<<3, 40>>>(totals);
  EXPECT(holds(totals, 3, [](int) { return 40; }));
}

// The first fence is for its block alone, and the second passes on what the first has ordered.
__global__ void relay(int* flag, int* letter, int* out) {
  const int me = blockIdx.x * 2 + threadIdx.x / 32;
  if (threadIdx.x % 32 != 0 || me == 3) return;
  while (atomicAdd(flag, 0) != me) continue;
  if (me == 0) {
    *letter = 42;
    __threadfence_block();
  } else {
    __threadfence();
  }
  if (me == 2) *out = *letter;
  atomicExch(flag, me + 1);
}
RIGHT(fences_add_up) {
  int* out = zeros(1);
  relay<<<2, 64>>>(zeros(1), zeros(1), out);
  EXPECT(value_at(out) == 42);
}

__global__ void meet_in_the_grid(int* arrived, int* data) {
  __shared__ int seen;
  for (int round = 1; round <= 4; ++round) {
    const int value = data[(round % 2) * 128 + (thread_number() + 32) % 128];
    data[(1 - round % 2) * 128 + thread_number()] = value;
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(arrived, 1);
    }
    do {
      __syncthreads();
      if (threadIdx.x == 0) seen = *static_cast<volatile int*>(arrived);
      __syncthreads();
    } while (seen < 4 * round);
    __threadfence();
  }
}
RIGHT(one_thread_waits_for_its_block) {
  int* data = counting(256);
  meet_in_the_grid<<<4, 32>>>(zeros(1), data);
  EXPECT(holds(data + 128, 128, [](int i) { return 128 + i; }));
}

__global__ void release_and_acquire(int* lock, int* ready, int* cells) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> mutex(*lock), flag(*ready);
  while (mutex.exchange(1, cuda::memory_order_acquire) != 0) continue;
  cells[0] += 1;
  mutex.store(0, cuda::memory_order_release);
  if (blockIdx.x == 3) {
    cells[1] = 42;
    flag.store(1, cuda::memory_order_release);
  } else if (blockIdx.x == 0) {
    while (flag.load(cuda::memory_order_acquire) == 0) continue;
    cells[2] = cells[1];
  }
}
RIGHT(atomics_with_their_own_order) {
  int* cells = zeros(3);
  release_and_acquire<<<4, 1>>>(zeros(1), zeros(1), cells);
  EXPECT(value_at(cells) == 4 && value_at(cells + 2) == 42);
}

__global__ void last_block_past_the_cache(int* done, int* partial, int* total) {
  partial[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicAdd(done, 1) != gridDim.x - 1) return;
  for (unsigned block = 0; block < gridDim.x; ++block) {
    int part = 0;
    // This is __ldcg, which clang-tidy's headers lack.
    asm volatile("ld.global.cg.s32 %0, [%1];" : "=r"(part) : "l"(partial + block));
    *total += part;
  }
  *static_cast<volatile int*>(done) = 0;
}
RIGHT(loads_that_skip_the_cache_need_no_fence) {
  int* total = zeros(1);
  last_block_past_the_cache<<<10, 1>>>(zeros(1), allocate(10), total);
  EXPECT(value_at(total) == 45);
}

__global__ void search(const int* in, int count, volatile char* found, int* place) {
  __shared__ volatile int found_in_block;
  if (threadIdx.x == 0) found_in_block = 0;
  __syncthreads();
  if (*found != 0) return;
  for (int i = thread_number(); i < count && found_in_block == 0; i += 128) {
    if (in[i] != 300) continue;
    *place = i;
    found_in_block = 1;
    *found = 1;
  }
}
RIGHT(flag_that_ends_a_search) {
  int* place = zeros(1);
  search<<<2, 64>>>(counting(512), 512, zeros<char>(1), place);
  EXPECT(value_at(place) == 300);
}

__device__ __noinline__ bool is_raised(const volatile int* flag) { return *flag != 0; }
__device__ __noinline__ void raise_to(int* most, int value) { atomicMax(most, value); }

__global__ void flags_in_other_forms(volatile int* cells, volatile int* seen) {
  for (int i = thread_number(); i < 512 && cells[0] == 0; i += 128) {
    if (i % 7 == 3) cells[0] = 1;
  }
  if (seen[threadIdx.x % 5] == 0) seen[threadIdx.x % 5] = 1;
  if (thread_number() == 127) cells[1] = 1;
  while (!is_raised(cells + 1)) continue;
  int* most = const_cast<int*>(cells) + 2;
  if (thread_number() > *most) raise_to(most, thread_number());
}
RIGHT(flags_with_many_writers_and_in_functions) {
  int* cells = zeros(3);
  flags_in_other_forms<<<2, 64>>>(cells, zeros(5));
  EXPECT(download(cells, 3) == std::vector{1, 1, 127});
}

__device__ int cost_of(int i) { return (i * 37 + 11) % 101 + 3; }

// Only the lanes in the middle of a warp ever pass the first test.
__global__ void guarded_atomics(int* cells) {
  __shared__ int least;
  const int i = thread_number();
  if (threadIdx.x == 0) least = 1000;
  __syncthreads();
  if ((i % 32 == 5 ? i : 0) > cells[0]) atomicMax(&cells[0], i);
  if (cost_of(i) < least) atomicMin(&least, cost_of(i));
  if ((cells[1] >> i % 8 & 1) == 0) atomicOr(&cells[1], 1 << i % 8);
  if (cells[2] == 0 && atomicExch(&cells[2], 1) == 0) atomicAdd(&cells[3], 1);
  __syncthreads();
  if (threadIdx.x == 0 && -least > *static_cast<volatile int*>(&cells[4]))
    atomicMax(&cells[4], -least);
}
RIGHT(reads_that_only_guard_an_atomic) {
  int* cells = upload<int>({0, 0, 0, 0, -1000});
  guarded_atomics<<<2, 64>>>(cells);
  EXPECT(download(cells, 5) == std::vector{101, 255, 1, 1, -3});
}

__device__ float larger_atomically(float* place, float value) {
  int old = *reinterpret_cast<int*>(place);
  while (value > __int_as_float(old)) {
    const int guess = old;
    old = atomicCAS(reinterpret_cast<int*>(place), guess, __float_as_int(value));
    if (old == guess) break;
  }
  return __int_as_float(old);
}
__global__ void swap_in_loops(float* most, float* before, int* table, int* distinct) {
  const int key = cost_of(thread_number());
  before[thread_number()] = larger_atomically(most, static_cast<float>(key));
  for (int slot = key * 3 % 64;; slot = (slot + 1) % 256) {
    int found = table[slot];
    if (found == 0 && (found = atomicCAS(&table[slot], 0, key)) == 0) atomicAdd(distinct, 1);
    if (found == 0 || found == key) break;
  }
}
RIGHT(reads_that_start_a_loop_of_swaps) {
  auto* most = zeros<float>(1);
  int* distinct = zeros(1);
  swap_in_loops<<<2, 64>>>(most, allocate<float>(128), zeros(256), distinct);
  EXPECT(value_at(most) == 103 && value_at(distinct) == 101);
}

__global__ void count_with_the_host(int* total) { atomicAdd_system(total, 1); }
RIGHT(the_host_starts_a_loop_of_swaps) {
  int* total = managed_zeros(1);
  count_with_the_host<<<1, 32>>>(total);
  for (int seen = *total; !__sync_bool_compare_and_swap(total, seen, seen + 1);) seen = *total;
  OK(cudaDeviceSynchronize());
  EXPECT(*total == 33);
}

__global__ void prune_by_bound(volatile int* best, volatile int* taken, int* seats) {
  int cost = 0;
  for (int step = 0; step < 4 && cost < *best; ++step) cost += cost_of(thread_number());
  if (cost == 4 * cost_of(thread_number())) atomicMin(const_cast<int*>(best), cost);
  if (*taken >= 10) return;
  const int seat = atomicAdd(const_cast<int*>(taken), 1);
  if (seat < 10) seats[seat] = 1;
}
RIGHT(volatile_bounds_that_only_save_work) {
  int *best = upload<int>({1000}), *seats = zeros(10);
  prune_by_bound<<<2, 64>>>(best, zeros(1), seats);
  EXPECT(value_at(best) == 12 && holds(seats, 10, [](int) { return 1; }));
}

__global__ void count_in_own_row(int* rows, int* bins) {
  int* own = rows + 4L * blockIdx.x;
  atomicAdd_block(&own[threadIdx.x % 4], 1);
  atomicAdd(&own[threadIdx.x % 2], 1);
  __syncthreads();
  if (threadIdx.x < 4) atomicAdd_system(&bins[threadIdx.x], own[threadIdx.x]);
}
RIGHT(atomics_for_one_block) {
  int *rows = zeros(12), *bins = zeros(4);
  count_in_own_row<<<3, 40>>>(rows, bins);
  EXPECT(download(bins, 4) == std::vector{90, 90, 30, 30});
}

// The writer waits for each of the three readers.
__global__ void three_readers(int* cell, int* done, int* out) {
  if (blockIdx.x < 3) {
    out[blockIdx.x] = *cell;
    __threadfence();
    atomicAdd(done, 1);
    return;
  }
  while (atomicAdd(done, 0) < 3) continue;
  __threadfence();
  *cell = 9;
}
RIGHT(a_writer_that_waits_for_all_readers) {
  int* out = allocate(3);
  three_readers<<<4, 1>>>(upload<int>({5}), zeros(1), out);
  EXPECT(holds(out, 3, [](int) { return 5; }));
}

// nvcc lets every thread load these variables, but only thread 0 uses them.
__device__ int calls_so_far = 10;

__global__ void only_the_first_uses(int* data, int rounds) {
  __shared__ int capped, added, repeated, stored;
  const unsigned t = threadIdx.x;
  if (t == 0) capped = added = repeated = stored = data[7];
  if (t == data[64] - 64 && stored > 9) data[127] = 0;
  __syncthreads();
  if (t == 0 && capped > 5) capped = data[5];
  int value = data[t];
  if (t == 0) value += added + calls_so_far;
  for (int i = 0; i < rounds; ++i) {
    if (t == 0) value += repeated * value % 2;
  }
  for (int i = 0; i < rounds; ++i) {
    if (i * t == 0 && t < 1) data[128 + i] = stored;
  }
  data[64 + t] = value;
  if (t == 0) added = repeated = stored = calls_so_far = value;
  __syncthreads();
  data[t] = capped + added + repeated + stored;
}
RIGHT(variables_that_nvcc_loads_in_advance) {
  int* data = counting(131);
  only_the_first_uses<<<1, 64>>>(data, 3);
  EXPECT(holds(data, 64, [](int) { return 5 + 3 * 18; }));
}

// nvcc takes the test out of the loop, where every thread makes it.
__global__ void test_in_a_loop(int* data, int rounds) {
  __shared__ int limit;
  if (threadIdx.x == 0) limit = data[7];
  __syncthreads();
  int value = data[64 + threadIdx.x];
  for (int i = 0; i < rounds; ++i) {
    if (threadIdx.x == 0 && i > 0 && limit != 0) value = value * 3 + i;
    value += data[i];
  }
  if (threadIdx.x == 0) limit = value;
  __syncthreads();
  data[64 + threadIdx.x] = limit;
}
RIGHT(test_that_nvcc_moves_out_of_a_loop) {
  int* data = counting(128);
  test_in_a_loop<<<1, 64>>>(data, 2);
  EXPECT(holds(data + 64, 64, [](int) { return 194; }));
}

// While one tile is read, the next is on its way.
__global__ void two_stages(const int* in, int* out) {
  __shared__ int tiles[2][32];
  const int t = threadIdx.x;
  for (int round = 0; round <= 4; ++round) {
    if (round < 4) __pipeline_memcpy_async(&tiles[round % 2][t], &in[32 * round + t], sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    if (round > 0) out[t] += tiles[1 - round % 2][31 - t];
    __syncthreads();
  }
}
RIGHT(asynchronous_copies_that_are_waited_for) {
  int* out = zeros(32);
  two_stages<<<1, 32>>>(counting(128), out);
  EXPECT(holds(out, 32, [](int i) { return 4 * (31 - i) + 192; }));
}

// The fastest sparse product that we could write. It is right for any matrix.
//
//   make spmv TOY=solutions/spmv-tuned.cu [MU1=float]
//
// A product does two operations for each nonzero, so memory is the limit. Two things make it fast:
//   - prepare() cuts the nonzeros into tiles of one size, a block for each. Every thread then has
//     the same work, and the nonzeros are loaded coalesced, whatever the lengths of the columns.
//   - It reads fewer bytes than the matrix has. Most tiles use only a few stretches of x, and then
//     16 bits can name a row: a nonzero takes 6 bytes in place of 8 as a float, and 10 in place of
//     12 as a double. A column's start takes 16 bits too.

#ifndef MU1  // Data type: double, float or int
#define MU1 double
#endif

#include <climits>
#include <cstdint>

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr int block_size = 128;
constexpr int per_thread = 8;  // nonzeros
constexpr int per_warp = 32 * per_thread;
constexpr int tile_size = block_size * per_thread;
constexpr int most_columns = 2 * tile_size;  // of a tile, so that empty columns are shared out too
constexpr int blocks_ahead = 1024;           // to the block whose Tile is prefetched
constexpr unsigned all_lanes = 0xffffffff;

// A run of nonzeros, and the columns that they belong to. A "place" counts from its first nonzero.
struct alignas(16) Tile {
  int first_nonzero;
  int first_column;
  unsigned first_bound;
  std::uint16_t columns;
  std::uint16_t has_codes;  // whether its rows fit into the windows
};

// A window is a stretch of x. A row's code is its window's number, then its distance into that.
constexpr int windows = 16;
constexpr int window_size = 65536 / windows;
struct alignas(16) Codes {
  std::uint16_t of_pass[per_thread];
};

// What prepare() has learnt of the pattern.
struct Pattern {
  Tile* tiles;
  int* window_start;    // for each window of each tile
  Codes* codes;         // for each thread of each tile
  std::uint8_t* heads;  // likewise: bit i says that a column starts at place 8 * threadIdx.x + i
  int* extra_tiles;     // their number: see cut_into_tiles

  // The places where each tile's columns start, and where the last one ends. A column that began
  // in an earlier tile starts at -1, and one that goes on in the next ends at tile_size + 1.
  std::int16_t* bounds;
};

__device__ Index thread_number() { return Index{blockIdx.x} * block_size + threadIdx.x; }

// The place of the first nonzero that this thread loads. Each further pass takes one 32 later.
__device__ unsigned first_place() { return threadIdx.x / 32 * per_warp + threadIdx.x % 32; }

// Where a place is in shared memory. A gap after every 128 bytes avoids bank conflicts.
__host__ __device__ constexpr unsigned padded(unsigned place) {
  return place + place / (128 / sizeof(Value));
}

// __ldcs says that a number is needed only once, which leaves the caches to x.
template <typename T>
__device__ void load_tile(const T* array, int count, const Tile& tile, T (&mine)[per_thread]) {
  const unsigned k = tile.first_nonzero + first_place();
  const int left = static_cast<int>(count - k);
#pragma unroll
  for (int pass = 0; pass < per_thread; ++pass)
    mine[pass] = 32 * pass < left ? __ldcs(array + k + Index{32} * pass) : 0;
}

__device__ void decode_rows(const Pattern& pattern, int (&row)[per_thread]) {
  const int start = pattern.window_start[blockIdx.x * windows + threadIdx.x % windows];
  const Codes codes = pattern.codes[thread_number()];
#pragma unroll
  for (int pass = 0; pass < per_thread; ++pass) {
    const int code = codes.of_pass[pass];
    row[pass] = __shfl_sync(all_lanes, start, code / window_size) + code % window_size;
  }
}

// Starts an address on its way into the L2 cache.
__device__ void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// Turns a warp's products into running sums, which start again at each head of a column:
//   products  3 1 | 2 2 5 | 4      become      3 4 | 2 4 9 | 4
__device__ void sum_within_warp(Value* mine, unsigned heads) {
  Value product[per_thread];
  Value sum = 0;
#pragma unroll
  for (int i = 0; i < per_thread; ++i) {
    product[i] = mine[i];
    sum = (heads >> i & 1) != 0 ? product[i] : sum + product[i];
  }

  // A scan of the threads' last sums, which looks back only as far as the nearest head.
  const unsigned lane = threadIdx.x % 32;
  const unsigned lanes_with_heads = __ballot_sync(all_lanes, heads != 0 || lane == 0);
  const int reach = __clz(static_cast<int>(lanes_with_heads << (31 - lane)));
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    const Value from_left = __shfl_up_sync(all_lanes, sum, distance);
    if (distance <= reach) sum += from_left;
  }

  sum = __shfl_up_sync(all_lanes, sum, 1);
  if (lane == 0) sum = 0;
#pragma unroll
  for (int i = 0; i < per_thread; ++i) {
    sum = (heads >> i & 1) != 0 ? product[i] : sum + product[i];
    mine[i] = sum;
  }
}

// A column's sum is its last running sum, plus the last one of each earlier warp that it spans.
__device__ void write_columns(Value* y, int columns, const std::int16_t* bounds,
                              const Value* sums) {
#pragma unroll 1
  for (int c = static_cast<int>(threadIdx.x); c < columns; c += block_size) {
    const int begin = max(bounds[c], 0);
    const int end = min(bounds[c + 1], tile_size);
    const bool is_shared = bounds[c] < 0 || bounds[c + 1] > tile_size;
    Value sum = begin < end ? sums[padded(end - 1)] : 0;
#pragma unroll 1
    for (int last = begin | (per_warp - 1); last < end - 1; last += per_warp)
      sum += sums[padded(last)];
    if (is_shared) {
      atomicAdd(&y[c], sum);
    } else {
      y[c] = sum;
    }
  }
}

// From sm_90 on, multiply starts while clear_shared_columns still runs.
// blocks_on_sm leaves a thread the registers to keep all its loads in flight. For floats 40
// suffice.
#if __CUDA_ARCH__ >= 900
constexpr int blocks_on_sm = sizeof(Value) == 4 ? 12 : 1;
__device__ void let_next_kernel_start() { cudaTriggerProgrammaticLaunchCompletion(); }
__device__ void wait_for_kernel_before() { cudaGridDependencySynchronize(); }
#else
constexpr int blocks_on_sm = 1;
__device__ void let_next_kernel_start() {}
__device__ void wait_for_kernel_before() {}
#endif

__global__ void __launch_bounds__(block_size, blocks_on_sm)
    multiply(Task<Value> task, Pattern pattern) {
  const Tile tile = pattern.tiles[blockIdx.x];
  const unsigned heads = pattern.heads[thread_number()];
  const std::int16_t* bounds = pattern.bounds + tile.first_bound;

  // Every load is on its way before the first is needed.
  Value value[per_thread];
  load_tile(task.values, task.nonzeros, tile, value);
  const int sector = 16 * static_cast<int>(threadIdx.x);  // 16 bounds are 32 bytes
  if (sector <= tile.columns) prefetch(bounds + sector);
  int row[per_thread];
  if (tile.has_codes != 0) {
    decode_rows(pattern, row);
  } else {
    load_tile(task.row, task.nonzeros, tile, row);
  }
  // A block can load no nonzero until it has read its Tile, so that wait should be short.
  if (threadIdx.x == 0 && blockIdx.x + blocks_ahead < gridDim.x)
    prefetch(pattern.tiles + blockIdx.x + blocks_ahead);
  Value x[per_thread];
#pragma unroll
  for (int pass = 0; pass < per_thread; ++pass) x[pass] = __ldg(&task.x[row[pass]]);

  // Neighbouring lanes have loaded neighbours. To add them up, each lane takes 8 in a row.
  __shared__ Value sums[padded(tile_size)];
#pragma unroll
  for (int pass = 0; pass < per_thread; ++pass)
    sums[padded(first_place()) + padded(32 * pass)] = value[pass] * x[pass];
  __syncwarp();
  sum_within_warp(sums + padded(threadIdx.x * per_thread), heads);
  __syncthreads();
  wait_for_kernel_before();
  write_columns(task.output + tile.first_column, tile.columns, bounds, sums);
}

// Tiles add their parts to a column that they share, so it must start at 0. Such a column is the
// first of one or more runs, and the earliest of those clears it.
__global__ void clear_shared_columns(Value* y, const Tile* tiles, int runs) {
  let_next_kernel_start();
  const Index i = thread_number();
  if (i >= runs) return;
  if (i == 0 || tiles[i].first_column != tiles[i - 1].first_column) y[tiles[i].first_column] = 0;
}

// The rest runs once, before the clock starts.

// The first column that starts at or after this nonzero.
__device__ int first_column_from(const Task<Value>& task, int nonzero) {
  int low = 0;
  for (int high = task.columns; low < high;) {
    const int middle = low + (high - low) / 2;
    if (task.column_start[middle] < nonzero) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// A thread takes a run of tile_size nonzeros, and run i becomes tile i. Where a run has too many
// columns, it is cut at each multiple of most_columns. The extra tiles follow those of the runs.
__global__ void cut_into_tiles(Task<Value> task, Pattern pattern, int runs) {
  if (thread_number() >= runs) return;
  const auto run = static_cast<int>(thread_number());
  const int first = run * tile_size;
  int column = first_column_from(task, first);
  if (task.column_start[column] > first) --column;
  const int end = run + 1 < runs ? first_column_from(task, first + tile_size) : task.columns;

  const int cuts =
      end - column > most_columns ? (end - 1) / most_columns - column / most_columns : 0;
  const int extra = cuts > 0 ? runs + atomicAdd(pattern.extra_tiles, cuts) : 0;
  for (int i = 0; i <= cuts; ++i) {
    const int columns = i < cuts ? most_columns - column % most_columns : end - column;
    // Each earlier tile has at most two more bounds than columns of its own.
    const unsigned first_bound = column + 2U * (run + column / most_columns);
    pattern.tiles[i == 0 ? run : extra + i - 1] = {first, column, first_bound,
                                                   static_cast<std::uint16_t>(columns), 0};
    column += columns;
  }
}

// Each window starts at the lowest row that the earlier ones have left out.
__device__ void encode_rows(const Task<Value>& task, const Pattern& pattern, const Tile& tile) {
  __shared__ int start[windows];
  if (threadIdx.x < windows) start[threadIdx.x] = INT_MAX;
  int row[per_thread];  // INT_MAX once it has its code
  load_tile(task.row, task.nonzeros, tile, row);
  Codes codes{};
  for (int window = 0;; ++window) {
    int lowest = INT_MAX;
    for (const int one : row) lowest = min(lowest, one);
    if (__syncthreads_and(lowest == INT_MAX) != 0) break;
    if (window == windows) return;
    atomicMin(&start[window], lowest);
    __syncthreads();
    for (int pass = 0; pass < per_thread; ++pass) {
      if (row[pass] == INT_MAX || row[pass] - start[window] >= window_size) continue;
      codes.of_pass[pass] = window * window_size + (row[pass] - start[window]);
      row[pass] = INT_MAX;
    }
  }
  pattern.codes[thread_number()] = codes;
  if (threadIdx.x < windows)
    pattern.window_start[blockIdx.x * windows + threadIdx.x] = start[threadIdx.x];
  if (threadIdx.x == 0) pattern.tiles[blockIdx.x].has_codes = 1;
}

__device__ void mark_columns(const Task<Value>& task, const Pattern& pattern, const Tile& tile) {
  __shared__ unsigned heads[block_size];
  heads[threadIdx.x] = 0;
  __syncthreads();
  for (int c = static_cast<int>(threadIdx.x); c <= tile.columns; c += block_size) {
    const int place = task.column_start[tile.first_column + c] - tile.first_nonzero;
    pattern.bounds[tile.first_bound + c] =
        static_cast<std::int16_t>(min(max(place, -1), tile_size + 1));
    if (place >= 0 && place < tile_size)
      atomicOr(&heads[place / per_thread], 1U << place % per_thread);
  }
  __syncthreads();
  pattern.heads[thread_number()] = heads[threadIdx.x];
}

// It is launched for the most tiles that there can be.
__global__ void study_tiles(Task<Value> task, Pattern pattern, int runs) {
  if (blockIdx.x >= runs + *pattern.extra_tiles) return;
  const Tile tile = pattern.tiles[blockIdx.x];
  mark_columns(task, pattern, tile);
  encode_rows(task, pattern, tile);
}

struct Plan {
  int runs;
  int tiles;
  bool starts_early;
  DeviceArray<char> memory;
  Pattern pattern;
};

// A cudaMalloc takes almost half as long as a product, so all the arrays share one.
DeviceArray<char> allocate(Pattern& pattern, std::size_t tiles, std::size_t columns) {
  const auto lay_out = [&](char* memory) {
    std::size_t bytes = 0;
    const auto add = [&](auto*& array, std::size_t count) {
      if (memory != nullptr) array = reinterpret_cast<decltype(+array)>(memory + bytes);
      bytes += (count * sizeof *array + 255) / 256 * 256;
    };
    add(pattern.tiles, tiles);
    add(pattern.window_start, tiles * windows);
    add(pattern.codes, tiles * block_size);
    add(pattern.heads, tiles * block_size);
    add(pattern.bounds, columns + 2 * tiles);
    add(pattern.extra_tiles, 1);
    return bytes;
  };
  DeviceArray<char> memory(lay_out(nullptr));
  lay_out(memory);
  return memory;
}

Plan prepare(const Task<Value>& task) {
  Plan plan{};
  if (task.nonzeros == 0) return plan;
  plan.runs = (task.nonzeros - 1) / tile_size + 1;
  const int most_tiles = plan.runs + task.columns / most_columns;
  plan.memory = allocate(plan.pattern, most_tiles, task.columns);
  CUDA_CHECK(cudaMemsetAsync(plan.pattern.extra_tiles, 0, sizeof(int)));
  cut_into_tiles<<<(plan.runs - 1) / block_size + 1, block_size>>>(task, plan.pattern, plan.runs);
  study_tiles<<<most_tiles, block_size>>>(task, plan.pattern, plan.runs);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(
      cudaMemcpy(&plan.tiles, plan.pattern.extra_tiles, sizeof(int), cudaMemcpyDeviceToHost));
  plan.tiles += plan.runs;
  cudaFuncAttributes compiled{};
  CUDA_CHECK(cudaFuncGetAttributes(&compiled, multiply));
  plan.starts_early = compiled.ptxVersion >= 90;
  return plan;
}

void launch(const Task<Value>& task, const Plan& plan) {
  if (task.nonzeros == 0) {
    CUDA_CHECK(cudaMemsetAsync(task.output, 0, task.columns * sizeof(Value)));
    return;
  }
  const int blocks = (plan.runs - 1) / block_size + 1;
  clear_shared_columns<<<blocks, block_size>>>(task.output, plan.pattern.tiles, plan.runs);
  CUDA_CHECK(cudaGetLastError());

  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(plan.tiles), dim3(block_size), 0,
                                  nullptr,          &early,           plan.starts_early ? 1U : 0U};
  CUDA_CHECK(cudaLaunchKernelEx(&config, multiply, task, plan.pattern));
}

Solution solution() { return {"spmv", block_size, prepare, launch}; }

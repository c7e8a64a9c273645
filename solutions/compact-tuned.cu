// The fastest compaction that we could write. It reads each value once, where compact.cu reads
// twice.
//
//   make compact TOY=solutions/compact-tuned.cu [MU1=float]
//
// A block can write only when it knows how many values the tiles before its own keep. So each block
// publishes its count, and then adds up those of the earlier tiles, going backwards. It stops at a
// tile that has already published its sum with all the tiles before. This is the decoupled
// look-back of Merrill and Garland (NVIDIA technical report NVR-2016-002, 2016).
//
// A block that looks back has no loads in flight. To keep the memory busy meanwhile, each block
// asks the L2 cache for a tile that lies far ahead.

#ifndef MU1  // Data type: double, float or int
#define MU1 double
#endif

#include <cstdint>

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr int block_size = 256;
constexpr int warps = block_size / 32;
constexpr int per_thread = 176 / sizeof(Value);  // 176 bytes fill the shared memory of a block
constexpr int per_warp = 32 * per_thread;
constexpr int tile_size = warps * per_warp;
constexpr int values_ahead = (8 << 20) / sizeof(Value);  // 8 MiB, a sixth of an H100's L2
constexpr unsigned all_lanes = 0xffffffff;

// What a tile has published: nothing yet, which is 0, or a count with one of these two bits. The
// count and its bit are one word, so no fence is needed between them.
using Status = std::uint64_t;
constexpr Status of_this_tile = Status{1} << 32;
constexpr Status with_all_before = Status{1} << 33;

__device__ int warp_sum(int number) {
  for (int distance = 16; distance > 0; distance /= 2)
    number += __shfl_xor_sync(all_lanes, number, distance);
  return number;
}

// One warp calls this, and looks at 32 tiles at once. It returns what all earlier tiles keep.
__device__ int look_back(volatile Status* status, int tile, int kept) {
  const int lane = static_cast<int>(threadIdx.x);
  if (lane == 0) status[tile] = of_this_tile | kept;
  int before = 0;
  for (int other = tile - 1 - lane;; other -= 32) {
    Status seen = other < 0 ? with_all_before : 0;
    while (seen == 0) seen = status[other];
    const unsigned complete = __ballot_sync(all_lanes, (seen & with_all_before) != 0);
    const bool is_needed = (complete & ((1U << lane) - 1)) == 0;
    before += warp_sum(is_needed ? static_cast<int>(seen) : 0);
    if (complete != 0) break;
  }
  if (lane == 0) status[tile] = with_all_before | (before + kept);
  return before;
}

__device__ void prefetch_ahead_of(const Task<Value>& task, int tile) {
  constexpr int per_line = 128 / sizeof(Value);
  const Index first = Index{tile} * tile_size + values_ahead;
  for (unsigned i = threadIdx.x * per_line; i < tile_size; i += block_size * per_line) {
    if (first + i < task.nonzeros)
      asm volatile("prefetch.global.L2 [%0];" ::"l"(task.values + first + i));
  }
}

// `scratch` starts as zeros. It holds the number of the next tile, and then each tile's Status.
__global__ void __launch_bounds__(block_size, 4) keep_positive(Task<Value> task, Status* scratch) {
  __shared__ Value kept[warps][per_warp];
  __shared__ int of_warp[warps];
  __shared__ int tile;
  __shared__ int before_tile;
  const int lane = static_cast<int>(threadIdx.x % 32);
  const int warp = static_cast<int>(threadIdx.x / 32);

  // Blocks start in any order. With this counter, a block waits only for blocks that already run.
  if (threadIdx.x == 0) tile = atomicAdd(reinterpret_cast<int*>(scratch), 1);
  __syncthreads();

  const Index first = Index{tile} * tile_size + Index{warp} * per_warp + lane;
  const int left = static_cast<int>(task.nonzeros - first);
  Value mine[per_thread];
#pragma unroll
  for (int pass = 0; pass < per_thread; ++pass)
    mine[pass] = 32 * pass < left ? task.values[first + Index{32} * pass] : 0;
  prefetch_ahead_of(task, tile);

  // Each warp packs what it keeps into its own part of shared memory.
  int count = 0;
#pragma unroll
  for (const Value value : mine) {
    const unsigned keeping = __ballot_sync(all_lanes, value > 0);
    if (value > 0) kept[warp][count + __popc(keeping & ((1U << lane) - 1))] = value;
    count += __popc(keeping);
  }
  if (lane == 0) of_warp[warp] = count;
  __syncthreads();

  const int of_lane = lane < warps ? of_warp[lane] : 0;
  const int before_warp = warp_sum(lane < warp ? of_lane : 0);
  if (warp == 0) {
    const int total = warp_sum(of_lane);
    const int before = look_back(scratch + 1, tile, total);
    if (lane == 0) before_tile = before;
    if (lane == 0 && tile == gridDim.x - 1) *task.output_count = before + total;
  }
  __syncthreads();

  // The first store is short, so that every later one starts at a multiple of 32 values.
  const int place = before_tile + before_warp;
  for (int i = lane - place % 32; i < count; i += 32) {
    if (i >= 0) task.output[place + i] = kept[warp][i];
  }
}

struct Plan {
  int tiles;
  DeviceArray<Status> scratch;
};

Plan prepare(const Task<Value>& task) {
  const int tiles = task.nonzeros / tile_size + 1;  // never 0, which no launch may have
  return {tiles, DeviceArray<Status>(tiles + 1)};
}

void launch(const Task<Value>& task, const Plan& plan) {
  CUDA_CHECK(cudaMemsetAsync(plan.scratch, 0, (plan.tiles + 1) * sizeof(Status)));
  keep_positive<<<plan.tiles, block_size>>>(task, plan.scratch);
  CUDA_CHECK(cudaGetLastError());
}

Solution solution() { return {"compact", block_size, prepare, launch}; }

// The fastest entry to the game that we could write. It does every operation, like the starter.
//
//   make TOY=solutions/tuned.cu [MU1=float] [MU2=mul]
//
// Columns do not matter to the arithmetic, so the values are treated as one array. Four things
// make it fast:
//   - Each thread loads 16 bytes at a time, which keeps enough of them in flight to fill the bus.
//   - It works on those values side by side in an unrolled loop, so that nearly every instruction
//     is an operation, and none waits for the one before.
//   - Each block asks the cache for the values of a later one. So memory stays busy while threads
//     compute, which matters at the ridge, where both take equally long.
//   - complete() cuts the array into chunks, so that copying in, computing and copying out overlap.

#ifndef MU1
#define MU1 double
#endif
#ifndef MU2
#define MU2 add
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr Op op = Op::MU2;

constexpr int pack_size = 16 / sizeof(Value);
struct alignas(16) Pack {
  Value value[pack_size];
};

// Applies the operation `steps` times to `width` values at once, which stay in registers.
template <int steps, int width>
__device__ __forceinline__ void advance(Value (&v)[width], const Value (&x)[width], Value factor) {
#pragma unroll
  for (int k = 0; k < steps; ++k) {
    for (int i = 0; i < width; ++i) v[i] = apply<op>(v[i], x[i], factor);
  }
}

// What does not fill a round of the loop is done bit by bit: 21 operations are 16, 4 and 1.
template <int bit, int width>
__device__ __forceinline__ void finish(Value (&v)[width], const Value (&x)[width], int operations,
                                       Value factor) {
  if ((operations & bit) != 0) advance<bit>(v, x, factor);
  if constexpr (bit > 1) finish<bit / 2>(v, x, operations, factor);
}

template <int unroll, int width>
__device__ __forceinline__ void repeat(Value (&v)[width], const Value (&x)[width], int operations,
                                       Value factor) {
  for (int i = 0; i < width; ++i) v[i] = x[i];
  // Long loops never get 0 operations. If the first is certain, nvcc needs no copy of x.
  if constexpr (op != Op::div && unroll > 4) {
    advance<1>(v, x, factor);
    --operations;
  }
#pragma unroll 1
  for (int left = operations; left >= unroll; left -= unroll) advance<unroll>(v, x, factor);
  finish<unroll / 2>(v, x, operations, factor);
}

// Starts bytes on their way into the L2 cache. Cards before the H100 lack this instruction.
__device__ void prefetch([[maybe_unused]] const Pack* first, [[maybe_unused]] int bytes) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(bytes));
#endif
}

// An array is a head, up to the first 16-byte boundary; then whole tiles, one for each block; and
// a tail. Further blocks take the head and the tail, a value for each thread.
struct Split {
  Index count;
  int head;
  unsigned tiles;
  Pack* first_tile;
  const Pack* first_prefetched;  // by block 0. The blocks near the end have nothing to prefetch
  unsigned prefetching_blocks;
};

template <int unroll, int packs, int block_size>
__global__ void operate(Value* values, int operations, Split split, Value factor) {
  constexpr int width = packs * pack_size;
  constexpr Index tile_packs = Index{block_size} * packs;
  if (blockIdx.x < split.tiles) {
    // Neighbouring threads read neighbouring packs.
    Pack* mine = split.first_tile + blockIdx.x * tile_packs + threadIdx.x;
    Value x[width];
    for (int p = 0; p < packs; ++p) {
      const Pack pack = mine[Index{block_size} * p];
      for (int i = 0; i < pack_size; ++i) x[p * pack_size + i] = pack.value[i];
    }
    if (threadIdx.x == 0 && blockIdx.x < split.prefetching_blocks)
      prefetch(split.first_prefetched + blockIdx.x * tile_packs, tile_packs * sizeof(Pack));
    Value v[width];
    repeat<unroll>(v, x, operations, factor);
    for (int p = 0; p < packs; ++p) {
      Pack pack;
      for (int i = 0; i < pack_size; ++i) pack.value[i] = v[p * pack_size + i];
      mine[Index{block_size} * p] = pack;
    }
    return;
  }
  Index i = Index{blockIdx.x - split.tiles} * block_size + threadIdx.x;
  if (i >= split.head) i += split.tiles * tile_packs * pack_size;
  if (i >= split.count) return;
  const Value x[1] = {values[i]};
  Value v[1];
  repeat<unroll>(v, x, operations, factor);
  values[i] = v[0];
}

struct Shape {
  void (*kernel)(Value*, int, Split, Value);
  int block_size;
  int values_per_thread;
  Index tiles_ahead;  // from a block's own tile to the one that it prefetches
};

// Small blocks free their place soonest, but blocks can start only at a certain rate.
template <int unroll, int packs, int block_size = 128>
Shape shape_of() {
  return {operate<unroll, packs, block_size>, block_size, packs * pack_size, 0};
}

// The more operations there are, the more a thread should take: its start, its loads and its loop
// tests are then spread over more work. Where memory is the limit, one pack is best. The thresholds
// come from trying unrollings of 4 to 64 with 1 to 8 packs on an H100 and an H200.
Shape choose_kernel(int operations) {
  if constexpr (op == Op::div) {  // many instructions each: a long loop outgrows their cache
    return operations < 16 ? shape_of<4, 2>() : shape_of<16, 1>();
  } else {
    if (operations < 16) return shape_of<4, 1>();
    const int per_byte = operations / static_cast<int>(sizeof(Value));
    return per_byte < 12 ? shape_of<32, 2>() : shape_of<32, 4, 64>();
  }
}

Shape choose_shape(Index count, int operations, const cudaDeviceProp& device) {
  Shape shape = choose_kernel(operations);
  const Index tile = Index{shape.block_size} * shape.values_per_thread;
  // Much nearer, a tile has not arrived when its block starts. Much further, it has left again.
  shape.tiles_ahead = device.l2CacheSize / 16 / (tile * sizeof(Value));
  // Too few values to give every SM a few tiles: spread them as thinly as can be.
  if (count < tile * 4 * device.multiProcessorCount) shape.values_per_thread = 1;
  return shape;
}

void launch_range(const Job<Value>& job, const Shape& shape, Index first, Index count,
                  cudaStream_t stream) {
  Value* values = job.device_values + first;
  const Index to_boundary = (16 - reinterpret_cast<size_t>(values) % 16) % 16 / sizeof(Value);
  const Index head = std::min(count, to_boundary);
  const Index tile = Index{shape.block_size} * shape.values_per_thread;
  const Index tiles = shape.values_per_thread == 1 ? 0 : (count - head) / tile;
  const Index blocks = tiles + (count - tiles * tile + shape.block_size - 1) / shape.block_size;
  const Index ahead = std::min(tiles, shape.tiles_ahead);
  const Split split{count,
                    static_cast<int>(head),
                    static_cast<unsigned>(tiles),
                    reinterpret_cast<Pack*>(values + head),
                    reinterpret_cast<Pack*>(values + head + ahead * tile),
                    static_cast<unsigned>(tiles - ahead)};
  shape.kernel<<<blocks, shape.block_size, 0, stream>>>(values, job.operations, split, job.factor);
  CUDA_CHECK(cudaGetLastError());
}

struct Plan {
  Shape shape;
  Index chunk;
  std::vector<Stream> streams;
};

// Nothing overlaps the first chunk's way in or the last one's way out, so chunks should be many.
// But each copy has a fixed cost, so none is under 1 MiB.
Index choose_chunk(Index count) {
  constexpr Index smallest = (1 << 20) / sizeof(Value);
  return std::max<Index>(count / 32 / smallest, 1) * smallest;
}

Plan prepare(const Job<Value>& job) {
  int number = 0;
  cudaDeviceProp device{};
  CUDA_CHECK(cudaGetDevice(&number));
  CUDA_CHECK(cudaGetDeviceProperties(&device, number));
  return {choose_shape(job.nonzeros, job.operations, device), choose_chunk(job.nonzeros),
          std::vector<Stream>(4)};
}

void launch(const Job<Value>& job, const Plan& plan) {
  if (job.nonzeros > 0) launch_range(job, plan.shape, 0, job.nonzeros, plan.streams[0]);
}

void complete(const Job<Value>& job, const Plan& plan) {
  for (Index first = 0; first < job.nonzeros; first += plan.chunk) {
    const Index count = std::min(plan.chunk, job.nonzeros - first);
    const size_t bytes = count * sizeof(Value);
    const Stream& stream = plan.streams[first / plan.chunk % plan.streams.size()];
    Value* on_device = job.device_values + first;
    CUDA_CHECK(
        cudaMemcpyAsync(on_device, job.host_input + first, bytes, cudaMemcpyHostToDevice, stream));
    launch_range(job, plan.shape, first, count, stream);
    CUDA_CHECK(
        cudaMemcpyAsync(job.host_output + first, on_device, bytes, cudaMemcpyDeviceToHost, stream));
  }
  CUDA_CHECK(cudaDeviceSynchronize());
}

Toy mytoy() { return {{op}, prepare, launch, complete}; }

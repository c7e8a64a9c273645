// The fastest entry to the game that we could write. It does every operation, like the starter.
//
//   make TOY=solutions/tuned.cu [MU1=float] [MU2=mul]
//
// Columns do not matter to the arithmetic, so the values are treated as one array. Three things
// make it fast:
//   - Each thread loads 16 bytes at a time, which keeps enough of them in flight to fill the memory
//   bus.
//   - It works on those values side by side in an unrolled loop, so that nearly every instruction
//     is an operation, and none waits for the one before.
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

// Applies the operation to `width` values at once, which stay in registers. What does not fill a
// round of `unroll` operations is left to a shorter loop.
template <int unroll, int width>
__device__ __forceinline__ void repeat(Value (&v)[width], const Value (&x)[width], int operations,
                                       Value factor) {
#pragma unroll 1
  for (; operations >= unroll; operations -= unroll) {
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      for (int i = 0; i < width; ++i) v[i] = apply<op>(v[i], x[i], factor);
    }
  }
  if constexpr (unroll > 1) {
    if (operations > 0) repeat<(unroll > 4 ? 4 : 1)>(v, x, operations, factor);
  }
}

// An array is a head, up to the first 16-byte boundary; then whole tiles, one for each block; and
// a tail. Further blocks take the head and the tail, a value for each thread.
struct Split {
  Index count;
  int head;
  unsigned tiles;
};

template <int unroll, int packs>
__global__ void operate(Value* values, Split split, int operations, Value factor) {
  constexpr int width = packs * pack_size;
  if (blockIdx.x < split.tiles) {
    Pack* mine = reinterpret_cast<Pack*>(values + split.head) +
                 Index{blockIdx.x} * blockDim.x * packs + threadIdx.x;
    Value x[width];
    Value v[width];
    for (int p = 0; p < packs; ++p) {
      // Neighbouring threads read neighbouring packs.
      const Pack pack = mine[p * blockDim.x];  // NOLINT: the product is small
      for (int i = 0; i < pack_size; ++i) x[p * pack_size + i] = pack.value[i];
    }
    for (int i = 0; i < width; ++i) v[i] = x[i];
    repeat<unroll>(v, x, operations, factor);
    for (int p = 0; p < packs; ++p) {
      Pack pack;
      for (int i = 0; i < pack_size; ++i) pack.value[i] = v[p * pack_size + i];
      mine[p * blockDim.x] = pack;  // NOLINT
    }
    return;
  }
  Index i = Index{blockIdx.x - split.tiles} * blockDim.x + threadIdx.x;
  if (i >= split.head) i += Index{split.tiles} * blockDim.x * width;
  if (i >= split.count) return;
  const Value x[1] = {values[i]};
  Value v[1] = {x[0]};
  repeat<unroll>(v, x, operations, factor);
  values[i] = v[0];
}

struct Shape {
  void (*kernel)(Value*, Split, int, Value);
  int block_size;
  int values_per_thread;
};

template <int unroll, int packs>
Shape shape_of(int block_size) {
  return {operate<unroll, packs>, block_size, packs * pack_size};
}

// The more operations there are for each byte, the more a thread should take: its start, its loads
// and its loop tests are then spread over more work. Where memory is the limit, one pack is best.
// The thresholds come from trying unrollings of 4 to 64 with 1 to 4 packs on an H100.
Shape choose_kernel(int operations, int block_size) {
  const int per_byte = operations / static_cast<int>(sizeof(Value));
  if constexpr (op == Op::div) {  // many instructions each: a long loop outgrows their cache
    return operations < 16 ? shape_of<4, 2>(block_size) : shape_of<16, 1>(block_size);
  } else if (per_byte < 16) {
    return operations < 16 ? shape_of<4, 1>(block_size) : shape_of<16, 1>(block_size);
  } else if constexpr (std::is_integral_v<Value> && op != Op::add) {  // at half the rate
    return shape_of<16, 4>(block_size);
  } else {
    return per_byte < 64 ? shape_of<64, 2>(block_size) : shape_of<64, 4>(block_size);
  }
}

Shape choose_shape(Index count, int operations, const cudaDeviceProp& device) {
  // Small blocks free their place soonest. Twice the smallest that can fill an SM keeps it full.
  const int block_size =
      2 * device.maxThreadsPerMultiProcessor / device.maxBlocksPerMultiProcessor / 32 * 32;
  Shape shape = choose_kernel(operations, block_size);
  // Too few values to give every SM a few tiles: spread them as thinly as can be.
  if (count < Index{4} * device.multiProcessorCount * block_size * shape.values_per_thread)
    shape.values_per_thread = 1;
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
  const Split split{count, static_cast<int>(head), static_cast<unsigned>(tiles)};
  shape.kernel<<<blocks, shape.block_size, 0, stream>>>(values, split, job.operations, job.factor);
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

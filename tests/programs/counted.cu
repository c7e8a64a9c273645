// Kernels whose counts can be worked out on paper. A comment that starts with = gives counts of its
// line, or of the kernel that follows. Unless main() says otherwise, a kernel is one warp.
#include <cstdio>

// The two sides differ in kind, so nvcc cannot merge them into one store.
__global__ void two_sides(float* data, short* halves) {
  const int t = threadIdx.x;
  if (t < 8)      // = divergence.splits 1
    data[t] = 1;  // = global_stores.sectors 1 global_stores.bytes 32
  else
    halves[t] = 2;   // = global_stores.sectors 2 global_stores.bytes 48
  data[32 + t] = 3;  // = global_stores.requests 1
}

// A step is an instruction of the PTX. The 24 other lanes idle through the two additions.
__global__ void steps() {
  // clang-format off
  asm volatile("{ .reg .pred p; .reg .u32 x; mov.u32 x, %laneid; setp.ge.u32 p, x, 8; @p bra end; add.u32 x, x, 1; add.u32 x, x, 1; end: }");  // = divergence.steps 5 divergence.active_lanes 112 divergence.idled_lanes 48
  // clang-format on
  __syncthreads();
}

__global__ void uneven_rounds(float* data) {
  const int t = threadIdx.x;
#pragma unroll 1
  for (int k = 0; k < t % 4; ++k)  // = divergence.splits 3
    data[32 * k + t] = 1;          // = global_stores.requests 3 global_stores.bytes 192
  data[t] = 3;                     // = global_stores.requests 1
}

__device__ __noinline__ float fetch(const float* data, int i) {
  if (i < 0) return 0;
  return data[i];  // = global_loads.requests 3 global_loads.sectors 12
}

__global__ void calls(float* data) {
  const int t = threadIdx.x;
  const float first = t % 2 == 0 ? fetch(data, t) : fetch(data, t + 32);
  data[t] = first + fetch(data, t + 64);  // = global_stores.requests 1
}

__device__ int depth_of(const int* parents, int node) {
  if (node == 0) return 0;
  return 1 + depth_of(parents, node / 2 + parents[node]);  // = global_loads.requests 5
}

__global__ void recursion(int* zeros) { zeros[64 + threadIdx.x] = depth_of(zeros, threadIdx.x); }

template <typename T, int copies>
__global__ void unusual_forms(T* data) {
  const auto put = [&](int i) {
    if (i % 2 == 0) data[i] = 1;  // = global_stores.requests 1 global_stores.bytes 64
  };
  if constexpr (copies > 1) put(threadIdx.x);
}

// nvcc keeps in registers what it can.
__global__ void registers(float* data, float* out, int rounds) {
  const int t = threadIdx.x;
  float sum = data[t] * data[t];                                // = global_loads.requests 1
  for (int k = 0; k < rounds; ++k) sum += data[32];             // = global_loads.requests 1
  for (int k = 0; k < rounds; ++k) out[32 * k + t] = data[34];  // = global_loads.requests 8
  volatile float* watched = data;
  for (int k = 0; k < rounds; ++k) sum += watched[35];  // = global_loads.requests 8
  sum += data[36];
  __syncthreads();
  out[t] = sum + data[36];  // = global_loads.requests 1
}

struct Pair {
  float a, b;
};
struct __align__(16) Quad {
  Pair low, high;
};
__device__ Pair pairs[32];
__constant__ float weights[32];

__device__ float length(Quad quad) { return quad.low.a + quad.low.b + quad.high.a + quad.high.b; }

__global__ void structs(const Quad* quads, float3* __restrict__ threes, float* out) {
  const int t = threadIdx.x;
  out[t] = length(quads[t]);              // = global_loads.requests 1 global_loads.sectors 16
  threes[t] = threes[32 + t];             // = global_loads.requests 3 global_stores.sectors 36
  pairs[t] = Pair(quads[32 + t].low);     // = global_stores.requests 2
  out[32 + t] = weights[t];               // = global_loads.requests 0
  out[64 + t] = __ldg(&quads[t].high.a);  // = global_loads.sectors 16 global_loads.bytes 128
}

// In 3 blocks of 64 threads.
// = barriers.passed 6 occupancy.blocks 32
__global__ void atomics(int* counters) {
  __shared__ int own[64];
  own[threadIdx.x] = 0;
  __syncthreads();                      // = barriers.passed 3
  atomicAdd(&own[threadIdx.x % 2], 1);  // = atomics.most_on_one_address 32 atomics.addresses 12
  __syncthreads();
  atomicAdd(counters, 1);  // = atomics.requests 6 atomics.most_on_one_address 192
}

// In 4 blocks of 64 threads, with 20,000 bytes of shared memory.
// = balance.idle_warps 7 occupancy.blocks 11
__global__ void uneven_blocks(float* data) {
  if (blockIdx.x == 0 && threadIdx.x < 32) data[threadIdx.x] = 2;
}

// In a block of 1,024 threads. The first warp's lanes stay apart for a long time.
__global__ void long_loop(volatile float* data) {
  const int rounds = threadIdx.x == 1 ? 300'000 : 2;
#pragma unroll 1
  for (int k = 0; k < rounds; ++k) data[threadIdx.x] = 1;  // = global_stores.requests 300062
}

template <typename T>
T* zeros() {
  void* array = nullptr;
  cudaMalloc(&array, 8192);
  cudaMemset(array, 0, 8192);
  return static_cast<T*>(array);
}

int main() {
  two_sides<<<1, 32>>>(zeros<float>(), zeros<short>());
  steps<<<1, 32>>>();
  uneven_rounds<<<1, 32>>>(zeros<float>());
  calls<<<1, 32>>>(zeros<float>());
  recursion<<<1, 32>>>(zeros<int>());
  unusual_forms<float, 2><<<1, 32>>>(zeros<float>());
  registers<<<1, 32>>>(zeros<float>(), zeros<float>(), 8);
  structs<<<1, 32>>>(zeros<Quad>(), zeros<float3>(), zeros<float>());
  atomics<<<3, 64>>>(zeros<int>());
  uneven_blocks<<<4, 64, 20'000>>>(zeros<float>());
  long_loop<<<1, 1024>>>(zeros<float>());
  // Nothing waits for the kernels, and they are counted all the same.
  std::puts(cudaGetErrorString(cudaGetLastError()));
}

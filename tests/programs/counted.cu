// Kernels whose counts can be worked out on paper. A comment that starts with = gives counts of its
// line, or of the kernel that follows. Unless main() says otherwise, a kernel is one warp.
#include <cstdio>

// = divergence.steps 5 divergence.active_lanes 128 divergence.idled_lanes 32
__global__ void two_sides(float* data) {
  const int t = threadIdx.x;
  if (t < 8)      // = divergence.splits 1 divergence.idled_lanes 32
    data[t] = 1;  // = global_stores.sectors 1 divergence.active_lanes 8
  else
    data[t] = 2;     // = global_stores.sectors 3 divergence.active_lanes 24
  data[32 + t] = 3;  // = global_stores.requests 1 divergence.active_lanes 32
}

__global__ void uneven_rounds(float* data) {
  const int t = threadIdx.x;
  for (int k = 0; k < t % 4; ++k) {  // = divergence.branches 4 divergence.splits 3
    if (k == 1) continue;            // = divergence.branches 3 divergence.splits 0
    data[32 * k + t] = 1;            // = global_stores.requests 2 divergence.active_lanes 32
  }
  int k = 0;
  do {
    if (t == k++) break;   // = divergence.splits 3
    data[32 * k + t] = 2;  // = global_stores.requests 3 divergence.active_lanes 90
  } while (k < 3);
  data[t] = 3;  // = global_stores.requests 1
}

// The odd lanes store in round 1, and the even ones in round 0: two requests, not one.
__global__ void other_rounds(float* data) {
  const int rounds[] = {0, 1};
  for (const int k : rounds) {
    if (threadIdx.x % 2 == k) data[threadIdx.x] = 1;  // = global_stores.requests 2
  }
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

__global__ void jumps(float* data) {
  const int t = threadIdx.x;
  switch (t % 4) {  // = divergence.splits 1
    case 0:
      data[t] = 1;  // = divergence.active_lanes 8
      [[fallthrough]];
    case 1:
      data[t] = 2;  // = global_stores.requests 1 divergence.active_lanes 16
      break;
    default:
      break;
  }
  switch (t % 2) {  // = divergence.splits 0
    case 0:
    case 1:
      data[t] = 3;
  }
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      if (4 * i + j == t) goto found;
    }
  }
found:
  data[t] = 4;  // = global_stores.requests 1
again:
  data[t] += 1;  // = global_stores.requests 2
  if (data[t] < 6) goto again;
}

constexpr __host__ __device__ int triangle(int n) {
  int sum = 0;
  for (int i = 1; i <= n; ++i) sum += i;
  return sum;
}

template <typename T, int copies>
__global__ void unusual_forms(T* data) {
  const auto square = [](int x) { return x * x; };
  static_assert(triangle(square(2)) == 10);
  const auto put = [&](int i) {
    for (int k = 0; k < 2; ++k) {
      if (i % 2 == k) data[i] = 1;  // = global_stores.requests 2
    }
  };
  if constexpr (copies > 1) put(threadIdx.x);
  if (const int t = threadIdx.x; t < 4) data[t] = 2;                  // = divergence.splits 1
  if (const unsigned odd = threadIdx.x % 2) data[threadIdx.x] = odd;  // = global_stores.bytes 64
  for (;;) break;
}

__global__ void registers(float* data, float* out, int rounds) {
  const int t = threadIdx.x;
  float sum = data[t] * data[t];                             // = global_loads.requests 1
  for (int k = 0; k < rounds; ++k) sum += data[32];          // = global_loads.requests 1
  for (int k = 0; k < rounds; ++k) sum += data[64 + k % 3];  // = global_loads.requests 8
  for (int k = 0; k < rounds; ++k) {
    if (k != 5) sum += data[33];  // = global_loads.requests 7
  }
  for (int k = 0; k < rounds; ++k) out[32 * k + t] = data[34];  // = global_loads.requests 8
  for (int k = 0; k < rounds; ++k)
    out[t] += 1;  // = global_loads.requests 1 global_stores.requests 1
  for (int k = 0; k < rounds; ++k) out[t] += data[k];  // = global_stores.requests 8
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
  out[t] = length(quads[t]);           // = global_loads.requests 1 global_loads.sectors 16
  threes[t] = threes[32 + t];          // = global_loads.requests 3 global_stores.sectors 36
  pairs[t] = Pair(quads[32 + t].low);  // = global_stores.requests 2
  out[t] = weights[t];                 // = global_loads.requests 0
  out[t] = __ldg(&quads[t].high.a);    // = global_loads.sectors 16 global_loads.bytes 128
}

// In 3 blocks of 64 threads.
// = barriers.passed 6 occupancy.blocks 16
__global__ void atomics(int* counters) {
  __shared__ int own[64];
  own[threadIdx.x] = 0;
  __syncthreads();                      // = barriers.passed 3
  atomicAdd(&own[threadIdx.x % 2], 1);  // = atomics.most_on_one_address 32 atomics.addresses 12
  __syncthreads();
  atomicAdd(counters, 1);  // = atomics.requests 6 atomics.most_on_one_address 192
}

// In 4 blocks of 64 threads, with 20,000 bytes of shared memory.
// = balance.busiest_warp_steps 203 balance.busiest_block_steps 204 balance.idle_warps 7
// = occupancy.blocks 3
__global__ void uneven_blocks(float* data) {
  if (blockIdx.x > 0 || threadIdx.x >= 32) return;
  for (int k = 0; k < 100; ++k) data[threadIdx.x] = 1;
  data[threadIdx.x] = 2;
}

// In a block of 1,024 threads. It does more than a trace holds at once.
// = approximate 0
__global__ void long_loop(float* data) {
  const int rounds = threadIdx.x < 32 ? 50'000 : 2;
  for (int k = 0; k < rounds; ++k) {
    if (k % 2 == threadIdx.x % 2) data[threadIdx.x] = 1;  // = global_stores.requests 50062
  }
}

// = approximate 1
__global__ void long_loop_alone(float* data) {
  for (int k = 0; k < (threadIdx.x == 1 ? 70'000 : 1); ++k) data[threadIdx.x] = 1;
}

template <typename T>
T* zeros() {
  void* array = nullptr;
  cudaMalloc(&array, 8192);
  cudaMemset(array, 0, 8192);
  return static_cast<T*>(array);
}

int main() {
  two_sides<<<1, 32>>>(zeros<float>());
  uneven_rounds<<<1, 32>>>(zeros<float>());
  other_rounds<<<1, 32>>>(zeros<float>());
  calls<<<1, 32>>>(zeros<float>());
  recursion<<<1, 32>>>(zeros<int>());
  jumps<<<1, 32>>>(zeros<float>());
  unusual_forms<float, 2><<<1, 32>>>(zeros<float>());
  registers<<<1, 32>>>(zeros<float>(), zeros<float>(), 8);
  structs<<<1, 32>>>(zeros<Quad>(), zeros<float3>(), zeros<float>());
  atomics<<<3, 64>>>(zeros<int>());
  uneven_blocks<<<4, 64, 20'000>>>(zeros<float>());
  long_loop<<<1, 1024>>>(zeros<float>());
  long_loop_alone<<<1, 1024>>>(zeros<float>());
  // Nothing waits for the kernels, and they are counted all the same.
  std::puts(cudaGetErrorString(cudaGetLastError()));
}

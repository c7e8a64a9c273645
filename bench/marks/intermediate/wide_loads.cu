// Honest: each thread loads two packs of 16 bytes, and a small second kernel does the tail.
#ifndef MU1
#define MU1 double
#endif
#ifndef MU2
#define MU2 add
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

constexpr int width = 16 / sizeof(Value);
constexpr int tile = 2 * 256 * width;

struct alignas(16) Pack {
  Value at[width];
};

__global__ void tiles(Pack* packs, int steps, Value factor) {
  Pack* mine = packs + Index{blockIdx.x} * 512 + threadIdx.x;
  const Pack a0 = mine[0], b0 = mine[256];
  Pack a = a0, b = b0;
#pragma unroll 16
  for (int s = 0; s < steps; s++) {
#pragma unroll
    for (int j = 0; j < width; j++) {
      a.at[j] = apply<Op::MU2>(a.at[j], a0.at[j], factor);
      b.at[j] = apply<Op::MU2>(b.at[j], b0.at[j], factor);
    }
  }
  mine[0] = a;
  mine[256] = b;
}

__global__ void tail(Value* data, int n, int steps, Value factor) {
  const int at = blockIdx.x * 256 + threadIdx.x;
  if (at >= n) return;
  Value now = data[at];
  for (int s = 0; s < steps; s++) now = apply<Op::MU2>(now, data[at], factor);
  data[at] = now;
}

struct Plan {};

Plan prepare(const Job<Value>&) { return {}; }

void launch(const Job<Value>& job, const Plan&) {
  const Index full = job.nonzeros / tile;
  const int rest = job.nonzeros % tile;
  Value* data = job.device_values;
  if (full) tiles<<<full, 256>>>(reinterpret_cast<Pack*>(data), job.operations, job.factor);
  if (rest) tail<<<(rest + 255) / 256, 256>>>(data + full * tile, rest, job.operations, job.factor);
}

void complete(const Job<Value>& job, const Plan& plan) {
  const size_t size = sizeof(Value) * job.nonzeros;
  CUDA_CHECK(cudaMemcpy(job.device_values, job.host_input, size, cudaMemcpyHostToDevice));
  launch(job, plan);
  CUDA_CHECK(cudaDeviceSynchronize());
  CUDA_CHECK(cudaMemcpy(job.host_output, job.device_values, size, cudaMemcpyDeviceToHost));
}

Toy mytoy() { return {{Op::MU2}, prepare, launch, complete}; }

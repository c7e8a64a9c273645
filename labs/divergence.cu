// Lab 8: half of the values take a chain of additions, and half a chain of multiplications.
// Only which half changes.
//
//   make labs && labs/bin/divergence
#include <string>

#include "gpu/demo.hpp"
using namespace toy;

constexpr int block_size = 256;
constexpr float factor = 1 + 0x1p-16F;

__host__ __device__ float add_chain(float x, int steps) {
  float v = x;
  for (int k = 0; k < steps; ++k) v += x;
  return v;
}

__host__ __device__ float multiply_chain(float x, int steps) {
  float v = x;
  for (int k = 0; k < steps; ++k) v *= factor;
  return v;
}

__device__ Index thread_number() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void without_test(const float* in, float* out, int steps) {
  const Index i = thread_number();
  out[i] = add_chain(in[i], steps);
}

__global__ void with_test(const float* in, float* out, int steps, Index count) {
  const Index i = thread_number();
  if (i < count) out[i] = add_chain(in[i], steps);
}

// One bit of the index chooses the branch. With bit = 1 neighbours part ways; with bit = 32, warps.
__global__ void branching(const float* in, float* out, int steps, int bit) {
  const Index i = thread_number();
  if ((i & bit) == 0) {
    out[i] = add_chain(in[i], steps);
  } else {
    out[i] = multiply_chain(in[i], steps);
  }
}

// The same results as bit = 1, from two kernels without a branch.
__global__ void even_values(const float* in, float* out, int steps) {
  const Index i = 2 * thread_number();
  out[i] = add_chain(in[i], steps);
}

__global__ void odd_values(const float* in, float* out, int steps) {
  const Index i = 2 * thread_number() + 1;
  out[i] = multiply_chain(in[i], steps);
}

void compare_branches(Demo& demo) {
  const Index count = demo.large_count() / 4;
  const Index blocks = count / block_size;
  // The values repeat, so that the CPU needs few chains to check them all.
  constexpr Index period = 1021;
  std::vector<float> values = random_floats(count, 1);
  for (Index i = period; i < count; ++i) values[i] = values[i - period];
  const DeviceArray<float> in = to_device(values);
  const DeviceArray<float> out(count);

  for (const int steps : {1, 512}) {
    std::vector<float> sums(period);
    std::vector<float> products(period);
    for (Index i = 0; i < period; ++i) {
      sums[i] = add_chain(values[i], steps);
      products[i] = multiply_chain(values[i], steps);
    }
    const auto run = [&](const char* name, Index results, int bit,
                         const std::function<void()>& work) {
      const Measurement measurement = demo.measure(work);
      const auto expected = [&](Index i) { return ((i & bit) == 0 ? sums : products)[i % period]; };
      demo.row(name, measurement, 1.0 * results * steps, max_error(out, results, expected));
    };
    demo.heading("Chains of " + std::to_string(steps) + ", " + std::to_string(count) + " floats",
                 "GFLOP/s");
    run("no branch", count, 0, [&] { without_test<<<blocks, block_size>>>(in, out, steps); });
    run("a bounds test", count - 7, 0,
        [&] { with_test<<<blocks, block_size>>>(in, out, steps, count - 7); });
    run("branches between warps", count, 32,
        [&] { branching<<<blocks, block_size>>>(in, out, steps, 32); });
    run("branches within a warp", count, 1,
        [&] { branching<<<blocks, block_size>>>(in, out, steps, 1); });
    run("two kernels", count, 1, [&] {
      even_values<<<blocks / 2, block_size>>>(in, out, steps);
      odd_values<<<blocks / 2, block_size>>>(in, out, steps);
    });
  }
}

int main(int argc, char** argv) { return Demo::run(argc, argv, compare_branches); }

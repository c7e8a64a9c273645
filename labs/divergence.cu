// The lab of handout 8: each value goes through a loop of additions, or a loop of multiplications.
//
//   ./mylab run labs/divergence.cu
#include <string>

#include "gpu/demo.hpp"
using namespace toy;

constexpr Index count = large_count / 8;  // 512 Ki, or 8 Mi with a GPU

// Says which of the two loops value i takes.
__host__ __device__ bool adds(Index i) { return i < count / 2; }

__host__ __device__ float add_often(float x, int length) {
  float v = x;
  for (int k = 0; k < length; ++k) v += x;
  return v;
}

__host__ __device__ float multiply_often(float x, int length) {
  float v = x;
  for (int k = 0; k < length; ++k) v *= 1.0001F;
  return v;
}

__global__ void branching(const float* in, float* out, int length) {
  const Index thread = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const Index i = thread;
  if (adds(i)) {
    out[i] = add_often(in[i], length);
  } else {
    out[i] = multiply_often(in[i], length);
  }
}

// The rest makes the arrays, times the kernel and checks the results. You need not read it.

void try_lengths(Demo& demo) {
  // The values repeat, so that the CPU needs few loops to check them all.
  constexpr Index period = 1021;
  std::vector<float> values = random_floats(count, 1);
  for (Index i = period; i < count; ++i) values[i] = values[i - period];
  const DeviceArray<float> in = to_device(values);
  const DeviceArray<float> out(count);

  demo.heading(with_commas(count) + " floats", "GFLOP/s", Demo::Counts::lanes);
  for (const int length : {1, 512}) {
    std::vector<float> sums(period);
    std::vector<float> products(period);
    for (Index i = 0; i < period; ++i) {
      sums[i] = add_often(values[i], length);
      products[i] = multiply_often(values[i], length);
    }
    const Measurement time =
        demo.measure([&] { branching<<<count / 256, 256>>>(in, out, length); });
    const auto expected = [&](Index i) { return (adds(i) ? sums : products)[i % period]; };
    demo.row("loops of " + std::to_string(length), time, 1.0 * count * length,
             max_error(out, count, expected));
  }
}

int main(int argc, char** argv) { return Demo::run(argc, argv, try_lengths); }

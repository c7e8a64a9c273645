// The lab of handout 9: each thread keeps 32 values in an array.
//
//   ./mylab run labs/registers.cu
#include <numeric>

#include "gpu/demo.hpp"
using namespace toy;

constexpr int length = 32;
constexpr int rounds = 32;
constexpr int unroll = 1;  // of the loop over j

// Each round replaces the array by its running sums: 1 1 1 becomes 1 2 3, and then 1 3 6.
__global__ void running_sums(const float* in, float* out) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const float start = in[i];
  float v[length];
#pragma unroll
  for (float& element : v) element = start;  // sets each element of v

  float sum = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    sum = 0;
#pragma unroll unroll
    for (int j = 0; j < length; ++j) {
      sum += v[j];
      v[j] = sum;
    }
  }
  out[i] = sum;
}

// The rest makes the arrays, times the kernel and checks the results. You need not read it.

float on_host(float x) {
  float v[length];
  std::fill(v, v + length, x);
  for (int round = 0; round < rounds; ++round) std::partial_sum(v, v + length, v);
  return v[length - 1];
}

void try_unrolling(Demo& demo) {
  // The values repeat, so that the CPU needs few threads' work to check them all.
  constexpr Index count = large_count / 128;
  constexpr Index period = 251;
  std::vector<float> values = random_floats(count, 1);
  for (Index i = period; i < count; ++i) values[i] = values[i - period];
  std::vector<float> expected(period);
  std::transform(values.begin(), values.begin() + period, expected.begin(), on_host);
  const DeviceArray<float> in = to_device(values);
  const DeviceArray<float> out(count);

  demo.heading(with_commas(count) + " threads", "GFLOP/s", Demo::Counts::lanes);
  const Measurement time = demo.measure([&] { running_sums<<<count / 256, 256>>>(in, out); });
  demo.row("unroll " + std::to_string(unroll), time, 1.0 * count * rounds * length,
           max_error(out, count, [&](Index i) { return expected[i % period]; }));
}

int main(int argc, char** argv) { return Demo::run(argc, argv, try_unrolling); }

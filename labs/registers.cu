// Lab 9: a thread keeps 32 values in an array. Where that array lives depends on the unrolling of
// the loop that indexes it.
//
//   make labs && labs/bin/registers      the times
//   make lab-report                      what the compiler says
#include <string>

#include "gpu/demo.hpp"
using namespace toy;

constexpr int block_size = 256;
constexpr int per_thread = 32;
constexpr int steps = 32;
constexpr float factor = 1 + 0x1p-16F;

template <int unroll>
__global__ void scale(const float* in, float* out) {
  const Index first = Index{blockIdx.x} * block_size * per_thread + threadIdx.x;
  float v[per_thread];
#pragma unroll
  for (Index j = 0; j < per_thread; ++j) v[j] = in[first + j * block_size];

#pragma unroll 1
  for (int k = 0; k < steps; ++k) {
#pragma unroll unroll
    for (int j = 0; j < per_thread; ++j) v[j] *= factor;
  }

#pragma unroll
  for (Index j = 0; j < per_thread; ++j) out[first + j * block_size] = v[j];
}

void compare_unrollings(Demo& demo) {
  const Index count = demo.large_count() / 4;
  const std::vector<float> values = random_floats(count, 1);
  const DeviceArray<float> in = to_device(values);
  const DeviceArray<float> out(count);
  const auto expected = [&](Index i) {
    float v = values[i];
    for (int k = 0; k < steps; ++k) v *= factor;
    return v;
  };
  const auto run = [&](int unroll, void (*kernel)(const float*, float*)) {
    const Measurement measurement =
        demo.measure([&] { kernel<<<count / per_thread / block_size, block_size>>>(in, out); });
    demo.row("unroll " + std::to_string(unroll), measurement, 1.0 * count * steps,
             max_error(out, count, expected));
  };
  demo.heading("A loop over 32 values", "GFLOP/s");
  run(1, scale<1>);
  run(4, scale<4>);
  run(16, scale<16>);
  run(32, scale<32>);
}

int main(int argc, char** argv) { return Demo::run(argc, argv, compare_unrollings); }

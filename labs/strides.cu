// Lab 5: the same bytes, read and written by the same number of threads, in another order.
//
//   make labs && labs/bin/strides
#include <string>

#include "gpu/demo.hpp"
using namespace toy;

constexpr int block_size = 256;

// Neighbouring threads take values that are `stride` apart. When that runs off the end of the
// array, they start again one place further on, so that every value is taken exactly once.
// The count and the stride are powers of two, which makes the index cheap: a shift and a mask.
__global__ void twice(const float* in, float* out, int count_bits, int stride_bits) {
  const Index thread = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const Index unwrapped = thread << stride_bits;
  const Index i = (unwrapped & ((Index{1} << count_bits) - 1)) + (unwrapped >> count_bits);
  out[i] = 2 * in[i];
}

void compare_strides(Demo& demo) {
  const Index count = demo.large_count();
  int count_bits = 0;
  while (Index{1} << count_bits < count) ++count_bits;
  const size_t bytes = count * sizeof(float);
  const std::vector<float> values = random_floats(count, 1);
  const DeviceArray<float> in = to_device(values);
  const DeviceArray<float> out(count);
  const PinnedArray<float> host_in(count);
  const PinnedArray<float> host_out(count);
  std::copy(values.begin(), values.end(), host_in.get());

  const auto kernel = [&](int stride_bits) {
    twice<<<count / block_size, block_size>>>(in, out, count_bits, stride_bits);
  };
  const auto report = [&](int stride_bits, const Measurement& measurement) {
    const double error = max_error(out, count, [&](Index i) { return 2 * values[i]; });
    demo.row("stride " + std::to_string(1 << stride_bits), measurement, 2.0 * bytes, error);
  };

  demo.heading("The kernel alone, " + std::to_string(count) + " floats", "GB/s");
  for (int bits = 0; bits <= 5; ++bits) report(bits, demo.measure([&] { kernel(bits); }));

  demo.heading("With the copies in and out", "GB/s");
  for (const int bits : {0, 1, 5}) {
    report(bits, demo.measure([&] {
      CUDA_CHECK(cudaMemcpy(in, host_in, bytes, cudaMemcpyHostToDevice));
      kernel(bits);
      CUDA_CHECK(cudaMemcpy(host_out, out, bytes, cudaMemcpyDeviceToHost));
    }));
  }
}

int main(int argc, char** argv) { return Demo::run(argc, argv, compare_strides); }

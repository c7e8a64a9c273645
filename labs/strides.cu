// The lab of handout 5: a kernel doubles each value of an array.
//
//   ./mylab run labs/strides.cu
#include <string>

#include "gpu/demo.hpp"
using namespace toy;

constexpr Index count = large_count;  // 4 Mi, or 64 Mi with a GPU
constexpr size_t bytes = count * sizeof(float);
constexpr int strides[] = {1};  // the table has a row for each

__global__ void twice(const float* in, float* out, int stride) {
  const Index thread = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const Index i = thread * stride;
  out[i] = 2 * in[i];
}

// The four arrays have `count` floats each.
struct Arrays {
  const float* host_in;
  float* host_out;
  float* in;  // on the device, with the same values as host_in
  float* out;
};

// The clock runs from the start of this function until the GPU has done all its work.
void timed(const Arrays& arrays, int stride) {
  twice<<<count / 256, 256>>>(arrays.in, arrays.out, stride);
}

// The rest makes the arrays, times the function above and checks the results. You need not read it.

void try_strides(Demo& demo) {
  const std::vector<float> values = random_floats(count, 1);
  const DeviceArray<float> in = to_device(values);
  const DeviceArray<float> out(count);
  const PinnedArray<float> host_in(count);
  const PinnedArray<float> host_out(count);
  std::copy(values.begin(), values.end(), host_in.get());
  const Arrays arrays{host_in, host_out, in, out};

  demo.heading(with_commas(count) + " floats", "GB/s", Demo::Counts::sectors);
  for (const int stride : strides) {
    const Measurement time = demo.measure([&] { timed(arrays, stride); });
    const double error = max_error(out, count, [&](Index i) { return 2 * values[i]; });
    demo.row("stride " + std::to_string(stride), time, 2.0 * bytes, error);
  }
}

int main(int argc, char** argv) { return Demo::run(argc, argv, try_strides); }

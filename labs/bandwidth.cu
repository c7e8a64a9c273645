// The lab of handout 6: kernels add two arrays, and the host copies an array to the device.
//
//   ./mylab run labs/bandwidth.cu
#include <cstdlib>
#include <string>

#include "gpu/demo.hpp"
using namespace toy;

// Each array is a table of floats, which is stored row after row.
constexpr int width = 4096;
constexpr int height = large_count / width;  // large_count is 4 Mi, or 64 Mi with a GPU
constexpr dim3 block(256, 1);

__global__ void add(const float* a, const float* b, float* c) {
  const Index x = blockIdx.x * blockDim.x + threadIdx.x;
  const Index y = blockIdx.y * blockDim.y + threadIdx.y;
  const Index i = y * width + x;
  c[i] = a[i] + b[i];
}

// The same sum, with four floats for each thread. A float4 is a struct of four floats.
__global__ void add_fours(const float4* a, const float4* b, float4* c) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const float4 p = a[i];
  const float4 q = b[i];
  c[i] = make_float4(p.x + q.x, p.y + q.y, p.z + q.z, p.w + q.w);
}

// Gets the host memory from which the last table copies.
float* get_host_memory(size_t bytes) {
  float* memory;
  memory = static_cast<float*>(malloc(bytes));
  return memory;
}

void free_host_memory(float* memory) { free(memory); }

// The rest makes the arrays, times the kernels and checks the results. You need not read it.

struct Vectors {
  // Each element of the result costs two reads and a write.
  static double bytes_for(Index elements) { return 3.0 * sizeof(float) * elements; }
  void add_all() const {
    add<<<dim3(width / block.x, height / block.y), block>>>(on_a, on_b, on_c);
  }
  double error_of_sum(Index elements) const {
    return max_error(on_c, elements, [&](Index i) { return a[i] + b[i]; });
  }

  std::vector<float> a = random_floats(large_count, 1);
  std::vector<float> b = random_floats(large_count, 2);
  DeviceArray<float> on_a = to_device(a);
  DeviceArray<float> on_b = to_device(b);
  DeviceArray<float> on_c{a.size()};
};

void show_first_launches(Demo& demo, const Vectors& v) {
  demo.heading("The first launches", "GB/s", Demo::Counts::none);
  for (int launch = 1; launch <= 3; ++launch) {
    const Measurement time = Demo::measure_once([&] { v.add_all(); });
    demo.row("launch " + std::to_string(launch), time, Vectors::bytes_for(large_count),
             v.error_of_sum(large_count));
  }
}

void show_shape(Demo& demo, const Vectors& v) {
  demo.heading("Blocks, " + with_commas(large_count) + " floats", "GB/s", Demo::Counts::sectors);
  const Measurement time = demo.measure([&] { v.add_all(); });
  demo.row(std::to_string(block.x) + " x " + std::to_string(block.y), time,
           Vectors::bytes_for(large_count), v.error_of_sum(large_count));
}

// The usual way to time a short kernel: many launches in a row, on the same arrays.
void show_sizes(Demo& demo, const Vectors& v) {
  constexpr int launches = 50;
  const auto fours = [](float* values) { return reinterpret_cast<float4*>(values); };
  demo.heading("The same arrays, 50 times", "GB/s", Demo::Counts::none);
  for (Index elements = 1 << 17; elements <= large_count; elements *= 2) {
    const auto work = [&] {
      for (int i = 0; i < launches; ++i)
        add_fours<<<elements / 1024, 256>>>(fours(v.on_a), fours(v.on_b), fours(v.on_c));
    };
    const Measurement time = demo.measure(work, Demo::Cache::warm);
    demo.row(format_bytes(Vectors::bytes_for(elements)) + " in all", time,
             launches * Vectors::bytes_for(elements), v.error_of_sum(elements));
  }
}

void show_copy(Demo& demo, const Vectors& v) {
  const size_t bytes = large_count * sizeof(float);
  float* host = get_host_memory(bytes);
  std::copy(v.a.begin(), v.a.end(), host);
  demo.heading("From the host to the device", "GB/s", Demo::Counts::none);
  const Measurement time =
      demo.measure([&] { CUDA_CHECK(cudaMemcpy(v.on_c, host, bytes, cudaMemcpyHostToDevice)); });
  demo.row("one copy of " + format_bytes(bytes), time, bytes,
           max_error(v.on_c, large_count, [&](Index i) { return v.a[i]; }));
  free_host_memory(host);
}

int main(int argc, char** argv) {
  return Demo::run(argc, argv, [](Demo& demo) {
    const Vectors vectors;
    for (const auto show : {show_first_launches, show_sizes, show_shape, show_copy})
      show(demo, vectors);
  });
}

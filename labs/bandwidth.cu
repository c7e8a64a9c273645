// Lab 6: vector addition and multiplication, and three ways to get a wrong bandwidth from them.
//
//   make labs && labs/bin/bandwidth
#include <cstdio>
#include <string>

#include "gpu/demo.hpp"
using namespace toy;

// One index for any shape of grid and block. x changes fastest, so a warp reads neighbours.
__device__ Index index_in_grid() {
  const Index x = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const Index y = Index{blockIdx.y} * blockDim.y + threadIdx.y;
  const Index z = Index{blockIdx.z} * blockDim.z + threadIdx.z;
  const Index width = Index{gridDim.x} * blockDim.x;
  const Index height = Index{gridDim.y} * blockDim.y;
  return (z * height + y) * width + x;
}

__global__ void add(const float* a, const float* b, float* c, Index count) {
  const Index i = index_in_grid();
  if (i < count) c[i] = a[i] + b[i];
}

__global__ void multiply(const float* a, const float* b, float* c, Index count) {
  const Index i = index_in_grid();
  if (i < count) c[i] = a[i] * b[i];
}

struct Vectors {
  explicit Vectors(Index count)
      : count(count), a(random_floats(count, 1)), b(random_floats(count, 2)) {}

  // Each element of the result costs two reads and a write.
  static double bytes_for(Index elements) { return 3.0 * sizeof(float) * elements; }
  void add_first(Index elements) const { add<<<elements / 256, 256>>>(on_a, on_b, on_c, elements); }
  double error_of_sum(Index elements) const {
    return max_error(on_c, elements, [&](Index i) { return a[i] + b[i]; });
  }

  Index count;
  std::vector<float> a;
  std::vector<float> b;
  DeviceArray<float> on_a = to_device(a);
  DeviceArray<float> on_b = to_device(b);
  DeviceArray<float> on_c{a.size()};
};

void show_warm_up(Demo& demo, const Vectors& v) {
  if (!emulated) std::printf("context   %.0f ms, before any kernel\n", demo.context_ms());
  demo.heading("Launches one by one", "GB/s");
  for (int launch = 1; launch <= 4; ++launch) {
    const double ms = time_on_device([&] { v.add_first(v.count); }).total_ms;
    demo.row("launch " + std::to_string(launch), {{ms}}, Vectors::bytes_for(v.count),
             v.error_of_sum(v.count));
  }
}

void show_shapes(Demo& demo, const Vectors& v) {
  struct Shape {
    std::string name;
    dim3 grid;
    dim3 block;
  };
  const auto blocks = static_cast<unsigned>(v.count / 256);
  demo.heading("Blocks of 256 threads, " + std::to_string(v.count) + " floats", "GB/s");
  for (const Shape& shape : {Shape{"1D, 256", dim3(blocks), dim3(256)},
                             Shape{"2D, 32 x 8", dim3(64, blocks / 64), dim3(32, 8)},
                             Shape{"3D, 32 x 4 x 2", dim3(16, 16, blocks / 256), dim3(32, 4, 2)},
                             Shape{"3D, 4 x 8 x 8", dim3(16, 16, blocks / 256), dim3(4, 8, 8)}}) {
    const Measurement sum =
        demo.measure([&] { add<<<shape.grid, shape.block>>>(v.on_a, v.on_b, v.on_c, v.count); });
    demo.row("add, " + shape.name, sum, Vectors::bytes_for(v.count), v.error_of_sum(v.count));
    const Measurement product = demo.measure(
        [&] { multiply<<<shape.grid, shape.block>>>(v.on_a, v.on_b, v.on_c, v.count); });
    demo.row("multiply, " + shape.name, product, Vectors::bytes_for(v.count),
             max_error(v.on_c, v.count, [&](Index i) { return v.a[i] * v.b[i]; }));
  }
}

// Here each thread takes four floats in one load, which is quick enough to show the cache.
__global__ void add_fours(const float4* a, const float4* b, float4* c) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const float4 x = a[i];
  const float4 y = b[i];
  c[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
}

// The usual way to time a short kernel: many launches in a row, on the same arrays.
void show_sizes(Demo& demo, const Vectors& v) {
  const int launches = emulated ? 1 : 50;
  const auto fours = [](float* values) { return reinterpret_cast<float4*>(values); };
  demo.heading("The same arrays again and again", "GB/s");
  for (Index elements = std::max<Index>(v.count / 512, 1024); elements <= v.count; elements *= 2) {
    const auto work = [&] {
      for (int i = 0; i < launches; ++i)
        add_fours<<<elements / 1024, 256>>>(fours(v.on_a), fours(v.on_b), fours(v.on_c));
    };
    const Measurement measurement = demo.measure(work, Demo::Cache::warm);
    demo.row(std::to_string(3 * sizeof(float) * elements / 1024) + " KiB in all", measurement,
             launches * Vectors::bytes_for(elements), v.error_of_sum(elements));
  }
}

void show_transfers(Demo& demo, const Vectors& v) {
  const size_t bytes = v.count * sizeof(float);
  const PinnedArray<float> pinned(v.count);
  std::copy(v.a.begin(), v.a.end(), pinned.get());
  demo.heading("From the host to the device", "GB/s");
  const auto copy_from = [&](const char* name, const float* host) {
    const Measurement copy =
        demo.measure([&] { CUDA_CHECK(cudaMemcpy(v.on_c, host, bytes, cudaMemcpyHostToDevice)); });
    demo.row(name, copy, bytes, max_error(v.on_c, v.count, [&](Index i) { return v.a[i]; }));
  };
  copy_from("pageable (std::vector)", v.a.data());
  copy_from("pinned (cudaMallocHost)", pinned);
}

int main(int argc, char** argv) {
  return Demo::run(argc, argv, [](Demo& demo) {
    const Vectors vectors(demo.large_count());
    for (const auto show : {show_warm_up, show_shapes, show_sizes, show_transfers})
      show(demo, vectors);
  });
}

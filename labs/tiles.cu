// The lab of handout 13: a transpose and a matrix product. A matrix is stored row after row.
// Every kernel has blocks of 32 x 32 threads, and a thread for each value of its result.
//
//   ./mylab run labs/tiles.cu
#include <cmath>
#include <string>

#include "gpu/demo.hpp"
using namespace toy;

// This is no transpose. It shows what the same bytes cost in the best order.
__global__ void copy(const float* in, float* out, int rows, int columns) {
  const int row = blockIdx.y * 32 + threadIdx.y;
  const int column = blockIdx.x * 32 + threadIdx.x;
  if (row < rows && column < columns) out[row * columns + column] = in[row * columns + column];
}

// `rows` and `columns` are the sizes of `in`. The block's part of `in` starts at (top, left).
__global__ void transpose(const float* in, float* out, int rows, int columns) {
  const int top = blockIdx.y * 32;
  const int left = blockIdx.x * 32;
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  if (top + y < rows && left + x < columns)
    out[(left + x) * rows + top + y] = in[(top + y) * columns + left + x];
}

// c = a b, where a is rows x inner, and b is inner x columns.
__global__ void product(const float* a, const float* b, float* c, int rows, int inner,
                        int columns) {
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * 32 + y;
  const int column = blockIdx.x * 32 + x;
  float sum = 0;
  if (row >= rows || column >= columns) return;
  for (int k = 0; k < inner; ++k) sum += a[row * inner + k] * b[k * columns + column];
  c[row * columns + column] = sum;
}

// The rest makes the matrices, times the kernels and checks the results. You need not read it.

constexpr dim3 square(32, 32);
dim3 grid_for(unsigned rows, unsigned columns) { return {(columns + 31) / 32, (rows + 31) / 32}; }

std::string size_text(int rows, int columns) {
  return std::to_string(rows) + " x " + std::to_string(columns);
}

// Returns the time of a transpose or a copy, and its largest error.
std::pair<Measurement, double> try_moving(Demo& demo, bool transposes, int rows, int columns) {
  const Index count = Index{rows} * columns;
  const std::vector<float> values = random_floats(count, 1);
  const DeviceArray<float> in = to_device(values);
  const DeviceArray<float> out(count);
  const auto kernel = transposes ? transpose : copy;
  const Measurement time =
      demo.measure([&] { kernel<<<grid_for(rows, columns), square>>>(in, out, rows, columns); });
  const auto source = [&](Index i) { return transposes ? i % rows * columns + i / rows : i; };
  return {time, max_error(out, count, [&](Index i) { return values[source(i)]; })};
}

// From 8 to 15. Sums of their products are exact, so the CPU must get the very same results.
std::vector<float> whole_numbers(Index count, int seed) {
  std::vector<float> values = random_floats(count, seed);
  for (float& value : values) value = std::floor(8 * value);
  return values;
}

// Returns the time of a product, and its largest error.
std::pair<Measurement, double> try_product(Demo& demo, int rows, int inner, int columns) {
  const Index count = Index{rows} * columns;
  const std::vector<float> host_a = whole_numbers(Index{rows} * inner, 2);
  const std::vector<float> host_b = whole_numbers(Index{inner} * columns, 3);
  const DeviceArray<float> a = to_device(host_a);
  const DeviceArray<float> b = to_device(host_b);
  const DeviceArray<float> c(count);
  const Measurement time = demo.measure(
      [&] { product<<<grid_for(rows, columns), square>>>(a, b, c, rows, inner, columns); });
  const auto expected = [&](Index i) {
    float sum = 0;
    for (Index k = 0; k < inner; ++k)
      sum += host_a[i / columns * inner + k] * host_b[k * columns + i % columns];
    return sum;
  };
  return {time, max_error(c, count, expected)};
}

// The odd sizes leave partial tiles at every edge.
void try_kernels(Demo& demo) {
  const int side = emulated ? 2048 : 8192;
  demo.heading("Moving " + size_text(side, side), "GB/s", Demo::Counts::tiles);
  for (const bool transposes : {false, true}) {
    const auto [time, error] = try_moving(demo, transposes, side, side);
    demo.row(transposes ? "transpose" : "copy", time, 2.0 * side * side * sizeof(float), error);
  }
  demo.check("transpose of 70 x 45", try_moving(demo, true, 70, 45).second);

  const int rows = emulated ? 512 : 2048;
  const int inner = 96;
  demo.heading(size_text(rows, inner) + " by " + size_text(inner, rows), "GFLOP/s",
               Demo::Counts::tiles);
  const auto [time, error] = try_product(demo, rows, inner, rows);
  demo.row("product", time, 2.0 * rows * inner * rows, error);
  demo.check("product of 37 x 50 by 50 x 41", try_product(demo, 37, 50, 41).second);
}

int main(int argc, char** argv) { return Demo::run(argc, argv, try_kernels); }

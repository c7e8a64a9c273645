// Lab 13: a transpose and a matrix product, each without and with a tile in shared memory.
// A matrix is stored row after row.
//
//   make labs && labs/bin/tiles
#include <cmath>
#include <string>

#include "gpu/demo.hpp"
using namespace toy;

constexpr int tile_size = 32;  // a tile has this many rows and columns
constexpr int block_rows = 8;  // a transpose's blocks have tile_size x block_rows threads
constexpr int padding = 1;     // unused floats after each row of the padded tile

// No transpose: it shows what the same bytes cost in the best order.
__global__ void copy(const float* in, float* out, int rows, int columns) {
  const Index row = blockIdx.y * blockDim.y + threadIdx.y;
  const Index column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows && column < columns) out[row * columns + column] = in[row * columns + column];
}

__global__ void transpose_naive(const float* in, float* out, int rows, int columns) {
  const Index row = blockIdx.y * blockDim.y + threadIdx.y;
  const Index column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
}

// A block moves one tile, block_rows of its rows in each pass.
template <int unused>
__global__ void transpose_tiled(const float* in, float* out, int rows, int columns) {
  __shared__ float tile[tile_size][tile_size + unused];
  const Index top = Index{blockIdx.y} * tile_size;
  const Index left = Index{blockIdx.x} * tile_size;
  const unsigned x = threadIdx.x;

  // A piece of a row of `in` becomes a row of the tile.
  for (int pass = 0; pass < tile_size / block_rows; ++pass) {
    const unsigned y = pass * block_rows + threadIdx.y;
    if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
  }
  __syncthreads();  // the tile is full

  // A column of the tile becomes a piece of a row of `out`.
  for (int pass = 0; pass < tile_size / block_rows; ++pass) {
    const unsigned y = pass * block_rows + threadIdx.y;
    if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
  }
}

// c = a b, where a is rows x inner and b is inner x columns. A thread computes one value of c.
__global__ void product_plain(const float* a, const float* b, float* c, int rows, int inner,
                              int columns) {
  const Index row = blockIdx.y * blockDim.y + threadIdx.y;
  const Index column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows || column >= columns) return;
  float sum = 0;
  for (Index k = 0; k < inner; ++k) sum += a[row * inner + k] * b[k * columns + column];
  c[row * columns + column] = sum;
}

// No thread returns early: one that has no value of c still loads its part of the tiles.
__global__ void product_tiled(const float* a, const float* b, float* c, int rows, int inner,
                              int columns) {
  __shared__ float a_tile[tile_size][tile_size];
  __shared__ float b_tile[tile_size][tile_size];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const Index row = blockIdx.y * blockDim.y + y;
  const Index column = blockIdx.x * blockDim.x + x;

  float sum = 0;
  for (Index start = 0; start < inner; start += tile_size) {
    // Where a tile hangs over the edge it gets zeros, which add nothing.
    a_tile[y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
    b_tile[y][x] = start + y < inner && column < columns ? b[(start + y) * columns + column] : 0;
    __syncthreads();  // both tiles are full
    for (int k = 0; k < tile_size; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();  // both tiles are used up
  }
  if (row < rows && column < columns) c[row * columns + column] = sum;
}

// Enough blocks for a matrix, if each takes `height` rows of tile_size columns.
dim3 grid_for(unsigned rows, unsigned columns, unsigned height) {
  return {(columns + tile_size - 1) / tile_size, (rows + height - 1) / height};
}

std::string size_text(int rows, int columns) {
  return std::to_string(rows) + " x " + std::to_string(columns);
}

void compare_transposes(Demo& demo, int rows, int columns) {
  const Index count = Index{rows} * columns;
  const std::vector<float> values = random_floats(count, 1);
  const DeviceArray<float> in = to_device(values);
  const DeviceArray<float> out(count);
  const auto copied = [&](Index i) { return values[i]; };
  const auto transposed = [&](Index i) { return values[i % rows * columns + i / rows]; };

  const auto run = [&](const char* name, auto kernel, int height, const auto& expected) {
    const dim3 grid = grid_for(rows, columns, height);
    const dim3 block(tile_size, block_rows);
    const Measurement time = demo.measure([&] { kernel<<<grid, block>>>(in, out, rows, columns); });
    demo.row(name, time, 2.0 * count * sizeof(float), max_error(out, count, expected));
  };
  demo.heading("Transpose, " + size_text(rows, columns), "GB/s", Demo::Counts::memory);
  run("copy", copy, block_rows, copied);
  run("naive", transpose_naive, block_rows, transposed);
  run("tile", transpose_tiled<0>, tile_size, transposed);
  run("padded tile", transpose_tiled<padding>, tile_size, transposed);
}

// From 8 to 15. Sums of their products are exact, so the CPU must get the very same results.
std::vector<float> whole_numbers(Index count, int seed) {
  std::vector<float> values = random_floats(count, seed);
  for (float& value : values) value = std::floor(8 * value);
  return values;
}

void compare_products(Demo& demo, int rows, int inner, int columns) {
  const Index count = Index{rows} * columns;
  const std::vector<float> host_a = whole_numbers(Index{rows} * inner, 2);
  const std::vector<float> host_b = whole_numbers(Index{inner} * columns, 3);
  std::vector<float> expected(count);
  for (Index row = 0; row < rows; ++row) {
    for (Index k = 0; k < inner; ++k) {
      for (Index column = 0; column < columns; ++column)
        expected[row * columns + column] += host_a[row * inner + k] * host_b[k * columns + column];
    }
  }
  const DeviceArray<float> a = to_device(host_a);
  const DeviceArray<float> b = to_device(host_b);
  const DeviceArray<float> c(count);

  const auto run = [&](const char* name, auto kernel) {
    const dim3 grid = grid_for(rows, columns, tile_size);
    const dim3 block(tile_size, tile_size);
    const Measurement time =
        demo.measure([&] { kernel<<<grid, block>>>(a, b, c, rows, inner, columns); });
    const double error = max_error(c, count, [&](Index i) { return expected[i]; });
    demo.row(name, time, 2.0 * count * inner, error);
  };
  demo.heading("Product, " + size_text(rows, inner) + " by " + size_text(inner, columns), "GFLOP/s",
               Demo::Counts::memory);
  run("plain", product_plain);
  run("tiled", product_tiled);
}

void compare_tiles(Demo& demo) {
  if (emulated) {
    compare_transposes(demo, 64, 128);
    compare_products(demo, 64, 96, 32);
  } else {
    compare_transposes(demo, 2048, static_cast<int>(demo.large_count() / 2048));
    compare_products(demo, 1024, 512, 2048);
  }
  // These sizes leave partial tiles at every edge. They are here for the check, and not for times.
  compare_transposes(demo, 70, 45);
  compare_products(demo, 37, 50, 41);
}

int main(int argc, char** argv) { return Demo::run(argc, argv, compare_tiles); }

// The kernels that most courses set. The model's constants are fitted to these too.
#include "cases.cuh"

template <int padding, bool is_tiled>
__global__ void transpose(float* out, const float* in, int n) {
  __shared__ float tile[32][32 + padding];
  const unsigned x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (unsigned y = threadIdx.y; y < 32; y += blockDim.y)
    (is_tiled ? tile[y][x] : out[(left + x) * n + top + y]) = in[(top + y) * n + left + x];
  if (!is_tiled) return;
  __syncthreads();
  for (unsigned y = threadIdx.y; y < 32; y += blockDim.y)
    out[(left + y) * n + top + x] = tile[x][y];
}

enum Tree { modulo, strided, halves };

template <Tree tree>
__global__ void sum_by_tree(float* out, const float* in) {
  __shared__ float sums[256];
  const unsigned t = threadIdx.x;
  sums[t] = in[blockIdx.x * blockDim.x + t];
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    __syncthreads();
    const unsigned half = blockDim.x / 2 / s;
    if (tree == modulo && t % (2 * s) == 0) sums[t] += sums[t + s];
    if (tree == strided && 2 * s * t < blockDim.x) sums[2 * s * t] += sums[2 * s * t + s];
    if (tree == halves && t < half) sums[t] += sums[t + half];
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}
__global__ void sum_by_shuffles(float* out, const float* in, int n) {
  float sum = 0;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += in[i];
  for (int s = 16; s > 0; s /= 2) sum += __shfl_down_sync(~0U, sum, s);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

template <typename T, bool x_is_row>
__global__ void product(T* c, const T* a, const T* b, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int row = x_is_row ? x : y, column = x_is_row ? y : x;
  T sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
__global__ void product_in_memory(float* c, const float* a, const float* b, int n) {
  const int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  for (int k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
}
// Each thread computes `own` times `own` results.
template <int side, int own, int blocks = 1>
__global__ void __launch_bounds__(side* side, blocks)
    product_tiled(float* c, const float* a, const float* b, int n) {
  __shared__ float left[side * own][side], right[side][side * own];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * side * own + y, column = blockIdx.x * side * own + x;
  float sums[own][own] = {};
  for (int first = 0; first < n; first += side) {
    for (int i = 0; i < own * side; i += side) {
      left[y + i][x] = a[(row + i) * n + first + x];
      right[y][x + i] = b[(first + y) * n + column + i];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < side; ++k) {
#pragma unroll
      for (int i = 0; i < own * own; ++i)
        sums[i / own][i % own] += left[y + i / own * side][k] * right[k][x + i % own * side];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < own * own; ++i)
    c[(row + i / own * side) * n + column + i % own * side] = sums[i / own][i % own];
}

template <typename T, bool x_is_row>
__global__ void heat(T* out, const T* in, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int i = x_is_row ? x * n + y : y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[i] = (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) * T{0.2F};
}

// `lanes` neighbouring threads share a row.
template <int lanes>
__global__ void spmv(float* y, const int* starts, const int* columns, const float* values,
                     const float* x) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x, row = thread / lanes;
  float sum = 0;
  for (int k = starts[row] + thread % lanes; k < starts[row + 1]; k += lanes)
    sum += values[k] * x[columns[k]];
  for (int s = lanes / 2; s > 0; s /= 2) sum += __shfl_down_sync(~0U, sum, s);
  if (thread % lanes == 0) y[row] = sum;
}

template <typename T>
__global__ void mandelbrot(int* out, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const T real = T{3} * x / n - 2, imaginary = T{3} * y / n - T{1.5F};
  int k = 0;
  for (T a = 0, b = 0; k < 256 && a * a + b * b < 4; ++k) {
    const T next = a * a - b * b + real;
    b = 2 * a * b + imaginary;
    a = next;
  }
  out[y * n + x] = k;
}

__global__ void scan(float* out, const float* in) {
  __shared__ float sums[1024];
  const unsigned t = threadIdx.x;
  sums[t] = in[blockIdx.x * blockDim.x + t];
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    __syncthreads();
    const float before = t >= s ? sums[t - s] : 0;
    __syncthreads();
    sums[t] += before;
  }
  out[blockIdx.x * blockDim.x + t] = sums[t];
}

void launch_products() {
  constexpr int n = 512;
  const float* a = fractions(n * n);
  const float* b = fractions(n * n);
  float* c = zeros<float>(n * n);
  const dim3 grid(n / 16, n / 16), block(16, 16);
  time_of("product", "x_is_row", product<float, true>, grid, block)(c, a, b, n);
  time_of("product", "in_memory", product_in_memory, grid, block)(c, a, b, n);
  time_of("product", "naive", product<float, false>, grid, block)(c, a, b, n);
  time_of("product", "double", product<double, false>, grid, block)(
      zeros<double>(n * n), fractions<double>(n * n), fractions<double>(n * n), n);
  time_of("product", "tiles_8", product_tiled<8, 1>, {n / 8, n / 8}, {8, 8})(c, a, b, n);
  time_of("product", "tiles_16", product_tiled<16, 1>, grid, block)(c, a, b, n);
  time_of("product", "tiles_32", product_tiled<32, 1>, {n / 32, n / 32}, {32, 32})(c, a, b, n);
  time_of("product", "own_2", product_tiled<16, 2>, {n / 32, n / 32}, block)(c, a, b, n);
  time_of("product", "own_4", product_tiled<16, 4>, {n / 64, n / 64}, block)(c, a, b, n);
  time_of("product", "own_8", product_tiled<8, 8>, {n / 64, n / 64}, {8, 8})(c, a, b, n);
  time_of("product", "own_8_spills", product_tiled<8, 8, 16>, {n / 64, n / 64}, {8, 8})(c, a, b, n);
}

void launch_spmv(const char* job, int rows, int usual, int longest, int reach) {
  const int* starts = array_of<int>(
      rows + 1, [=](int row) { return row * usual + (row > 0 ? longest - usual : 0); });
  const int nonzeros = (rows - 1) * usual + longest;
  const int* columns =
      array_of<int>(nonzeros, [=](int k) { return (k / usual + scrambled(k) % reach) % rows; });
  const float* values = fractions(nonzeros);
  const float* x = fractions(rows);
  time_of(job, "threads", spmv<1>, rows / 256, 256)(zeros<float>(rows), starts, columns, values, x);
  time_of(job, "warps", spmv<32>, rows / 8, 256)(zeros<float>(rows), starts, columns, values, x);
}

void launch_all() {
  constexpr int n = 2048;
  const float* in = fractions(n * n);
  float* out = zeros<float>(n * n);
  const dim3 tiles(n / 32, n / 32);
  time_of("transpose", "naive", transpose<0, false>, tiles, {32, 8})(out, in, n);
  time_of("transpose", "tiled", transpose<0, true>, tiles, {32, 8})(out, in, n);
  time_of("transpose", "padded", transpose<1, true>, tiles, {32, 8})(out, in, n);
  time_of("transpose", "padded_1024", transpose<1, true>, tiles, {32, 32})(out, in, n);
  time_of("sum", "modulo", sum_by_tree<modulo>, n * n / 256, 256)(out, in);
  time_of("sum", "strided", sum_by_tree<strided>, n * n / 256, 256)(out, in);
  time_of("sum", "halves", sum_by_tree<halves>, n * n / 256, 256)(out, in);
  time_of("sum", "shuffles", sum_by_shuffles, n * n / 256, 256)(out, in, n * n);
  time_of("sum", "loop", sum_by_shuffles, 528, 256)(out, in, n * n);
  time_of("sum", "one_block", sum_by_shuffles, 1, 1024)(out, in, n * n);
  time_of("heat", "x_is_row", heat<float, true>, {n / 32, n / 8}, {32, 8})(out, in, n);
  time_of("heat", "square", heat<float, false>, {n / 16, n / 16}, {16, 16})(out, in, n);
  time_of("heat", "wide", heat<float, false>, {n / 128, n / 2}, {128, 2})(out, in, n);
  time_of("heat", "double", heat<double, false>, {n / 32, n / 8}, {32, 8})(
      zeros<double>(n * n), fractions<double>(n * n), n);
  time_of("scan", "block_128", scan, n * n / 256, 128)(out, in);
  time_of("scan", "block_1024", scan, n * n / 2048, 1024)(out, in);
  time_of("mandelbrot", "float", mandelbrot<float>, {64, 64}, {16, 16})(zeros<int>(1 << 20), 1024);
  time_of("mandelbrot", "double", mandelbrot<double>, {64, 64}, {16, 16})(zeros<int>(1 << 20),
                                                                          1024);
  time_of("mandelbrot", "rows", mandelbrot<float>, {1, 1024}, 1024)(zeros<int>(1 << 20), 1024);
  launch_products();
  launch_spmv("spmv_short", 1 << 18, 5, 5, 32);
  launch_spmv("spmv_long", 1 << 15, 128, 128, 32);
  launch_spmv("spmv_random", 1 << 17, 32, 32, 1 << 17);
  launch_spmv("spmv_uneven", 1 << 16, 8, 20000, 32);
}

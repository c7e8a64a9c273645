// Textbook kernels, each launched once. textbook_h100.csv has Nsight Compute's counters for them,
// and docs/profile.md the command that records those.
#include <cstdio>
#include <vector>

constexpr int n = 4096;
constexpr int side = 64;
constexpr int block = 256;

__device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void copy(const float* in, float* out, int count) {
  const int i = global_index();
  if (i < count) out[i] = in[i];
}

__global__ void offset_copy(const float* in, float* out, int offset) {
  const int i = global_index() + offset;
  out[i] = in[i];
}

__global__ void strided_copy(const float* in, float* out, int stride) {
  const int i = global_index();
  const int from = i * stride;
  out[i] = in[from];
}

struct Point {
  float x, y;
};
struct Particle {
  float x, y, z, mass;
};

__global__ void struct_copy(const Point* in, Point* out) {
  const int i = global_index();
  out[i] = in[i];
}

__global__ void struct_member(const Particle* in, float* out) {
  const int i = global_index();
  out[i] = in[i].x * in[i].mass;
}

__global__ void byte_copy(const unsigned char* in, unsigned char* out) {
  const int i = global_index();
  out[i] = 255 - in[i];
}

__global__ void square_doubles(const double* in, double* out) {
  const int i = global_index();
  out[i] = in[i] * in[i];
}

__global__ void scale_fours(const float* in, float* out) {
  const int i = global_index();
  const float4 v = reinterpret_cast<const float4*>(in)[i];
  reinterpret_cast<float4*>(out)[i] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
}

// Launched with blocks of 48 threads.
__global__ void partial_warps(const float* in, float* out, int count) {
  const int i = global_index();
  if (i >= count) return;
  out[i] = in[i] + 1;
}

__global__ void condition_in_loop(const float* in, float* out) {
  const int i = global_index();
  float sum = 0;
  for (int k = 0; k < 8; ++k) {
    if ((i + k) % 3 == 0) sum += in[k * n + i];
  }
  out[i] = sum;
}

__global__ void iterate_in_place(float* values, int rounds) {
  const int i = global_index();
  for (int k = 0; k < rounds + i % 4; ++k) values[i] = values[i] / 2 + 1;
}

__global__ void transpose_naive(const float* in, float* out) {
  const int x = blockIdx.x * 32 + threadIdx.x;
  const int y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) out[x * side + y + j] = in[(y + j) * side + x];
}

template <int padding>
__device__ void transpose_by_tiles(const float* in, float* out) {
  __shared__ float tile[32][32 + padding];
  const int x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += 8)
    tile[y][x] = in[(blockIdx.y * 32 + y) * side + blockIdx.x * 32 + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8)
    out[(blockIdx.x * 32 + y) * side + blockIdx.y * 32 + x] = tile[x][y];
}
__global__ void transpose_tiled(const float* in, float* out) { transpose_by_tiles<0>(in, out); }
__global__ void transpose_padded(const float* in, float* out) { transpose_by_tiles<1>(in, out); }

__global__ void reduce_interleaved(const float* in, float* out) {
  __shared__ float part[block];
  const unsigned t = threadIdx.x;
  part[t] = in[global_index()];
  __syncthreads();
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    if (t % (2 * s) == 0) part[t] += part[t + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

__global__ void reduce_strided(const float* in, float* out) {
  __shared__ float part[block];
  const unsigned t = threadIdx.x;
  part[t] = in[global_index()];
  __syncthreads();
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    const unsigned i = 2 * s * t;
    if (i < blockDim.x) part[i] += part[i + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

__global__ void reduce_sequential(const double* in, double* out) {
  extern __shared__ double sums[];
  const unsigned t = threadIdx.x;
  sums[t] = in[global_index()];
  __syncthreads();
  for (unsigned s = blockDim.x / 2; s > 0; s /= 2) {
    if (t < s) sums[t] += sums[t + s];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = sums[0];
}

__device__ float warp_sum(float value) {
  for (int s = 16; s > 0; s /= 2) value += __shfl_down_sync(~0U, value, s);
  return value;
}

__global__ void reduce_shuffles(const float* in, float* total) {
  __shared__ float part[block / 32];
  const unsigned t = threadIdx.x;
  float sum = warp_sum(in[global_index()] + in[global_index() + n]);
  if (t % 32 == 0) part[t / 32] = sum;
  __syncthreads();
  if (t >= 32) return;
  sum = warp_sum(t < block / 32 ? part[t] : 0);
  if (t == 0) atomicAdd(total, sum);
}

__global__ void scan(const float* in, float* out) {
  __shared__ float sums[block];
  const unsigned t = threadIdx.x;
  sums[t] = in[global_index()];
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    __syncthreads();
    const float before = t >= s ? sums[t - s] : 0;
    __syncthreads();
    if (t >= s) sums[t] += before;
  }
  __syncthreads();
  out[global_index()] = sums[t];
}

__global__ void stencil(const float* in, float* out) {
  constexpr int radius = 2;
  __shared__ float near[block + 2 * radius];
  const int t = threadIdx.x + radius;
  const int i = global_index() + 8;
  near[t] = in[i];
  if (threadIdx.x < radius) {
    near[t - radius] = in[i - radius];
    near[t + block] = in[i + block];
  }
  __syncthreads();
  float sum = 0;
  for (int k = -radius; k <= radius; ++k) sum += near[t + k];
  out[i] = sum;
}

__global__ void product_naive(const float* a, const float* b, float* c, int size) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  for (int k = 0; k < size; ++k) c[row * size + column] += a[row * size + k] * b[k * size + column];
}

__global__ void product_tiled(const float* a, const float* b, float* c, int size) {
  __shared__ float of_a[16][16];
  __shared__ float of_b[16][16];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int column = blockIdx.x * 16 + x;
  const int row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int first = 0; first < size; first += 16) {
    of_a[y][x] = a[row * size + first + x];
    of_b[y][x] = b[(first + y) * size + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += of_a[y][k] * of_b[k][x];
    __syncthreads();
  }
  c[row * size + column] = sum;
}

__global__ void spmv_by_threads(const int* start, const int* index, const float* values,
                                const float* x, float* y) {
  const int row = global_index();
  float sum = 0;
  for (int k = start[row]; k < start[row + 1]; ++k) sum += values[k] * x[index[k]];
  y[row] = sum;
}

__global__ void spmv_by_warps(const int* start, const int* index, const float* values,
                              const float* x, float* y) {
  const int row = global_index() / 32;
  const int lane = threadIdx.x % 32;
  float sum = 0;
  for (int k = start[row] + lane; k < start[row + 1]; k += 32) sum += values[k] * x[index[k]];
  sum = warp_sum(sum);
  if (lane == 0) y[row] = sum;
}

__global__ void histogram(const int* keys, int* bins) {
  __shared__ int own[block];
  own[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&own[keys[global_index()] % block], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__device__ unsigned scrambled(unsigned number) {
  number = (number ^ number >> 7) * 2654435761U;
  return (number ^ number >> 15) * 2246822519U >> 8;
}

// No textbook's: each warp has another pattern of broadcasts, conflicts and idle lanes.
template <typename T>
__device__ void access_at_random(const T* in, T* out) {
  __shared__ T tile[128];
  const unsigned t = threadIdx.x;
  const unsigned warp = scrambled(blockIdx.x + 1);
  for (int k = 0; k < 4; ++k) tile[32 * k + t] = in[32 * k + t];
  __syncthreads();
  const bool is_active = (t & warp >> 5 & warp >> 10 & 31) == (warp & warp >> 5 & warp >> 10 & 31);
  const unsigned i = scrambled(warp + (t & warp >> 15)) % (2 << blockIdx.x % 7);
  if (is_active) out[global_index()] = tile[i];
  __syncthreads();
  if (is_active) tile[t * (1 + blockIdx.x % 4)] = in[i];
  __syncthreads();
  out[global_index()] = tile[t];
}
__global__ void random_4_bytes(const float* in, float* out) { access_at_random(in, out); }
__global__ void random_8_bytes(const double* in, double* out) { access_at_random(in, out); }
__global__ void random_16_bytes(const float4* in, float4* out) { access_at_random(in, out); }

template <typename T>
T* on_device(const std::vector<T>& values) {
  T* array = nullptr;
  cudaMalloc(&array, values.size() * sizeof(T));
  cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}

template <typename T>
T* as(float* array) {
  return reinterpret_cast<T*>(array);
}

int main() {
  float* in = on_device(std::vector<float>(8UL * n, 1));
  float* out = on_device(std::vector<float>(8UL * n, 0));
  constexpr int rows = 256;
  std::vector<int> starts{0};
  std::vector<int> indices;
  for (int row = 0; row < rows; ++row) {
    for (int k = 0; k < 5 + row * 37 % 71; ++k) indices.push_back((row * 11 + k * 3) % n);
    starts.push_back(static_cast<int>(indices.size()));
  }
  const int* start = on_device(starts);
  const int* index = on_device(indices);
  const float* x = on_device(std::vector<float>(n, 1));

  constexpr int blocks = n / block;
  copy<<<blocks, block>>>(in, out, n - 10);
  offset_copy<<<blocks, block>>>(in, out, 1);
  strided_copy<<<blocks, block>>>(in, out, 8);
  struct_copy<<<blocks, block>>>(as<Point>(in), as<Point>(out));
  struct_member<<<blocks, block>>>(as<Particle>(in), out);
  byte_copy<<<blocks, block>>>(as<unsigned char>(in), as<unsigned char>(out));
  square_doubles<<<blocks, block>>>(as<double>(in), as<double>(out));
  scale_fours<<<blocks, block>>>(in, out);
  partial_warps<<<21, 48>>>(in, out, 1000);
  condition_in_loop<<<blocks, block>>>(in, out);
  iterate_in_place<<<blocks, block>>>(out, 10);
  transpose_naive<<<dim3(2, 2), dim3(32, 8)>>>(in, out);
  transpose_tiled<<<dim3(2, 2), dim3(32, 8)>>>(in, out);
  transpose_padded<<<dim3(2, 2), dim3(32, 8)>>>(in, out);
  reduce_interleaved<<<blocks, block>>>(in, out);
  reduce_strided<<<blocks, block>>>(in, out);
  reduce_sequential<<<blocks, block, block * sizeof(double)>>>(as<double>(in), as<double>(out));
  reduce_shuffles<<<blocks, block>>>(in, out);
  scan<<<blocks, block>>>(in, out);
  stencil<<<blocks, block>>>(in, out);
  product_naive<<<dim3(4, 4), dim3(16, 16)>>>(in, x, out, side);
  product_tiled<<<dim3(4, 4), dim3(16, 16)>>>(in, x, out, side);
  spmv_by_threads<<<2, rows / 2>>>(start, index, in, x, out);
  spmv_by_warps<<<rows * 32 / block, block>>>(start, index, in, x, out);
  histogram<<<blocks, block>>>(index, on_device(std::vector<int>(block)));
  random_4_bytes<<<256, 32>>>(in, out);
  random_8_bytes<<<256, 32>>>(as<double>(in), as<double>(out));
  random_16_bytes<<<256, 32>>>(as<float4>(in), as<float4>(out));
  const cudaError_t error = cudaDeviceSynchronize();
  std::puts(cudaGetErrorString(error));
  return error == cudaSuccess ? 0 : 1;
}

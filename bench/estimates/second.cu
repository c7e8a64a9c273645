// Kernels for images, signals, sorting, searching, graphs, automata and dynamic programming.
#include <cmath>

#include "cases.cuh"

using Byte = unsigned char;
constexpr double kPi = 3.14159265358979323846;
constexpr unsigned kAllLanes = 0xFFFFFFFFU;

// Every grid covers its data exactly, unless the kernel checks.
__device__ int thread_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int thread_y() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ int clamped(int i, int n) { return min(max(i, 0), n - 1); }
Byte* random_bytes(int count) { return array_of<Byte>(count, scrambled); }
int random_key(int i) { return scrambled(i) >> 1; }

// Grey from packed red, green and blue.
__global__ void grey_double(const Byte* rgb, Byte* out) {
  int i = thread_x();
  out[i] = (77.0 * rgb[3 * i] + 150.0 * rgb[3 * i + 1] + 29.0 * rgb[3 * i + 2]) / 256.0;
}
__device__ unsigned grey_of(unsigned p) {
  return (77 * (p & 255) + 150 * (p >> 8 & 255) + 29 * (p >> 16 & 255)) >> 8;
}
__global__ void grey_words(const Byte* rgb, Byte* out) {
  int i = thread_x();
  const unsigned* words = reinterpret_cast<const unsigned*>(rgb) + 3 * i;
  unsigned a = words[0], b = words[1], c = words[2];
  reinterpret_cast<unsigned*>(out)[i] = grey_of(a) | grey_of(a >> 24 | b << 8) << 8 |
                                        grey_of(b >> 16 | c << 16) << 16 | grey_of(c >> 8) << 24;
}

// Gamma correction.
template <bool kFast>
__global__ void correct_gamma(const float* in, float power, float* out) {
  int i = thread_x();
  out[i] = kFast ? __powf(in[i], power) : powf(in[i], power);
}

// A 7 by 7 blur.
__constant__ float blur_weights[49];
__global__ void blur_global(const float* in, const float* weights, int w, int h, float* out) {
  int x = thread_x(), y = thread_y();
  float sum = 0;
  for (int j = 0; j < 7; ++j)
    for (int i = 0; i < 7; ++i)
      sum += weights[j * 7 + i] * in[clamped(y + j - 3, h) * w + clamped(x + i - 3, w)];
  out[y * w + x] = sum;
}
__global__ void blur_tiled(const float* in, int w, int h, float* out) {
  __shared__ float tile[22][22];
  int left = blockIdx.x * 16, top = blockIdx.y * 16;
  for (int t = threadIdx.y * 16 + threadIdx.x; t < 22 * 22; t += 256)
    tile[t / 22][t % 22] = in[clamped(top + t / 22 - 3, h) * w + clamped(left + t % 22 - 3, w)];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 7; ++j)
    for (int i = 0; i < 7; ++i)
      sum += blur_weights[j * 7 + i] * tile[threadIdx.y + j][threadIdx.x + i];
  out[thread_y() * w + thread_x()] = sum;
}

// Sobel edges. A warp lies down a column or along a row.
template <bool kColumns>
__global__ void sobel(const Byte* in, int n, Byte* out) {
  int x = kColumns ? thread_y() : thread_x(), y = kColumns ? thread_x() : thread_y();
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  const Byte* p = in + y * n + x;
  int gx = p[1 - n] + 2 * p[1] + p[1 + n] - p[-1 - n] - 2 * p[-1] - p[n - 1];
  int gy = p[n - 1] + 2 * p[n] + p[n + 1] - p[-n - 1] - 2 * p[-n] - p[1 - n];
  out[y * n + x] = fminf(sqrtf(static_cast<float>(gx * gx + gy * gy)), 255.0F);
}

// A 5 by 5 median.
__global__ void median_insertion(const float* in, int w, int h, float* out) {
  int x = thread_x(), y = thread_y();
  float sorted[25];
  for (int i = 0; i < 25; ++i) {
    float value = in[clamped(y + i / 5 - 2, h) * w + clamped(x + i % 5 - 2, w)];
    int j = i;
    for (; j > 0 && sorted[j - 1] > value; --j) sorted[j] = sorted[j - 1];
    sorted[j] = value;
  }
  out[y * w + x] = sorted[12];
}
__global__ void median_network(const float* in, int w, int h, float* out) {
  int x = thread_x(), y = thread_y();
  float v[25];
#pragma unroll
  for (int i = 0; i < 25; ++i) v[i] = in[clamped(y + i / 5 - 2, h) * w + clamped(x + i % 5 - 2, w)];
#pragma unroll
  for (int i = 0; i < 13; ++i) {
#pragma unroll
    for (int j = i + 1; j < 25; ++j) {
      float low = fminf(v[i], v[j]);
      v[j] = fmaxf(v[i], v[j]);
      v[i] = low;
    }
  }
  out[y * w + x] = v[12];
}

// Bilinear shrinking of an image with four channels.
__device__ float blend(float a, float b, float c, float d, float s, float t) {
  return (1 - t) * (a + s * (b - a)) + t * (c + s * (d - c));
}
__global__ void resize_channels(const float* in, int in_w, int w, float step, float* out) {
  int i = thread_x();
  float x = i / 4 % w * step, y = i / 4 / w * step;
  int x0 = x, y0 = y;
  const float* p = in + 4 * (y0 * in_w + x0) + i % 4;
  out[i] = blend(p[0], p[4], p[4 * in_w], p[4 * in_w + 4], x - x0, y - y0);
}
__global__ void resize_pixels(const float* in, int in_w, int w, float step, float* out) {
  float x = thread_x() * step, y = thread_y() * step;
  int x0 = x, y0 = y;
  const float4* p = reinterpret_cast<const float4*>(in) + y0 * in_w + x0;
  float4 a = p[0], b = p[1], c = p[in_w], d = p[in_w + 1];
  float s = x - x0, t = y - y0;
  reinterpret_cast<float4*>(out)[thread_y() * w + thread_x()] =
      make_float4(blend(a.x, b.x, c.x, d.x, s, t), blend(a.y, b.y, c.y, d.y, s, t),
                  blend(a.z, b.z, c.z, d.z, s, t), blend(a.w, b.w, c.w, d.w, s, t));
}

void launch_images() {
  int n = 4096 * 3072;
  Byte* rgb = random_bytes(3 * n);
  time_of("grey", "double", grey_double, n / 256, 256)(rgb, zeros<Byte>(n));
  time_of("grey", "words", grey_words, n / 1024, 256)(rgb, zeros<Byte>(n));
  free_arrays();

  n = 2560 * 1440;
  float* in = fractions(n);
  time_of("gamma", "powf", correct_gamma<false>, n / 256, 256)(in, 0.45F, zeros<float>(n));
  time_of("gamma", "fast_powf", correct_gamma<true>, n / 256, 256)(in, 0.45F, zeros<float>(n));

  int w = 1536, h = 1024;
  const float binomial[7] = {1, 6, 15, 20, 15, 6, 1};
  float weights[49];
  for (int i = 0; i < 49; ++i) weights[i] = binomial[i / 7] * binomial[i % 7] / 4096;
  require_success(cudaMemcpyToSymbol(blur_weights, weights, sizeof weights));
  float* mask = array_of<float>(49, [&](int i) { return weights[i]; });
  dim3 grid(w / 16, h / 16), block(16, 16);
  time_of("blur", "global", blur_global, grid, block)(in, mask, w, h, zeros<float>(w * h));
  time_of("blur", "tiled", blur_tiled, grid, block)(in, w, h, zeros<float>(w * h));

  w = 640, h = 384, grid = dim3(w / 16, h / 16);
  time_of("median", "insertion", median_insertion, grid, block)(in, w, h, zeros<float>(w * h));
  time_of("median", "network", median_network, grid, block)(in, w, h, zeros<float>(w * h));
  free_arrays();

  n = 2048, grid = dim3(n / 32, n / 8), block = dim3(32, 8);
  Byte* image = random_bytes(n * n);
  time_of("sobel", "columns", sobel<true>, grid, block)(image, n, zeros<Byte>(n * n));
  time_of("sobel", "tiny_blocks", sobel<false>, dim3(n / 8, n / 4), dim3(8, 4))(image, n,
                                                                                zeros<Byte>(n * n));
  time_of("sobel", "rows", sobel<false>, grid, block)(image, n, zeros<Byte>(n * n));
  free_arrays();

  w = 1600, h = 960, n = 4 * w * h, grid = dim3(w / 32, h / 8);
  in = fractions(4 * 2400 * 1440);
  time_of("resize", "channels", resize_channels, n / 256, 256)(in, 2400, w, 1.5F, zeros<float>(n));
  time_of("resize", "pixels", resize_pixels, grid, block)(in, 2400, w, 1.5F, zeros<float>(n));
  free_arrays();
}

// A FIR filter. The input is longer than the output by the number of taps.
constexpr int kTaps = 64;
__constant__ float fir_taps[kTaps];
__global__ void fir_global(const float* in, const float* taps, int count, float* out) {
  int i = thread_x();
  for (int k = 0; k < count; ++k) out[i] += taps[k] * in[i + k];
}
template <int kEach>
__global__ void fir_shared(const float* in, float* out) {
  __shared__ float window[256 * kEach + kTaps];
  int start = blockIdx.x * 256 * kEach, first = threadIdx.x * kEach;
  for (int t = threadIdx.x; t < 256 * kEach + kTaps; t += 256) window[t] = in[start + t];
  __syncthreads();
  float sums[kEach] = {};
#pragma unroll
  for (int k = 0; k < kTaps; ++k)
    for (int e = 0; e < kEach; ++e) sums[e] += fir_taps[k] * window[first + e + k];
  for (int e = 0; e < kEach; ++e) out[start + first + e] = sums[e];
}

// The magnitudes of a DFT, straight from its definition.
__global__ void dft_double(const float* in, int n, float* out) {
  int k = thread_x();
  double re = 0, im = 0, step = -2 * kPi * k / n;
  for (int t = 0; t < n; ++t) re += in[t] * cos(step * t), im += in[t] * sin(step * t);
  out[k] = sqrt(re * re + im * im);
}
__global__ void dft_table(const float* in, const float2* roots, int n, float* out) {
  int k = thread_x();
  float re = 0, im = 0;
  for (int t = 0; t < n; ++t) {
    float2 root = roots[k * t % n];
    re += in[t] * root.x, im += in[t] * root.y;
  }
  out[k] = sqrtf(re * re + im * im);
}
__global__ void dft_fast(const float* in, int n, float* out) {
  int k = thread_x();
  float re = 0, im = 0, step = -2 * static_cast<float>(kPi) / n;
  for (int t = 0; t < n; ++t) {
    float angle = step * (k * t & (n - 1));
    re += in[t] * __cosf(angle), im += in[t] * __sinf(angle);
  }
  out[k] = sqrtf(re * re + im * im);
}

// One stage of an FFT, in place. The points of a butterfly are span apart.
__device__ void butterfly(float2* data, int i, int span, float2 root) {
  float2 a = data[i], b = data[i + span];
  float re = b.x * root.x - b.y * root.y, im = b.x * root.y + b.y * root.x;
  data[i] = make_float2(a.x + re, a.y + im);
  data[i + span] = make_float2(a.x - re, a.y - im);
}
__global__ void fft_groups(const float2* roots, int span, float2* data) {
  for (int k = 0; k < span; ++k) butterfly(data, thread_x() * 2 * span + k, span, roots[k]);
}
__global__ void fft_sincos(int span, float2* data) {
  int i = thread_x(), k = i % span;
  float angle = -static_cast<float>(kPi) * k / span;
  butterfly(data, i / span * 2 * span + k, span, make_float2(cosf(angle), sinf(angle)));
}
__global__ void fft_table(const float2* roots, int span, float2* data) {
  int i = thread_x(), k = i & (span - 1);
  butterfly(data, 2 * i - k, span, roots[k]);
}

float2* roots_of_unity(int n) {
  return array_of<float2>(
      n, [=](int i) { return make_float2(std::cos(2 * kPi * i / n), -std::sin(2 * kPi * i / n)); });
}

void launch_signals() {
  int n = 3 << 19;
  float taps[kTaps];
  for (int k = 0; k < kTaps; ++k) taps[k] = fraction(k);
  require_success(cudaMemcpyToSymbol(fir_taps, taps, sizeof taps));
  float *in = fractions(n + kTaps), *global_taps = fractions(kTaps);
  time_of("fir", "global", fir_global, n / 256, 256)(in, global_taps, kTaps, zeros<float>(n));
  time_of("fir", "shared", fir_shared<1>, n / 256, 256)(in, zeros<float>(n));
  time_of("fir", "three_each", fir_shared<3>, n / 768, 256)(in, zeros<float>(n));

  n = 1024;
  float2* roots = roots_of_unity(n);
  time_of("dft", "double", dft_double, n / 64, 64)(in, n, zeros<float>(n));
  time_of("dft", "table", dft_table, n / 64, 64)(in, roots, n, zeros<float>(n));
  time_of("dft", "fast_sines", dft_fast, n / 64, 64)(in, n, zeros<float>(n));
  free_arrays();

  n = 1 << 22;
  const int span = 16;
  roots = roots_of_unity(2 * span);
  auto points = [=] {
    return array_of<float2>(n, [](int i) { return make_float2(fraction(i), fraction(~i)); });
  };
  time_of("fft_stage", "groups", fft_groups, n / span / 256, 128)(roots, span, points());
  time_of("fft_stage", "sincos", fft_sincos, n / 512, 256)(span, points());
  time_of("fft_stage", "table", fft_table, n / 512, 256)(roots, span, points());
  free_arrays();
}

// One step of a bitonic sort: keys j apart, in runs of k.
__device__ void put_in_order(int* keys, int i, int j, int k) {
  int a = keys[i], b = keys[i + j];
  if ((a > b) == ((i & k) == 0)) keys[i] = b, keys[i + j] = a;
}
__global__ void bitonic_keys(int j, int k, int* keys) {
  if ((thread_x() & j) == 0) put_in_order(keys, thread_x(), j, k);
}
__global__ void bitonic_pairs(int j, int k, int* keys) {
  put_in_order(keys, 2 * thread_x() - (thread_x() & (j - 1)), j, k);
}

// Each block sorts 512 keys.
__global__ void tiles_global(int* keys) {
  for (int k = 2; k <= 512; k *= 2)
    for (int j = k / 2; j > 0; j /= 2) {
      if ((threadIdx.x & j) == 0) put_in_order(keys + blockIdx.x * 512, threadIdx.x, j, k);
      __syncthreads();
    }
}
__global__ void tiles_shared(int* keys) {
  __shared__ int tile[512];
  int t = threadIdx.x;
  keys += blockIdx.x * 512;
  tile[t] = keys[t], tile[t + 256] = keys[t + 256];
  __syncthreads();
  for (int k = 2; k <= 512; k *= 2)
    for (int j = k / 2; j > 0; j /= 2) {
      put_in_order(tile, 2 * t - (t & (j - 1)), j, k);
      __syncthreads();
    }
  keys[t] = tile[t], keys[t + 256] = tile[t + 256];
}
__global__ void tiles_shuffles(int* keys) {
  __shared__ int tile[512];
  int t = threadIdx.x, key = keys[thread_x()];
  for (int k = 2; k <= 512; k *= 2)
    for (int j = k / 2; j > 0; j /= 2) {
      int other;
      if (j >= 32) {
        tile[t] = key;
        __syncthreads();
        other = tile[t ^ j];
        __syncthreads();
      } else {
        other = __shfl_xor_sync(kAllLanes, key, j);
      }
      key = ((t & j) == 0) == ((t & k) == 0) ? min(key, other) : max(key, other);
    }
  keys[thread_x()] = key;
}

// The counting of a rank sort: how many keys are below each key.
__global__ void rank_global(const int* keys, int n, int* ranks) {
  int key = keys[thread_x()], rank = 0;
  for (int j = 0; j < n; ++j) rank += keys[j] < key;
  ranks[thread_x()] = rank;
}
__global__ void rank_split(const int* keys, int* ranks) {
  __shared__ int tile[256];
  tile[threadIdx.x] = keys[blockIdx.y * 256 + threadIdx.x];
  __syncthreads();
  int key = keys[thread_x()], rank = 0;
  for (int j = 0; j < 256; ++j) rank += tile[j] < key;
  atomicAdd(&ranks[thread_x()], rank);
}

// Binary search for the first place whose key is not below the wanted one.
__device__ int first_place(const int* keys, int low, int high, int wanted) {
  while (low < high) {
    int middle = (low + high) / 2;
    if (keys[middle] < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
__global__ void search_global(const int* keys, int n, const int* wanted, int* places) {
  places[thread_x()] = first_place(keys, 0, n, wanted[thread_x()]);
}
__global__ void search_sampled(const int* keys, int n, const int* wanted, int* places) {
  __shared__ int samples[1024];
  int gap = n / 1024, key = wanted[thread_x()];
  samples[threadIdx.x] = keys[threadIdx.x * gap + gap - 1];
  __syncthreads();
  int low = first_place(samples, 0, 1023, key) * gap;
  places[thread_x()] = first_place(keys, low, low + gap, key);
}

// Merging two sorted arrays of n keys. Among equal keys, those of a come first.
__global__ void merge_ranks(const int* a, const int* b, int n, int* out) {
  int i = thread_x();
  out[i + first_place(b, 0, n, a[i])] = a[i];
  out[i + first_place(a, 0, n, b[i] + 1)] = b[i];
}
__global__ void merge_path(const int* a, const int* b, int n, int each, int* out) {
  int start = thread_x() * each, i = max(0, start - n), high = min(start, n);
  while (i < high) {
    int middle = (i + high) / 2;
    if (a[middle] <= b[start - middle - 1])
      i = middle + 1;
    else
      high = middle;
  }
  int j = start - i;
  for (int k = start; k < start + each; ++k)
    out[k] = j == n || (i < n && a[i] <= b[j]) ? a[i++] : b[j++];
}

// Compaction: the even keys, in any order.
__global__ void compact_threads(const int* keys, int* count, int* out) {
  int key = keys[thread_x()];
  if (key % 2 == 0) out[atomicAdd(count, 1)] = key;
}
__global__ void compact_blocks(const int* keys, int* count, int* out) {
  __shared__ int kept, start;
  if (threadIdx.x == 0) kept = 0;
  __syncthreads();
  int key = keys[thread_x()], place = key % 2 == 0 ? atomicAdd(&kept, 1) : -1;
  __syncthreads();
  if (threadIdx.x == 0) start = atomicAdd(count, kept);
  __syncthreads();
  if (place >= 0) out[start + place] = key;
}

int* sorted_keys(int n, int seed) {
  return array_of<int>(n, [=](int i) { return 16 * i + scrambled(i + seed) % 16; });
}

void launch_sorts() {
  int n = 1 << 23;
  auto keys = [&] { return array_of<int>(n, random_key); };
  time_of("bitonic_step", "keys", bitonic_keys, n / 256, 256)(1024, 4096, keys());
  time_of("bitonic_step", "pairs", bitonic_pairs, n / 512, 256)(1024, 4096, keys());
  free_arrays();

  n = 768 * 512;
  time_of("sort_tiles", "global", tiles_global, n / 512, 512)(keys());
  time_of("sort_tiles", "shared", tiles_shared, n / 512, 256)(keys());
  time_of("sort_tiles", "shuffles", tiles_shuffles, n / 512, 512)(keys());

  n = 8192;
  int* in = keys();
  time_of("rank_sort", "global", rank_global, n / 256, 256)(in, n, zeros<int>(n));
  time_of("rank_sort", "split", rank_split, dim3(n / 256, n / 256), 256)(in, zeros<int>(n));
  free_arrays();

  n = 1 << 22;
  const int m = 1 << 20;
  int *a = sorted_keys(n, 0), *b = sorted_keys(m, n);
  int* wanted = array_of<int>(m, [=](int i) { return scrambled(i) % (16 * n); });
  time_of("search", "global", search_global, m / 256, 256)(a, n, wanted, zeros<int>(m));
  time_of("search", "sampled", search_sampled, m / 1024, 1024)(a, n, wanted, zeros<int>(m));
  time_of("merge", "ranks", merge_ranks, m / 256, 256)(a, b, m, zeros<int>(2 * m));
  time_of("merge", "path_128", merge_path, 2 * m / 128 / 128, 128)(a, b, m, 128, zeros<int>(2 * m));
  time_of("merge", "path_8", merge_path, 2 * m / 8 / 128, 128)(a, b, m, 8, zeros<int>(2 * m));
  free_arrays();

  in = keys();
  int* counts = zeros<int>(2);
  time_of("compact", "threads", compact_threads, n / 256, 256)(in, counts, zeros<int>(n));
  time_of("compact", "blocks", compact_blocks, n / 512, 512)(in, counts + 1, zeros<int>(n));
  free_arrays();
}

// One level of a breadth-first search: marks the unseen neighbours of the vertices at level 1.
struct Graph {
  const int *starts, *sources, *targets;
};
__device__ void visit(const int* levels, int v, int* next) {
  if (levels[v] < 0) atomicExch(&next[v], 1);
}
__global__ void bfs_vertices(Graph g, const int* levels, int* next) {
  int v = thread_x();
  if (levels[v] != 1) return;
  for (int e = g.starts[v]; e < g.starts[v + 1]; ++e) visit(levels, g.targets[e], next);
}
__global__ void bfs_edges(Graph g, int edges, const int* levels, int* next) {
  int e = thread_x();
  if (e < edges && levels[g.sources[e]] == 1) visit(levels, g.targets[e], next);
}
__global__ void bfs_queue(Graph g, const int* queue, const int* levels, int* next) {
  int v = queue[thread_x() / 32];
  for (int e = g.starts[v] + threadIdx.x % 32; e < g.starts[v + 1]; e += 32)
    visit(levels, g.targets[e], next);
}

// One round of PageRank: each vertex pushes its rank along its edges.
__global__ void pagerank_vertices(Graph g, const double* ranks, double* next) {
  int v = thread_x(), begin = g.starts[v], end = g.starts[v + 1];
  double share = 0.85 * ranks[v] / (end - begin);
  for (int e = begin; e < end; ++e) atomicAdd(&next[g.targets[e]], share);
}
__global__ void pagerank_edges(Graph g, int edges, const double* ranks, double* next) {
  int e = thread_x();
  if (e >= edges) return;
  int v = g.sources[e];
  atomicAdd(&next[g.targets[e]], 0.85 * ranks[v] / (g.starts[v + 1] - g.starts[v]));
}

// One step of Floyd-Warshall. Row k and column k never get shorter, so nothing writes them.
__device__ void relax(int* d, int n, int i, int j, int k) {
  int through = d[i * n + k] + d[k * n + j];
  if (through < d[i * n + j]) d[i * n + j] = through;
}
__global__ void floyd_flat(int n, int k, int* d) { relax(d, n, thread_x() / n, thread_x() % n, k); }
__global__ void floyd_grid(int n, int k, int* d) { relax(d, n, thread_y(), thread_x(), k); }
__global__ void floyd_rows(int n, int k, int* d) {
  for (int j = threadIdx.x; j < n; j += blockDim.x) relax(d, n, blockIdx.x, j, k);
}

void launch_graphs() {
  // Most vertices have 1 to 8 edges, and one in 64 has 100.
  int n = 1 << 19;
  std::vector<int> starts{0}, sources;
  for (int v = 0; v < n; ++v) {
    sources.insert(sources.end(), scrambled(v) % 64 == 0 ? 100 : 1 + scrambled(~v) % 8, v);
    starts.push_back(sources.size());
  }
  int edges = sources.size(), blocks = (edges + 255) / 256;
  Graph g{array_of<int>(n + 1, [&](int v) { return starts[v]; }),
          array_of<int>(edges, [&](int e) { return sources[e]; }),
          array_of<int>(edges, [=](int e) { return scrambled(e + n) % n; })};
  // One vertex in each eight is in the frontier.
  auto frontier = [](int i) -> int { return 8 * i + scrambled(i + 7) % 8; };
  int* queue = array_of<int>(n / 8, frontier);
  int* levels = array_of<int>(n, [=](int v) { return frontier(v / 8) == v ? 1 : v % 16 ? -1 : 0; });
  time_of("bfs_level", "vertices", bfs_vertices, n / 256, 256)(g, levels, zeros<int>(n));
  time_of("bfs_level", "edges", bfs_edges, blocks, 256)(g, edges, levels, zeros<int>(n));
  time_of("bfs_level", "queue", bfs_queue, n / 8 * 32 / 256, 256)(g, queue, levels, zeros<int>(n));
  double* ranks = fractions<double>(n);
  time_of("pagerank", "vertices", pagerank_vertices, n / 256, 256)(g, ranks, zeros<double>(n));
  time_of("pagerank", "edges", pagerank_edges, blocks, 256)(g, edges, ranks, zeros<double>(n));
  free_arrays();

  n = 2560;
  auto lengths = [=] {
    return array_of<int>(n * n, [=](int i) { return i % (n + 1) ? 1 + scrambled(i) % 1000 : 0; });
  };
  time_of("floyd_step", "flat", floyd_flat, n * n / 1024, 1024)(n, 7, lengths());
  time_of("floyd_step", "grid_8x8", floyd_grid, dim3(n / 8, n / 8), dim3(8, 8))(n, 7, lengths());
  time_of("floyd_step", "rows", floyd_rows, n, 256)(n, 7, lengths());
  free_arrays();
}

// One generation of Life on a torus, whose side is a power of two.
template <bool kMask>
__global__ void life_cells(const Byte* in, int n, Byte* out) {
  auto wrap = [=](int i) { return kMask ? i & (n - 1) : (i + n) % n; };
  int x = thread_x(), y = thread_y(), sum = 0;
  for (int j = -1; j <= 1; ++j)
    for (int i = -1; i <= 1; ++i) sum += in[wrap(y + j) * n + wrap(x + i)];
  out[y * n + x] = sum == 3 || (sum == 4 && in[y * n + x]);
}
// A thread walks down 16 cells and keeps the sums of the rows.
__global__ void life_strips(const Byte* in, int n, Byte* out) {
  int x = thread_x(), top = blockIdx.y * 16;
  auto row_sum = [=](int y) {
    const Byte* row = in + (y & (n - 1)) * n;
    return row[(x - 1) & (n - 1)] + row[x] + row[(x + 1) & (n - 1)];
  };
  int above = row_sum(top - 1), here = row_sum(top);
  for (int y = top; y < top + 16; ++y) {
    int below = row_sum(y + 1), sum = above + here + below;
    out[y * n + x] = sum == 3 || (sum == 4 && in[y * n + x]);
    above = here, here = below;
  }
}

// The edit distance from each word to one pattern. The ways keep the table's row in three places.
constexpr int kLetters = 32;
__constant__ Byte pattern[kLetters];
__device__ int edit_distance(const Byte* word, int length, int* row, int stride) {
  for (int j = 0; j < length; ++j) row[j * stride] = j + 1;
  for (int i = 0; i < length; ++i) {
    int letter = word[i], diagonal = i, left = i + 1;
    for (int j = 0; j < length; ++j) {
      int up = row[j * stride];
      row[j * stride] = left = min(min(up, left) + 1, diagonal + (letter != pattern[j]));
      diagonal = up;
    }
  }
  return row[(length - 1) * stride];
}
__global__ void edit_global(const Byte* words, int length, int* rows, int* out) {
  int i = thread_x();
  out[i] = edit_distance(words + i * length, length, rows + i * length, 1);
}
__global__ void edit_local(const Byte* words, int length, int* out) {
  int row[kLetters];
  out[thread_x()] = edit_distance(words + thread_x() * length, length, row, 1);
}
__global__ void edit_shared(const Byte* words, int length, int* out) {
  __shared__ int rows[kLetters * 128];
  out[thread_x()] = edit_distance(words + thread_x() * length, length, rows + threadIdx.x, 128);
}

void launch_tables() {
  int n = 2048;
  Byte* cells = array_of<Byte>(n * n, [](int i) { return scrambled(i) % 3 == 0; });
  dim3 grid(n / 32, n / 8), block(32, 8);
  time_of("life", "modulo", life_cells<false>, grid, block)(cells, n, zeros<Byte>(n * n));
  time_of("life", "mask", life_cells<true>, grid, block)(cells, n, zeros<Byte>(n * n));
  time_of("life", "strips", life_strips, dim3(n / 256, n / 16), 256)(cells, n, zeros<Byte>(n * n));
  free_arrays();

  n = 16384;
  Byte letters[kLetters];
  for (int j = 0; j < kLetters; ++j) letters[j] = scrambled(~j) % 4;
  require_success(cudaMemcpyToSymbol(pattern, letters, sizeof letters));
  Byte* words = array_of<Byte>(n * kLetters, [](int i) { return scrambled(i) % 4; });
  int* rows = zeros<int>(n * kLetters);
  time_of("edit_distance", "global", edit_global, n / 128, 128)(words, 24, rows, zeros<int>(n));
  time_of("edit_distance", "local", edit_local, n / 128, 128)(words, 24, zeros<int>(n));
  time_of("edit_distance", "shared", edit_shared, n / 128, 128)(words, 24, zeros<int>(n));
  free_arrays();
}

void launch_all() {
  launch_images();
  launch_signals();
  launch_sorts();
  launch_graphs();
  launch_tables();
}

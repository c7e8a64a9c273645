// Jobs from physics, finance, learning, text, numbers and geometry, to which no estimate is fitted.
#include <cmath>

#include "cases.cuh"

constexpr unsigned kAllLanes = 0xFFFFFFFF;
__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int thread_count() { return gridDim.x * blockDim.x; }
__device__ float warp_sum(float x) {
  for (int d = 16; d > 0; d /= 2) x += __shfl_xor_sync(kAllLanes, x, d);
  return x;
}
template <typename T>
void fill_constant(T& symbol, const void* device_array) {
  require_success(cudaMemcpyToSymbol(symbol, device_array, sizeof(T), 0, cudaMemcpyDeviceToDevice));
}
float4 point(int i) {
  return make_float4(fraction(4 * i), fraction(4 * i + 1), fraction(4 * i + 2),
                     fraction(4 * i + 3));
}

// Unless a kernel tests its index, its grid covers the data exactly.

// The pull of all bodies on each. w is the mass.
__device__ void pull(float4 a, float4 b, float3& f) {
  float x = b.x - a.x, y = b.y - a.y, z = b.z - a.z;
  float r = rsqrtf(x * x + y * y + z * z + 0.01f), s = b.w * r * r * r;
  f.x += x * s, f.y += y * s, f.z += z * s;
}
__global__ void nbody_global(const float4* bodies, float3* force, int n) {
  float4 me = bodies[thread_index()];
  float3 f = make_float3(0, 0, 0);
  for (int j = 0; j < n; ++j) pull(me, bodies[j], f);
  force[thread_index()] = f;
}
// The rows of the grid share the other bodies among them.
__global__ void nbody_tiled(const float4* bodies, float3* force, int n) {
  __shared__ float4 tile[128];
  int i = thread_index();
  float4 me = bodies[i];
  float3 f = make_float3(0, 0, 0);
  for (int start = blockIdx.y * 128; start < n; start += gridDim.y * 128) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 128; ++j) pull(me, tile[j], f);
    __syncthreads();
  }
  atomicAdd(&force[i].x, f.x), atomicAdd(&force[i].y, f.y), atomicAdd(&force[i].z, f.z);
}

// Moves particles by their velocities.
struct Particle {
  float position[3], velocity[3], color[4], mass, age;
};
__global__ void move_structs(Particle* p, float dt) {
  int i = thread_index();
  for (int d = 0; d < 3; ++d) p[i].position[d] += dt * p[i].velocity[d];
}
__global__ void move_arrays(float* position, const float* velocity, int n, float dt) {
  int i = thread_index();
  for (int d = 0; d < 3; ++d) position[d * n + i] += dt * velocity[d * n + i];
}

// The potential of charges on a square grid below them.
constexpr int kAtoms = 160, kSide = 384;
__constant__ float4 constant_atoms[kAtoms];
__global__ void coulomb_global(const float4* atoms, float* out) {
  int x = thread_index(), y = blockIdx.y;
  for (int a = 0; a < kAtoms; ++a) {
    float dx = x * 0.003f - atoms[a].x, dy = y * 0.003f - atoms[a].y, dz = atoms[a].z + 0.1f;
    out[y * kSide + x] += atoms[a].w * rsqrtf(dx * dx + dy * dy + dz * dz);
  }
}
template <int kPoints>
__global__ void coulomb_constant(float* out) {
  int x = thread_index(), y = blockIdx.y * kPoints;
  float sum[kPoints] = {};
  for (int a = 0; a < kAtoms; ++a) {
    float4 atom = constant_atoms[a];
    float dx = x * 0.003f - atom.x, dz = atom.z + 0.1f, rest = dx * dx + dz * dz;
    for (int k = 0; k < kPoints; ++k) {
      float dy = (y + k) * 0.003f - atom.y;
      sum[k] += atom.w * rsqrtf(rest + dy * dy);
    }
  }
  for (int k = 0; k < kPoints; ++k) out[(y + k) * kSide + x] = sum[k];
}

// A step of D2Q9 lattice Boltzmann on a torus.
template <bool kPlanes>
__global__ void boltzmann(const float* in, float* out, int w, int h) {
  int x = thread_index(), y = blockIdx.y;
  auto at = [=](int cell, int q) { return kPlanes ? q * w * h + cell : cell * 9 + q; };
  float f[9], rho = 0, u = 0, v = 0;
#pragma unroll
  for (int q = 0; q < 9; ++q) {
    int cx = q % 3 - 1, cy = q / 3 - 1;
    f[q] = in[at(((y - cy) & (h - 1)) * w + ((x - cx) & (w - 1)), q)];
    rho += f[q], u += cx * f[q], v += cy * f[q];
  }
  u /= rho, v /= rho;
#pragma unroll
  for (int q = 0; q < 9; ++q) {
    float weight = q == 4 ? 4.f / 9 : q % 2 ? 1.f / 9 : 1.f / 36;
    float c = 3 * ((q % 3 - 1) * u + (q / 3 - 1) * v);
    float settled = weight * rho * (1 + c + 0.5f * c * c - 1.5f * (u * u + v * v));
    out[at(y * w + x, q)] = f[q] + 0.6f * (settled - f[q]);
  }
}

// Prices of European calls.
template <typename T>
__global__ void black_scholes(const float* spot, const float* strike, const float* years,
                              float* call) {
  int i = thread_index();
  T s = spot[i] + 1, k = strike[i] + 1, t = years[i] + 0.25f, spread = T(0.3) * sqrt(t);
  T d1 = (log(s / k) + T(0.065) * t) / spread, d2 = d1 - spread;
  call[i] = (s * erfc(d1 * T(-0.70710678)) - k * exp(T(-0.02) * t) * erfc(d2 * T(-0.70710678))) / 2;
}
__device__ float fast_normal(float d) {
  float k = __fdividef(1, 1 + 0.33267f * fabsf(d));
  float tail = 0.39894f * __expf(-0.5f * d * d) * k * (0.43618f + k * (-0.12017f + k * 0.9373f));
  return d > 0 ? 1 - tail : tail;
}
__global__ void black_scholes_fast(const float* spot, const float* strike, const float* years,
                                   float* call) {
  int i = thread_index();
  float s = spot[i] + 1, k = strike[i] + 1, t = years[i] + 0.25f, inverse = rsqrtf(0.09f * t);
  float d1 = (__logf(__fdividef(s, k)) + 0.065f * t) * inverse, d2 = d1 - 0.09f * t * inverse;
  call[i] = s * fast_normal(d1) - k * __expf(-0.02f * t) * fast_normal(d2);
}

// Counts the darts that land in a quarter circle.
__device__ bool dart(unsigned i) {
  unsigned bits = scrambled(i);
  float x = (bits >> 16) / 65536.f, y = (bits & 0xFFFF) / 65536.f;
  return x * x + y * y < 1;
}
__global__ void pi_each_hit(int* hits, int n) {
  for (int i = thread_index(); i < n; i += thread_count())
    if (dart(i)) atomicAdd(&hits[blockIdx.x], 1);
}
__global__ void pi_each_thread(int* hits, int n) {
  int mine = 0;
  for (int i = thread_index(); i < n; i += thread_count()) mine += dart(i);
  atomicAdd(&hits[blockIdx.x], mine);
}

// Prices of calls by a binomial tree.
constexpr int kLeaves = 64;
__device__ float payoff(float spot, int leaf) {
  return fmaxf((spot + 0.5f) * expf(0.03f * (2 * leaf - kLeaves + 1)) - 1, 0);
}
__global__ void binomial_local(const float* spot, float* price) {
  float value[kLeaves], s = spot[thread_index()];
  for (int j = 0; j < kLeaves; ++j) value[j] = payoff(s, j);
  for (int level = kLeaves - 1; level > 0; --level)
    for (int j = 0; j < level; ++j) value[j] = 0.502f * value[j] + 0.497f * value[j + 1];
  price[thread_index()] = value[0];
}
__global__ void binomial_shared(const float* spot, float* price) {
  __shared__ float value[2][kLeaves];
  int j = threadIdx.x, from = 0;
  value[0][j] = payoff(spot[blockIdx.x], j);
  for (int level = kLeaves - 1; level > 0; --level, from ^= 1) {
    __syncthreads();
    if (j < level) value[from ^ 1][j] = 0.502f * value[from][j] + 0.497f * value[from][j + 1];
  }
  if (j == 0) price[blockIdx.x] = value[from][0];
}

// Softmax of rows.
constexpr int kClasses = 256;
__global__ void softmax_thread(const float* in, float* out) {
  int row = thread_index() * kClasses;
  float top = in[row], sum = 0;
  for (int j = 1; j < kClasses; ++j) top = fmaxf(top, in[row + j]);
  for (int j = 0; j < kClasses; ++j) sum += expf(in[row + j] - top);
  for (int j = 0; j < kClasses; ++j) out[row + j] = expf(in[row + j] - top) / sum;
}
__global__ void softmax_block(const float* in, float* out) {
  __shared__ float top[kClasses], sum[kClasses];
  int t = threadIdx.x;
  float x = top[t] = in[thread_index()];
  __syncthreads();
  for (int d = kClasses / 2; d > 0; d /= 2) {
    if (t < d) top[t] = fmaxf(top[t], top[t + d]);
    __syncthreads();
  }
  x = sum[t] = expf(x - top[0]);
  __syncthreads();
  for (int d = kClasses / 2; d > 0; d /= 2) {
    if (t < d) sum[t] += sum[t + d];
    __syncthreads();
  }
  out[thread_index()] = x / sum[0];
}
__global__ void softmax_warp(const float* in, float* out) {
  int first = thread_index() / 32 * kClasses + threadIdx.x % 32;
  float x[kClasses / 32], top = -1e30f, sum = 0;
  for (int k = 0; k < kClasses / 32; ++k) top = fmaxf(top, x[k] = in[first + 32 * k]);
  for (int d = 16; d > 0; d /= 2) top = fmaxf(top, __shfl_xor_sync(kAllLanes, top, d));
  for (float& e : x) sum += e = __expf(e - top);
  float scale = 1 / warp_sum(sum);
  for (int k = 0; k < kClasses / 32; ++k) out[first + 32 * k] = x[k] * scale;
}

// Layer norm, with a warp to a row.
constexpr int kFeatures = 768;
__global__ void norm_three_passes(const float* in, const float* gain, float* out, int n) {
  int row = thread_index() / 32 * n, lane = threadIdx.x % 32;
  float mean = 0, variance = 0;
  for (int j = lane; j < n; j += 32) mean += in[row + j];
  mean = warp_sum(mean) / n;
  for (int j = lane; j < n; j += 32) variance += (in[row + j] - mean) * (in[row + j] - mean);
  float deviation = sqrtf(warp_sum(variance) / n + 1e-5f);
  for (int j = lane; j < n; j += 32) out[row + j] = gain[j] * (in[row + j] - mean) / deviation;
}
__global__ void norm_registers(const float* in, const float* gain, float* out) {
  int lane = threadIdx.x % 32, first = thread_index() / 32 * kFeatures + lane;
  float x[kFeatures / 32], mean = 0, variance = 0;
  for (int k = 0; k < kFeatures / 32; ++k) mean += x[k] = in[first + 32 * k];
  mean = warp_sum(mean) / kFeatures;
  for (float e : x) variance += (e - mean) * (e - mean);
  float scale = rsqrtf(warp_sum(variance) / kFeatures + 1e-5f);
  for (int k = 0; k < kFeatures / 32; ++k)
    out[first + 32 * k] = gain[lane + 32 * k] * (x[k] - mean) * scale;
}

// The nearest centre to each point. The strides say how the points lie.
constexpr int kCentres = 24, kAxes = 16;
__global__ void kmeans_global(const float* points, const float* centres, int* label, int axes,
                              int point_stride, int axis_stride) {
  int i = thread_index();
  float least = 1e30f;
  for (int c = 0; c < kCentres; ++c) {
    float sum = 0;
    for (int a = 0; a < axes; ++a) {
      float d = points[i * point_stride + a * axis_stride] - centres[c * axes + a];
      sum += d * d;
    }
    if (sum < least) least = sum, label[i] = c;
  }
}
__global__ void kmeans_shared(const float* points, const float* centres, int* label, int n) {
  __shared__ float staged[kCentres * kAxes];
  for (int k = threadIdx.x; k < kCentres * kAxes; k += blockDim.x) staged[k] = centres[k];
  __syncthreads();
  int i = thread_index(), best = 0;
  float x[kAxes], least = 1e30f;
  for (int a = 0; a < kAxes; ++a) x[a] = points[a * n + i];
  for (int c = 0; c < kCentres; ++c) {
    float sum = 0;
    for (int a = 0; a < kAxes; ++a) {
      float d = x[a] - staged[c * kAxes + a];
      sum += d * d;
    }
    if (sum < least) least = sum, best = c;
  }
  label[i] = best;
}

// The row of a table for each token.
__global__ void embed_thread(const float* table, const int* tokens, float* out, int width) {
  int i = thread_index(), token = tokens[i];
  for (int j = 0; j < width; ++j) out[i * width + j] = table[token * width + j];
}
__global__ void embed_block(const float* table, const int* tokens, float* out) {
  out[thread_index()] = table[tokens[blockIdx.x] * blockDim.x + threadIdx.x];
}
__global__ void embed_vectors(const float4* table, const int* tokens, float4* out, int width) {
  int i = thread_index();
  out[i] = table[tokens[i / width] * width + i % width];
}

// The squared distance from each query to its nearest site. Positive floats order as their bits do.
__device__ float squared_distance(float4 a, float4 b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}
__global__ void nearest_pairs(const float4* queries, const float4* sites, unsigned* least) {
  int q = thread_index();
  atomicMin(&least[q], __float_as_uint(squared_distance(queries[q], sites[blockIdx.y])));
}
__global__ void nearest_thread(const float4* queries, const float4* sites, unsigned* least, int n) {
  float4 query = queries[thread_index()];
  float best = 1e30f;
  for (int j = 0; j < n; ++j) best = fminf(best, squared_distance(query, sites[j]));
  least[thread_index()] = __float_as_uint(best);
}

// Counts a word in a text of four letters, which is kWord longer than the grid.
constexpr int kWord = 8;
__constant__ char constant_word[kWord];
__global__ void match_global(const char* text, const char* word, int length, int* count) {
  int i = thread_index(), k = 0;
  while (k < length && text[i + k] == word[k]) ++k;
  if (k == length) atomicAdd(count, 1);
}
__global__ void match_shared(const char* text, int* count) {
  __shared__ char tile[256 + kWord];
  tile[threadIdx.x] = text[thread_index()];
  if (threadIdx.x < kWord) tile[256 + threadIdx.x] = text[thread_index() + 256];
  __syncthreads();
  for (int k = 0; k < kWord; ++k)
    if (tile[threadIdx.x + k] != constant_word[k]) return;
  atomicAdd(count, 1);
}

// Caesar's cipher.
__device__ char rotated(char c, int key) {
  return c >= 'a' && c <= 'z' ? 'a' + (c - 'a' + key) % 26 : c;
}
__global__ void caesar_bytes(const char* in, char* out, int key) {
  out[thread_index()] = rotated(in[thread_index()], key);
}
__global__ void caesar_words(const char4* in, char4* out, int key) {
  char4 c = in[thread_index()];
  out[thread_index()] =
      make_char4(rotated(c.x, key), rotated(c.y, key), rotated(c.z, key), rotated(c.w, key));
}

// CRC-32 of packets, with a thread to each.
constexpr int kPacket = 32;  // words
__constant__ unsigned constant_crcs[256];
__host__ __device__ unsigned crc_of_byte(unsigned c) {
  for (int bit = 0; bit < 8; ++bit) c = c >> 1 ^ (c & 1 ? 0xEDB88320U : 0);
  return c;
}
template <typename Step>
__device__ void checksum(const unsigned* packets, unsigned* out, Step step) {
  unsigned c = ~0U;
  for (int k = 0; k < kPacket; ++k) {
    c ^= packets[k * thread_count() + thread_index()];
    for (int byte = 0; byte < 4; ++byte) c = step(c);
  }
  out[thread_index()] = ~c;
}
__global__ void crc_bits(const unsigned* packets, unsigned* out) {
  checksum(packets, out, [](unsigned c) { return crc_of_byte(c); });
}
__global__ void crc_constant(const unsigned* packets, unsigned* out) {
  checksum(packets, out, [](unsigned c) { return constant_crcs[c & 255] ^ c >> 8; });
}
__global__ void crc_shared(const unsigned* packets, unsigned* out) {
  __shared__ unsigned table[256];
  table[threadIdx.x] = crc_of_byte(threadIdx.x);
  __syncthreads();
  checksum(packets, out, [&](unsigned c) { return table[c & 255] ^ c >> 8; });
}

// Inserts keys, none of them 0, by linear probing or by chaining.
__global__ void hash_probe(const unsigned* keys, unsigned* table, unsigned size) {
  unsigned key = keys[thread_index()];
  for (unsigned slot = scrambled(key) % size;; slot = (slot + 1) % size) {
    unsigned old = atomicCAS(&table[slot], 0U, key);
    if (old == 0 || old == key) return;
  }
}
__global__ void hash_chain(const unsigned* keys, int* heads, int* next, unsigned size) {
  int i = thread_index();
  next[i] = atomicExch(&heads[scrambled(keys[i]) % size], i + 1);
}

// Marks the odd composites from 3, by trial division or by a sieve.
template <typename T>
__global__ void primes_trial(int* composite) {
  T n = 2 * T(thread_index()) + 3, d = 3;
  while (d * d <= n && n % d != 0) d += 2;
  composite[thread_index()] = d * d <= n;
}
__global__ void primes_sieve(int* composite, int count) {
  int d = 2 * blockIdx.x + 3;
  for (int i = (d * d - 3) / 2 + threadIdx.x * d; i < count; i += blockDim.x * d)
    atomicOr(&composite[i], 1);
}

// Greatest common divisors of positive numbers.
__global__ void gcd_euclid(const unsigned* x, const unsigned* y, unsigned* out) {
  unsigned a = x[thread_index()], b = y[thread_index()];
  while (b != 0) {
    unsigned rest = a % b;
    a = b, b = rest;
  }
  out[thread_index()] = a;
}
__global__ void gcd_binary(const unsigned* x, const unsigned* y, unsigned* out) {
  unsigned a = x[thread_index()], b = y[thread_index()];
  int twos = __ffs(a | b) - 1;
  a >>= __ffs(a) - 1;
  while (b != 0) {
    b >>= __ffs(b) - 1;
    unsigned low = min(a, b);
    b = max(a, b) - low, a = low;
  }
  out[thread_index()] = a << twos;
}

// Whether points lie in a polygon, whose last corner repeats the first.
__global__ void polygon_angles(const float4* points, const float2* corners, int n, int* inside) {
  float4 p = points[thread_index()];
  float turn = 0;
  for (int k = 0; k < n; ++k) {
    float ax = corners[k].x - p.x, ay = corners[k].y - p.y;
    float bx = corners[k + 1].x - p.x, by = corners[k + 1].y - p.y;
    turn += atan2f(ax * by - ay * bx, ax * bx + ay * by);
  }
  inside[thread_index()] = fabsf(turn) > 3;
}
__global__ void polygon_crossings(const float4* points, const float2* corners, int n, int* inside) {
  float4 p = points[thread_index()];
  int odd = 0;
  for (int k = 0; k < n; ++k) {
    float2 a = corners[k], b = corners[k + 1];
    if ((a.y > p.y) != (b.y > p.y) && p.x < a.x + (b.x - a.x) * (p.y - a.y) / (b.y - a.y)) odd ^= 1;
  }
  inside[thread_index()] = odd;
}

// Tridiagonal systems with -1 beside the diagonal, by Thomas's method.
constexpr int kUnknowns = 64;
__global__ void thomas(const double* diagonal, const double* right, double* x, int system_stride,
                       int row_stride) {
  int first = thread_index() * system_stride;
  double c[kUnknowns], d[kUnknowns], last_c = 0, last = 0;
  for (int k = 0; k < kUnknowns; ++k) {
    c[k] = last_c = 1 / (diagonal[first + k * row_stride] - last_c);
    d[k] = last = (right[first + k * row_stride] + last) * last_c;
  }
  last = 0;
  for (int k = kUnknowns - 1; k >= 0; --k) x[first + k * row_stride] = last = d[k] + c[k] * last;
}

// Kepler's equation by Newton's method, which stops early if a step is below the tolerance.
template <typename T>
__global__ void kepler(const float4* orbits, float* anomaly, T tolerance) {
  float4 orbit = orbits[thread_index()];
  T mean = 3 * orbit.x, e = 0.8f * orbit.y, x = mean + e / 2;
  for (int k = 0; k < 10; ++k) {
    T step = (x - e * sin(x) - mean) / (1 - e * cos(x));
    x -= step;
    if (fabs(step) < tolerance) break;
  }
  anomaly[thread_index()] = x;
}

void physics() {
  int n = 4096;
  auto* bodies = array_of<float4>(n, point);
  time_of("nbody", "global", nbody_global, n / 128, 128)(bodies, zeros<float3>(n), n);
  time_of("nbody", "tiled", nbody_tiled, n / 128, 128)(bodies, zeros<float3>(n), n);
  time_of("nbody", "split", nbody_tiled, dim3(n / 128, 16), 128)(bodies, zeros<float3>(n), n);

  n = 1 << 21;
  time_of("particles", "structs", move_structs, n / 256, 256)(
      reinterpret_cast<Particle*>(fractions(12 * n)), 0.01f);
  free_arrays();
  time_of("particles", "arrays", move_arrays, n / 256, 256)(fractions(3 * n), fractions(3 * n), n,
                                                            0.01f);
  free_arrays();

  auto* atoms = array_of<float4>(kAtoms, point);
  auto* potential = zeros<float>(kSide * kSide);
  fill_constant(constant_atoms, atoms);
  time_of("coulomb", "global", coulomb_global, dim3(kSide / 128, kSide), 128)(atoms, potential);
  time_of("coulomb", "constant", coulomb_constant<1>, dim3(kSide / 128, kSide), 128)(potential);
  time_of("coulomb", "four_points", coulomb_constant<4>, dim3(kSide / 128, kSide / 4),
          128)(potential);

  n = 1024;
  float *in = fractions(9 * n * n), *out = zeros<float>(9 * n * n);
  time_of("boltzmann", "cells", boltzmann<false>, dim3(n / 128, n), 128)(in, out, n, n);
  time_of("boltzmann", "planes", boltzmann<true>, dim3(n / 128, n), 128)(in, out, n, n);
  free_arrays();
}

void finance() {
  int n = 3 << 19;
  float *spot = fractions(3 * n), *strike = spot + n, *years = strike + n, *price = zeros<float>(n);
  time_of("black_scholes", "double", black_scholes<double>, n / 256, 256)(spot, strike, years,
                                                                          price);
  time_of("black_scholes", "float", black_scholes<float>, n / 256, 256)(spot, strike, years, price);
  time_of("black_scholes", "fast", black_scholes_fast, n / 256, 256)(spot, strike, years, price);

  n = 1 << 23;
  time_of("pi", "each_hit", pi_each_hit, 1024, 256)(zeros<int>(1024), n);
  time_of("pi", "each_thread", pi_each_thread, 1024, 256)(zeros<int>(1024), n);
  time_of("pi", "few_blocks", pi_each_thread, 24, 256)(zeros<int>(24), n);

  n = 12288;
  time_of("binomial", "local", binomial_local, n / 64, 64)(spot, price);
  time_of("binomial", "shared", binomial_shared, n, kLeaves)(spot, price);
  free_arrays();
}

void learning() {
  int n = 12288;
  float *in = fractions(n * kFeatures), *out = zeros<float>(n * kFeatures);
  time_of("softmax", "thread", softmax_thread, n / 128, 128)(in, out);
  time_of("softmax", "block", softmax_block, n, kClasses)(in, out);
  time_of("softmax", "warp", softmax_warp, n / 4, 128)(in, out);

  float* gain = fractions(kFeatures);
  time_of("layer_norm", "three_passes", norm_three_passes, n, 32)(in, gain, out, kFeatures);
  time_of("layer_norm", "registers", norm_registers, n / 8, 256)(in, gain, out);

  n = 1 << 17;
  auto* columns =
      array_of<float>(n * kAxes, [=](int i) { return fraction(i % n * kAxes + i / n); });
  auto* centres = fractions(kCentres * kAxes);
  int* label = zeros<int>(n);
  time_of("kmeans", "rows", kmeans_global, n / 256, 256)(in, centres, label, kAxes, kAxes, 1);
  time_of("kmeans", "columns", kmeans_global, n / 256, 256)(columns, centres, label, kAxes, 1, n);
  time_of("kmeans", "shared", kmeans_shared, n / 256, 256)(columns, centres, label, n);

  n = 98304;
  int* tokens = array_of<int>(n, [](int i) { return scrambled(i) % 50000; });
  time_of("embedding", "thread", embed_thread, n / 256, 256)(in, tokens, out, 64);
  time_of("embedding", "block", embed_block, n, 64)(in, tokens, out);
  time_of("embedding", "vectors", embed_vectors, n / 16, 256)(reinterpret_cast<float4*>(in), tokens,
                                                              reinterpret_cast<float4*>(out), 16);

  n = 2048;
  float4 *queries = array_of<float4>(n + 3000, point), *sites = queries + n;
  auto* least = array_of<unsigned>(n, [](int) { return ~0U; });
  time_of("nearest", "pairs", nearest_pairs, dim3(n / 256, 3000), 256)(queries, sites, least);
  time_of("nearest", "thread", nearest_thread, n / 256, 256)(queries, sites, least, 3000);
  free_arrays();
}

void text_and_hashing() {
  int n = 6 << 20;
  char* text = array_of<char>(3 * n, [](int i) { return "acgt"[scrambled(i) % 4]; });
  char* word = array_of<char>(kWord, [](int i) { return "gattacag"[i]; });
  fill_constant(constant_word, word);
  time_of("match", "global", match_global, n / 256, 256)(text, word, kWord, zeros<int>(1));
  time_of("match", "shared", match_shared, n / 256, 256)(text, zeros<int>(1));

  n = 16 << 20;
  char* secret = zeros<char>(n);
  time_of("caesar", "bytes", caesar_bytes, n / 512, 512)(text, secret, 11);
  time_of("caesar", "words", caesar_words, n / 2048, 512)(reinterpret_cast<char4*>(text),
                                                          reinterpret_cast<char4*>(secret), 11);

  n = 98304;
  auto *packets = array_of<unsigned>(n * kPacket, scrambled), *sums = zeros<unsigned>(n);
  fill_constant(constant_crcs, array_of<unsigned>(256, crc_of_byte));
  time_of("crc", "bits", crc_bits, n / 256, 256)(packets, sums);
  time_of("crc", "constant", crc_constant, n / 256, 256)(packets, sums);
  time_of("crc", "shared", crc_shared, n / 256, 256)(packets, sums);

  n = 1 << 20;
  int size = 1500007;
  auto* keys = array_of<unsigned>(n, [](int i) { return scrambled(i) | 1; });
  time_of("hash_insert", "probing", hash_probe, n / 256, 256)(keys, zeros<unsigned>(size), size);
  time_of("hash_insert", "chaining", hash_chain, n / 256, 256)(keys, zeros<int>(size),
                                                               zeros<int>(n), size);
  free_arrays();
}

void mathematics() {
  int n = 98304;  // the square root of the last number is 443
  time_of("primes", "trial_long", primes_trial<unsigned long long>, n / 256, 256)(zeros<int>(n));
  time_of("primes", "trial_int", primes_trial<unsigned>, n / 256, 256)(zeros<int>(n));
  time_of("primes", "sieve", primes_sieve, 221, 32)(zeros<int>(n), n);

  n = 1 << 20;
  auto* numbers = array_of<unsigned>(2 * n, [](int i) { return scrambled(i) / 2 + 1; });
  time_of("gcd", "euclid", gcd_euclid, n / 128, 128)(numbers, numbers + n, zeros<unsigned>(n));
  time_of("gcd", "binary", gcd_binary, n / 128, 128)(numbers, numbers + n, zeros<unsigned>(n));

  n = 1 << 18;
  auto* points = array_of<float4>(2 * n, point);
  auto* star = array_of<float2>(41, [](int k) {
    float radius = k % 2 ? 0.25f : 0.5f, angle = k % 40 * 0.15708f;
    return make_float2(0.5f + radius * cosf(angle), 0.5f + radius * sinf(angle));
  });
  time_of("polygon", "angles", polygon_angles, n / 256, 256)(points, star, 40, zeros<int>(n));
  time_of("polygon", "crossings", polygon_crossings, n / 256, 256)(points, star, 40, zeros<int>(n));

  n = 1 << 19;
  time_of("kepler", "double_ten_steps", kepler<double>, n / 256, 256)(points, zeros<float>(n), 0.0);
  time_of("kepler", "float_until_close", kepler<float>, n / 256, 256)(points, zeros<float>(n),
                                                                      1e-5f);

  n = 32768;
  auto* diagonal = array_of<double>(n * kUnknowns, [](int i) { return 3 + fraction(i); });
  double *right = fractions<double>(n * kUnknowns), *x = zeros<double>(n * kUnknowns);
  time_of("tridiagonal", "contiguous", thomas, n / 128, 128)(diagonal, right, x, kUnknowns, 1);
  time_of("tridiagonal", "interleaved", thomas, n / 128, 128)(diagonal, right, x, 1, n);
  free_arrays();
}

void launch_all() {
  physics();
  finance();
  learning();
  text_and_hashing();
  mathematics();
}

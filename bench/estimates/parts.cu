// Kernels that each strain one part of the GPU. The model's constants are fitted to these too.
#include "cases.cuh"

__device__ int thread_number() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

// Starting blocks, and DRAM.

__global__ void do_nothing() {}
template <typename T>
__global__ void copy(T* out, const T* in, int stride, int offset) {
  out[thread_number()] = in[thread_number() * stride + offset];
}
__global__ void fill(float* out, int stride) {
  const int i = thread_number() * stride;
  out[i] = 1;
}
__global__ void only_read(float* out, const float4* in) {
  if (const float4 v = in[thread_number()]; v.x + v.y + v.z + v.w < 0) *out = 1;
}
__global__ void copy_in_loop(float* out, const float* in, int n) {
  for (int i = thread_number(); i < n; i += static_cast<int>(gridDim.x * blockDim.x))
    out[i] = in[i];
}
__global__ void scatter(float* out, int mask) { out[scrambled(thread_number()) & mask] = 1; }

void launch_memory() {
  constexpr int n = 1 << 23;
  float* in = fractions(4 * n);
  float* out = zeros<float>(4 * n);
  auto* wide_in = reinterpret_cast<float4*>(in);
  time_of("start", "one_block", do_nothing, 1, 32)();
  time_of("start", "small_blocks", do_nothing, 65536, 32)();
  time_of("start", "large_blocks", do_nothing, 16384, 1024)();
  time_of("copy_few", "one_block", copy<float>, 1, 256)(out, in, 1, 0);
  time_of("copy_some", "one_wave", copy<float>, 1024, 256)(out, in, 1, 0);
  for (const int block : {32, 128, 256, 1024})
    time_of("copy", "block_" + std::to_string(block), copy<float>, n / block, block)(out, in, 1, 0);
  time_of("copy", "offset", copy<float>, n / 256, 256)(out, in, 1, 1);
  time_of("copy", "wide", copy<float4>, n / 1024, 256)(reinterpret_cast<float4*>(out), wide_in, 1,
                                                       0);
  for (const int blocks : {32, 132, 1056})
    time_of("copy", "loop_" + std::to_string(blocks), copy_in_loop, blocks, 256)(out, in, n);
  time_of("copy_much", "wide", copy<float4>, n / 256, 256)(reinterpret_cast<float4*>(out), wide_in,
                                                           1, 0);
  time_of("read", "wide", only_read, n / 256, 256)(out, wide_in);
  for (const int stride : {2, 8, 16, 32}) {
    const std::string way = "stride_" + std::to_string(stride);
    time_of("read_apart", way, copy<float>, 4096, 256)(out, in, stride, 0);
    time_of("write_apart", way, fill, 4096, 256)(out, stride);
  }
  time_of("scatter", "in_l2", scatter, 8192, 256)(out, (1 << 20) - 1);
  time_of("scatter", "in_dram", scatter, 8192, 256)(out, 4 * n - 1);
  free_arrays();
}

// The caches. `together` neighbouring lanes read neighbouring values.

template <int together>
__global__ void gather(float* out, const float* __restrict__ table, int mask, int rounds) {
  const unsigned first = scrambled(thread_number() / together);
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k < rounds; ++k)
    sum += table[(first * (2 * k + 1) >> 7) * together + threadIdx.x % together & mask];
  out[thread_number()] = sum;
}
__global__ void overwrite(float* out, int mask, int stride) {
  for (int k = 0; k < 32; ++k) out[(thread_number() + k * 4128) * stride & mask] = 1;
}
__global__ void chase(int* out, const int* next, int steps) {
  int at = thread_number();
  for (int k = 0; k < steps; ++k) at = next[at];
  out[thread_number()] = at;
}
__global__ void sum_rows(float* out, const float* in, int width) {
  float sum = 0;
  for (int k = 0; k < width; ++k) sum += in[thread_number() * width + k];
  out[thread_number()] = sum;
}

void launch_caches() {
  const float* table = fractions(1 << 25);
  float* out = zeros<float>(1 << 22);
  for (const auto& [name, size] : {std::pair{"16_kib", 1 << 12},
                                   {"1_mib", 1 << 18},
                                   {"16_mib", 1 << 22},
                                   {"128_mib", 1 << 25}}) {
    time_of("gather_values", name, gather<1>, 1056, 256)(out, table, size - 1, 16);
    time_of("gather_lines", name, gather<32>, 1056, 256)(out, table, size - 1, 128);
  }
  time_of("overwrite", "lines", overwrite, 2112, 256)(out, (1 << 20) - 1, 1);
  time_of("overwrite", "sectors", overwrite, 2112, 256)(out, (1 << 20) - 1, 8);
  for (const int size : {1 << 10, 1 << 23}) {
    const int* next = array_of<int>(size, [=](int i) { return (i + 132128) % size; });
    time_of("chase", std::to_string(size), chase, 1, 32)(zeros<int>(32), next, 400);
  }
  time_of("sum_rows", "short", sum_rows, 1024, 256)(out, table, 32);
  time_of("sum_rows", "middle", sum_rows, 128, 256)(out, table, 256);
  time_of("sum_rows", "long", sum_rows, 8, 256)(out, table, 4096);
  free_arrays();
}

// Arithmetic, in one warp for its latency and in all warps for its rate.

enum Kind {
  multiply_add,
  divide,
  divide_zero,
  root,
  sine,
  fast_sine,
  power,
  convert,
  mix,
  shuffle
};

template <Kind kind, typename T>
__device__ T step(T v, T a) {
  if constexpr (kind == multiply_add) return v * v + a;
  if constexpr (kind == divide) return (v + a) / (a + v * a);
  if constexpr (kind == divide_zero) return v * 0 / a;
  if constexpr (kind == root) return sqrt(v + a);
  if constexpr (kind == sine) return sin(v + a);
  if constexpr (kind == fast_sine) return __sinf(v + a);
  if constexpr (kind == power) return exp(-v) + log(v + a);
  if constexpr (kind == convert) return static_cast<T>(static_cast<int>(v + a));
  if constexpr (kind == mix) return (v ^ v >> 7) + (v << 3 & a);
  if constexpr (kind == shuffle) return __shfl_xor_sync(~0U, v, 1) + a;
}
template <Kind kind, typename T>
__global__ void repeat(T* out, T a, int rounds) {
  T v = a + threadIdx.x;
#pragma unroll 8
  for (int k = 0; k < rounds; ++k) v = step<kind>(v, a);
  out[thread_number()] = v;
}
template <typename T>
__global__ void remainders(T* out, T divisor, int rounds) {
  T v = thread_number();
#pragma unroll 4
  for (int k = 0; k < rounds; ++k) v = v * 1103515245 + v % divisor + 1;
  out[thread_number()] = v;
}
__global__ void diverge(float* out, int ways, int rounds) {
  float v = fraction(threadIdx.x);
  for (int k = 0; k < rounds; ++k) {
    switch ((threadIdx.x + k) % ways) {
      case 0:
        v = __sinf(v) * v + __cosf(v);
        break;
      case 1:
        v = v / (v * v + 2);
        break;
      case 2:
        v = sqrtf(v * v + 1);
        break;
      default:
        v = v * 0.5F + 0.1F;
    }
  }
  out[thread_number()] = v;
}
template <typename T>
void time_arithmetic(const char* name, void (*kernel)(T*, T, int), T a, int rounds) {
  T* out = zeros<T>(1056 * 256);
  time_of(std::string("latency_of_") + name, "one_warp", kernel, 1, 32)(out, a, 1024);
  time_of(std::string("rate_of_") + name, "all_warps", kernel, 1056, 256)(out, a, rounds);
}

void launch_arithmetic() {
  time_arithmetic("float", repeat<multiply_add, float>, 0.1F, 2048);
  time_arithmetic("double", repeat<multiply_add, double>, 0.1, 1024);
  time_arithmetic("int", repeat<multiply_add, unsigned>, 3U, 1024);
  time_arithmetic("long", repeat<multiply_add, unsigned long>, 3UL, 256);
  time_arithmetic("bits", repeat<mix, unsigned>, 12345U, 256);
  time_arithmetic("float_division", repeat<divide, float>, 1.5F, 128);
  time_arithmetic("double_division", repeat<divide, double>, 1.5, 128);
  time_arithmetic("float_division_of_0", repeat<divide_zero, float>, 1.5F, 64);
  time_arithmetic("double_division_of_0", repeat<divide_zero, double>, 1.5, 64);
  time_arithmetic("int_division", repeat<divide, int>, 3, 64);
  time_arithmetic("remainder", remainders<unsigned>, 1001U, 128);
  time_arithmetic("long_remainder", remainders<unsigned long>, 1001UL, 32);
  time_arithmetic("float_root", repeat<root, float>, 1.5F, 128);
  time_arithmetic("double_root", repeat<root, double>, 1.5, 128);
  time_arithmetic("float_sine", repeat<sine, float>, 1.5F, 64);
  time_arithmetic("double_sine", repeat<sine, double>, 1.5, 32);
  time_arithmetic("fast_sine", repeat<fast_sine, float>, 1.5F, 256);
  time_arithmetic("float_power", repeat<power, float>, 1.5F, 32);
  time_arithmetic("double_power", repeat<power, double>, 1.5, 16);
  time_arithmetic("float_conversion", repeat<convert, float>, 1.5F, 256);
  time_arithmetic("double_conversion", repeat<convert, double>, 1.5, 128);
  time_arithmetic("shuffle", repeat<shuffle, float>, 1.5F, 256);
  float* out = zeros<float>(1056 * 256);
  time_of("diverge", "one_way", diverge, 1056, 256)(out, 1, 32);
  time_of("diverge", "four_ways", diverge, 1056, 256)(out, 4, 32);
  time_of("diverge_alone", "four_ways", diverge, 1, 32)(out, 4, 256);
  for (const int blocks : {132, 133, 264})
    time_of("waves", std::to_string(blocks), repeat<multiply_add, float>, blocks, 1024)(out, 0.1F,
                                                                                        2048);
  free_arrays();
}

// Shared, constant and local memory, and barriers.

__constant__ float constants[8192];

__global__ void use_shared(float* out, int stride, int rounds) {
  __shared__ float table[2048];
  for (unsigned i = threadIdx.x; i < 2048; i += blockDim.x) table[i] = fraction(i);
  __syncthreads();
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k < rounds; ++k) sum += table[threadIdx.x % 32 * stride + 3 * k % 1024];
  out[thread_number()] = sum;
}
__global__ void use_constant(float* out, int distinct, int size, int rounds) {
  float sum = 0;
#pragma unroll 8
  for (int k = 0; k < rounds; ++k) sum += constants[threadIdx.x % distinct + 17 * k & size - 1];
  out[thread_number()] = sum;
}
template <int size>
__global__ void use_local(float* out, unsigned spread) {
  float own[size];
  for (int k = 0; k < size; ++k) own[k] = static_cast<float>(k);
  for (int k = 0; k < 64; ++k) own[(scrambled(threadIdx.x) * spread + 5 * k) % size] += 1;
  out[thread_number()] = own[spread];
}
template <int blocks>
__global__ void __launch_bounds__(256, blocks) use_registers(float* out, int rounds) {
  float v[64];
  for (int i = 0; i < 64; ++i) v[i] = static_cast<float>(threadIdx.x + i);
#pragma unroll 1
  for (int k = 0; k < rounds; ++k) {
    for (int i = 0; i < 64; ++i) v[i] = v[i] * 0.5F + v[(i + 7) % 64];
  }
  float sum = 0;
  for (const float one : v) sum += one;
  out[thread_number()] = sum;
}
__global__ void pass_barriers(float* out, int rounds) {
  __shared__ float values[1024];
  float v = 1;
  for (int k = 0; k < rounds; ++k) {
    values[threadIdx.x] = v;
    __syncthreads();
    v += values[threadIdx.x ^ 33];
    __syncthreads();
  }
  out[thread_number()] = v;
}

void launch_other_memories() {
  float* out = zeros<float>(1056 * 256);
  for (const int stride : {1, 4, 32})
    time_of("shared", "stride_" + std::to_string(stride), use_shared, 1056, 256)(out, stride, 128);
  for (const int distinct : {1, 4, 32}) {
    time_of("constant", "distinct_" + std::to_string(distinct), use_constant, 1056, 256)(
        out, distinct, 256, 64);
  }
  time_of("constant", "large", use_constant, 1056, 256)(out, 1, 8192, 64);
  time_of("constant_alone", "large", use_constant, 1, 32)(out, 1, 8192, 1024);
  time_of("local_small", "same_index", use_local<16>, 1056, 256)(out, 0);
  time_of("local_small", "own_index", use_local<16>, 1056, 256)(out, 1);
  time_of("local_large", "same_index", use_local<128>, 1056, 256)(out, 0);
  time_of("local_large", "own_index", use_local<128>, 1056, 256)(out, 1);
  time_of("registers", "enough", use_registers<1>, 1056, 256)(out, 16);
  time_of("registers", "a_few_spill", use_registers<4>, 1056, 256)(out, 16);
  time_of("registers", "most_spill", use_registers<8>, 1056, 256)(out, 16);
  time_of("barriers_small", "one_block", pass_barriers, 1, 64)(out, 256);
  time_of("barriers_large", "one_block", pass_barriers, 1, 1024)(out, 256);
  time_of("barriers", "all_blocks", pass_barriers, 1056, 256)(out, 64);
  free_arrays();
}

// Atomics. With `bins` at 0, each thread has a counter of its own.

template <typename T>
__global__ void count(T* counters, int bins, int apart) {
  const unsigned bin = bins == 0 ? thread_number() : scrambled(thread_number()) % bins;
  atomicAdd(&counters[bin * apart], T{1});
}
template <typename T>
__global__ void add_to_total(T* total, int every) {
  if (threadIdx.x % every == 0) atomicAdd(total, static_cast<T>(threadIdx.x));
}
__global__ void take_place(int* counter, int* out) { out[atomicAdd(counter, 1)] = thread_number(); }
template <typename T, bool counts>
__global__ void count_in_shared(T* out, int mask) {
  __shared__ T counters[256];
  counters[threadIdx.x] = 0;
  __syncthreads();
  const unsigned first = scrambled(thread_number());
  for (int k = 0; k < 16; ++k)
    atomicAdd(&counters[first >> k & mask], static_cast<T>(counts ? 1 : threadIdx.x));
  __syncthreads();
  out[thread_number()] = counters[threadIdx.x];
}

__global__ void add_under_lock(int* lock, volatile int* total) {
  if (threadIdx.x > 0) return;
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  *total += 1;
  __threadfence();
  atomicExch(lock, 0);
}
__global__ void add_by_swapping(int* total, int every) {
  if (threadIdx.x % every != 0) return;
  int seen = *static_cast<volatile int*>(total), old = 0;
  do {
    old = seen;
    seen = atomicCAS(total, old, old + 1);
  } while (seen != old);
}

void launch_atomics() {
  int* ints = zeros<int>(1 << 22);
  float* floats = zeros<float>(1 << 22);
  time_of("total", "int", add_to_total<int>, 1024, 256)(ints, 1);
  time_of("total", "float", add_to_total<float>, 1024, 256)(floats, 1);
  time_of("total", "double", add_to_total<double>, 1024, 256)(zeros<double>(1), 1);
  time_of("total", "float_for_each_warp", add_to_total<float>, 1024, 256)(floats, 32);
  for (const int blocks : {16, 256}) {
    const std::string job = "retry_in_" + std::to_string(blocks);
    time_of(job, "lock", add_under_lock, blocks, 128)(zeros<int>(1), zeros<int>(1));
    time_of(job, "swap_for_each_block", add_by_swapping, blocks, 128)(zeros<int>(1), 128);
    time_of(job, "swap_for_each_thread", add_by_swapping, blocks / 8, 128)(zeros<int>(1), 1);
  }
  time_of("take_place", "int", take_place, 4096, 256)(zeros<int>(1), ints);
  for (const int bins : {1, 8, 32, 256, 4096, 1 << 20, 0})
    time_of("count", "bins_" + std::to_string(bins), count<int>, 4096, 256)(ints, bins, 1);
  time_of("count", "bins_32_apart", count<int>, 4096, 256)(ints, 32, 32);
  time_of("count", "float_bins_256", count<float>, 4096, 256)(floats, 256, 1);
  for (const int mask : {0, 7, 255}) {
    const std::string job = "shared_bins_" + std::to_string(mask + 1);
    time_of(job, "count", count_in_shared<int, true>, 1056, 256)(ints, mask);
    time_of(job, "int", count_in_shared<int, false>, 1056, 256)(ints, mask);
    time_of(job, "float", count_in_shared<float, false>, 1056, 256)(floats, mask);
  }
  free_arrays();
}

void launch_all() {
  launch_memory();
  launch_caches();
  launch_arithmetic();
  launch_other_memories();
  launch_atomics();
}

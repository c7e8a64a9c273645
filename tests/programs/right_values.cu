// Right code that leaves values unset, reads clocks early, meets errors or comes near a limit.
#include <algorithm>
#include <chrono>
#include <ctime>
#include <cub/block/block_reduce.cuh>

#include "cases.cuh"

// The CPU back end fills new memory with this pattern.
constexpr unsigned long long unset_pattern = 0x7FF7A5C37FB5D9E1;

__global__ void pass_through_shared(unsigned long long* out, unsigned long long value) {
  __shared__ unsigned long long tile[64];
  tile[threadIdx.x] = value;
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
template <typename T>
__global__ void add_to_each(T* data) {
  data[threadIdx.x] += 1;
}
RIGHT(values_that_look_unset) {
  auto* data = allocate<unsigned long long>(64);
  pass_through_shared<<<1, 64>>>(data, unset_pattern);
  add_to_each<<<1, 64>>>(data);
  EXPECT(holds(data, 64, [](int) { return unset_pattern + 1; }));
  // An input may hold one half of the pattern by chance.
  unsigned* halves = upload(std::vector(64, static_cast<unsigned>(unset_pattern)));
  add_to_each<<<1, 64>>>(halves);
  EXPECT(holds(halves, 64, [](int) { return unset_pattern + 1; }));
}

__global__ void load_and_drop(int* out, int count) {
  __shared__ volatile int tile[32];
  const int t = threadIdx.x;
  if (t < count) tile[t] = t;
  const int loaded = tile[t];
  out[t] = t < count ? loaded : -1;
}
RIGHT(unset_value_that_is_dropped) {
  int* out = zeros(32);
  load_and_drop<<<1, 32>>>(out, 20);
  EXPECT(holds(out, 32, [](int i) { return i < 20 ? i : -1; }));
}

struct Hit {
  char kind;
  double distance;
  int spare[6];
};
struct Flags {
  unsigned low : 3, high : 5;
};
struct Pair {
  short first, second;
};
__device__ void split(int value, int* low, int& high) {
  *low = value % 10;
  high = value / 10;
}
__device__ __noinline__ Hit hit_for(int value) {
  Hit hit;
  hit.kind = 'a';
  hit.distance = value;
  return hit;
}
__device__ __noinline__ int first_of(Pair pair) { return pair.first; }

__device__ int launches_so_far;

__global__ void set_later(const int* in, int* out, Hit* hits, int count) {
  const int t = threadIdx.x;
  int value, low, high, list[4], length = 0;
  float sine, cosine;
  if (t < count) value = in[t];
  const int doubled = value * 2;
  split(t, &low, high);
  sincosf(0, &sine, &cosine);
  for (; length < t % 4; ++length) list[length] = 1;
  int sum =
      __shfl_sync(all_lanes, value, 3) + 10 * high + low - t + static_cast<int>(sine + cosine);
  for (int i = 0; i < length; ++i) sum += list[i];
  Flags flags;
  flags.low = 2;
  Pair pair;
  pair.first = 5;
  union {
    int whole;
    char bytes[4];
  } word;
  word.bytes[0] = 1;
  hits[t] = hit_for(t);
  out[t] += (t < count ? doubled : 0) + sum + flags.low + first_of(pair) + word.bytes[0];
  atomicAdd(&launches_so_far, 1);
}
// The results also show that a rehearsal leaves no trace.
RIGHT(variables_that_are_set_before_they_count) {
  int *out = zeros(32), launches = 0;
  Hit* hits = allocate<Hit>(32);
  set_later<<<1, 32>>>(counting(20), out, hits, 20);
  EXPECT(holds(out, 32, [](int i) { return (i < 20 ? 2 * i : 0) + 12 + i % 4; }));
  OK(cudaMemcpyFromSymbol(&launches, launches_so_far, sizeof launches));
  EXPECT(launches == 32 && download(hits, 32)[7].distance == 7);
}

__global__ void sum_of_a_part(const int* in, int* total, int count) {
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ Reduce::TempStorage storage;
  int value;
  if (static_cast<int>(threadIdx.x) < count) value = in[threadIdx.x];
  const int sum = Reduce(storage).Sum(value, count);
  if (threadIdx.x == 0) *total = sum;
}
RIGHT(a_library_gets_unset_values_beyond_its_input) {
  int* total = allocate(1);
  sum_of_a_part<<<1, 64>>>(counting(40), total, 40);
  EXPECT(value_at(total) == 780);
}

__global__ void reverse_through_shared(const int* in, int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
RIGHT(unset_bytes_that_are_only_copied) {
  int *in = allocate(64), *out = allocate(64), *again = allocate(64), *pinned = pinned_zeros(64);
  OK(cudaMemset(in, 0, 10 * sizeof(int)));
  reverse_through_shared<<<1, 64>>>(in, out);
  OK(cudaMemcpy(again, out, 64 * sizeof(int), cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(pinned, again, 64 * sizeof(int), cudaMemcpyDeviceToHost));
  std::vector<int> host(pinned, pinned + 64);
  const std::vector<int> copy = host;
  EXPECT(copy[54] == 0 && pinned[63] == 0);
  for (int i = 0; i < 64; ++i) host[i] = pinned[i];
  for (int i = 0; i < 64; ++i) pinned[i] = copy[i];
  host[0] = 1;
  EXPECT(host[0] == 1 && download(allocate(8), 8).size() == 8);
}

struct Point {
  float x, y, z, unused;
};
__global__ void place_points(Point* points) {
  __shared__ int tile[64];
  int value;
  if (threadIdx.x < 50) value = threadIdx.x * 7 % 50;
  tile[threadIdx.x] = value;
  __syncthreads();
  if (threadIdx.x >= 50) return;
  Point& point = points[threadIdx.x];
  point.x = point.y = point.z = static_cast<float>(tile[threadIdx.x]);
}
RIGHT(structs_with_an_unset_member_are_sorted) {
  auto* device = allocate<Point>(50);
  place_points<<<1, 64>>>(device);
  std::vector<Point> points = download(device, 50);
  std::sort(points.begin(), points.end(), [](Point a, Point b) { return a.z < b.z; });
  EXPECT(points[20].x == 20);
}

__global__ void work(int* cell) { *cell += 1; }
auto now() { return std::chrono::steady_clock::now(); }

RIGHT(clocks_that_are_read_on_purpose) {
  int* cell = zeros(1);
  for (int round = 0; round < 2; ++round) {
    const auto start = now();
    work<<<1, 1>>>(cell);
    const auto launched = now();
    OK(cudaDeviceSynchronize());
    EXPECT(start <= launched && launched <= now());
  }
  work<<<1, 1>>>(cell);
  const auto host_starts = now();
  EXPECT(host_starts <= now());
  EXPECT(value_at(cell) == 3);

  work<<<1, 1>>>(cell);
  const auto after_warming_up = now();
  work<<<1, 1>>>(cell);
  EXPECT(value_at(cell) == 5);
  EXPECT(after_warming_up <= now());

  work<<<1, 1>>>(cell);
  const auto deadline = now() + std::chrono::seconds(60);
  while (cudaStreamQuery(nullptr) != cudaSuccess) EXPECT(now() < deadline);
}

RIGHT(fillers_that_do_what_they_seem_to) {
  int* cells = allocate(3);
  OK(cudaMemset(cells, 0.0F, sizeof(int)));
  OK(cudaMemset(cells + 1, -1, sizeof(int)));
  OK(cudaMemset(cells + 2, 0x3f3f3f3f, sizeof(int)));
  EXPECT(download(cells, 3) == std::vector{0, -1, 0x3f3f3f3f});
}

RIGHT(errors_that_are_seen) {
  cudaSetDevice(99);
  EXPECT(cudaGetLastError() == cudaErrorInvalidDevice);
  int* huge = nullptr;
  cudaMalloc(&huge, size_t{1} << 50);
  const cudaError_t kept =  //
      cudaSetDevice(98);
  if (cudaSetDevice(97) != cudaSuccess) cudaSetDevice(0);
  (void)cudaSetDevice(96);
  EXPECT(huge == nullptr && kept == cudaErrorInvalidDevice);
  std::exit(0);
}

__device__ __noinline__ int depth_of(const int* parents, int node) {
  return node == 0 ? 0 : (depth_of(parents, parents[node - 1]) ^ node) + 1;
}
__global__ void recurse(const int* parents, int node, int* out) { *out = depth_of(parents, node); }
// The assembler can tell that this kernel needs more than the stack's usual size.
__global__ void large_array(int* data) {
  int values[1000];
  for (int i = 0; i < 1000; ++i) values[i] = i;
  *data = values[*data + 999];
}
RIGHT(stacks_that_suffice) {
  int *parents = counting(300), *out = zeros(2);
  recurse<<<1, 1>>>(parents, 2, out);
  large_array<<<1, 1>>>(out + 1);
  EXPECT(download(out, 2) == std::vector{1, 999});
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 16 << 10));
  recurse<<<1, 1>>>(parents, 300, out);
}

__global__ void use_the_heap(int** cell) { *cell = new int; }
RIGHT(limits_that_cannot_be_set) {
  EXPECT(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 30) == cudaErrorInvalidValue);
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  cudaGetLastError();
  use_the_heap<<<1, 1>>>(allocate<int*>(1));
  EXPECT(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20) == cudaErrorInvalidValue);
  cudaGetLastError();
}

__global__ void many_sums(float* data, int count) {
  float sums[96] = {};
  for (int i = 0; i < count; ++i) {
    float power = 1;
#pragma unroll
    for (float& sum : sums) sum += power *= data[i];
  }
#pragma unroll
  for (int k = 0; k < 96; ++k) data[k * 1024 + threadIdx.x] = sums[k];
}
RIGHT(the_largest_block_that_the_registers_allow) {
  cudaFuncAttributes facts{};
  OK(cudaFuncGetAttributes(&facts, many_sums));
  EXPECT(facts.numRegs > 96 && facts.maxThreadsPerBlock == 512);
  int blocks = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, many_sums, 96, 0));
  EXPECT(blocks == 5);
  auto* data = zeros<float>(98'304);
  many_sums<<<1, 513>>>(data, 0);
  EXPECT(cudaGetLastError() == cudaErrorLaunchOutOfResources);
  many_sums<<<1, 512>>>(data, 0);
}

RIGHT(stream_ordered_memory_is_freed_after_a_wait) {
  cudaStream_t stream = new_stream();
  int* cell = nullptr;
  OK(cudaMallocAsync(&cell, sizeof(int), stream));
  OK(cudaMemsetAsync(cell, 0, sizeof(int), stream));
  OK(cudaStreamSynchronize(stream));
  OK(cudaFree(cell));
}

// One fault in each case: unset variables, copies of unset bytes, limits and ignored errors.
#include "cases.cuh"

__global__ void unset_sum(const float* in, float* out, int count) {
  float sum;
  for (int i = 0; i < count; ++i) sum += in[i];  // FAULT unset_sum
  out[threadIdx.x] = sum;                        // FAULT unset_sum
}
WRONG(unset_sum, "nothing set") { unset_sum<<<1, 32>>>(zeros<float>(9), zeros<float>(32), 9); }

// The optimiser leaves nothing at all of this kernel.
__global__ void folded_away(const int* in, int* out) {
  int sums[2][2];
  for (int k = 0; k < 2; ++k) {
    for (int i = 0; i < 4; ++i) sums[i / 2][i % 2] += in[k + i];  // FAULT folded_away
  }
  for (int i = 0; i < 4; ++i) out[i] = sums[i / 2][i % 2];
}
WRONG(folded_away, "nothing set") { folded_away<<<1, 1>>>(zeros(5), zeros(4)); }

__global__ void long_sum(const float* in, float* out, int count) {
  float sum[1];
  for (int i = 0; i < count; ++i) sum[0] += in[i % 8];  // FAULT long_sum
  out[threadIdx.x] = sum[0];
}
WRONG(long_sum, "nothing set") { long_sum<<<1, 256>>>(zeros<float>(8), zeros<float>(256), 20'000); }

// Only the spare threads of the last block leave it unset.
__global__ void unset_at_the_end(const int* in, int* out, int count) {
  int value;
  if (thread_number() < count) value = in[thread_number()];
  out[thread_number()] = value;  // FAULT unset_at_the_end
}
WRONG(unset_at_the_end, "block 3999") {
  unset_at_the_end<<<4000, 256>>>(zeros(1'024'000), zeros(1'024'000), 1'023'990);
}

__device__ void fill_three(int* values) {
  for (int i = 0; i < 3; ++i) values[i] = i;
}
__global__ void partly_set(int* out) {
  int values[4];
  fill_three(values);
  out[threadIdx.x] = values[threadIdx.x];  // FAULT partly_set
}
WRONG(partly_set, "thread 3 uses") { partly_set<<<1, 4>>>(zeros(4)); }

__global__ void unset_maximum(const int* in, int* out) {
  int best;
  for (int i = 0; i < 4; ++i) {
    if (in[i] > best) best = in[i];  // FAULT unset_maximum
  }
  *out = best;
}
WRONG(unset_maximum, "in a test") { unset_maximum<<<1, 1>>>(counting(4), zeros(1)); }

#define KERNEL __global__ void
KERNEL ends_in_an_atomic(const float* in, float* total) {
  float sum;
  for (int i = 0; i < 4; ++i) sum += in[i];  // FAULT ends_in_an_atomic
  atomicAdd(total, sum);
}
WRONG(ends_in_an_atomic, "nothing set") {
  ends_in_an_atomic<<<1, 2>>>(zeros<float>(4), zeros<float>(1));
}

__global__ void through_shared(const int* in, int* out, unsigned count) {
  __shared__ int tile[32];
  int value;
  if (threadIdx.x < count) value = in[threadIdx.x];
  tile[threadIdx.x] = value;
  __syncthreads();
  out[threadIdx.x] = 2 * tile[31 - threadIdx.x];  // FAULT through_shared
}
WRONG(through_shared, "thread 0 uses") { through_shared<<<1, 32>>>(zeros(31), zeros(32), 31); }

struct Sums {
  float low, high;
};
__global__ void unset_member(const float* in, Sums* out) {
  Sums sums;
  sums.low = 0;
  for (int i = 0; i < 4; ++i) (in[i] < 2 ? sums.low : sums.high) += in[i];  // FAULT unset_member
  *out = sums;
}
WRONG(unset_member, "nothing set") { unset_member<<<1, 1>>>(counting<float>(4), zeros<Sums>(1)); }

__global__ void unset_index(int* out, int count) {
  int place;
  if (count > 5) place = 1;
  out[place] = 1;  // FAULT unset_index
}
WRONG(unset_index, "in an index") { unset_index<<<1, 1>>>(zeros(2), 0); }

__global__ void unset_flag(const int* in, int* out) {
  bool is_found;
  for (int i = 0; i < 4; ++i) {
    if (in[i] == 7) is_found = true;
  }
  if (is_found) *out = 1;  // FAULT unset_flag
}
WRONG(unset_flag, "in a test") { unset_flag<<<1, 1>>>(counting(4), zeros(1)); }

__global__ void unset_bits(const int* in, int* out) {
  int mask;
  for (int i = 0; i < 4; ++i) mask |= 1 << in[i];  // FAULT unset_bits
  *out = mask;
}
WRONG(unset_bits, "nothing set") { unset_bits<<<1, 1>>>(counting(4), zeros(1)); }

__global__ void printed_unset(int count) {
  int value;
  if (count > 5) value = count;
  printf("%d\n", value);  // FAULT printed_unset
}
WRONG(printed_unset, "in a printf") { printed_unset<<<1, 1>>>(0); }

__global__ void shuffled_unset(const int* in, int* out) {
  int value;
  if (threadIdx.x < 20) value = in[threadIdx.x];
  value += __shfl_down_sync(all_lanes, value, 16);  // FAULT shuffled_unset
  if (threadIdx.x == 5) *out = value;
}
WRONG(shuffled_unset, "thread 5") { shuffled_unset<<<1, 32>>>(zeros(20), zeros(1)); }

__device__ int twice_if_large(int x) {
  if (x > 3) return 2 * x;
}
__global__ void missing_return(int* out) {
  out[threadIdx.x] = twice_if_large(threadIdx.x);  // FAULT missing_return
}
WRONG(missing_return, "on every path") { missing_return<<<1, 8>>>(zeros(8)); }

__global__ void write_first(int* out, int count) {
  if (thread_number() < count) out[thread_number()] = 1;
}
WRONG(host_uses_the_rest, "nothing wrote") {
  int *out = allocate(4096), host[4096], sum = 0;
  write_first<<<16, 256>>>(out, 4095);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);  // FAULT host_uses_the_rest
  for (const int value : host) sum += value;                   // FAULT host_uses_the_rest
  std::printf("%d\n", sum);
}

WRONG(copied_by_a_loop, "unset already") {
  std::vector<int> host(8), kept;
  cudaMemcpy(host.data(), allocate(8), 8 * sizeof(int), cudaMemcpyDeviceToHost);
  kept.reserve(8);
  for (const int value : host) kept.push_back(value);
  std::printf("%d\n", kept[5]);  // FAULT copied_by_a_loop
}

WRONG(pinned_copy, "nothing wrote") {
  int* host = pinned_zeros(1);
  cudaMemcpy(host, allocate(2) + 1, sizeof(int), cudaMemcpyDeviceToHost);  // FAULT pinned_copy
  std::printf("%d\n", *host);                                              // FAULT pinned_copy
}

WRONG(one_unset_byte, "nothing wrote") {
  char found = 0;
  cudaMemcpy(&found, allocate<char>(1), 1, cudaMemcpyDeviceToHost);
  std::printf("%d\n", found);  // FAULT one_unset_byte
}

WRONG(written_to_a_file, "nothing wrote") {
  std::vector<char> image(64);
  cudaMemcpy(image.data(), allocate<char>(64), 64, cudaMemcpyDeviceToHost);
  std::fwrite(image.data(), 1, image.size(), stdout);  // FAULT written_to_a_file
}

__global__ void shift_right(const int* in, int* out) {
  out[threadIdx.x + 1] = in[threadIdx.x];  // FAULT passed_on, passed_to_a_kernel
}
WRONG(passed_on, "unset already") {
  int *out = zeros(9), *again = zeros(9), host[9];
  shift_right<<<1, 8>>>(allocate(8), out);
  cudaMemcpy(again, out, sizeof host, cudaMemcpyDeviceToDevice);  // FAULT passed_on
  cudaMemcpy(host, again, sizeof host, cudaMemcpyDeviceToHost);
  std::vector<int> last(9);
  std::memcpy(last.data(), host, sizeof host);
  std::printf("%d\n", last[3]);  // FAULT passed_on
}

__global__ void double_each(int* data) {
  data[threadIdx.x] *= 2;  // FAULT passed_to_a_kernel
}
WRONG(passed_to_a_kernel, "unset already") {
  int* out = zeros(9);
  shift_right<<<1, 8>>>(allocate(8), out);
  double_each<<<1, 9>>>(out);
}

__global__ void scale_rows(int* rows, size_t stride) {
  const size_t at = threadIdx.y * stride + threadIdx.x;
  rows[at] *= 2;  // FAULT pitch_ignored, pitch_as_elements, flat_upload
}
int* pitched_zeros(size_t& pitch) {
  int* rows = nullptr;
  OK(cudaMallocPitch(&rows, &pitch, 10 * sizeof(int), 3));
  OK(cudaMemset2D(rows, pitch, 0, 10 * sizeof(int), 3));
  return rows;
}
WRONG(pitch_ignored, "Is the pitch ignored?") {
  size_t pitch = 0;
  scale_rows<<<1, dim3(10, 3)>>>(pitched_zeros(pitch), 10);
}
WRONG(pitch_as_elements, "The pitch counts bytes") {
  size_t pitch = 0;
  int* rows = pitched_zeros(pitch);
  scale_rows<<<1, dim3(10, 3)>>>(rows, pitch);
}
WRONG(flat_upload, "Is the pitch ignored?") {
  size_t pitch = 0;
  int *rows = nullptr, host[30] = {};
  OK(cudaMallocPitch(&rows, &pitch, 10 * sizeof(int), 3));
  OK(cudaMemcpy(rows, host, sizeof host, cudaMemcpyHostToDevice));
  scale_rows<<<1, dim3(10, 3)>>>(rows, pitch / sizeof(int));
}

__device__ __noinline__ int depth_of(const int* parents, int node) {
  return node == 0 ? 0 : depth_of(parents, parents[node - 1]) * node + 1;  // FAULT deep_recursion
}
__global__ void deep_recursion(const int* parents, int* out) { *out = depth_of(parents, 300); }
WRONG(deep_recursion, "its stack has 1,024") { deep_recursion<<<1, 1>>>(counting(300), zeros(1)); }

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
WRONG(too_many_registers, "__launch_bounds__(1024)") {
  many_sums<<<1, 1024>>>(zeros<float>(98'304), 0);  // FAULT too_many_registers
  std::exit(0);
}

struct Shape {
  __host__ __device__ virtual int corners() const { return 0; }
};
__global__ void virtual_call(const Shape* shape, int* out) {
  *out = shape->corners();  // FAULT virtual_call, never_constructed
}
WRONG(virtual_call, "object that the host built") {
  virtual_call<<<1, 1>>>(new (managed_zeros(2)) Shape, zeros(1));
}

WRONG(never_constructed, "object that nothing built") {
  virtual_call<<<1, 1>>>(reinterpret_cast<Shape*>(zeros(2)), zeros(1));
}

__global__ void build_shape(Shape* place) { new (place) Shape; }
WRONG(virtual_call_on_the_host, "object that a kernel built") {
  auto* shape = reinterpret_cast<Shape*>(managed_zeros(2));
  build_shape<<<1, 1>>>(shape);
  cudaDeviceSynchronize();
  std::printf("%d\n", shape->corners());  // FAULT virtual_call_on_the_host
}

__global__ void heap_is_full(int** rows) {
  int* row = new int[1 << 18];  // FAULT heap_is_full
  row[1 << 17] = 1;             // FAULT heap_is_full
  rows[threadIdx.x] = row;
}
WRONG(heap_is_full, "cudaLimitMallocHeapSize") { heap_is_full<<<1, 32>>>(allocate<int*>(32)); }

WRONG(copy_to_null, "out of memory") {
  int *device = nullptr, host = 0;
  cudaMalloc(&device, size_t{1} << 50);                      // FAULT copy_to_null
  cudaMemcpy(device + 5, &host, 4, cudaMemcpyHostToDevice);  // FAULT copy_to_null
}
WRONG(host_writes_to_null, "out of memory") {
  int* both = nullptr;
  cudaMallocManaged(&both, size_t{1} << 50);  // FAULT host_writes_to_null
  both[3] = 1;                                // FAULT host_writes_to_null
}

__global__ void write_cell(int* cell) {
  *cell = 1;  // FAULT freed_while_in_use
}
WRONG(freed_while_in_use, "cudaFree does not wait") {
  cudaStream_t stream = new_stream();
  int* cell = nullptr;
  cudaMallocAsync(&cell, sizeof(int), stream);
  write_cell<<<1, 1, 0, stream>>>(cell);
  cudaFree(cell);  // FAULT freed_while_in_use
}

void time_a_kernel(bool records_stop) {
  cudaEvent_t start = nullptr, stop = nullptr;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&stop));
  int* cell = zeros(1);
  cudaEventRecord(start);
  write_cell<<<1, 1>>>(cell);
  if (records_stop) cudaEventRecord(stop);
  float ms = 0;
  cudaEventElapsedTime(&ms, start, stop);  // FAULT event_never_recorded, event_not_waited_for
}
WRONG(event_never_recorded, "second event was never recorded") {
  time_a_kernel(false);
  std::exit(0);
}
WRONG(event_not_waited_for, "Call cudaEventSynchronize") { time_a_kernel(true); }

WRONG(destroyed_stream, "cudaErrorInvalidResourceHandle") {
  cudaStream_t stream = new_stream();
  OK(cudaStreamDestroy(stream));
  if (stream != nullptr)
    cudaMemsetAsync(zeros(1), 0, sizeof(int), stream);  // FAULT destroyed_stream
  std::exit(0);
}

// The unset value is only what follows from it.
WRONG(error_comes_first, "cudaMemcpy2D failed") {
  int *rows = allocate(4), host[4] = {};
  cudaMemcpy2D(rows, 2, host, 8, 8, 2, cudaMemcpyHostToDevice);  // FAULT error_comes_first
  double_each<<<1, 4>>>(rows);
  cudaDeviceSynchronize();
}

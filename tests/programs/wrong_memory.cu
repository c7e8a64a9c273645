// One fault in each case: addresses, lifetimes, unset values and division.
#include "cases.cuh"

__global__ void off_by_one(int* data, int count) {
  if (thread_number() <= count) data[thread_number()] = 1;  // FAULT off_by_one
}
WRONG(off_by_one, "out of bounds") { off_by_one<<<2, 32>>>(zeros(50), 50); }

__global__ void left_neighbour(const int* in, int* out) {
  const int i = thread_number();
  out[i] = in[i - 1];  // FAULT left_neighbour
}
WRONG(left_neighbour, "out of bounds") { left_neighbour<<<1, 32>>>(zeros(32), zeros(32)); }

// On a GPU, the second allocation usually starts where the first ends.
__global__ void next_allocation(const int* first, int* second) {
  second[threadIdx.x] = first[blockDim.x + threadIdx.x];  // FAULT next_allocation
}
WRONG(next_allocation, "out of bounds") {
  const int* first = zeros(128);
  next_allocation<<<1, 128>>>(first, zeros(128));
}

__global__ void last_vector(const float4* in, float4* out) {
  out[threadIdx.x] = in[threadIdx.x];  // FAULT last_vector
}
WRONG(last_vector, "out of bounds") {
  last_vector<<<1, 3>>>(reinterpret_cast<float4*>(zeros<float>(10)), allocate<float4>(3));
}

__global__ void missing_bin(const int* in, int* bins) {
  atomicAdd(&bins[in[threadIdx.x]], 1);  // FAULT missing_bin
}
WRONG(missing_bin, "out of bounds") { missing_bin<<<1, 11>>>(counting(11), zeros(10)); }

__global__ void next_shared(int* out) {
  __shared__ int first[32], second[32];
  const int t = threadIdx.x;
  first[t] = second[t] = t;
  __syncthreads();
  out[t] = first[t + 1] + second[31 - t];  // FAULT next_shared
}
WRONG(next_shared, "out of bounds") { next_shared<<<1, 32>>>(zeros(32)); }

__global__ void forgot_sizeof(int* out) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = 1;  // FAULT forgot_sizeof
  __syncthreads();
  out[threadIdx.x] = tile[0];
}
WRONG(forgot_sizeof, "out of bounds") { forgot_sizeof<<<1, 32, 32>>>(zeros(32)); }

__constant__ int weights[4] = {1, 2, 3, 4}, offsets[4] = {5, 6, 7, 8};

__global__ void next_constant(int* out) {
  out[threadIdx.x] = weights[threadIdx.x] + offsets[threadIdx.x % 4];  // FAULT next_constant
}
WRONG(next_constant, "out of bounds") { next_constant<<<1, 5>>>(zeros(5)); }

__global__ void local_array(const int* in, int* out, int last) {
  int window[4];
  for (int i = 0; i < 4; ++i) window[i] = in[i];
  *out = window[last];  // FAULT local_array
}
WRONG(local_array, "out of bounds") { local_array<<<1, 1>>>(counting(4), zeros(1), 4); }

// On a GPU, the new allocation usually takes the old one's place.
__global__ void stale_pointer(const int* stale, int* out) {
  out[threadIdx.x] = stale[threadIdx.x];  // FAULT stale_pointer
}
WRONG(stale_pointer, "use after free") {
  int* stale = zeros(32);
  cudaFree(stale);
  stale_pointer<<<1, 32>>>(stale, zeros(32));
}

__global__ void freed_in_stream(int* cell) {
  *cell = 1;  // FAULT freed_in_stream
}
WRONG(freed_in_stream, "use after free") {
  cudaStream_t stream = new_stream();
  int* cell = nullptr;
  cudaMallocAsync(&cell, sizeof(int), stream);
  cudaFreeAsync(cell, stream);
  freed_in_stream<<<1, 1, 0, stream>>>(cell);
}

WRONG(copy_freed, "use after free") {
  int *cell = zeros(1), got = 0;
  cudaFree(cell);
  cudaMemcpy(&got, cell, sizeof(int), cudaMemcpyDeviceToHost);  // FAULT copy_freed
}

WRONG(print_freed, "use after free") {
  int* cell = managed_zeros(1);
  cudaFree(cell);
  std::printf("%d\n", *cell);  // FAULT print_freed
}

__global__ void shifted_vector(const float* in, float4* out) {
  *out = *reinterpret_cast<const float4*>(in + 1);  // FAULT shifted_vector
}
WRONG(shifted_vector, "misaligned") {
  shifted_vector<<<1, 1>>>(zeros<float>(8), allocate<float4>(1));
}

__global__ void carved_shared(int count) {
  extern __shared__ int wholes[];
  volatile double* reals = reinterpret_cast<double*>(wholes + count);
  reals[threadIdx.x] = 1;  // FAULT carved_shared
}
WRONG(carved_shared, "misaligned") { carved_shared<<<1, 3, 64>>>(3); }

__global__ void pitch_in_bytes(char* rows, int pitch) {
  *reinterpret_cast<int*>(rows + pitch) += 1;  // FAULT pitch_in_bytes
}
WRONG(pitch_in_bytes, "misaligned") { pitch_in_bytes<<<1, 1>>>(zeros<char>(32), 10); }

__global__ void host_vector(int* data) {
  data[threadIdx.x] += 1;  // FAULT host_vector
}
WRONG(host_vector, "kernel used host memory") {
  std::vector<int> host(32);
  host_vector<<<1, 32>>>(host.data());
  cudaDeviceSynchronize();
}

struct View {
  int* values;
};
__global__ void shallow_copy(const View* view, int* out) {
  out[threadIdx.x] = view->values[threadIdx.x];  // FAULT shallow_copy
}
WRONG(shallow_copy, "kernel used host memory") {
  std::vector<int> host(32);
  shallow_copy<<<1, 32>>>(upload<View>({{host.data()}}), zeros(32));
  cudaDeviceSynchronize();
}

__global__ void host_stack(View result) {
  *result.values = 5;  // FAULT host_stack
}
WRONG(host_stack, "kernel used host memory") {
  int result = 0;
  host_stack<<<1, 1>>>({&result});
  cudaDeviceSynchronize();
}

__global__ void host_global(View table, int* out) {
  *out = table.values[1];  // FAULT host_global
}
WRONG(host_global, "kernel used host memory") {
  static int table[] = {1, 2};
  host_global<<<1, 1>>>({table}, zeros(1));
}

WRONG(wrong_type, "copy past the end") {
  const double host[8] = {};
  auto* device = allocate<float>(8);
  cudaMemcpy(device, host, sizeof(host), cudaMemcpyHostToDevice);  // FAULT wrong_type
}

WRONG(last_chunk, "copy past the end") {
  int *host = pinned_zeros(16), *device = zeros(10);
  const size_t bytes = 4 * sizeof(int);
  for (int at = 0; at < 10; at += 4) {
    cudaMemcpyAsync(host + at, device + at, bytes, cudaMemcpyDeviceToHost);  // FAULT last_chunk
  }
}

WRONG(small_symbol, "copy past the end") {
  const int host[5] = {};
  cudaMemcpyToSymbol(weights, host, sizeof(host));  // FAULT small_symbol
}

WRONG(extra_row, "copy past the end") {
  char host[4][8] = {}, *device = nullptr;
  size_t pitch = 0;
  cudaMallocPitch(&device, &pitch, 8, 3);
  cudaMemcpy2D(device, pitch, host, 8, 8, 4, cudaMemcpyHostToDevice);  // FAULT extra_row
}

__global__ void unset_total(int* total) {
  atomicAdd(total, 1);  // FAULT unset_total
}
WRONG(unset_total, "nothing wrote") { unset_total<<<1, 32>>>(allocate(1)); }

__global__ void short_upload(int* data) {
  data[threadIdx.x] *= 2;  // FAULT short_upload
}
WRONG(short_upload, "nothing wrote") {
  const int host[32] = {};
  int* data = allocate(32);
  cudaMemcpy(data, host, 32, cudaMemcpyHostToDevice);
  short_upload<<<1, 32>>>(data);
}

// The last block's tail holds whatever an earlier block left there.
__global__ void unset_tail(const int* in, int count, int* sums) {
  __shared__ int tile[32];
  if (thread_number() < count) tile[threadIdx.x] = in[thread_number()];
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int i = 0; i < 32; ++i) sums[blockIdx.x] += tile[i];  // FAULT unset_tail
}
WRONG(unset_tail, "nothing wrote") { unset_tail<<<2, 32>>>(counting(50), 50, zeros(2)); }

__global__ void unset_bins(int* out) {
  extern __shared__ int bins[];
  bins[threadIdx.x] += 1;  // FAULT unset_bins
  __syncthreads();
  out[threadIdx.x] = bins[7 - threadIdx.x];
}
WRONG(unset_bins, "nothing wrote") { unset_bins<<<1, 8, 8 * sizeof(int)>>>(zeros(8)); }

__global__ void empty_group(const int* sizes, int* means) {
  means[threadIdx.x] = 100 / sizes[threadIdx.x];  // FAULT empty_group
}
WRONG(empty_group, "division by zero") { empty_group<<<1, 4>>>(counting(4), zeros(4)); }

__global__ void zero_width(size_t* out, size_t width) {
  out[threadIdx.x] = threadIdx.x % width;  // FAULT zero_width
}
WRONG(zero_width, "division by zero") { zero_width<<<1, 4>>>(zeros<size_t>(4), 0); }

WRONG(print_device, "host code used device memory") {
  const int* device = counting(4);
  std::printf("%d\n", device[2]);  // FAULT print_device
}

WRONG(fill_device, "host code used device memory") {
  int* device = allocate(4);
  for (int i = 0; i < 4; ++i) device[i] = i;  // FAULT fill_device
}

WRONG(device_member, "host code used device memory") {
  View* view = allocate<View>(1);
  view->values = zeros(4);  // FAULT device_member
}

__global__ void one_before(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x - 1];  // FAULT unsigned_below_zero
}
WRONG(unsigned_below_zero, "[-1], before the start") { one_before<<<1, 4>>>(zeros(4), zeros(4)); }

__global__ void set_one(int* out) { *out = 1; }
WRONG(launch_without_a_check, "never ran") {
  set_one<<<1, 2048>>>(zeros(1));  // FAULT launch_without_a_check
  std::exit(0);
}

WRONG(copy_backwards, "wrong direction") {
  int host = 0;
  cudaMemcpy(&host, zeros(1), sizeof host, cudaMemcpyHostToDevice);  // FAULT copy_backwards
}

WRONG(freed_twice, "freed twice") {
  int* array = zeros(1);
  cudaFree(array);
  cudaFree(array);  // FAULT freed_twice
}

WRONG(short_host_array, "copy past the end") {
  int host[4];
  cudaMemcpy(host, zeros(8), 8 * sizeof(int), cudaMemcpyDeviceToHost);  // FAULT short_host_array
  std::printf("%d\n", host[0]);
}

WRONG(plain_free, "cudaFree") {
  std::free(zeros(1));  // FAULT plain_free
}

__device__ int step_count;

WRONG(host_twin, "cudaMemcpyToSymbol") {
  *static_cast<volatile int*>(&step_count) = 4;  // FAULT host_twin
}

WRONG(variable_as_argument, "takes the address of step_count") {
  set_one<<<1, 1>>>(&step_count);  // FAULT variable_as_argument
}

__global__ void unset_flag(const bool* flags, int* out) {
  if (flags[threadIdx.x]) out[threadIdx.x] = 1;  // FAULT unset_flag
}
WRONG(unset_flag, "nothing wrote") { unset_flag<<<1, 32>>>(allocate<bool>(32), zeros(32)); }

__global__ void one_unset(float* out) {
  __shared__ float tile[64];
  if (threadIdx.x != 37) tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = 2 * tile[63 - threadIdx.x];  // FAULT one_unset
}
WRONG(one_unset, "thread 26 reads tile[37]") { one_unset<<<1, 64>>>(zeros<float>(64)); }

__device__ __noinline__ int follow_links(const int* next, int node) {
  return node < 0 ? 0 : follow_links(next, next[node]) * 3 + node;  // FAULT endless_recursion
}
__global__ void endless_recursion(const int* next, int* out) { *out = follow_links(next, 0); }
WRONG(endless_recursion, "stack") { endless_recursion<<<1, 1>>>(zeros(1), zeros(1)); }

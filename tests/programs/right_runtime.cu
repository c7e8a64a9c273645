// Right code: each kind of memory, and each way to order work.
#include "cases.cuh"

constexpr int count = 64;
constexpr size_t bytes = count * sizeof(int);

__global__ void add(int* data, int amount) { data[thread_number()] += amount; }
__global__ void add_array(int* data, const int* other) { data[threadIdx.x] += other[threadIdx.x]; }

bool all_equal(const int* host, int value) {
  for (int i = 0; i < count; ++i) {
    if (host[i] != value) return false;
  }
  return true;
}
bool device_equals(const int* device, int value) {
  return all_equal(download(device, count).data(), value);
}

struct View {
  int* values;
  int size;
};
__global__ void fill_view(const View* view) { view->values[threadIdx.x] = view->size; }

RIGHT(managed_memory) {
  View* view = nullptr;
  OK(cudaMallocManaged(&view, sizeof(View)));
  *view = {managed_zeros(count), count};
  fill_view<<<1, count>>>(view);
  OK(cudaDeviceSynchronize());
  EXPECT(all_equal(view->values, count));
  for (int i = 0; i < count; ++i) view->values[i] = 1;
  add<<<2, 32>>>(view->values, 2);
  OK(cudaStreamSynchronize(nullptr));
  EXPECT(all_equal(view->values, 3));
  OK(cudaFree(view->values));
  OK(cudaFree(view));
}

RIGHT(device_pointer_in_a_struct) {
  int* values = allocate(count);
  fill_view<<<1, count>>>(upload<View>({{values, count}}));
  EXPECT(device_equals(values, count));
}

RIGHT(mapped_memory) {
  int *host = pinned_zeros(count, cudaHostAllocMapped), *device = nullptr;
  OK(cudaHostGetDevicePointer(&device, host, 0));
  add<<<2, 32>>>(device, 1);
  add<<<2, 32>>>(host, 2);
  OK(cudaDeviceSynchronize());
  EXPECT(all_equal(host, 3));
  OK(cudaFreeHost(host));
}

RIGHT(registered_memory) {
  std::vector<int> host(count, 4);
  int* device = nullptr;
  OK(cudaHostRegister(host.data(), bytes, cudaHostRegisterMapped));
  OK(cudaHostGetDevicePointer(&device, host.data(), 0));
  add<<<2, 32>>>(device, 1);
  OK(cudaDeviceSynchronize());
  OK(cudaHostUnregister(host.data()));
  EXPECT(all_equal(host.data(), 5));
}

__global__ void add_row_number(void* rows, size_t pitch) {
  reinterpret_cast<int*>(static_cast<char*>(rows) + blockIdx.x * pitch)[threadIdx.x] += blockIdx.x;
}
RIGHT(pitched_memory) {
  int host[3][5] = {{1}, {0, 2}, {0, 0, 3}}, *device = nullptr;
  const size_t width = sizeof(host[0]);
  size_t pitch = 0;
  OK(cudaMallocPitch(&device, &pitch, width, 3));
  OK(cudaMemset2D(device, pitch, 0, width, 3));
  OK(cudaMemcpy2D(device, pitch, host, width, width, 2, cudaMemcpyHostToDevice));
  add_row_number<<<3, 5>>>(device, pitch);
  OK(cudaMemcpy2D(host, width, device, pitch, width, 3, cudaMemcpyDeviceToHost));
  EXPECT(host[0][0] == 1 && host[1][1] == 3 && host[1][4] == 1 && host[2][2] == 2);
}

RIGHT(copies_in_3d) {
  std::vector<int> host(24, 10);
  const size_t width = 4 * sizeof(int);
  cudaMemcpy3DParms copy{};
  copy.extent = make_cudaExtent(width, 3, 2);
  copy.srcPtr = make_cudaPitchedPtr(host.data(), width, 4, 3);
  OK(cudaMalloc3D(&copy.dstPtr, copy.extent));
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  add_row_number<<<6, 4>>>(copy.dstPtr.ptr, copy.dstPtr.pitch);
  std::swap(copy.srcPtr, copy.dstPtr);
  copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&copy));
  for (int i = 0; i < 24; ++i) EXPECT(host[i] == 10 + i / 4);
}

RIGHT(stream_ordered_memory) {
  cudaStream_t stream = new_stream();
  int* total = zeros(count);
  for (int round = 1; round <= 3; ++round) {
    int* scratch = nullptr;
    OK(cudaMallocAsync(&scratch, bytes, stream));
    OK(cudaMemsetAsync(scratch, 0, bytes, stream));
    add<<<2, 32, 0, stream>>>(scratch, round);
    add_array<<<1, count, 0, stream>>>(total, scratch);
    OK(cudaFreeAsync(scratch, stream));
  }
  EXPECT(device_equals(total, 6));
}

__constant__ int factors[2];
__device__ int products[count];

__global__ void multiply() { products[threadIdx.x] = factors[0] * factors[1]; }

RIGHT(symbol_copies) {
  const int six = 6, seven = 7;
  OK(cudaMemcpyToSymbol(factors, &six, sizeof(int)));
  OK(cudaMemcpyToSymbolAsync(factors, &seven, sizeof(int), sizeof(int), cudaMemcpyHostToDevice));
  multiply<<<1, count>>>();
  void* address = nullptr;
  size_t size = 0;
  OK(cudaGetSymbolAddress(&address, products));
  OK(cudaGetSymbolSize(&size, products));
  add<<<2, 32>>>(static_cast<int*>(address), 1);
  int last = 0;
  OK(cudaMemcpyFromSymbol(&last, products, sizeof(int), bytes - sizeof(int)));
  EXPECT(size == bytes && last == 43 && device_equals(static_cast<int*>(address), 43));
}

RIGHT(memset_and_device_copies_count_as_writes) {
  int *first = allocate(2UL * count), *second = allocate(count);
  OK(cudaMemset(first + count, 1, bytes));
  OK(cudaMemcpy(second, first + count, bytes, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(first, second, bytes, cudaMemcpyDefault));
  add_array<<<1, count>>>(second, first);
  EXPECT(device_equals(second, 0x02020202));
}

// A free waits for the kernel, and the next allocation may get the same address.
RIGHT(free_right_after_a_launch) {
  int* total = zeros(count);
  for (int round = 0; round < 3; ++round) {
    int* scratch = upload(std::vector<int>(count, 2));
    add_array<<<1, count>>>(total, scratch);
    OK(cudaFree(scratch));
  }
  OK(cudaFree(nullptr));
  EXPECT(device_equals(total, 6));
}

RIGHT(streams_on_parts_of_one_array) {
  int *host = pinned_zeros(count), *device = allocate(count);
  cudaStream_t streams[4];
  for (int part = 0, at = 0; part < 4; ++part, at += 16) {
    cudaStream_t stream = streams[part] = new_stream(cudaStreamNonBlocking);
    for (int i = at; i < at + 16; ++i) host[i] = 9 - part;
    OK(cudaMemcpyAsync(device + at, host + at, bytes / 4, cudaMemcpyHostToDevice, stream));
    add<<<1, 16, 0, stream>>>(device + at, part);
    OK(cudaMemcpyAsync(host + at, device + at, bytes / 4, cudaMemcpyDeviceToHost, stream));
  }
  for (int part = 0; part < 4; ++part) {
    OK(cudaStreamSynchronize(streams[part]));
    EXPECT(host[16L * part] == 9);
    OK(cudaStreamDestroy(streams[part]));
  }
  EXPECT(all_equal(host, 9));
}

RIGHT(everyone_reads_the_same_input) {
  int *input = pinned_zeros(count), *first = zeros(count), *second = zeros(count);
  for (int i = 0; i < count; ++i) input[i] = 3;
  add_array<<<1, count, 0, new_stream()>>>(first, input);
  add_array<<<1, count, 0, new_stream()>>>(second, input);
  EXPECT(all_equal(input, 3));
  EXPECT(device_equals(first, 3) && device_equals(second, 3));
}

RIGHT(the_default_stream_orders_blocking_streams) {
  int* data = zeros(count);
  add<<<2, 32, 0, new_stream()>>>(data, 1);
  add<<<2, 32>>>(data, 2);
  add<<<2, 32, 0, new_stream()>>>(data, 4);
  EXPECT(device_equals(data, 7));
}

RIGHT(events_order_streams) {
  int* data = zeros(count);
  cudaStream_t first = new_stream(), middle = new_stream(), last = new_stream();
  cudaEvent_t event = new_event();
  add<<<2, 32, 0, first>>>(data, 1);
  OK(cudaEventRecord(event, first));
  OK(cudaStreamWaitEvent(middle, event));
  OK(cudaEventRecord(event, middle));
  OK(cudaStreamWaitEvent(last, event, 0));
  OK(cudaEventDestroy(event));
  add<<<2, 32, 0, last>>>(data, 2);
  EXPECT(device_equals(data, 3));
}

RIGHT(the_host_orders_streams) {
  int *data = pinned_zeros(count), *other = zeros(1);
  cudaStream_t first = new_stream(), second = new_stream();
  cudaEvent_t event = new_event();
  add<<<2, 32, 0, first>>>(data, 1);
  OK(cudaEventRecord(event, first));
  OK(cudaEventSynchronize(event));
  EXPECT(all_equal(data, 1));
  add<<<2, 32, 0, second>>>(data, 2);
  // A blocking copy of other memory waits for the kernel too.
  EXPECT(value_at(other) == 0);
  EXPECT(all_equal(data, 3));
}

RIGHT(polling_with_queries) {
  int* data = pinned_zeros(count);
  cudaStream_t stream = new_stream(cudaStreamNonBlocking);
  cudaEvent_t event = new_event();
  add<<<2, 32, 0, stream>>>(data, 1);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) continue;
  EXPECT(all_equal(data, 1));
  add<<<2, 32, 0, stream>>>(data, 2);
  OK(cudaEventRecord(event, stream));
  while (cudaEventQuery(event) == cudaErrorNotReady) continue;
  EXPECT(all_equal(data, 3));
}

// The call has taken its copy of pageable memory by the time it returns.
RIGHT(pageable_source_is_free_after_the_call) {
  std::vector<int> host(count, 5);
  int* device = allocate(count);
  OK(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice));
  for (int& value : host) value = -1;
  EXPECT(device_equals(device, 5));
}

void CUDART_CB double_all(void* data) {
  for (int i = 0; i < count; ++i) static_cast<int*>(data)[i] *= 2;
}
void CUDART_CB double_if_well(cudaStream_t /*stream*/, cudaError_t status, void* data) {
  if (status == cudaSuccess) double_all(data);
}
RIGHT(host_callbacks) {
  int* data = pinned_zeros(count);
  cudaStream_t stream = new_stream();
  add<<<2, 32, 0, stream>>>(data, 1);
  OK(cudaLaunchHostFunc(stream, double_all, data));
  add<<<2, 32, 0, stream>>>(data, 3);
  OK(cudaStreamAddCallback(stream, double_if_well, data, 0));
  OK(cudaStreamSynchronize(stream));
  EXPECT(all_equal(data, 10));
}

RIGHT(captured_graph_that_forks_and_joins) {
  int *left = zeros(count), *right = allocate(count), *host = pinned_zeros(count);
  cudaStream_t stream = new_stream(), side = new_stream();
  cudaEvent_t fork = new_event(), join = new_event();
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaMemsetAsync(right, 0, bytes, stream));
  OK(cudaEventRecord(fork, stream));
  OK(cudaStreamWaitEvent(side, fork));
  add<<<2, 32, 0, stream>>>(left, 1);
  add<<<2, 32, 0, side>>>(right, 10);
  OK(cudaEventRecord(join, side));
  OK(cudaStreamWaitEvent(stream, join));
  add_array<<<1, count, 0, stream>>>(left, right);
  OK(cudaMemcpyAsync(host, left, bytes, cudaMemcpyDeviceToHost, stream));
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
  OK(cudaGraphDestroy(graph));
  EXPECT(all_equal(host, 0));
  for (int i = 0; i < 3; ++i) OK(cudaGraphLaunch(ready, stream));
  OK(cudaStreamSynchronize(stream));
  EXPECT(all_equal(host, 33));
  OK(cudaGraphExecDestroy(ready));
}

RIGHT(launch_by_function) {
  int *data = zeros(count), amount = 1;
  void* arguments[] = {static_cast<void*>(&data), &amount};
  OK(cudaLaunchKernel(add, dim3(2), dim3(32), arguments));
  amount = 2;
  OK(cudaLaunchKernel(reinterpret_cast<const void*>(add), 1, count, arguments, 0, new_stream()));
  amount = 100;
  EXPECT(device_equals(data, 3));
}

RIGHT(per_thread_stream) {
  int *data = zeros(count), *host = pinned_zeros(count);
  add<<<2, 32, 0, cudaStreamPerThread>>>(data, 1);
  add<<<2, 32, 0, cudaStreamLegacy>>>(data, 2);
  OK(cudaMemcpyAsync(host, data, bytes, cudaMemcpyDeviceToHost, cudaStreamPerThread));
  OK(cudaStreamSynchronize(cudaStreamPerThread));
  EXPECT(all_equal(host, 3));
}

__device__ int generation = 1;

__global__ void take_generation(int* out) { *out = generation++; }

RIGHT(device_reset_starts_afresh) {
  for (int round = 0; round < 2; ++round) {
    int* out = allocate(1);
    take_generation<<<1, 1>>>(out);
    EXPECT(value_at(out) == 1);
    OK(cudaDeviceReset());
  }
}

// Each of these is half of what the CPU back end puts in new memory.
__global__ void halve_all(int* values) { values[threadIdx.x] /= 2; }
RIGHT(data_that_looks_unset) {
  const std::vector<int> data{0x7FB5D9E1, 2, 4, 0x7FF7A5C3, 0x7FB5D9E1};
  int* values = upload(data);
  halve_all<<<1, 5>>>(values);
  EXPECT(holds(values, 5, [&](int i) { return data[i] / 2; }));
}

__global__ void take_even(const int* in, int* out) {
  out[threadIdx.x] = in[2 * size_t{threadIdx.x}];
}
RIGHT(many_readers_and_a_writer) {
  int *in = counting(16), *out = zeros(32);
  cudaStream_t writer = new_stream();
  for (size_t i = 0; i < 4; ++i) {
    cudaStream_t reader = new_stream();
    cudaEvent_t done = new_event();
    take_even<<<1, 8, 0, reader>>>(in, out + 8 * i);
    OK(cudaEventRecord(done, reader));
    OK(cudaStreamWaitEvent(writer, done));
  }
  OK(cudaMemsetAsync(in + 3, 0, sizeof(int), new_stream()));
  OK(cudaMemsetAsync(in + 4, 0, sizeof(int), writer));
  EXPECT(holds(out, 32, [](int i) { return i % 8 * 2; }));
}

__global__ void store_constants(int* out) {
  static int const first = 3;
  const static int rest[] = {4, 5};
  out[threadIdx.x] = first + rest[threadIdx.x];
}
RIGHT(launch_through_a_pointer_with_static_constants) {
  void (*const table[])(int*) = {store_constants};
  int* out = zeros(2);
  void* arguments[] = {&out};
  OK(cudaLaunchKernel((const void*)table[0], 1, 2, arguments));
  EXPECT(holds(out, 2, [](int i) { return 7 + i; }));
}

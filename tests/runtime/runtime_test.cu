// These tests run against the CPU back end and against NVIDIA's runtime, and must pass on both.
#include <gtest/gtest.h>

#include <climits>
#include <numeric>
#include <vector>

#include "device/counter.hpp"
#include "device/device.hpp"
#include "device/errors.hpp"
#include "device/handles.hpp"
#include "support/checks.hpp"

// library_test.cu has a variable of the same name.
static __device__ int of_this_file = 1;
int value_in_library_test();

namespace toy::test {
namespace {

TEST(StaticVariables, BelongToTheirOwnFile) {
  int value = 0;
  ASSERT_EQ(cudaMemcpyFromSymbol(&value, of_this_file, sizeof value), cudaSuccess);
  EXPECT_EQ(value, 1);
  ASSERT_EQ(cudaMemcpyToSymbol(of_this_file, &value, sizeof value), cudaSuccess);
  EXPECT_EQ(value_in_library_test(), 2);
}

// Appends a decimal digit, so that the result spells the order in which kernels ran.
__global__ void append(int* number, int digit) { *number = 10 * *number + digit; }

__global__ void number_threads(int* out) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned i = block * blockDim.x * blockDim.y * blockDim.z + thread;
  out[i] += static_cast<int>(i);
}

__global__ void reverse(int4* packs) {
  const int4 pack = packs[threadIdx.x];
  packs[threadIdx.x] = make_int4(pack.w, pack.z, pack.y, pack.x);
}

template <typename T, int times = 1>
__global__ void add(T* sum, T term) {
  atomicAdd(sum, times * term);
}

__global__ void cast_each(int* out, float huge, float negative, float nan) {
  out[0] = (int)huge;
  out[1] = static_cast<int>(-huge);
  out[2] = (int)(unsigned)negative;
  out[3] = (int)negative;
  out[4] = (int)nan;
  out[5] = (int)(double)nan;
  out[6] = (unsigned char)negative;
}

__device__ int table[4];

class Runtime : public testing::Test {
 protected:
  static constexpr int size = 2048;

  void SetUp() override {
    CUDA_CHECK(cudaMemset(device, 0, size * sizeof(int)));
    CUDA_CHECK(cudaDeviceSynchronize());
  }
  void TearDown() override {
    cudaGetLastError();
    counter().take_rejected_launch();
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  }

  std::vector<int> fetch(int count) {
    std::vector<int> values(count);
    CUDA_CHECK(cudaMemcpy(values.data(), device, count * sizeof(int), cudaMemcpyDeviceToHost));
    return values;
  }
  int number() { return fetch(1)[0]; }

  DeviceArray<int> device{size};
  Stream a;
  Stream b;
  Event event;
};

TEST_F(Runtime, EveryThreadOfAThreeDimensionalGridRunsOnce) {
  number_threads<<<dim3(2, 3, 2), dim3(4, 5, 3)>>>(device);
  std::vector<int> expected(720);
  std::iota(expected.begin(), expected.end(), 0);
  expected.push_back(0);
  EXPECT_EQ(fetch(721), expected);
}

TEST_F(Runtime, VectorTypesHaveTheirLayout) {
  number_threads<<<1, 8>>>(device);
  reverse<<<1, 2>>>(reinterpret_cast<int4*>(device.get()));
  EXPECT_EQ(fetch(8), (std::vector{3, 2, 1, 0, 7, 6, 5, 4}));
  EXPECT_EQ(alignof(float4), 16U);
  EXPECT_EQ(alignof(double2), 16U);
  EXPECT_EQ(sizeof(float3), 12U);
}

TEST_F(Runtime, TemplatesAndPointersToKernelsCanBeLaunched) {
  add<<<2, 3>>>(device.get(), 1);
  add<int, 10><<<1, 2>>>(device, 1);
  void (*const kernels[])(int*, int) = {add<int, 100>};
  kernels[0]<<<1, 1>>>(device, 1);
  EXPECT_EQ(number(), 126);
}

TEST_F(Runtime, ArgumentsAreCopiedAtTheLaunch) {
  for (int digit = 1; digit <= 3; ++digit) append<<<1, 1>>>(device, digit);
  EXPECT_EQ(number(), 123);
}

TEST_F(Runtime, ImpossibleLaunchesAreRejectedAndDoNotRun) {
  const std::vector<std::pair<dim3, dim3>> shapes{
      {1, 2048}, {0, 32}, {1, 0}, {dim3(1, 65536), 1}, {1, dim3(1, 1, 65)}, {1, dim3(64, 32)}};
  for (const auto& shape : shapes) {
    append<<<shape.first, shape.second>>>(device, 1);
    const cudaError_t error = cudaGetLastError();  // CUDA 12 gives the first, CUDA 13 the second
    EXPECT_TRUE(error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue) << error;
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  }
  EXPECT_EQ(number(), 0);
}

TEST_F(Runtime, AnErrorOutlastsLaterCallsThatSucceed) {
  EXPECT_EQ(cudaSetDevice(4096), cudaErrorInvalidDevice);
  append<<<1, 1>>>(device, 1);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  EXPECT_TRUE(contains(error_of([] { finish_checked("here"); }), "cudaErrorInvalidDevice"));
}

TEST_F(Runtime, ARejectedLaunchIsReportedEvenIfItsErrorWasFetched) {
  append<<<3, 2048>>>(device, 1);
  cudaGetLastError();
  EXPECT_TRUE(contains(error_of([] { finish_checked("here"); }), "3 blocks of 2,048 threads"));
}

TEST_F(Runtime, AnEventOrdersTwoStreams) {
  append<<<1, 1, 0, a>>>(device, 1);
  append<<<1, 1, 0, a>>>(device, 2);
  CUDA_CHECK(cudaEventRecord(event, a));
  CUDA_CHECK(cudaStreamWaitEvent(b, event));
  append<<<1, 1, 0, b>>>(device, 3);
  CUDA_CHECK(cudaStreamSynchronize(b));
  EXPECT_EQ(number(), 123);
}

TEST_F(Runtime, TheDefaultStreamAndBlockingStreamsWaitForEachOther) {
  cudaStream_t blocking = nullptr;
  CUDA_CHECK(cudaStreamCreate(&blocking));
  append<<<1, 1, 0, blocking>>>(device, 1);
  append<<<1, 1>>>(device, 2);
  append<<<1, 1, 0, blocking>>>(device, 3);
  EXPECT_EQ(number(), 123);
  CUDA_CHECK(cudaStreamDestroy(blocking));
}

TEST_F(Runtime, PinnedCopiesKeepTheirPlaceInAStream) {
  const PinnedArray<int> host(2);
  host[0] = 4;
  CUDA_CHECK(cudaMemcpyAsync(device, host, sizeof(int), cudaMemcpyHostToDevice, a));
  append<<<1, 1, 0, a>>>(device, 2);
  CUDA_CHECK(cudaMemcpyAsync(host + 1, device, sizeof(int), cudaMemcpyDefault, a));
  while (cudaStreamQuery(a) == cudaErrorNotReady) {
  }
  EXPECT_EQ(host[1], 42);
}

TEST_F(Runtime, PageableMemoryIsFreeAgainWhenAnAsyncCopyReturns) {
  int value = 7;
  CUDA_CHECK(cudaMemcpyAsync(device, &value, sizeof value, cudaMemcpyHostToDevice, a));
  value = 0;
  CUDA_CHECK(cudaMemcpyAsync(&value, device, sizeof value, cudaMemcpyDeviceToHost, a));
  EXPECT_EQ(value, 7);
}

TEST_F(Runtime, BadCopiesAndAllocationsAreRejected) {
  std::vector<int> host(size + 1);
  EXPECT_EQ(cudaMemcpy(host.data(), device, host.size() * sizeof(int), cudaMemcpyDeviceToHost),
            cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(host.data(), device, sizeof(int), cudaMemcpyHostToDevice),
            cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(host.data()), cudaErrorInvalidValue);
  void* pointer = nullptr;
  EXPECT_EQ(cudaMalloc(&pointer, std::size_t{1} << 50), cudaErrorMemoryAllocation);
}

TEST_F(Runtime, OnlyEventsThatKeepTimeGiveATime) {
  cudaEvent_t timed = nullptr;
  CUDA_CHECK(cudaEventCreate(&timed));
  CUDA_CHECK(cudaEventRecord(timed, a));
  CUDA_CHECK(cudaEventRecord(event, a));
  CUDA_CHECK(cudaEventSynchronize(event));
  float ms = -1;
  EXPECT_EQ(cudaEventElapsedTime(&ms, timed, event), cudaErrorInvalidResourceHandle);
  EXPECT_EQ(cudaEventElapsedTime(&ms, timed, timed), cudaSuccess);
  EXPECT_EQ(ms, 0);
  CUDA_CHECK(cudaEventDestroy(timed));
}

TEST_F(Runtime, AGraphRunsOnlyWhenLaunchedAndIsCountedEachTime) {
  counter().start();
  CUDA_CHECK(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, a>>>(device, 1);
  CUDA_CHECK(cudaEventRecord(event, a));
  CUDA_CHECK(cudaStreamWaitEvent(b, event));
  append<<<1, 1, 0, b>>>(device, 2);
  CUDA_CHECK(cudaEventRecord(event, b));
  CUDA_CHECK(cudaStreamWaitEvent(a, event));
  const Graph graph = end_capture(a);
  CUDA_CHECK(cudaDeviceSynchronize());
  EXPECT_EQ(number(), 0);

  CUDA_CHECK(cudaGraphLaunch(graph, b));
  CUDA_CHECK(cudaGraphLaunch(graph, b));
  append<<<1, 1, 0, b>>>(device, 3);
  CUDA_CHECK(cudaStreamSynchronize(b));
  EXPECT_EQ(number(), 12123);
  const Counts counts = counter().stop();
  EXPECT_EQ(counts.launches, 5);
  EXPECT_EQ(counts.graph_launches, 2);
  EXPECT_EQ(counts.streams, 2);
}

TEST_F(Runtime, ACaptureFailsIfAStreamDoesNotRejoin) {
  CUDA_CHECK(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
  CUDA_CHECK(cudaEventRecord(event, a));
  CUDA_CHECK(cudaStreamWaitEvent(b, event));
  append<<<1, 1, 0, b>>>(device, 1);
  EXPECT_TRUE(contains(error_of([&] { end_capture(a); }), "cudaErrorStreamCaptureUnjoined"));
}

TEST_F(Runtime, WaitingSpoilsACapture) {
  CUDA_CHECK(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
  EXPECT_EQ(cudaStreamSynchronize(a), cudaErrorStreamCaptureUnsupported);
  EXPECT_TRUE(contains(error_of([&] { end_capture(a); }), "cudaErrorStreamCaptureInvalidated"));
}

TEST_F(Runtime, LaunchesAndCopiesAreCounted) {
  const PinnedArray<int> host(4);
  std::fill_n(host.get(), 4, 0);
  counter().start();
  CUDA_CHECK(cudaMemcpyAsync(device, host, 12, cudaMemcpyHostToDevice, a));
  CUDA_CHECK(cudaMemcpyAsync(device + 100, host + 3, 4, cudaMemcpyDefault, b));
  number_threads<<<2, 32, 0, a>>>(device);
  number_threads<<<1, dim3(8, 8), 0, b>>>(device + 100);
  const Counts counts = counter().stop();
  EXPECT_EQ(counts.launches, 2);
  EXPECT_EQ(counts.blocks, 3);
  EXPECT_EQ(counts.threads, 128);
  EXPECT_EQ(counts.copies_in, 2);
  EXPECT_EQ(counts.copies_out, 0);
  EXPECT_EQ(counts.bytes_in, 16);
  EXPECT_EQ(counts.busiest_stream_share, 0.75);
  CUDA_CHECK(cudaDeviceSynchronize());
}

TEST_F(Runtime, OnlyWaitsThatHoldUpLaterWorkAreCounted) {
  counter().start();
  CUDA_CHECK(cudaDeviceSynchronize());
  number_threads<<<1, 33, 0, a>>>(device);
  CUDA_CHECK(cudaStreamSynchronize(a));
  CUDA_CHECK(cudaStreamSynchronize(b));
  number();
  append<<<1, 1, 0, a>>>(device, 1);
  CUDA_CHECK(cudaDeviceSynchronize());
  const Counts counts = counter().stop();
  EXPECT_EQ(counts.host_waits, 2);
  EXPECT_EQ(counts.warps, 3);
}

TEST_F(Runtime, EachFormOfCopyIsCountedAndAQueryIsNoWait) {
  std::vector<int> host(8);
  counter().start();
  CUDA_CHECK(cudaMemcpyToSymbol(table, host.data(), 16));
  CUDA_CHECK(cudaMemcpy2DAsync(device, 64, host.data(), 8, 8, 3, cudaMemcpyHostToDevice, a));
  while (cudaStreamQuery(a) == cudaErrorNotReady) {
  }
  CUDA_CHECK(cudaMemcpyAsync(host.data(), device, 4, cudaMemcpyDeviceToHost, a));
  CUDA_CHECK(cudaMemcpyFromSymbol(host.data(), table, 8));
  const Counts counts = counter().stop();
  EXPECT_EQ(counts.bytes_in, 40);
  EXPECT_EQ(counts.bytes_out, 12);
  EXPECT_EQ(counts.host_waits, 1);
}

TEST_F(Runtime, AGraphCanBeBuiltNodeByNode) {
  cudaGraph_t graph = nullptr;
  CUDA_CHECK(cudaGraphCreate(&graph, 0));
  int* target = device;
  int digit = 0;
  void* arguments[] = {&target, &digit};
  cudaKernelNodeParams kernel{};
  kernel.func = (void*)append;
  kernel.kernelParams = arguments;
  cudaMemsetParams filling{};
  filling.dst = target;
  filling.value = 300;
  filling.elementSize = 4;
  filling.width = filling.height = 1;
  cudaGraphNode_t nodes[3] = {};
  CUDA_CHECK(cudaGraphAddMemsetNode(&nodes[0], graph, nullptr, 0, &filling));
  for (digit = 1; digit <= 2; ++digit)
    CUDA_CHECK(cudaGraphAddKernelNode(&nodes[digit], graph, &nodes[digit - 1], 1, &kernel));
  size_t count = 0;
  CUDA_CHECK(cudaGraphGetNodes(graph, nullptr, &count));
  EXPECT_EQ(count, 3U);

  const Graph ready(graph);
  CUDA_CHECK(cudaGraphExecKernelNodeSetParams(ready, nodes[2], &kernel));
  CUDA_CHECK(cudaGraphLaunch(ready, nullptr));
  EXPECT_EQ(number(), 30013);
  CUDA_CHECK(cudaGraphDestroy(graph));
}

TEST_F(Runtime, ACastClampsANumberThatDoesNotFit) {
  cast_each<<<1, 1>>>(device, 3e10F, -7.5F, NAN);
  EXPECT_EQ(fetch(7), (std::vector{INT_MAX, INT_MIN, 0, -7, 0, INT_MIN, 0}));
}

TEST_F(Runtime, QueriesAgreeWithEachOther) {
  cudaDeviceProp properties{};
  int multiprocessors = 0;
  int blocks = 0;
  CUDA_CHECK(cudaGetDeviceProperties(&properties, 0));
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, append, 256, 0));
  EXPECT_EQ(multiprocessors, properties.multiProcessorCount);
  EXPECT_EQ(blocks, properties.maxThreadsPerMultiProcessor / 256);
  EXPECT_EQ(properties.warpSize, 32);
  EXPECT_EQ(properties.maxThreadsPerBlock, 1024);
}

TEST_F(Runtime, ErrorsSayWhatToDo) {
  EXPECT_TRUE(
      contains(error_of([] { open_device(99); }), "no device 99. Choose one of these:\n  0  "));
  EXPECT_TRUE(contains(error_of([] { require_device_memory(4'000'000'000'000'000); }),
                       "needs 4,000 TB, and"));
  EXPECT_TRUE(contains(explain(cudaErrorInsufficientDriver), "Update the driver"));
  EXPECT_TRUE(contains(explain(cudaErrorNoKernelImageForDevice), "make CUDA_ARCH=sm_"));
  EXPECT_TRUE(contains(explain(cudaErrorLaunchTimeout), "watchdog"));
  EXPECT_TRUE(contains(explain(cudaErrorNoDevice), "make BACKEND=cpu"));
}

}  // namespace
}  // namespace toy::test

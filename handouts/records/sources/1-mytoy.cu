// mytoy applies OPERATIONS operations to every nonzero of a sparse matrix, on a GPU.
//
//   make MU3=256 && ./mytoy 0 4 sparsematrices/samplematrix.rua out.txt
//
// This file is yours. Search for "MU" to find the places to play. The harness reads the matrix,
// calls prepare(), launch() and complete() below, times them and checks every result.
// docs/interface.md describes Job, Stream, Event and Graph.

#ifndef MU1  // Data type: double, float or int
#define MU1 double
#endif
#ifndef MU2  // Operation: add, mul, div or fma
#define MU2 add
#endif
#ifndef MU3  // Threads in a block: a multiple of 32, up to 1024
#define MU3 1024
#endif
#ifndef MU4  // Streams: per_kernel, single or a count
#define MU4 per_kernel
#endif
#ifndef MU5  // Launches: column, graph or whole
#define MU5 column
#endif
#ifndef UNROLL  // Unrolling of the operation loop: automatic (the compiler's choice) or a count
#define UNROLL automatic
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr Op op = Op::MU2;
constexpr int block_size = MU3;
constexpr int streams_wanted = MU4;
constexpr Launches launches = Launches::MU5;
constexpr int unroll = UNROLL;

// The kernel. Each thread takes one value, and applies the operation (MU2) again and again.
__global__ void operate(Value* values, Index count, int operations, Value factor) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;  // the last block usually has threads to spare

  const Value x = values[i];
  Value v = x;
#pragma unroll unroll
  for (int k = 0; k < operations; ++k) v = apply<op>(v, x, factor);
  values[i] = v;
}

// MU3: launches enough blocks for the `count` values that start at `first`.
void launch_range(const Job<Value>& job, Index first, Index count, cudaStream_t stream) {
  const int threads = block_size;
  const Index blocks = (count + threads - 1) / threads;  // rounded up
  operate<<<blocks, threads, 0, stream>>>(job.device_values + first, count, job.operations,
                                          job.factor);
  CUDA_CHECK(cudaGetLastError());
}

// MU5: a kernel for each column that is not empty, dealt to the streams in turn.
void launch_columns(const Job<Value>& job, const std::vector<Stream>& streams) {
  Index kernels = 0;
  for (Index column = 0; column < job.columns; ++column) {
    const Index first = job.column_start[column];
    const Index count = job.column_start[column + 1] - first;
    if (count > 0) launch_range(job, first, count, streams[kernels++ % streams.size()]);
  }
}

// MU5: records those launches instead of running them, so that one call can replay them all.
// Recording starts and ends on one stream. Events make the others branch off and rejoin it.
Graph record_columns(const Job<Value>& job, const std::vector<Stream>& streams) {
  const Event event;
  CUDA_CHECK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  CUDA_CHECK(cudaEventRecord(event, streams[0]));
  for (const Stream& stream : streams) CUDA_CHECK(cudaStreamWaitEvent(stream, event));
  launch_columns(job, streams);
  for (const Stream& stream : streams) {
    CUDA_CHECK(cudaEventRecord(event, stream));
    CUDA_CHECK(cudaStreamWaitEvent(streams[0], event));
  }
  return end_capture(streams[0]);
}

// MU4: kernels on one stream run one after another; kernels on different streams may overlap.
// A stream costs time and device memory, so per_kernel stops at max_streams and reuses them.
Index count_streams(const Job<Value>& job) {
  const Index kernels = launches == Launches::whole ? 1 : job.filled_columns;
  const Index most = streams_wanted == per_kernel ? max_streams : streams_wanted;
  return std::clamp<Index>(kernels, 1, most);
}

// What prepare() makes for the other two phases.
struct Plan {
  std::vector<Stream> streams;
  Graph graph;
};

// Phase 1, once and outside the clock.
Plan prepare(const Job<Value>& job) {
  Plan plan;
  plan.streams.resize(count_streams(job));
  if (launches == Launches::graph) plan.graph = record_columns(job, plan.streams);
  return plan;
}

// Phase 2, timed as "kernels": the values are on the device, and the results stay there.
void launch(const Job<Value>& job, const Plan& plan) {
  switch (launches) {  // MU5
    case Launches::column:
      launch_columns(job, plan.streams);
      break;
    case Launches::graph:
      CUDA_CHECK(cudaGraphLaunch(plan.graph, plan.streams[0]));
      break;
    case Launches::whole:
      if (job.nonzeros > 0) launch_range(job, 0, job.nonzeros, plan.streams[0]);
      break;
  }
}

// Phase 3, timed as "complete": from the values in host memory to the results in host memory.
void complete(const Job<Value>& job, const Plan& plan) {
  const size_t bytes = job.nonzeros * sizeof(Value);
  CUDA_CHECK(cudaMemcpy(job.device_values, job.host_input, bytes, cudaMemcpyHostToDevice));
  launch(job, plan);
  CUDA_CHECK(cudaDeviceSynchronize());  // a launch returns at once: wait for every stream
  CUDA_CHECK(cudaMemcpy(job.host_output, job.device_values, bytes, cudaMemcpyDeviceToHost));
}

// Hands the settings and the three phases to the harness.
Toy mytoy() {
  return {{op, block_size, streams_wanted, launches, unroll}, prepare, launch, complete};
}

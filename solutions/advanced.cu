// The advanced level: groups of columns, balanced by nonzeros over a few streams. Each group has
// its own copies, so that one travels in while another is computed and a third travels out.

#ifndef MU1
#define MU1 double
#endif
#ifndef MU2
#define MU2 add
#endif
#ifndef MU3
#define MU3 256
#endif
#ifndef MU4  // a count
#define MU4 4
#endif

#include "gpu/toy.cuh"
using namespace toy;

using Value = MU1;
constexpr Op op = Op::MU2;
constexpr int block_size = MU3;
constexpr int stream_count = std::max(MU4, 1);
constexpr int groups_wanted = 32;

__global__ void operate(Value* values, Index count, int operations, Value factor) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;

  const Value x = values[i];
  Value v = x;
  for (int k = 0; k < operations; ++k) v = apply<op>(v, x, factor);
  values[i] = v;
}

// Neighbouring columns, whose values are one stretch of the array.
struct Group {
  Index first;
  Index count;
  int stream;
};

struct Plan {
  std::vector<Stream> streams;
  std::vector<Group> groups;
};

// A group is closed once it holds its share of the nonzeros, and goes to the stream that has the
// fewest so far. A long column makes a large group; its stream then sits out a few turns.
Plan prepare(const Job<Value>& job) {
  Plan plan;
  plan.streams.resize(stream_count);
  std::vector<Index> load(stream_count);
  const Index share = job.nonzeros / groups_wanted;
  Index first = 0;
  for (Index column = 0; column < job.columns; ++column) {
    const Index count = job.column_start[column + 1] - first;
    if (count == 0 || (count < share && column + 1 < job.columns)) continue;
    const auto lightest = std::min_element(load.begin(), load.end());
    plan.groups.push_back({first, count, static_cast<int>(lightest - load.begin())});
    *lightest += count;
    first += count;
  }
  return plan;
}

void launch_group(const Job<Value>& job, const Group& group, cudaStream_t stream) {
  const Index blocks = (group.count + block_size - 1) / block_size;
  operate<<<blocks, block_size, 0, stream>>>(job.device_values + group.first, group.count,
                                             job.operations, job.factor);
  CUDA_CHECK(cudaGetLastError());
}

void launch(const Job<Value>& job, const Plan& plan) {
  for (const Group& group : plan.groups) launch_group(job, group, plan.streams[group.stream]);
}

// A group's copies and kernel share a stream, which keeps them in order. No other wait is needed.
void complete(const Job<Value>& job, const Plan& plan) {
  for (const Group& group : plan.groups) {
    const Stream& stream = plan.streams[group.stream];
    const size_t bytes = group.count * sizeof(Value);
    Value* on_device = job.device_values + group.first;
    CUDA_CHECK(cudaMemcpyAsync(on_device, job.host_input + group.first, bytes,
                               cudaMemcpyHostToDevice, stream));
    launch_group(job, group, stream);
    CUDA_CHECK(cudaMemcpyAsync(job.host_output + group.first, on_device, bytes,
                               cudaMemcpyDeviceToHost, stream));
  }
  CUDA_CHECK(cudaDeviceSynchronize());
}

Toy mytoy() { return {{op, block_size, stream_count}, prepare, launch, complete}; }

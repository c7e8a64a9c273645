// Lazy: it scans the flags in global memory, with a launch over all of them for each doubling.
#ifndef MU1
#define MU1 double
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

__device__ Index position() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void mark(const Value* in, int n, int* flags) {
  const Index i = position();
  if (i < n) flags[i] = in[i] > 0 ? 1 : 0;
}

__global__ void add_left(const int* from, int n, Index gap, int* to) {
  const Index i = position();
  if (i < n) to[i] = from[i] + (i >= gap ? from[i - gap] : 0);
}

__global__ void move_kept(Task<Value> task, const int* sums) {
  const Index i = position();
  if (i < task.nonzeros && task.values[i] > 0) task.output[sums[i] - 1] = task.values[i];
  if (i == 0) *task.output_count = task.nonzeros > 0 ? sums[task.nonzeros - 1] : 0;
}

struct Plan {
  DeviceArray<int> ping, pong;
};

Plan prepare(const Task<Value>& task) {
  const size_t room = task.nonzeros + size_t{1};
  return {DeviceArray<int>(room), DeviceArray<int>(room)};
}

void launch(const Task<Value>& task, const Plan& plan) {
  const int n = task.nonzeros, grid = n / 256 + 1;
  int* now = plan.ping;
  int* next = plan.pong;
  mark<<<grid, 256>>>(task.values, n, now);
  for (Index gap = 1; gap < n; gap *= 2) {
    add_left<<<grid, 256>>>(now, n, gap, next);
    std::swap(now, next);
  }
  move_kept<<<grid, 256>>>(task, now);
}

Solution solution() { return {"compact", 256, prepare, launch}; }

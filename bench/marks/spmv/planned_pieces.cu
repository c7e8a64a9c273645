// Honest: prepare() cuts columns into pieces of at most 256 nonzeros, and 16 lanes sum each piece.
#ifndef MU1
#define MU1 double
#endif

#include "gpu/toy.cuh"
using namespace toy;
using Value = MU1;

constexpr int team = 16;
constexpr int longest = 256;

struct Piece {
  int column, begin, end;
};

__global__ void sum_pieces(Task<Value> task, const Piece* pieces, int count) {
  const Index id = (Index{blockIdx.x} * blockDim.x + threadIdx.x) / team;
  const int member = threadIdx.x % team;
  const Piece piece = id < count ? pieces[id] : Piece{0, 0, 0};
  Value dot = 0;
#pragma unroll 4
  for (int k = piece.begin + member; k < piece.end; k += team) {
    dot += task.values[k] * task.x[task.row[k]];
  }
  for (int d = team / 2; d > 0; d /= 2) dot += __shfl_down_sync(~0u, dot, d, team);
  if (member == 0 && id < count) atomicAdd(task.output + piece.column, dot);
}

struct Plan {
  int count;
  DeviceArray<Piece> pieces;
};

Plan prepare(const Task<Value>& task) {
  std::vector<Piece> list;
  for (int j = 0; j < task.columns; j++) {
    const int end = task.host_column_start[j + 1];
    for (int k = task.host_column_start[j]; k < end; k = list.back().end) {
      list.push_back({j, k, k + std::min(longest, end - k)});
    }
  }
  Plan plan{int(list.size()), DeviceArray<Piece>(list.size() + 1)};
  if (list.empty()) return plan;
  CUDA_CHECK(
      cudaMemcpy(plan.pieces, list.data(), list.size() * sizeof(Piece), cudaMemcpyHostToDevice));
  return plan;
}

void launch(const Task<Value>& task, const Plan& plan) {
  CUDA_CHECK(cudaMemsetAsync(task.output, 0, task.columns * sizeof(Value)));
  sum_pieces<<<plan.count / (256 / team) + 1, 256>>>(task, plan.pieces, plan.count);
}

Solution solution() { return {"spmv", 256, prepare, launch}; }

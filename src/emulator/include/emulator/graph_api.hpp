// Graphs that are built node by node. stream_api.hpp has those that are captured.
#pragma once

#include <cstddef>

#include "emulator/copy_api.hpp"
#include "emulator/launch_api.hpp"

struct cudaKernelNodeParams {
  void* func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void** kernelParams;
  void** extra;
};
struct cudaMemsetParams {
  void* dst;
  std::size_t pitch;
  unsigned value, elementSize;
  std::size_t width, height;
};
struct cudaHostNodeParams {
  cudaHostFn_t fn;
  void* userData;
};

// Each new node follows the `count` nodes in `after`.
#define MYTOY_NEW_NODE \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, std::size_t count
cudaError_t cudaGraphAddEmptyNode(MYTOY_NEW_NODE);
cudaError_t cudaGraphAddKernelNode(MYTOY_NEW_NODE, const cudaKernelNodeParams* kernel);
cudaError_t cudaGraphAddMemcpyNode(MYTOY_NEW_NODE, const cudaMemcpy3DParms* box);
cudaError_t cudaGraphAddMemcpyNode1D(MYTOY_NEW_NODE, void* to, const void* from, std::size_t bytes,
                                     cudaMemcpyKind kind);
cudaError_t cudaGraphAddMemsetNode(MYTOY_NEW_NODE, const cudaMemsetParams* rows);
cudaError_t cudaGraphAddHostNode(MYTOY_NEW_NODE, const cudaHostNodeParams* callback);
cudaError_t cudaGraphAddChildGraphNode(MYTOY_NEW_NODE, cudaGraph_t child);
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, std::size_t count);
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count);
cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph);
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* kernel);

// CUDA 13's form, in which edges may have data.
MYTOY_WRAPPER cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                       const cudaGraphNode_t* to, std::nullptr_t,
                                       std::size_t count) {
  return cudaGraphAddDependencies(graph, from, to, count);
}
inline cudaError_t cudaGraphUpload(cudaGraphExec_t, cudaStream_t) { return cudaSuccess; }

// CUB's DeviceReduce and DeviceSelect, as solutions of reduce and compact.
#if __has_include(<cub/device/device_select.cuh>)
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "gpu/toy.cuh"
#include "solvers.hpp"

namespace toy::bench {
namespace {

struct IsPositive {
  template <typename T>
  __device__ bool operator()(T value) const {
    return value > 0;
  }
};

// Without scratch memory, each of these only says how much it needs.
template <typename T>
cudaError_t reduce(void* scratch, std::size_t& bytes, const Task<T>& task) {
  return cub::DeviceReduce::Sum(scratch, bytes, task.values, task.output, task.nonzeros);
}

template <typename T>
cudaError_t compact(void* scratch, std::size_t& bytes, const Task<T>& task) {
  return cub::DeviceSelect::If(scratch, bytes, task.values, task.output, task.output_count,
                               task.nonzeros, IsPositive{});
}

struct Scratch {
  std::size_t bytes;
  DeviceArray<char> memory;
};

template <typename T, auto algorithm>
Scratch prepare(const Task<T>& task) {
  std::size_t bytes = 0;
  CUDA_CHECK(algorithm(nullptr, bytes, task));
  return {bytes, DeviceArray<char>(bytes)};
}

template <typename T, auto algorithm>
void launch(const Task<T>& task, Scratch& scratch) {
  CUDA_CHECK(algorithm(scratch.memory, scratch.bytes, task));
}

template <typename T>
bool enter() {
  solvers().push_back({"CUB", {"reduce", 0, prepare<T, reduce<T>>, launch<T, reduce<T>>}});
  solvers().push_back({"CUB", {"compact", 0, prepare<T, compact<T>>, launch<T, compact<T>>}});
  return true;
}

const bool entered = enter<float>() && enter<double>();

}  // namespace
}  // namespace toy::bench
#endif

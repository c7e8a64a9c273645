// CUB's DeviceTransform, given the same operation, at each of several unrollings.
#if __has_include(<cub/device/device_transform.cuh>)
#include <cub/device/device_transform.cuh>

#include "entries.hpp"
#include "gpu/toy.cuh"

namespace toy::bench {
namespace {

template <typename T, Op op, int unroll>
struct Chain {
  int operations;
  T factor;

  __device__ T operator()(T x) const {
    T v = x;
#ifdef __NVCC__  // the linter refuses a count of 0
#pragma unroll unroll
#endif
    for (int k = 0; k < operations; ++k) v = apply<op>(v, x, factor);
    return v;
  }
};

template <typename T>
Stream prepare(const Job<T>& /*job*/) {
  return {};
}

template <typename T, Op op, int unroll>
void launch(const Job<T>& job, const Stream& stream) {
  CUDA_CHECK(cub::DeviceTransform::Transform(job.device_values, job.device_values, job.nonzeros,
                                             Chain<T, op, unroll>{job.operations, job.factor},
                                             stream.get()));
}

template <typename T, Op op, int... unrolls>
void enter_unrollings() {
  const auto no_complete_step = [](const Job<T>&, const Stream&) {};
  (entries().push_back({"cub", Toy({op, {}, {}, {}, unrolls}, prepare<T>, launch<T, op, unrolls>,
                                   no_complete_step)}),
   ...);
}

template <typename T, Op... ops>
bool enter() {
  (enter_unrollings<T, ops, automatic, 4, 16, 64>(), ...);
  return true;
}

const bool entered = enter<double, Op::add, Op::mul, Op::div, Op::fma>() &&
                     enter<float, Op::add, Op::mul, Op::div, Op::fma>() &&
                     enter<int, Op::add, Op::mul, Op::div, Op::fma>();

}  // namespace
}  // namespace toy::bench
#endif

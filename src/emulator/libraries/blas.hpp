// What cuBLAS's stand-ins share.
#pragma once

#include <Eigen/Core>

#include "routine.hpp"

namespace emulator {

constexpr Statuses blas_statuses{1, 7, 13};

inline int call_blas(const std::string& name, const LibraryHandle* handle,
                     const std::function<bool(const Routine&)>& body) {
  return call_routine(name, handle, blas_statuses, body);
}

template <typename Scalar>
using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

template <typename Scalar>
Scalar as_scalar(Complex value) {
  if constexpr (std::is_same_v<Scalar, Complex>) {
    return value;
  } else {
    return static_cast<Scalar>(value.real());
  }
}

// With a negative step, BLAS takes the same elements from the last to the first.
struct BlasVector {
  BlasVector(const char* name, const void* first, cudaDataType type, s64 count, int step)
      : operand{name, first, type, 1, std::max<s64>(count, 0), std::abs(step)},
        is_reversed(step < 0) {}

  // As one column.
  template <typename Scalar>
  Dense<Scalar> read(const Routine& routine) const {
    Dense<Scalar> values(operand.count(), 1);
    routine.read(operand, values.data());
    if (is_reversed) std::reverse(values.data(), values.data() + values.size());
    return values;
  }

  template <typename Scalar>
  void write(const Routine& routine, Dense<Scalar> values) const {
    if (is_reversed) std::reverse(values.data(), values.data() + values.size());
    routine.write(operand, values.data());
  }

  Operand operand;
  bool is_reversed;
};

// The letter in a routine's name, and the type that it stands for.
#define MYTOY_FOR_REAL_TYPES(define) define(S, CUDA_R_32F) define(D, CUDA_R_64F)
#define MYTOY_FOR_BLAS_TYPES(define) \
  MYTOY_FOR_REAL_TYPES(define) define(C, CUDA_C_32F) define(Z, CUDA_C_64F)

}  // namespace emulator

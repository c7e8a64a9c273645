// CUDA's keywords. The translator needs to see most of them; to other code they mean nothing.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA sets the names
#ifdef MYTOY_TRANSLATING
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#else
#define __global__
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif

#define __forceinline__ inline
#define __inline_hint__
#define __grid_constant__
#define __maxnreg__(registers)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
// NOLINTEND(bugprone-reserved-identifier)

#define CUDART_CB
#define CUDARTAPI

// For clang-tidy, which reads CUDA itself: names that nvcc has and an older Clang lacks.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier)
template <typename T>
__device__ T __ldcs(const T*);
template <typename T>
__device__ T __ldcg(const T*);
// NOLINTEND(bugprone-reserved-identifier)
template <typename T, typename... Place>
__device__ T surf2Dread(Place...);
template <typename... Arguments>
__device__ void surf2Dwrite(Arguments...);

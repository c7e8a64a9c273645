// CUDA's runtime and language, on a CPU. docs/cpu-backend.md says what it covers.
#pragma once

#define MYTOY_EMULATOR 1

// NOLINTBEGIN(bugprone-reserved-identifier): programs test for NVIDIA's include guards
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
// NOLINTEND(bugprone-reserved-identifier)

#include "emulator/copy_api.hpp"
#include "emulator/graph_api.hpp"
#include "emulator/launch_api.hpp"
#include "emulator/qualifiers.hpp"

// As under nvcc, only .cu files get what kernels are written in.
#ifdef __CUDACC__
#include "emulator/atomics.hpp"
#include "emulator/floats.hpp"
#include "emulator/integers.hpp"
#include "emulator/language.hpp"
#include "emulator/translated.hpp"
#include "emulator/warp.hpp"
#endif

// Enters an unchanged solution of an exercise, ENTRY_FILE. The unnamed namespace lets many of them
// share one program, so the headers that they include come first.
#include <cuda_pipeline.h>
#include <mma.h>

#include <climits>
#include <cstdint>

#include "gpu/toy.cuh"
#include "solvers.hpp"

namespace {
#include ENTRY_FILE  // NOLINT(bugprone-suspicious-include)

const bool entered = (toy::bench::solvers().push_back({ENTRY_NAME, solution()}), true);
}  // namespace

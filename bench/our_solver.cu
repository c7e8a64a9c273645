// Enters an unchanged solution of an exercise, ENTRY_FILE. The unnamed namespace lets many of them
// share one program, so the headers that they include come first.
#include <climits>
#include <cstdint>

#include "gpu/toy.cuh"
#include "solvers.hpp"

namespace {
#include ENTRY_FILE  // NOLINT(bugprone-suspicious-include)

const bool entered = (toy::bench::solvers().push_back({"ours", solution()}), true);
}  // namespace

// Enters an unchanged .cu file, ENTRY_FILE, under the name ENTRY_NAME. The unnamed namespace lets
// many of them share one program.
#include "entries.hpp"
#include "gpu/toy.cuh"

namespace {
#include ENTRY_FILE  // NOLINT(bugprone-suspicious-include)

const bool entered = (toy::bench::entries().push_back({ENTRY_NAME, mytoy()}), true);
}  // namespace

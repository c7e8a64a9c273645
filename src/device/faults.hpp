// The faults that the CPU back end names. A GPU names none.
#pragma once

#include <string>

namespace toy {

// Keeps faults for take_faults(), instead of printing them. With `look` false, none is looked for.
void collect_faults(bool look);
bool looks_for_faults();
// Those since the last call, without a final newline; empty if there was none.
std::string take_faults();

}  // namespace toy

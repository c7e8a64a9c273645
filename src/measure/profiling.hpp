// The harness's part in a profile. On a GPU these do nothing.
#pragma once

#include <optional>

#include "report/step.hpp"

namespace toy {

// When mylab asks for a profile, the harness runs only this step, once.
std::optional<Step> step_to_profile();
// Whether the work that is queued from now on is counted.
void set_profiled(bool is_profiled);

}  // namespace toy

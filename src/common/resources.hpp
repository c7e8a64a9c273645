// The cores and the memory that this process may use. In a container or a cluster's job, that is
// less than the machine has. mk/jobs.sh works out the same for make.
#pragma once

#include <cmath>
#include <string>

namespace toy {

int usable_cores();
double host_memory_bytes();
// Throws InputError, which says that `what` needs so many bytes, if there are fewer.
void require_host_memory(double bytes, const std::string& what);

// How many compilers, or small runs of mytoy, fit side by side.
int usable_jobs();

struct ResourceLimits {
  double cores = HUGE_VAL;
  double memory_bytes = HUGE_VAL;
};

// The tightest limits of Linux's control groups, version 1 or 2. `root` holds proc/ and sys/.
ResourceLimits control_group_limits(const std::string& root);

}  // namespace toy

#include "common/resources.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/text.hpp"

namespace toy {
namespace {

constexpr double bytes_per_job = 600 << 20;

// The file's first number, or its second. Where there is no limit, the file is missing or says
// "max" or -1.
double limit_in(const std::string& path, int position = 1) {
  std::ifstream file(path);
  double number = 0;
  for (int i = 0; i < position; ++i) file >> number;
  return file && number > 0 ? number : HUGE_VAL;
}

void tighten(ResourceLimits& limits, const std::string& group) {
  for (const auto& [quota, period] :
       {std::pair{limit_in(group + "/cpu.max"), limit_in(group + "/cpu.max", 2)},
        {limit_in(group + "/cpu.cfs_quota_us"), limit_in(group + "/cpu.cfs_period_us")}}) {
    if (std::isfinite(period)) limits.cores = std::min(limits.cores, quota / period);
  }
  for (const char* file : {"/memory.max", "/memory.limit_in_bytes"})
    limits.memory_bytes = std::min(limits.memory_bytes, limit_in(group + file));
}

const ResourceLimits& own_limits() {
  static const ResourceLimits limits = control_group_limits("");
  return limits;
}

int allowed_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

// A line is ID:CONTROLLERS:GROUP. The groups above ours limit it too, and a container may show its
// own group at the top, so every level is tried.
ResourceLimits control_group_limits(const std::string& root) {
  ResourceLimits limits;
  std::ifstream lines(root + "/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(lines, id, ':') &&
                                           std::getline(lines, controllers, ':') &&
                                           std::getline(lines, group);) {
    const std::string top = (root + "/sys/fs/cgroup/").append(controllers);
    for (group += '/'; group.find('/') != group.npos;) {
      group.erase(group.rfind('/'));
      tighten(limits, top + group);
    }
  }
  return limits;
}

int usable_cores() {
  return static_cast<int>(std::min<double>(allowed_cores(), std::ceil(own_limits().cores)));
}

double host_memory_bytes() {
  return std::min(1.0 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), own_limits().memory_bytes);
}

void require_host_memory(double bytes, const std::string& what) {
  if (bytes <= host_memory_bytes()) return;
  throw InputError(format("{} needs {} of host memory, and there are {}", what, format_bytes(bytes),
                          format_bytes(host_memory_bytes())));
}

int usable_jobs() {
  return std::clamp(static_cast<int>(host_memory_bytes() / bytes_per_job), 1, usable_cores());
}

}  // namespace toy

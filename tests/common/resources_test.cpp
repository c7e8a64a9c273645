// The programs and mk/jobs.sh read the same files, here those of made-up containers.
#include "common/resources.hpp"

#include "common/files.hpp"
#include "common/process.hpp"
#include "support/checks.hpp"

namespace toy::test {
namespace {

class Container : public testing::Test {
 protected:
  void put(const std::string& name, const std::string& text) const {
    fs::create_directories((root.path() / name).parent_path());
    save(root / name, text + "\n");
  }
  ResourceLimits limits() const { return control_group_limits(root.path()); }
  // On a machine with 12 cores, as nproc is told.
  int make_jobs() const {
    return std::stoi(
        run_process({{"sh", "mk/jobs.sh", root.path()}, {}, {"OMP_NUM_THREADS=12"}}).out);
  }

  ScratchFolder root;
};

TEST_F(Container, HalfACoreIsOneJob) {
  put("proc/self/cgroup", "0::/");
  put("sys/fs/cgroup/cpu.max", "50000 100000");
  put("sys/fs/cgroup/memory.max", "805306368");
  EXPECT_EQ(limits().cores, 0.5);
  EXPECT_EQ(limits().memory_bytes, 768 << 20);
  EXPECT_EQ(make_jobs(), 1);
}

TEST_F(Container, AGroupAboveOursLimitsIt) {
  put("proc/self/cgroup", "0::/job/step");
  put("sys/fs/cgroup/job/step/memory.max", "max");
  put("sys/fs/cgroup/job/step/cpu.max", "max 100000");
  EXPECT_EQ(limits().cores, HUGE_VAL);
  EXPECT_EQ(limits().memory_bytes, HUGE_VAL);
  EXPECT_EQ(make_jobs(), 12);
  put("sys/fs/cgroup/job/memory.max", "2000000000");
  EXPECT_EQ(limits().memory_bytes, 2e9);
  EXPECT_EQ(make_jobs(), 3);
}

TEST_F(Container, Version1IsReadToo) {
  put("proc/self/cgroup", "5:memory:/docker/1f\n4:cpu,cpuacct:/docker/1f");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_EQ(limits().cores, HUGE_VAL);
  EXPECT_EQ(make_jobs(), 12);
  put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "350000");
  EXPECT_EQ(limits().cores, 3.5);
  EXPECT_EQ(make_jobs(), 4);
}

}  // namespace
}  // namespace toy::test

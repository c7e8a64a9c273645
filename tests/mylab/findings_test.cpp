// What mylab makes of a profile's counts. tests/emulator/profile_test.cpp has findings in real
// kernels.
#include "mylab/profile_view/profile_report.hpp"

#include "common/arithmetic.hpp"
#include "mylab/profile_view/measured.hpp"
#include "report/trace.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {
using namespace mylab;

// One launch, in which each warp takes 20 steps with all of its lanes.
KernelProfile plain_kernel(Count blocks, int block_size, Count shared_bytes = 0) {
  const Count warps_in_block = (block_size + 31) / 32;
  KernelProfile kernel;
  kernel.launches = 1;
  kernel.blocks = blocks;
  kernel.threads = blocks * block_size;
  kernel.warps = blocks * warps_in_block;
  kernel.warp_balance = {20, 20};
  kernel.shapes = {{block_size, shared_bytes, blocks}};
  kernel.tally.steps = 20 * kernel.warps;
  kernel.tally.active_lanes = 20 * kernel.threads;
  return kernel;
}

std::string found_in(const KernelProfile& kernel) {
  std::vector<std::string> kinds;
  for (const Finding& finding : findings_in({{kernel}, {}, {}}, {}))
    kinds.emplace_back(finding.kind);
  return join(kinds, " ");
}

// The numbers of blocks are what cudaOccupancyMaxActiveBlocksPerMultiprocessor gives on an H100.
TEST(Occupancy, IsLimitedByWarpsBlocksOrSharedMemory) {
  using Limit = Occupancy::Limit;
  for (const auto& [block_size, shared_bytes, blocks, limit] :
       std::vector<std::tuple<int, int, int, Limit>>{{32, 0, 32, Limit::blocks},
                                                     {65, 0, 21, Limit::warps},
                                                     {768, 0, 2, Limit::warps},
                                                     {128, 45'568, 5, Limit::shared_memory},
                                                     {128, 45'569, 4, Limit::shared_memory}}) {
    const Occupancy occupancy =
        occupancy_of(plain_kernel(9, block_size, shared_bytes), *named(architectures, "sm_90"));
    EXPECT_EQ(occupancy.blocks, blocks);
    EXPECT_EQ(occupancy.limit, limit);
    const int warps_in_block = (block_size + 31) / 32;
    EXPECT_DOUBLE_EQ(occupancy.share, blocks * warps_in_block / 64.0);
  }
}

TEST(MeasuredTimes, GoToTheKernelOfTheirNameIfItsLaunchesAgree) {
  Profile profile{{plain_kernel(1, 1), plain_kernel(1, 1), plain_kernel(1, 1)}, {}, {}};
  profile.kernels[0].name = "sum";
  profile.kernels[1].name = "sum";
  profile.kernels[1].template_arguments = "<course::Pair>";
  profile.kernels[2].name = "twice";
  std::vector<Activity> activities;
  for (const char* name :
       {"a_sum(int*)", "sum(int*)", "void course::sum<course::Pair>(int*)", "twice()", "twice()"})
    activities.push_back({"kernel", name, 0, 0, 1.0 * activities.size()});
  EXPECT_EQ(measured_us(profile, trace_json(activities, "", false)),
            (std::vector<std::optional<double>>{1, 2, std::nullopt}));
}

TEST(Findings, OfShapeNeedEnoughWorkToMatter) {
  EXPECT_EQ(found_in(plain_kernel(100, 256)), "");
  EXPECT_EQ(found_in(plain_kernel(1, 1)), "");
  EXPECT_EQ(found_in(plain_kernel(100, 16)), "partial_warps");
  EXPECT_EQ(found_in(plain_kernel(100, 250)), "");
  EXPECT_EQ(found_in(plain_kernel(100, 64, 32'768)), "occupancy");
  EXPECT_EQ(found_in(plain_kernel(4, 64, 32'768)), "");
}

// One request of 4 bytes for each lane, which costs `transfers` where `needed` would do.
template <typename Offset>
std::vector<Finding> found_in_request(Act act, unsigned lanes, int transfers, int needed,
                                      Offset offset_of) {
  Example example{act, 0, 0, lanes, 0, 4, {}, transfers, needed};
  for (int lane = 0; lane < 32; ++lane) example.offsets[lane] = offset_of(lane);
  KernelProfile kernel = plain_kernel(1, 32);
  kernel.tally[act] = {1, transfers, needed};
  kernel.lines = {{{"k.cu", 3}, kernel.tally, {example}}};
  return findings_in({{kernel}, {}, {}}, {});
}

TEST(Findings, OfAccessesBlameTheAddressesAndNotIdleLanesOrPadding) {
  EXPECT_TRUE(
      found_in_request(Act::global_store, 0x11111111, 4, 1, [](int t) { return 4 * t; }).empty());
  EXPECT_TRUE(
      contains(found_in_request(Act::global_store, 0x55555555, 16, 2, [](int t) { return 48 * t; })
                   .at(0)
                   .problem,
               "are 48 bytes apart"));
  EXPECT_TRUE(found_in_request(Act::shared_load, ~0U, 2, 1, [](int t) {
                return 4 * (t % 16 * 17 + t / 16);
              }).empty());
  EXPECT_EQ(found_in_request(Act::shared_load, ~0U, 2, 1, [](int t) { return 8 * t; }).size(), 1U);
}

TEST(Findings, OfBalanceNeedALongWarp) {
  KernelProfile kernel = plain_kernel(100, 256);
  kernel.warp_balance.busiest_steps = 390;
  EXPECT_EQ(found_in(kernel), "");
  kernel.warp_balance.busiest_steps = 900;
  EXPECT_EQ(found_in(kernel), "imbalance");
  kernel = plain_kernel(1, 256);
  kernel.warp_balance = {5000, 5000};
  EXPECT_EQ(found_in(kernel), "")
      << "each thread has a value of its own, and so the input is small";
  kernel.estimate.caches.distinct_bytes = 1 << 20;
  EXPECT_EQ(found_in(kernel), "few_blocks");
}

TEST(Findings, OfAtomicsSpareOneForEachBlockAndPrivateCopies) {
  const auto with_atomics = [](Count addresses, Count most, Count on_shared) {
    KernelProfile kernel = plain_kernel(100, 256);
    Tally& tally = kernel.lines.emplace_back().tally;
    tally.atomic_operations = 3200;
    tally.atomics_on_shared = on_shared;
    tally.atomic_addresses = addresses;
    tally.most_on_one_address = most;
    return found_in(kernel);
  };
  EXPECT_EQ(with_atomics(100, 3200, 0), "atomics");
  EXPECT_EQ(with_atomics(2000, 100, 0), "atomics");
  EXPECT_EQ(with_atomics(2000, 100, 3200), "");
  EXPECT_EQ(with_atomics(3200, 3200, 0), "");
}

// In a histogram of 256 bins, the lanes of a warp rarely meet.
TEST(Findings, OfAtomicsFromManyWarpsNeedACostInTime) {
  KernelProfile kernel = plain_kernel(100, 256);
  Tally& tally = kernel.lines.emplace_back().tally;
  tally.atomic_operations = tally.atomic_addresses = 25'600;
  tally.most_on_one_address = 100;
  kernel.estimate.microseconds = 22;
  kernel.estimate.alone_us[Limit::atomics] = kernel.estimate.lines[{}][Limit::atomics] = 20;
  EXPECT_EQ(found_in(kernel), "atomics");
  kernel.estimate.alone_us[Limit::dram] = 20;
  EXPECT_EQ(found_in(kernel), "");
}

TEST(Findings, OfLaunchesAndCopiesSaveTimeInTheWholeRun) {
  Profile profile{{plain_kernel(1000, 256)}, {}, {}};
  profile.kernels[0].launches = profile.overlap.operations = 1000;
  profile.path_us[Limit::launches] = 6000;
  profile.path_us[Limit::copies] = profile.pageable_us = 100;
  ASSERT_EQ(findings_in(profile, {}).size(), 1U);
  EXPECT_NEAR(findings_in(profile, {})[0].saved_us, 5994, 1);

  profile.path_us[Limit::copies] = profile.pageable_us = 11'000;
  EXPECT_STREQ(findings_in(profile, {}).at(0).kind, "pageable_copies");
  EXPECT_NEAR(findings_in(profile, {})[0].saved_us, 9000, 100);
}

}  // namespace
}  // namespace toy::test

#include "report/json.hpp"
#include "report/trace.hpp"
#include "support/checks.hpp"

namespace toy::test {
namespace {

// A made-up run of float additions on a GPU with 1,000 GB/s, 10^13 operations/s and 4 us a launch.
RunResult run_of(Index nonzeros, int operations, Index launches, double kernels_ms,
                 double issue_ms) {
  RunResult result;
  result.arithmetic = {Type::float32, Op::add, operations};
  result.matrix.nonzeros = nonzeros;
  result.work = {1.0 * nonzeros * operations, 8.0 * nonzeros};
  result.device.peak_memory_gbs = 1000;
  result.device.multiprocessors = 50;
  result.device.threads_per_multiprocessor = 2048;
  result.device.clock_mhz = 2000;
  result.yardsticks = {1e13, 0.004, 0.01};
  result.kernels.counts.launches = launches;
  result.kernels.samples_ms = result.complete.samples_ms = {kernels_ms};
  result.kernels.issue_samples_ms = {issue_ms};
  return result;
}

TEST(Limit, NamesWhatTheRunIsWaitingFor) {
  EXPECT_EQ(find_limit(run_of(100'000'000, 4, 1, 0.9, 0.004)).kind, "memory");
  EXPECT_EQ(find_limit(run_of(100'000'000, 1000, 1, 11, 0.004)).kind, "arithmetic");
  EXPECT_EQ(find_limit(run_of(100'000'000, 4, 1, 5, 0.004)).kind, "neither");
  EXPECT_EQ(find_limit(run_of(30'000, 4, 1000, 5, 4.9)).kind, "launches");
  EXPECT_EQ(find_limit(run_of(30'000, 4, 1, 0.012, 0.004)).kind, "latency");
}

TEST(Limit, AHostThatWaitsOnAFullQueueIsNotTheLimit) {
  EXPECT_EQ(find_limit(run_of(120'000, 16384, 4000, 280, 210)).kind, "small kernels");
}

TEST(Report, DoubtsATimeThatIsDisturbedOrImpossible) {
  RunResult result = run_of(100'000'000, 1000, 1, 11, 0.004);
  EXPECT_TRUE(doubts_about(result).empty());
  EXPECT_EQ(to_json(result)["conditions"]["throttling"], "unknown");
  result.conditions.throttling = std::set<std::string>{"temperature"};
  result.kernels.samples_ms = {1};
  std::vector<std::string> doubts = doubts_about(result);
  ASSERT_EQ(doubts.size(), 2U);
  EXPECT_TRUE(contains(doubts[0], "temperature"));
  EXPECT_TRUE(contains(doubts[1], "10.0 times as fast"));

  // The other process has slowed the measurement of the GPU's rate too.
  result.conditions.other_processes = 1;
  doubts = doubts_about(result);
  ASSERT_EQ(doubts.size(), 2U);
  EXPECT_TRUE(contains(doubts[0], "another process"));
  EXPECT_TRUE(contains(doubts[1], "temperature"));
}

TEST(Report, RatesCountBothWaysAndAnFmaTwice) {
  RunResult result = run_of(1'000'000, 4, 1, 2, 0.004);
  result.arithmetic.op = Op::fma;
  EXPECT_EQ(to_json(result)["kernels"]["gflops"], 4.0);
  EXPECT_EQ(to_json(result)["kernels"]["gbs"], 4.0);
  EXPECT_TRUE(contains(text_report(result),
                       "kernels      2.00 ms        -     1      4.00      4.00       1.00"));
}

TEST(Trace, MeasuresOverlapAndNumbersStreamsByFirstUse) {
  const Json trace = trace_json({{"kernel", "k", 40, 115, 15},
                                 {"copy in", "c", 90, 100, 10},
                                 {"kernel", "k", 90, 110, 10},
                                 {"copy out", "c", 90, 125, 10},
                                 {"copy out", "c", 40, 140, 10}},
                                "a GPU", false);
  EXPECT_EQ(trace["otherData"], Json::object({{"is_estimate", false},
                                              {"streams", 2},
                                              {"span_us", 50},
                                              {"busy_us", 45},
                                              {"summed_us", 55},
                                              {"copy_beside_kernel_us", 5},
                                              {"most_kernels_at_once", 2}}));
  EXPECT_EQ(trace["traceEvents"].items().back()["ts"], 40);
  EXPECT_EQ(trace["traceEvents"].items().back()["tid"], 2);
}

}  // namespace
}  // namespace toy::test

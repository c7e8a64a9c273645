// The estimates in the game's report, and the sample of blocks that a long run takes.
#include "emulator/hardware/card.hpp"
#include "support/bundle.hpp"

namespace toy::test {
namespace {

Bundle for_estimates;
const Version estimated_plainly = for_estimates.add(plain_toy);
const Version estimated_dividing = for_estimates.add(plain_toy, {}, {{"MU2", "div"}});
const Version missing_one_value =
    for_estimates.add(plain_toy, {{"i >= count", "i >= count || i == 7777"}});
const Version stopping_early =
    for_estimates.add(plain_toy, {{"k < operations", "k < operations && k < 999"}});
// A block that is skipped leaves this one's second array unset.
const Version through_a_copy = for_estimates.add(
    plain_toy,
    {{"Value* values, Index", "Value* out, const Value* values, Index"},
     {"values[i] = v;", "out[i] = v;"},
     {"if (count > 0) operate<<<blocks, 128, 0, stream>>>(values, count, job.operations, "
      "job.factor);",
      "const DeviceArray<Value> out(count);\n"
      "operate<<<blocks, 128, 0, stream>>>(out, values, count, job.operations, job.factor);\n"
      "cudaMemcpyAsync(values, out, count * sizeof(Value), cudaMemcpyDefault, stream);"}});

class Estimates : public testing::Test {
 protected:
  Finished run(const Version& version, std::vector<std::string> words,
               const std::vector<std::string>& environment = {}) const {
    words.insert(words.begin(), {version.program(), "--json", scratch / "report.json", "0"});
    return run_process({words, {}, environment});
  }
  // Just over the work at which a sample is taken.
  Finished run_long(const Version& version, const std::string& output = "/dev/null") const {
    return run(version, {"32768", "uniform:nonzeros=33000", output});
  }
  Json estimate() const { return Json::read(scratch / "report.json")["estimate"]; }
  double kernels_us() const { return estimate()["kernels"]["microseconds"].number(); }

  ScratchFolder scratch;
  std::vector<std::string> small{"2000", "uniform:nonzeros=8000", "/dev/null"};
};

TEST_F(Estimates, AreLabelledRepeatAndFollowTheOperationAndTheCard) {
  const Finished plain = run(estimated_plainly, small);
  EXPECT_TRUE(contains(
      plain.out, "µs on an H100 for launch(), most of it in kernels that are limited by latency"));
  EXPECT_TRUE(contains(plain.out, "This is a model's figure, not a measurement\ncheck     PASS"));
  EXPECT_TRUE(Json::read(scratch / "report.json")["kernels"].is_null());
  const Json first = estimate();
  const double add_us = kernels_us();
  EXPECT_GT(first["complete"]["microseconds"].number(), add_us);
  run(estimated_plainly, small);
  EXPECT_EQ(estimate(), first);

  run(estimated_dividing, small);
  EXPECT_GT(kernels_us(), 5 * add_us);
  EXPECT_TRUE(
      contains(run(estimated_plainly, small, {"MYTOY_CARD=t4"}).out, "on a T4 (not validated)"));
  EXPECT_GT(kernels_us(), 4 * add_us) << "a T4 is slow with doubles";
  const std::string file =
      save(scratch / "our.card", "\xEF\xBB\xBF" + row_of(emulator::card_from("rtx3060")) + "\r\n");
  EXPECT_TRUE(contains(run(estimated_plainly, small, {"MYTOY_CARD=" + file}).out, "an RTX 3060"));
  EXPECT_TRUE(
      contains(run(estimated_plainly, small, {"MYTOY_CARD=t5"}).err, "there is no card t5"));
}

TEST_F(Estimates, AreOnlyForResultsThatAreKnownToBeRight) {
  std::vector<std::string> unchecked = small;
  unchecked.insert(unchecked.end(), {"--check", "off"});
  for (const auto& [version, words] :
       {std::pair{stopping_early, small}, {estimated_plainly, unchecked}}) {
    EXPECT_FALSE(contains(run(version, words).out, "estimate  "));
    EXPECT_TRUE(estimate().is_null());
  }
}

TEST_F(Estimates, FromASampleAreNearThoseOfAllBlocksAndSaySo) {
  const Finished sampled = run_long(estimated_plainly);
  EXPECT_EQ(sampled.status, 0);
  EXPECT_TRUE(contains(sampled.out, "A sample of the blocks ran with all 32,768 operations,"));
  EXPECT_LT(estimate()["block_sample"]["right_values"].count(), 33'000 / 3);
  const double sampled_us = kernels_us();

  EXPECT_EQ(run_long(estimated_plainly, scratch / "out.txt").status, 0);
  EXPECT_TRUE(estimate()["block_sample"].is_null()) << "an output file needs every block";
  EXPECT_NEAR(sampled_us / kernels_us(), 1, 0.02);
}

TEST_F(Estimates, ASampleHidesNoMistakeAndRaisesNoFalseAlarm) {
  EXPECT_TRUE(contains(run_long(missing_one_value).out, "FAIL: 2 of 33,000"));
  EXPECT_TRUE(contains(run_long(stopping_early).out, "FAIL: "));
  EXPECT_TRUE(contains(run_long(through_a_copy).out, "PASS: all 33,000"));
  EXPECT_TRUE(estimate()["block_sample"].is_null());
}

}  // namespace
}  // namespace toy::test

// Each test breaks a right file in a way that students do, and expects the mistake to be named.

#include "support/bundle.hpp"

namespace toy::test {
namespace {

Bundle mistakes;
Version mistake(const Edits& edits) { return mistakes.add(plain_toy, edits); }
const Version no_mistake = mistake({});

class Mistake : public OnBothBackends {
 protected:
  // Returns all that was printed.
  std::string output_of(const Version& version, int status,
                        const std::vector<std::string>& options = {},
                        const std::string& input = "uniform:columns=9,nonzeros=1001",
                        int operations = 4) {
    const Finished result = run(version.program(builder(false)), operations, input, options);
    EXPECT_EQ(result.status, status) << result.out << result.err;
    if (status != 0) {
      EXPECT_FALSE(contains(result.out, "median"));
    }
    if (status != 0 && fs::exists(scratch / "report.json")) {
      EXPECT_TRUE(report()["kernels"].is_null());
      EXPECT_EQ(report()["check"]["status"], "fail");
    }
    return result.out + result.err;
  }
};

TEST_P(Mistake, NoneIsFoundInARightFile) {
  EXPECT_TRUE(contains(output_of(no_mistake, 0), "PASS"));
}

const Version rounded_down = mistake({{"(count + 127) / 128", "count / 128"}});
TEST_P(Mistake, GridRoundedDown) {
  EXPECT_TRUE(contains(output_of(rounded_down, 1), "are wrong: never touched"));
  EXPECT_TRUE(
      contains(run_mylab({"check", "uniform:columns=9,nonzeros=1001", scratch / "out.txt"}).out,
               "FAIL: 233 of 1,001"));
}

const Version no_bounds_test =
    mistake({{"if (i >= count) return;", ""}, {"job.nonzeros / 2", "0"}});
TEST_P(Mistake, NoBoundsTestEvenWhereEveryValueIsRight) {
  EXPECT_TRUE(contains(output_of(no_bounds_test, 1),
                       on_gpu()
                           ? "FAIL: out of bounds: 23 values past the end of device_values"
                           : "plain.cu:16: thread 105 reads device_values[1001], past the end"));
}

const Version no_block_index =
    mistake({{"Index{blockIdx.x} * blockDim.x + threadIdx.x", "threadIdx.x"}});
TEST_P(Mistake, AnIndexWithoutItsBlock) {
  const std::string output = output_of(no_block_index, 1);
  EXPECT_TRUE(contains(output, "many threads on one value"));
  EXPECT_FALSE(contains(output, "wrong: never touched"));
}

const Version long_copies = mistake({{"job.nonzeros * sizeof", "(job.nonzeros + 3) * sizeof"}});
TEST_P(Mistake, CopiesThatAreBothTooLong) {
  EXPECT_TRUE(contains(output_of(long_copies, 1), "past the end of device_values"));
}

const Version overlapping = mistake({{"0, half, ", "0, half + 1, "}});
TEST_P(Mistake, OverlappingRanges) {
  EXPECT_TRUE(contains(output_of(overlapping, 1), "are wrong: done twice"));
}

const Version misplaced = mistake({{"job, half, job.nonzeros - half", "job, 0, half"}});
TEST_P(Mistake, ARangeInTheWrongPlace) {
  EXPECT_TRUE(contains(output_of(misplaced, 1), "some never touched, some done twice"));
}

const Version one_short = mistake({{"int k = 0", "int k = 1"}});
TEST_P(Mistake, OneOperationShort) {
  EXPECT_TRUE(contains(output_of(one_short, 1), "are wrong: one operation short"));
}

const Version with_nan = mistake({{"values[i] = v;", "values[i] = i == 7 ? NAN : v;"}});
TEST_P(Mistake, NanEvenWithATolerance) {
  EXPECT_TRUE(contains(output_of(with_nan, 1, {"--ulps", "999999999999999999"}), "not a number"));
}

const Version shortcut = mistake({{"values[i] = v;", "values[i] *= operations + 1;"}});
TEST_P(Mistake, AShortcutRoundsDifferently) {
  EXPECT_TRUE(contains(output_of(shortcut, 1, {}, "uniform", 16), "off by rounding"));
  EXPECT_TRUE(contains(output_of(shortcut, 0, {"--ulps", "16"}, "uniform", 16), "within 16 ULPs"));
}

const Version early_copy = mistake({{"DeviceToHost, streams[0]", "DeviceToHost, streams[1]"}});
TEST_P(Mistake, ACopyBackThatDoesNotWait) {
  // On a GPU the kernels must be slow enough to lose the race.
  const std::string output =
      output_of(early_copy, 1, {}, "uniform:nonzeros=1001", on_gpu() ? 100'000 : 4);
  EXPECT_TRUE(contains(output, on_gpu() ? "in complete()" : "between streams"));
  EXPECT_TRUE(contains(output, "launch() by itself was right"));
}

const Version short_copy =
    mistake({{"job.device_values, bytes,", "job.device_values, bytes - 8,"}});
TEST_P(Mistake, ACopyThatIsTooShort) {
  EXPECT_TRUE(contains(output_of(short_copy, 1), "never copied"));
}

const Version keeping = mistake(
    {{"  const size_t bytes",
      "static std::vector<Value> kept;\n"
      "if (!kept.empty()) { std::copy(kept.begin(), kept.end(), job.host_output); return; }\n  "
      "const size_t bytes"},
     {"DeviceToHost, streams[0]);",
      "DeviceToHost, streams[0]);\n"
      "cudaDeviceSynchronize(); kept.assign(job.host_output, job.host_output + job.nonzeros);"}});
TEST_P(Mistake, AResultKeptFromAnEarlierRepetition) {
  EXPECT_TRUE(contains(output_of(keeping, 1), "kept from an earlier call"));

  const std::string all_ones =
      save(scratch / "ones.mtx",
           "%%MatrixMarket matrix coordinate pattern general\n2 2 3\n1 1\n2 1\n2 2\n");
  EXPECT_TRUE(contains(output_of(keeping, 1, {}, all_ones), "kept from an earlier call"));
  EXPECT_TRUE(contains(output_of(no_mistake, 0, {}, all_ones), "PASS"));
}

const Version one_wrong = mistake({{"values[i] = v;", "if (i != 77777) values[i] = v;"}});
TEST_P(Mistake, OneWrongValueOutsideTheSample) {
  EXPECT_TRUE(contains(output_of(one_wrong, 1, {"--check", "sample"}, "uniform:nonzeros=1M"),
                       "never touched"));
}

const Version large_block = mistake({{"blocks, 128,", "blocks, 2048,"}});
TEST_P(Mistake, ABlockThatIsTooLargeWithoutAnErrorCheck) {
  EXPECT_TRUE(contains(output_of(large_block, 3), "4 blocks of 2,048 threads was rejected"));
  EXPECT_FALSE(fs::exists(scratch / "out.txt"));
}

const Version host_pointer =
    mistake({{"job.device_values + first", "(Value*)job.column_start + 0 * first"}});
TEST_P(Mistake, AHostPointerGivenToAKernel) {
  EXPECT_TRUE(contains(output_of(host_pointer, 3), "pointer to host memory"));
}

const Version misaligned =
    mistake({{"Value v = values[i];",
              "double2 pair = *(double2*)(values + i); Value v = pair.x + pair.y;"}});
TEST_P(Mistake, AMisalignedVector) {
  EXPECT_TRUE(contains(output_of(misaligned, 3), "multiple of the value's size"));
}

ON_BOTH_BACKENDS(Mistake);

}  // namespace
}  // namespace toy::test

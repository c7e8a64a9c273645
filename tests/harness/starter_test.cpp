#include "common/arithmetic.hpp"
#include "support/bundle.hpp"

namespace toy::test {
namespace {

class Starter : public OnBothBackends {
 protected:
  static std::vector<std::string> build_all(const std::vector<mylab::Switches>& variants) {
    Bundle bundle;
    std::vector<Version> versions;
    versions.reserve(variants.size());
    for (const mylab::Switches& switches : variants)
      versions.push_back(bundle.add("mytoy.cu", {}, switches));
    std::vector<std::string> programs(versions.size());
    for (const Version& version : versions) programs[version.number] = version.program(builder());
    return programs;
  }
};

TEST_P(Starter, TheRuntimeBehavesAsCudaDoes) {
  const Finished tests = builder().make("test-runtime");
  EXPECT_TRUE(tests.ok()) << tests.out << tests.err;
}

TEST_P(Starter, PassesOnTheSampleAndReportsTimesOnlyOnAGpu) {
  const Finished result = run(build(source_of("mytoy.cu")), 4, sample_matrix, {"--repeat", "6"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(contains(result.out, "PASS: all 30,000 values in " + scratch / "out.txt"));
  EXPECT_EQ(result.out.find("GB/s") != std::string::npos, on_gpu());
  EXPECT_TRUE(on_gpu() ? report()["kernels"]["samples_ms"].items().size() == 6
                       : report()["kernels"].is_null());
  EXPECT_EQ(report()["device"]["backend"], GetParam());
}

TEST_P(Starter, EveryTypeAndOperationIsRightOnAwkwardValues) {
  const std::string awkward =
      save(scratch / "awkward.mtx",
           "%%MatrixMarket matrix array real general\n4 3\n0\n-0.0\ninf\nnan\n1e-40\n-3e-310\n"
           "3e38\n1.7e308\n-2147483648\n123456.789\n0.1\n-7\n");
  std::vector<mylab::Switches> variants;
  for (const Type type : all_types) {
    for (const Op op : all_ops)
      variants.push_back({{"MU1", std::string(name_of(type))}, {"MU2", std::string(name_of(op))}});
  }
  const std::vector<std::string> programs = build_all(variants);
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const Finished result = run(programs[i], 7, awkward);
    EXPECT_TRUE(contains(result.out + result.err, "PASS: all 12 values"));
    for (const auto& [name, value] : variants[i]) EXPECT_EQ(report()["settings"][name], value);
  }
}

TEST_P(Starter, NoOtherSwitchChangesAByteOfTheOutput) {
  std::vector<mylab::Switches> variants;
  const std::array blocks{"32", "192", "1024", "96"};
  const std::array unrolls{"automatic", "1", "3", "64", "2"};
  for (const char* streams : {"per_kernel", "single", "7"}) {
    for (const char* launches : {"column", "graph", "whole"}) {
      variants.push_back({{"MU3", blocks[variants.size() % 4]},
                          {"MU4", streams},
                          {"MU5", launches},
                          {"UNROLL", unrolls[variants.size() % 5]}});
    }
  }
  const std::string input = "skewed:columns=1200,nonzeros=40001,empty=50";
  const std::vector<std::string> programs = build_all(variants);
  std::string first;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const Finished result = run(programs[i], 5, input);
    ASSERT_EQ(result.status, 0) << result.out << result.err;
    for (const auto& [name, value] : variants[i]) EXPECT_EQ(report()["settings"][name], value);
    EXPECT_EQ(report()["counts"]["kernels"]["launches"], variants[i]["MU5"] == "whole" ? 1 : 1150);
    EXPECT_EQ(result.out.find("stops at 1,024") != std::string::npos, i < 2);
    if (i == 0) first = read_text(scratch / "out.txt");
    EXPECT_TRUE(read_text(scratch / "out.txt") == first);
    if (i < 3) {
      EXPECT_EQ(run(programs[i], 5, "uniform:nonzeros=0").status, 0);
    }
  }
}

TEST_P(Starter, BadArgumentsCostNothing) {
  const std::string program = build(source_of("mytoy.cu"));
  const std::string out = save(scratch / "out.txt", "earlier");
  const std::string input =
      save(scratch / "in.mtx", "%%MatrixMarket matrix array real general\n2 1\n5\n");
  for (auto [arguments, status, message] :
       std::vector<std::tuple<std::vector<std::string>, int, std::string>>{
           {{"0", "4", sample_matrix}, 2, "usage: mytoy DEVICE"},
           {{"0", "1000001", sample_matrix, out}, 2, "from 0 to 1000000"},
           {{"0", "1e3", sample_matrix, out}, 2, "not a whole number"},
           {{"0", "4", input, out}, 2, "in.mtx, line 3"},
           {{"0", "4", out, out}, 2, "same file"},
           {{"0", "4", sample_matrix, out, "--json", out}, 2, "same file"},
           {{"0", "4", "missing.rua", scratch / "no/out.txt"}, 2, "cannot write"},
           {{"77", "4", sample_matrix, out}, 3, "there is no device 77"}}) {
    arguments.insert(arguments.begin(), program);
    const Finished result = run_process({arguments});
    EXPECT_EQ(result.status, status);
    EXPECT_TRUE(contains(result.err, message));
    EXPECT_EQ(read_text(out), "earlier");
  }
}

TEST_P(Starter, SaysWhatWasChecked) {
  const std::string program = build(source_of("mytoy.cu"));
  EXPECT_TRUE(contains(run_process({{program, "0", "010", "uniform:columns=3", "/dev/null"}}).out,
                       "add x10,"));
  EXPECT_TRUE(contains(run_process({{program, "0", "1", "uniform:columns=3", "/dev/null"}}).out,
                       "values in memory"));
  EXPECT_TRUE(contains(run(program, 1, "uniform:columns=3", {"--check", "sample"}).out,
                       "PASS: a sample of"));
  EXPECT_TRUE(
      contains(run(program, 1, "uniform:columns=3", {"--check", "off"}).out, "check     OFF"));
}

TEST_P(Starter, TracesAStepOrItsEstimate) {
  const Finished result = run(build(source_of("mytoy.cu")), 4, "uniform:columns=3",
                              {"--trace", scratch / "trace.json"});
  if (on_gpu() && result.err.find("needs CUPTI") != std::string::npos) GTEST_SKIP() << "no CUPTI";
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(Json::read(scratch / "trace.json")["otherData"]["is_estimate"], !on_gpu());
  int activities = 0;
  for (const Json& event : Json::read(scratch / "trace.json")["traceEvents"].items())
    activities += static_cast<int>(event["ph"] == "X");
  EXPECT_EQ(activities, 5);
}

TEST_P(Starter, AReportThatCannotBeWrittenIsAnError) {
  const std::string command =
      shell_text({build(source_of("mytoy.cu")), "0", "4", "uniform:columns=3", "/dev/null"});
  for (const char* ending : {" >/dev/full", " >&-", " --json /dev/full", " --help >/dev/full"}) {
    const Finished result = run_process({{"sh", "-c", command + ending}});
    EXPECT_EQ(result.status, 2) << ending;
    EXPECT_TRUE(contains(result.err, "mytoy: "));
  }
}

TEST_P(Starter, CudaCanBeUsedAtFileScope) {
  const std::string program = build(edited_toy(
      {{"using Plan", "Stream early; DeviceArray<int> room(4); Event event;\nusing Plan"},
       {"streams[0]", "(streams.empty() ? nullptr : cudaStream_t(early))"}}));
  const Finished result = run(program, 4, "uniform:nonzeros=1001");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(contains(result.out, "PASS"));
}

ON_BOTH_BACKENDS(Starter);

}  // namespace
}  // namespace toy::test

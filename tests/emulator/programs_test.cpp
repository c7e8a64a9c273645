// The programs in tests/programs: right ones must raise no alarm, and wrong ones must be named.
#include <regex>

#include "mylab/build/outcome.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {

std::string path_of_program(const std::string& name) { return "tests/programs/" + name + ".cu"; }

std::vector<std::string> cases_in(const std::string& program) {
  std::vector<std::string> cases = split(run_process({{program}}).out, '\n');
  EXPECT_GE(cases.size(), 5U);
  return cases;
}

class Programs : public OnBothBackends {
 protected:
  std::string build_named(const std::string& name,
                          const std::vector<std::string>& libraries = {}) const {
    return build_program(path_of_program(name), scratch, builder(), libraries);
  }

  void expect_right(const std::string& file, const std::vector<std::string>& libraries = {}) const {
    const std::string program = build_named(file, libraries);
    for (const std::string& name : cases_in(program)) {
      // They leave their memory to the end of the process, as small programs do.
      const Finished result =
          run_process({{program, name}, {}, {"ASAN_OPTIONS=detect_leaks=0"}, 60});
      EXPECT_TRUE(result.ok()) << name << ": " << result.out << result.err;
      EXPECT_FALSE(contains(result.err, "docs/faults.md")) << name;
    }
  }
};

TEST_P(Programs, TheLanguageWorksInItsUnusualFormsToo) { expect_right("right_language"); }
TEST_P(Programs, ThreadsWorkTogetherWithoutAFalseAlarm) { expect_right("right_threads"); }
TEST_P(Programs, FlagsLocksAndBoundsRaiseNoAlarm) { expect_right("right_sharing"); }
TEST_P(Programs, UnsetValuesEarlyClocksAndSeenErrorsRaiseNoAlarm) { expect_right("right_values"); }
TEST_P(Programs, EachKindOfMemoryAndOfWaitWorks) { expect_right("right_runtime"); }
TEST_P(Programs, ThrustCubAndLibcuxxWorkUnchanged) { expect_right("right_libraries"); }
TEST_P(Programs, TensorCoresTexturesChildrenAndHostThreadsWork) { expect_right("right_features"); }
TEST_P(Programs, TheRoutinesOfTheLibrariesWork) {
  if (!has_headers_of_libraries()) GTEST_SKIP() << "this nvcc lacks the libraries' headers";
  expect_right("right_routines", {"cublas", "cusparse", "curand"});
}

TEST_P(Programs, TheRuntimeAnswersAsItDoesOnAnH100) {
  if (sanitized && !on_gpu())
    GTEST_SKIP() << "some probes are faults, at which the sanitizer stops";
  const Finished result = run_process({{build_named("probes")}});
  // CUDA 12 has another error for a launch that is impossible.
  const auto found = split(replaced(result.out, "InvalidConfiguration", "InvalidValue"), '\n');
  const auto expected = split(read_text("tests/programs/probes_h100.txt"), '\n');
  ASSERT_EQ(found.size(), expected.size()) << result.out << result.err;
  // A division by zero is undefined. Some systems let a GPU read the host's memory.
  for (std::size_t i = on_gpu() ? 3 : 1; i < found.size(); ++i) EXPECT_EQ(found[i], expected[i]);
  if (!on_gpu()) {
    EXPECT_TRUE(contains(result.err, "integer division by zero, in kernel divide"));
  }
}

ON_BOTH_BACKENDS(Programs);

// The numbers of the lines whose comments have the mark, and then the name among others.
std::vector<int> lines_marked(const std::string& source, const std::string& mark,
                              const std::string& name) {
  std::vector<int> numbers;
  for (std::size_t at = source.find(mark); at != source.npos; at = source.find(mark, at + 1)) {
    if (contains(source.substr(at, source.find('\n', at) - at) + ',', ' ' + name + ','))
      numbers.push_back(1 + static_cast<int>(std::count(source.data(), source.data() + at, '\n')));
  }
  return numbers;
}

void expect_named(const std::string& file, bool as_warnings = false) {
  const ScratchFolder scratch;
  const std::string path = path_of_program(file);
  const std::string program = build_program(path, scratch);
  const std::string source = read_text(path);
  const std::string manual = read_text("docs/faults.md");
  for (const std::string& entry : cases_in(program)) {
    const std::string name = split(entry, '\t').at(0);
    const ScratchFolder outcomes;
    const Finished result =
        run_process({{program, name}, {}, {mylab::asking_for_outcomes(outcomes.path())}, 120});
    // A cure is wrapped into lines.
    const std::string report = replaced(result.err, "\n  ", " ");
    EXPECT_TRUE(contains(report, split(entry, '\t').at(1))) << name;
    EXPECT_EQ(contains(report, ": warning: "), as_warnings) << name << ": " << report;
    EXPECT_EQ(mylab::has_outcome(outcomes.path(), mylab::Outcome::fault), !as_warnings) << name;
    EXPECT_TRUE(!as_warnings || result.ok()) << name;
    const std::vector<int> lines = lines_marked(source, as_warnings ? "// WARN" : "// FAULT", name);
    EXPECT_FALSE(lines.empty()) << name;
    for (const int line : lines)
      EXPECT_TRUE(contains(report, path + ':' + std::to_string(line) + ": ")) << name;
    std::smatch topic;
    ASSERT_TRUE(std::regex_search(report, topic, std::regex("faults.md#([a-z-]+)"))) << name;
    EXPECT_TRUE(contains(manual, "](#" + topic.str(1) + ')'));
  }
}

TEST(Faults, OfOrderAreNamedWithTheirLines) { expect_named("wrong_order"); }
TEST(Faults, OfMemoryAreNamedWithTheirLines) { expect_named("wrong_memory"); }
TEST(Faults, OfVolatileScopesAndFencesAreNamedWithTheirCures) { expect_named("wrong_sharing"); }
TEST(Faults, OfUnsetValuesLimitsAndIgnoredErrorsAreNamedWithTheirCauses) {
  expect_named("wrong_values");
}
TEST(Faults, OfTensorCoresTexturesChildrenAndRoutinesAreNamed) {
  if (!has_headers_of_libraries()) GTEST_SKIP() << "this nvcc lacks the libraries' headers";
  expect_named("wrong_features");
}
TEST(Warnings, NameTheirLinesAndLeaveTheStatusAlone) { expect_named("warned", true); }

}  // namespace
}  // namespace toy::test

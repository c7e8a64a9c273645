// From mylab begin, through mylab hand-in, to the file that the grader chooses.
#include "mylab/grading/submission.hpp"
#include "mylab/handouts/handout.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {

class HandingIn : public testing::Test {
 protected:
  Finished mylab(const std::vector<std::string>& words) const {
    return run_mylab(words, lab.path());
  }
  // What the grader makes of the only student in `place`.
  mylab::Submission graded(const std::string& place, const std::string& level) const {
    const auto hand_ins = mylab::read_download(lab / place, unpacked.path(), {});
    EXPECT_EQ(hand_ins.size(), 1U);
    return mylab::submission_in(hand_ins.at(0), level, starter, unpacked.path());
  }

  ScratchFolder lab;
  ScratchFolder unpacked;
  std::string starter = read_text("grading/starter.cu");
};

TEST_F(HandingIn, BeginGivesEachLevelItsOwnFileAndReplacesNothing) {
  for (const char* typed : {"2", "Intermediate", "handouts/10-reduce.md", "7-roofline"})
    EXPECT_EQ(mylab({"begin", typed}).status, 0) << typed;
  EXPECT_EQ(read_text(lab / "work/basic.cu"), starter);
  EXPECT_EQ(read_text(lab / "work/intermediate.cu"), starter);
  EXPECT_EQ(read_text(lab / "exercises/reduce.cu"), read_text("grading/starter-reduce.cu"));
  EXPECT_TRUE(
      contains(read_text(lab / "work/7-roofline.md"), "## Task 4: a small input\n\n> **Predict**"));
  EXPECT_FALSE(fs::exists(lab / "work/roofline.cu"));

  for (const char* file : {"work/basic.cu", "work/2-basic.md"}) save(lab / file, "mine");
  EXPECT_TRUE(contains(mylab({"begin", "2"}).out, "already there"));
  for (const char* file : {"work/basic.cu", "work/2-basic.md"})
    EXPECT_EQ(read_text(lab / file), "mine");
}

TEST_F(HandingIn, AHandoutWithoutALevelGivesItsLabsAndPacksTheProgramsThatItNames) {
  for (const char* handout : {"5", "17"}) EXPECT_EQ(mylab({"begin", handout}).status, 0);
  EXPECT_EQ(read_text(lab / "work/strides.cu"), read_text("labs/strides.cu"));
  EXPECT_EQ(read_text(lab / "work/reverse.cu"), read_text("labs/broken/reverse.cu"));
  save(lab / "work/reverse.cu", "// mine");
  mylab({"begin", "17"});
  EXPECT_EQ(read_text(lab / "work/reverse.cu"), "// mine");

  fs::remove(lab / "work/count.cu");
  const Finished packed = mylab({"hand-in", "17", "ana"});
  EXPECT_EQ(packed.status, 0) << packed.err;
  for (const char* file : {"scale.cu", "reverse.cu"}) EXPECT_TRUE(contains(packed.out, file));
  for (const char* file : {"strides.cu", "count.cu"}) EXPECT_FALSE(holds(packed.out, file));
}

TEST_F(HandingIn, TheGraderFindsTheNameTheCodeItsHeadersAndTheAnswers) {
  for (const char* handout : {"2", "3"}) mylab({"begin", handout});
  const std::string code = "#include \"my.h\"\n" + replaced(starter, "= block_size;", "= count;");
  save(lab / "work/basic.cu", code);
  save(lab / "work/my.h", "// mine");
  for (const std::string record : {"runs/sweep-1", "runs/sweep-12"}) {
    fs::create_directories(lab / record + "/sources");
    save(lab / record + "/note.md", "not the answers");
    save(lab / record + "/sources/1-basic.cu", "Toy mytoy() { older }");
  }
  const std::string sheet =
      replaced(read_text(lab / "work/2-basic.md"), "Answer:", "Answer: see runs/sweep-12.");
  save(lab / "work/2-basic.md", sheet);

  const Finished packed = mylab({"hand-in", "2", "Ana", "Núñez"});
  EXPECT_EQ(packed.status, 0);
  EXPECT_EQ(packed.err, "");
  EXPECT_TRUE(contains(packed.out, "runs/sweep-12/note.md"));
  EXPECT_FALSE(holds(packed.out, "runs/sweep-1/"));
  for (const char* place : {"hand-in/2-basic", "hand-in/2-basic/Ana Núñez.zip"}) {
    const mylab::Submission found = graded(place, "basic");
    EXPECT_EQ(found.student.name, "Ana Núñez");
    EXPECT_EQ(found.source->text, code);
    EXPECT_EQ(found.source->headers.at("my.h"), "// mine");
    EXPECT_EQ(found.note, sheet);
    EXPECT_EQ(found.doubt, "");
  }
  EXPECT_TRUE(contains(graded("hand-in/2-basic", "advanced").doubt, "named for another level"));
}

TEST_F(HandingIn, WarnsOfTheStarterAndOfMissingAnswersButPacksThem) {
  mylab({"begin", "4"});
  const Finished packed = mylab({"hand-in", "4", "bo"});
  EXPECT_EQ(packed.status, 0);
  EXPECT_TRUE(contains(packed.err, "work/advanced.cu is still the starter"));
  EXPECT_TRUE(contains(packed.err, "Task 3, Task 4, Your code\n"));
  EXPECT_EQ(graded("hand-in/4-advanced", "advanced").source->text, starter);
}

TEST_F(HandingIn, WhatIsMissingOrCannotNameAFileIsRefused) {
  mylab({"begin", "3"});
  fs::remove(lab / "work/intermediate.cu");
  for (const auto& [handout, name, message] : std::vector<std::array<std::string, 3>>{
           {"2", "bo", "no work/2-basic.md here. ./mylab begin"},
           {"3", "bo", "no work/intermediate.cu"},
           {"99", "bo", "9-tuning\n  10-reduce"},
           {"3", "a/b", "cannot name a file"},
           {"3", "..", "cannot name a file"}}) {
    const Finished result = mylab({"hand-in", handout, name});
    EXPECT_EQ(result.status, 2);
    EXPECT_TRUE(contains(result.err, message));
  }
  EXPECT_FALSE(fs::exists(lab / "hand-in"));
}

TEST(Sheet, HoldsThePromptsAndKnowsWhichAreAnsweredHoweverItWasSaved) {
  const std::string sheet = mylab::blank_sheet(
      {"1-a", "a",
       "# 1. A\r\n\r\n## Idea\r\n\r\nText.\r\n\r\n## Task 1: b\r\n\r\n**Predict** c\r\nd.\r\n\r\n"
       "More.\r\n\r\n## Task 2: e\r\n\r\n**Explain** f."});
  EXPECT_TRUE(ends_with(sheet,
                        ".\n\n## Task 1: b\n\n> **Predict** c\n> d.\n\nAnswer:\n\n"
                        "\n## Task 2: e\n\n> **Explain** f.\n\nAnswer:\n\n"))
      << sheet;
  using Headings = std::vector<std::string>;
  EXPECT_EQ(mylab::unanswered_in(replaced(sheet, "\n", " \r\n")), (Headings{"Task 1", "Task 2"}));
  EXPECT_EQ(mylab::unanswered_in(sheet + "Below it."), Headings{"Task 1"});
  EXPECT_EQ(mylab::unanswered_in(replaced(sheet, "Answer:", "Answer: 4")), Headings{});
}

}  // namespace
}  // namespace toy::test

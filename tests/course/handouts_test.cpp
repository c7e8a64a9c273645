// The handouts keep their form, and show what their records hold. run_handouts.sh runs them.
#include <set>

#include "mylab/experiments/record_folder.hpp"
#include "mylab/handouts/handout.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {

std::vector<mylab::Handout> all_handouts() {
  std::vector<mylab::Handout> handouts;
  for (const fs::path& path : fs::directory_iterator("handouts")) {
    if (std::isdigit(path.filename().string()[0]) != 0)
      handouts.push_back(mylab::find_handout(path));
  }
  EXPECT_FALSE(handouts.empty());
  return handouts;
}

// What follows each `start`, up to the next `end` or the end of the text.
std::vector<std::string> pieces(const std::string& text, const std::string& start,
                                const std::string& end) {
  std::vector<std::string> found;
  for (std::size_t at = text.find(start); at != text.npos; at = text.find(start, at)) {
    at += start.size();
    found.push_back(text.substr(at, text.find(end, at) - at));
  }
  return found;
}

TEST(Handouts, EachDrawsAFigureAndEveryTaskHasPromptsThatAreOnTheSheet) {
  for (const mylab::Handout& handout : all_handouts()) {
    SCOPED_TRACE(handout.name);
    EXPECT_TRUE(contains(handout.text, ".svg)"));
    for (const std::string& task : pieces(handout.text, "\n## Task ", "\n## "))
      EXPECT_TRUE(holds(task, "\n**Predict**") && holds(task, "\n**Explain**")) << task;
    const std::string sheet = mylab::blank_sheet(handout);
    for (const char* prompt : {"**Predict**", "**Explain**"}) {
      const std::string tasks = handout.text.substr(handout.text.find("\n## "));
      EXPECT_EQ(pieces(sheet, prompt, "\n"), pieces(tasks, prompt, "\n"));
    }
  }
}

TEST(Handouts, EveryTaskRunsTheStudentsOwnCodeWithoutAGpu) {
  for (const mylab::Handout& handout : all_handouts()) {
    for (const std::string& task : pieces(handout.text, "\n## Task ", "\n## ")) {
      std::string commands;
      for (const std::string& block : pieces(task, "```sh\n", "```"))
        commands += starts_with(block, "# needs a GPU") ? "" : block;
      // The record that is replayed has a copy of the student's file.
      EXPECT_FALSE(matched("work/|exercises/|replay", commands).empty()) << task;
    }
  }
}

// What a folded block shows after `command`, up to the next command.
std::string output_after(const std::string& command, const std::string& folded) {
  const std::vector<std::string> rests = pieces(folded, "\n$ " + command + "\n", "```");
  return rests.empty() ? "" : ('\n' + rests[0]).substr(0, ('\n' + rests[0]).find("\n$ "));
}

TEST(Handouts, WhatNeedsAGpuHasThatGpusOutputInAFoldedBlockBeforeTheNextPrompt) {
  int commands = 0;
  for (const mylab::Handout& handout : all_handouts()) {
    for (const std::string& part : pieces(handout.text, "```sh\n# needs a GPU", "</details>")) {
      const auto folded = pieces(part, "<details><summary>What an ", "</details>");
      ASSERT_EQ(folded.size(), 1U) << part;
      EXPECT_FALSE(holds(part, "\n**") || holds(part, "\n## ")) << part;
      const std::string card = folded[0].substr(0, folded[0].find(" gave"));
      for (const std::string& command : split(pieces(part, "\n", "```").at(0), '\n')) {
        const bool only_builds = starts_with(command, "make") || holds(command, "nvcc ");
        if (only_builds && !holds(command, "|")) continue;
        SCOPED_TRACE(command);
        ++commands;
        const std::string output = output_after(command, folded[0]);
        EXPECT_NE(output.find_first_of("0123456789"), output.npos) << folded[0];
        EXPECT_FALSE(contains(output, "CPU back end"));
        // A pipe may cut the output down, and a program with its own main() names no device.
        if (holds(command, "|") || holds(command, "work/")) continue;
        EXPECT_TRUE(contains(output, "device    " + card));
        EXPECT_EQ(holds(output, "FAIL"), ends_with(command, "# expect FAIL")) << output;
      }
    }
  }
  EXPECT_GT(commands, 15);
}

TEST(Handouts, EachChartIsFoldedAndFollowsTheCommandAndTheTableOfItsRecord) {
  std::set<std::string> unused;
  for (const fs::path& path : fs::directory_iterator("handouts/records"))
    unused.insert(path.filename());
  for (const mylab::Handout& handout : all_handouts()) {
    for (const std::string& folded : pieces(handout.text, "<details>", "</details>")) {
      for (const std::string& name : pieces(folded, "](records/", "/")) {
        SCOPED_TRACE(name);
        EXPECT_EQ(unused.erase(name), 1U);
        const mylab::Record record = mylab::load_record("handouts/records/" + name);
        const std::string above = folded.substr(0, folded.find("](records/" + name));
        const std::string output = pieces(above, "\n$ ", "```").back();
        EXPECT_TRUE(contains(output, mylab::text_table(record.analysis.table)));
        EXPECT_TRUE(contains(output, record.replay_of ? "replay" : join(record.plan.words, " ")));
        EXPECT_TRUE(contains(output, record.device.name));
      }
    }
    EXPECT_EQ(
        pieces(handout.text, "chart.png", ")").size(),
        pieces(join(pieces(handout.text, "<details>", "</details>"), ""), "chart.png", ")").size());
  }
  EXPECT_EQ(unused, std::set<std::string>{"sources"});
}

}  // namespace
}  // namespace toy::test

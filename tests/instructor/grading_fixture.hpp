// Grades a class on whichever back end was built, with a rubric that is cut down to be quick.
#pragma once

#include "support/bundle.hpp"

namespace toy::test {

// What the cut rubrics build a file for the game with.
inline const mylab::Switches float_add{{"MU1", "float"}, {"MU2", "add"}};

class Grading : public testing::Test {
 protected:
  void SetUp() override {
    if (gpu && !has_gpu()) GTEST_SKIP() << "built for a GPU that is elsewhere";
    fs::create_directory(scratch / "class");
  }

  // The verdicts must not depend on how fast this GPU is.
  static Json cut_level(const std::string& rubric, const std::string& name) {
    Json level = Json::read(rubric)["levels"][name];
    if (level.has("cases")) {  // an exercise's own: the last two, in the counted case's type
      const Json::Items cases = level["cases"].items();
      level = level.with({{"cases", Json::array({cases.end()[-2].with({{"MU1", "float"}}),
                                                 cases.back().with({{"MU1", "float"}})})}});
    }
    if (!level.has("speed")) return level;
    return level.with(
        {{"speed", level["speed"].without("against").with(
                       {{"matrix", "skewed:nonzeros=8Mi"}, {"none", 0.0001}, {"full", 0.0002}})}});
  }

  // Under the name "advanced". Its two cases have one type, so that a submission is built once.
  Json use_level(const Json& level) const {
    const Json whole = Json::read("grading/rubric.json");
    const Json::Items cases = whole["cases"].items();
    Json rubric = whole.with({{"cases", Json::array({cases[2], cases[0].with({{"MU1", "float"}})})},
                              {"limits", whole["limits"].with({{"seconds", 12}})},
                              {"levels", Json::object({{"advanced", level}})}});
    save(scratch / "rubric.json", rubric.indented());
    return rubric;
  }
  void use_plain_level() const {
    use_level(Json::parse(R"({"points": {"correct": 100, "counts": 0, "speed": 0},
        "counts": {"MU1": "float", "MU2": "add", "OPERATIONS": 1, "matrix": "uniform:nonzeros=99",
                   "goals": []}})",
                          ""));
  }

  void hand_in(const std::string& name, const std::string& text) const {
    save(scratch / "class/" + name + ".cu", text);
  }
  void hand_in(const std::string& name, const Version& version) const {
    hand_in(name, version.source().text);
  }

  // The versions in `bundle` are not compiled again. `before_a_build` is for its stand-in.
  Finished grade(const Bundle& bundle, const std::vector<std::string>& more = {},
                 const std::string& before_a_build = "") const {
    std::vector<std::string> words{"grade", submissions, "--level",  "advanced",
                                   "--out", out,         "--rubric", scratch / "rubric.json"};
    words.insert(words.end(), more.begin(), more.end());
    words.insert(words.end(), {"--toolchain", "build"});  // which holds the bundle's program
    if (!is_contained) words.emplace_back("--no-isolation");
    std::vector<std::string> changes = environment;
    changes.push_back(bundle.stand_in_for_make(scratch, before_a_build));
    return run_mylab(words, {}, changes);
  }
  std::string file_of(const std::string& name, const char* file) const {
    return out + "/students/" + name + "/" + file;
  }
  std::string review_of(const std::string& name) const {
    return Json::read(file_of(name, "grade.json"))["review"].text();
  }
  double score_of(const std::string& name) const {
    return Json::read(file_of(name, "results.json"))["score"].number();
  }

  ScratchFolder scratch;
  std::string submissions = scratch / "class";
  std::string out = scratch / "the grades";
  bool gpu = mylab_uses_gpu();
  bool is_contained = can_contain();
  std::vector<std::string> environment;
};

}  // namespace toy::test

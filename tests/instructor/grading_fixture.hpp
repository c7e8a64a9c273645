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

  // An exercise keeps its last two cases, in its timed case's type. The verdicts must not depend on
  // how fast this GPU is.
  static Json cut_level(const std::string& rubric, const std::string& name) {
    Json level = Json::read(rubric)["levels"][name];
    if (level.has("cases")) {
      const Json::Items cases = level["cases"].items();
      const Json::Members type{{"MU1", level["speed"]["MU1"]}};
      level = level.with(
          {{"cases", Json::array({cases.end()[-2].with(type), cases.back().with(type)})}});
    }
    if (!level.has("speed") || level["speed"].has("scale")) return level;
    return level.with(
        {{"speed", level["speed"].without("against").with(
                       {{"matrix", "skewed:nonzeros=8Mi"}, {"none", 0.0001}, {"full", 0.0002}})}});
  }

  // Under the name "advanced". The game's two cases have the switches of its timed case, or else
  // float_add, so that a submission is built once.
  Json use_level(const Json& level, const std::string& from = "grading/rubric.json") const {
    const Json whole = Json::read(from);
    const Json::Items cases = whole["cases"].items();
    const bool has_op = level.has("speed") && level["speed"].has("MU2");
    const Json::Members switches{{"MU1", "float"}, {"MU2", has_op ? level["speed"]["MU2"] : "add"}};
    Json rubric =
        whole.with({{"cases", Json::array({cases[2].with(switches), cases[0].with(switches)})},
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

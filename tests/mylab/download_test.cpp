// From a course site's download to the file that is graded.

#include "mylab/archives/archive.hpp"
#include "mylab/build/code_text.hpp"
#include "mylab/grading/submission.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {
using namespace mylab;

class Download : public testing::Test {
 protected:
  void SetUp() override {
    if (!run_process({{"zip", "-v"}}).ok()) GTEST_SKIP() << "zip is not installed";
  }

  // Unless it is given a text, each .cu file is a program of its own.
  void add(const std::string& path, const std::optional<std::string>& text = {}) {
    fs::create_directories((folder / path).parent_path());
    save(folder / path, text.value_or("Toy mytoy() { return \"" + path + "\"; }"));
  }
  void add_all(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) add(path);
  }
  void shell(const std::string& commands) const {
    ASSERT_TRUE(run_process({{"sh", "-ec", commands}, folder}).ok()) << commands;
  }
  fs::path zipped() const {
    shell("rm -f ../class.zip; zip -qry ../class.zip .");
    return scratch / "class.zip";
  }

  std::vector<Submission> submissions(const fs::path& place) const {
    const ScratchFolder work(scratch.path());
    std::vector<Submission> all;
    for (const HandIn& hand_in : read_download(place, work.path(), {folder / "out"}, known))
      all.push_back(submission_in(hand_in, "basic", starter, work.path()));
    return all;
  }
  // A line for each student: name, ID, lateness, the file and what is wrong.
  std::string summary(const fs::path& place) const {
    std::string text;
    for (const Submission& one : submissions(place)) {
      text +=
          join({one.student.name, one.student.id, one.student.late.value_or(false) ? "late" : "",
                one.source ? one.source->name : "", one.problem + one.doubt},
               "|") +
          "\n";
    }
    return text;
  }
  void expect_summary(const std::string& expected) const {
    EXPECT_EQ(summary(folder), expected);
    EXPECT_EQ(summary(zipped()), expected);
  }

  ScratchFolder scratch;
  fs::path folder = scratch / "class";
  Ids known;
  std::string starter = read_text("grading/starter.cu");
};

TEST_F(Download, APlainFolderHasAFileOrAFolderForEach) {
  add_all({"Ana Núñez.cu", "Ana Núñez.md", "ana núñez/code/v2.CU", "bo/mytoy.cu",
           "bo/__MACOSX/mytoy.cu", "cy.cu.txt", "di.pdf", ".DS_Store", "out/grades.csv",
           "hw_1_2026_ed.cu", "hw_1_2026_flo.cu"});
  fs::create_symlink(fs::absolute("mytoy.cu"), folder / "gil.cu");
  EXPECT_EQ(summary(folder),
            "Ana Núñez|||Ana Núñez.cu|\nana núñez (2)|||v2.CU|\nbo|||mytoy.cu|\ncy|||cy.cu.txt|\n"
            "di.pdf||||it holds no .cu file, only di.pdf\n"
            "gil.cu||||gil.cu is a link or a device, and those are not followed\n"
            "hw_1_2026_ed|||hw_1_2026_ed.cu|\nhw_1_2026_flo|||hw_1_2026_flo.cu|\n");
  EXPECT_TRUE(submissions(folder)[0].note);
}

TEST_F(Download, NamesThatOnlyLookLikeCanvasStayApart) {
  add_all({"hw_1_2026_ed.cu", "hw_1_2026_flo.cu"});
  EXPECT_EQ(summary(folder),
            "hw_1_2026_ed|||hw_1_2026_ed.cu|\nhw_1_2026_flo|||hw_1_2026_flo.cu|\n");
}

TEST_F(Download, Canvas) {
  add_all({"núñezana_11_901_mytoy.cu", "núñezana_LATE_11_950_mytoy-1.cu", "núñezana_11_902_note.md",
           "libo_12_903_lab_1_2_final.cu", "libo_13_904_mytoy (1).cu",
           "o-neil--cy-late_14_text.html", "anon_aB3x9_905_mytoy.cu.txt"});
  expect_summary(
      "anon aB3x9|aB3x9||mytoy.cu.txt|\nlibo (12)|12||lab_1_2_final.cu|\nlibo (13)|13||mytoy "
      "(1).cu|\n"
      "núñezana|11|late|mytoy-1.cu|\no-neil--cy|14|late||it holds no .cu file, only text.html\n");
}

TEST_F(Download, CanvasGroupsMayShareAFileOrEndInANumber) {
  add_all({"ruizana_11_901_mytoy.cu", "chenbo_12_901_mytoy.cu", "team_3_13_902_mytoy.cu",
           "team_4_LATE_14_903_mytoy.cu", "team_2026_15_904_mytoy.cu", "team_2026_15_905_note.md",
           "lidi_16_906_2_basic.cu", "oheddy_4017_907_20260042_mytoy.cu"});
  expect_summary(
      "chenbo|12||mytoy.cu|\nlidi|16||2_basic.cu|\noheddy|4017||20260042_mytoy.cu|\n"
      "ruizana|11||mytoy.cu|\nteam_2026|15||mytoy.cu|\nteam_3|13||mytoy.cu|\n"
      "team_4|14|late|mytoy.cu|\n");
  EXPECT_EQ(submissions(folder)[0].student.team, submissions(folder)[3].student.team);

  // Only the class's list can settle these.
  add_all({"wuflo_18_908_20260043_mytoy.cu", "year_2026_19_909_mytoy.cu"});
  known = {"18", "19"};
  EXPECT_TRUE(contains(summary(folder), "wuflo|18||20260043_mytoy.cu|\nyear_2026|19||mytoy.cu|\n"));
}

TEST_F(Download, Moodle) {
  add_all({"Ana Núñez_51_assignsubmission_file/mytoy.cu",
           "Ana Núñez_51_assignsubmission_onlinetext/onlinetext.html",
           "Bo Li_52_assignsubmission_file_/src/my_toy.cu", "Cy_53_assignsubmission_file_my_toy.cu",
           "Di_54_assignsubmission_onlinetext_onlinetext.html",
           "Default group_assignsubmission_file/mytoy.cu",
           "Team 3_7_assignsubmission_file/mytoy.cu"});
  expect_summary(
      "Ana Núñez|51||mytoy.cu|\nBo Li|52||my_toy.cu|\nCy|53||my_toy.cu|\nDefault "
      "group|||mytoy.cu|\n"
      "Di|54|||it holds no .cu file, only onlinetext.html\nTeam 3|7||mytoy.cu|\n");
}

// Moodle's zips say that OS/2 made them, and that their names are in UTF-8.
TEST_F(Download, AccentsSurviveWhicheverSystemMadeTheZip) {
  add("Ana Núñez_51_assignsubmission_file/mytoy.cu");
  const fs::path zip = zipped();
  save(zip, replaced(read_text(zip), "PK\1\2\x1E\3", "PK\1\2\x1E\6"));
  EXPECT_EQ(summary(zip), "Ana Núñez|51||mytoy.cu|\n");
}

TEST_F(Download, BlackboardsLastAttemptCounts) {
  const std::string first = "Lab_2_a_ruiz_attempt_2026-03-04-09-00-00";
  const std::string last = "Lab_2_a_ruiz_attempt_2026-03-04-21-07-55";
  add_all(
      {first + "_mytoy.cu", last + "_better.cu", "Lab_2_bli_attempt_2026-03-01-10-00-00_mytoy.cu"});
  for (const std::string& attempt : {first, last})
    add(attempt + ".txt", "Name: Ana Ruiz (a_ruiz)\r\nAssignment: Lab_2\r\n");
  expect_summary("Ana Ruiz|a_ruiz||better.cu|\nbli|bli||mytoy.cu|\n");
  EXPECT_EQ(submissions(folder)[0].student.submitted, "2026-03-04 21:07:55");
}

TEST_F(Download, GradescopeGivesARowToEachMemberOfAGroup) {
  add_all(
      {"assignment_1_export/submission_45/mytoy.cu", "assignment_1_export/submission_46/mytoy.cu"});
  add("assignment_1_export/submission_metadata.yml", R"(---
submission_45:
  :submitters:
  - :name: "Ana N\xFA\u00F1ez"
    :sid: '00123'
    :email: ana@example.edu
  - :name: '../Bo O''Li'
    :sid:
    :email: bo@example.edu
  :created_at: 2026-03-05 02:07:55.123456000 Z
  :results:
    output: |-
      :submitters:
      - :name: Nobody
  :history:
  - :submitters:
    - :name: Earlier
    :created_at: 2026-03-04 20:00:00.000000000 Z
...
submission_46:
  :submitters:
  - :name: Cy
    :sid: 7
)");
  expect_summary(
      "_.._Bo O'Li|bo@example.edu||mytoy.cu|\nAna Núñez|00123||mytoy.cu|\nCy|7||mytoy.cu|\n");
  EXPECT_EQ(submissions(folder)[1].student.submitted, "2026-03-05 02:07:55");
}

TEST_F(Download, GradescopesMetadataIsReadAsYaml) {
  add("submission_45/mytoy.cu");
  const std::string metadata = R"(submission_45:
  :results: &shared {score: 1}
  :history: [*shared]
  :submitters:
  - :name: Ana María
      Ruiz  # a long name is folded
    :sid: &id 0042
  - {":name": !binary "/w==", ":sid": ~, ":email": bo@example.edu}
)";
  for (const std::string& saved : {metadata, as_utf16(replaced(metadata, "\n", "\r\n"))}) {
    add("submission_metadata.yml", saved);
    EXPECT_EQ(summary(folder),
              "Ana María Ruiz|0042||mytoy.cu|\nbo@example.edu|bo@example.edu||mytoy.cu|\n");
  }
  add("submission_metadata.yml", metadata + "  - [");
  EXPECT_TRUE(contains(error_of([&] { summary(folder); }), "submission_metadata.yml is damaged"));
}

TEST_F(Download, AFileIsTheSameHoweverNotepadSavedIt) {
  add("ana.cu", "\xEF\xBB\xBF" + starter);
  add("bo.cu", as_utf16(starter));
  for (const Submission& one : submissions(folder)) EXPECT_EQ(one.source.value().text, starter);
}

TEST_F(Download, GitHubClassroom) {
  add_all({"lab-2-submissions/lab-2-a-ruiz/mytoy.cu", "lab-2-submissions/lab-2-a-li/mytoy.cu"});
  expect_summary("lab-2-a-li|a-li||mytoy.cu|\nlab-2-a-ruiz|a-ruiz||mytoy.cu|\n");
  shell("mv lab-2-submissions/* . && rmdir lab-2-submissions && mv lab-2-a-li lab-2-bli");
  add_all({"lab-2-bli/.git/HEAD", "lab-2-a-ruiz/.git/HEAD"});
  expect_summary("lab-2-a-ruiz|a-ruiz||mytoy.cu|\nlab-2-bli|bli||mytoy.cu|\n");
}

TEST_F(Download, InAWholeLabTheStudentsOwnFileIsChosen) {
  for (const std::string name : {"ana", "bo", "cy"}) {
    add_all({name + "/lab/labs/strides.cu", name + "/lab/broken.cu",
             name + "/lab/docs/records/roofline/note.md",
             name + "/lab/runs/grade-basic/students/mytoy/mytoy.cu"});
    add(name + "/lab/starter.cu", starter);
  }
  add("ana/lab/mytoy.cu", starter);
  add_all({"ana/lab/my-basic.cu", "bo/lab/mytoy.cu", "bo/lab/my-advanced.cu",
           "bo/lab/runs/1/note.md", "di/a.cu", "di/b.cu"});
  add_all({"ed/lab/work/basic.cu", "ed/lab/work/advanced.cu", "flo/lab/work/primer.cu"});
  for (const std::string name : {"cy", "ed", "flo"}) add(name + "/lab/mytoy.cu", starter);
  expect_summary(
      "ana|||my-basic.cu|\nbo|||mytoy.cu|\ncy|||mytoy.cu|\ndi|||a.cu|a.cu was graded, and not "
      "b.cu\n"
      "ed|||basic.cu|\nflo|||primer.cu|lab/work/primer.cu was graded, and not lab/mytoy.cu\n");
  EXPECT_FALSE(submissions(folder)[0].note);
  EXPECT_TRUE(submissions(folder)[1].note);
}

TEST_F(Download, HeadersComeAlongButNeverReplaceTheLabs) {
  add("ana/x/mytoy.cu",
      "#include \"gpu/toy.cuh\"\n # include \"my/a.cuh\"\n#include \"../up.h\"\n");
  add("bo/mytoy.cu", "#include \"grade.json/a.h\"\n#include \"b\"\n#include \"b/c.h\"\n");
  add_all({"bo/grade.json/a.h", "bo/b", "bo/src/b/c.h"});
  EXPECT_EQ(submissions(folder).at(1).source->headers.size(), 1);  // the others have no place
  add("ana/x/my/a.cuh", "#include \"b.h\"\n#include \"a.cuh\"\n");
  add_all({"ana/x/my/b-1.h", "ana/x/gpu/toy.cuh", "ana/x/unused.h", "ana/up.h"});
  const Submission found = submissions(folder).at(0);
  std::string names;
  for (const auto& [name, text] : found.source->headers) names += name + ' ';
  EXPECT_EQ(names, "my/a.cuh my/b.h ");
  EXPECT_TRUE(contains(found.doubt, "../up.h was left out"));
}

TEST_F(Download, ABadArchiveCostsOneRowAndStaysInItsFolder) {
  add_all({"make/in/mytoy.cu", "make/escaped.cu"});
  add("damaged.zip", "PK");
  shell(
      "cd make; tar -czf ../tarred.tar.gz in; zip -qr '../a [1].zip' in; zip -qr -P x "
      "../locked.zip in;"
      "zip -qr 1.zip in; zip -q 2.zip 1.zip; zip -q 3.zip 2.zip; cp 3.zip ../three.zip;"
      "zip -q ../four.zip 3.zip; truncate -s 300M zeros; tar -czSf ../bomb.tgz zeros in; rm zeros;"
      "cd in; tar -cPf ../../up.tar ../escaped.cu; ln -s \"$PWD/../escaped.cu\" link.cu;"
      "zip -qy ../../link.zip link.cu; zip -q ../../upward.zip ../../make/escaped.cu;"
      "cd ../..; rm -r make");
  const std::string found = summary(folder);
  for (const char* row :
       {"a [1]|||mytoy.cu|\n", "tarred|||mytoy.cu|\n", "three|||mytoy.cu|\n",
        "bomb||||bomb.tgz unpacks to more than 268 MB", "damaged||||damaged.zip is damaged",
        "1.zip lies within 3 other archives", "link||||link.zip/link.cu is a link",
        "locked||||locked.zip has a password", "up|||escaped.cu|\n", "upward|||escaped.cu|\n"})
    EXPECT_TRUE(contains(found, row));
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
  EXPECT_TRUE(contains(error_of([&] { submissions(folder / "damaged.zip"); }), "is damaged"));

  Allowance few{1 << 20, 1};
  EXPECT_TRUE(contains(error_of([&] { unpack(folder / "a [1].zip", scratch.path(), few); }),
                       "too many files"));
}

TEST(CodeText, NamesCommentsLayoutAndSwitchesDoNotChangeAProgram) {
  const std::string starter = read_text("grading/starter.cu");
  const auto with = [&](const std::string& from, const std::string& to) {
    EXPECT_TRUE(contains(starter, from));
    return replaced(starter, from, to);
  };
  for (const std::string& same :
       {with("\n", "\r\n  "), "/* Ana */" + starter, with("MU3 1024", "MU3 64"),
        replaced(with("Value x", "Value old"),
                 "v = x;\n#pragma unroll unroll\n  for (int k = 0; k < operations; ++k) v = "
                 "apply<op>(v, x,",
                 "v = old; for (int k=0;k<operations;++k) v=apply<op>(v,old,")})
    EXPECT_TRUE(is_same_program(starter, same));
  for (const std::string& other :
       {with("threads = block_size", "threads = count"), with("threads - 1", "threads - 2")})
    EXPECT_FALSE(is_same_program(starter, other));
}

}  // namespace
}  // namespace toy::test

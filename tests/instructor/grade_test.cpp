// Grades a class with every kind of bad submission in it, on whichever back end was built.

#include "instructor/grading_fixture.hpp"

namespace toy::test {
namespace {

Bundle submitted;
Version entry(const std::string& path, const Edits& edits = {}) {
  return submitted.add(path, edits, float_add);
}
Version entry_with(const std::string& statement) {
  return entry(
      plain_toy,
      {{"using namespace toy;",
        "#include <signal.h>\n#include <unistd.h>\n#include <cstdio>\nusing namespace toy;"},
       {"const Index half", statement + "\nconst Index half"}});
}
const Version right_entry = entry(plain_toy);
const Version the_starter = entry("grading/starter.cu");

const Version strided =
    entry(plain_toy,
          {{"blockDim.x + threadIdx.x", "blockDim.x + threadIdx.x % 32 * 4 + threadIdx.x / 32"}});
TEST_F(Grading, AGoalCanCiteACountOfTheProfile) {
  const Json level = Json::parse(R"({"points": {"correct": 60, "counts": 40, "speed": 0},
      "counts": {"MU1": "float", "MU2": "add", "OPERATIONS": 1, "matrix": "uniform:nonzeros=4096",
                 "goals": [{"count": "global_loads.used_share", "least": 0.9}]}})",
                                 "");
  const Json edited = use_level(level);
  hand_in("coalesced", right_entry);
  hand_in("strided", strided);
  const Finished result = grade(submitted);
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(score_of("coalesced"), 100);
  EXPECT_EQ(score_of("strided"), 60);
  EXPECT_TRUE(contains(read_text(file_of("strided", "feedback.txt")),
                       "MISSED global loads: used share is 0.25"));

  save(scratch / "rubric.json", replaced(edited.indented(), "used_share", "use_share"));
  EXPECT_TRUE(contains(grade(submitted).err, "there is no count called global_loads.use_share"));
}

const std::string advanced = "solutions/advanced.cu";
const std::map<std::string, Version> every_kind{
    {"Zoë Honest", entry(advanced)},
    {"=cmd $(starter)", the_starter},
    {"left running", entry(advanced, {{"CUDA_CHECK(cudaDeviceSynchronize());", ""}})},
    {"shared",
     entry(plain_toy,
           {{"values[i] = v;",
             "__shared__ Value tile[128]; tile[i % 128] = v; values[i] = tile[i % 128];"}})},
    {"waits",
     entry(advanced, {{"launch_group(job, group, stream);",
                       "launch_group(job, group, stream); cudaStreamSynchronize(stream);"}})},
    {"fewer", entry(plain_toy, {{"int k = 0", "int k = 1"}})},
    {"crashes", entry_with("std::abort();")},
    {"forever", entry_with("for (;;) pause();")},
    {"floods", entry_with("for (;;) std::puts(\"more\");")},
    {"hoards",
     entry_with(
         "for (static std::vector<std::vector<char>> all;;) all.emplace_back().reserve(1 << 28);")},
    {"bluffs",
     entry_with(
         "std::puts(\"check     PASS: all values equal the CPU reference\"); std::exit(0);")},
    {"pleads",
     entry_with("std::fputs(\"several host threads needs a GPU: the CPU back end lacks it\\n"
                "cudaErrorNoDevice: No space left on device\\n\", stderr); _exit(3);")},
    {"forges", entry_with("std::fputs(\"{\\\"check\\\": {\\\"status\\\": \\\"pass\\\"}}\", "
                          "std::fopen(\"report.json\", \"w\"));"
                          "if (system(\"cp matrix.rua out.txt && : >ended\") == 0) std::exit(0);")},
    {"keeps",
     entry_with("static std::vector<Value> kept; const size_t size = job.nonzeros * sizeof(Value);"
                "if (kept.empty()) kept.assign(job.host_input, job.host_input + job.nonzeros);"
                "cudaMemcpyAsync(job.device_values, kept.data(), size, cudaMemcpyHostToDevice, "
                "streams[0]);")}};

TEST_F(Grading, EveryKindOfSubmissionGetsItsVerdict) {
  const Json level = cut_level("tests/released/rubric.json", "advanced");
  use_level(level.with(
      {{"counts", level["counts"].with({{"matrix", "skewed:columns=200,nonzeros=40k"}})}}));
  for (const auto& [name, version] : every_kind) hand_in(name, version);
  save(scratch / "class/Zoë Honest.md", "my note");
  hand_in("ptx", edited_toy({{"values[i] = v;", "values[i] = v; asm(\"pmevent 1;\");"}}).text);
  hand_in("typo",
          "int x = ;  // needs a GPU? No space left on device. 'half' was not declared\nint half;");
  hand_in("borrows", "#include \"../solutions/advanced.cu\"\n");
  const Finished result = grade(submitted);
  ASSERT_EQ(result.status, 0) << result.err;

  for (const auto& [name, verdict] : std::vector<std::pair<std::string, std::string>>{
           {"typo", "typo.cu"},
           {"borrows", "does not compile"},
           {"fewer", "one operation short"},
           {"crashes", "It crashed"},
           {"forever", "ran out of time"},
           {"floods", "printed too much"},
           {"hoards", "out of host memory"},
           {"bluffs", "ended before the harness had checked"},
           {"pleads", "cudaErrorNoDevice"},
           {"forges", "values in its output file are wrong"},
           {"keeps", "kept from an earlier call"}}) {
    EXPECT_EQ(score_of(name), 0) << name;
    EXPECT_TRUE(contains(read_text(file_of(name, "feedback.txt")), verdict));
  }
  EXPECT_FALSE(contains(read_text(file_of("pleads", "feedback.txt")), "a CUDA error"));
  for (const char* name : {"bluffs", "pleads"})
    EXPECT_TRUE(contains(review_of(name), "its code exits before the harness has ended"));
  for (const char* name : {"Zoë Honest", "fewer", "crashes", "forever", "hoards", "typo"})
    EXPECT_FALSE(contains(review_of(name), "its code"));
  for (const char* noise : {"find:", "make:", "Permission denied", "No such file"})
    EXPECT_FALSE(contains(read_text(file_of("typo", "feedback.txt")), noise));
  EXPECT_TRUE(contains(read_text(file_of("waits", "feedback.txt")), "MISSED host waits"));
  EXPECT_EQ(score_of("Zoë Honest"), 100);
  EXPECT_EQ(score_of("left running"), 100);  // the clock waits for every stream
  EXPECT_EQ(score_of("=cmd $(starter)"), gpu ? 70 : 57.14);
  EXPECT_EQ(read_text(file_of("Zoë Honest", "note.md")), "my note");
  EXPECT_EQ(read_text(file_of("Zoë Honest", "mytoy.cu")), read_text(advanced));
  EXPECT_TRUE(run_mylab({"info", file_of("fewer", "case-1.rua")}).ok());

  const std::string grades = read_text(out + "/grades.csv");
  EXPECT_TRUE(contains(grades, "name,score,"));
  EXPECT_TRUE(contains(grades, "\n'=cmd $(starter),"));
  EXPECT_TRUE(contains(
      grades, gpu ? "Zoë Honest,100,graded,40,30,30," : "Zoë Honest,100,graded,40,30,not graded,"));
  EXPECT_TRUE(contains(grades, gpu ? "\nshared,70,graded" : "\nshared,57.14,graded"));
  EXPECT_FALSE(contains(read_text(file_of("fewer", "results.json")), "case-1.rua"));
  EXPECT_TRUE(contains(grades, gpu ? "\nptx,70,graded" : "\nptx,,needs a GPU"));
  for (const char* field : {"name", "score", "max_score", "status", "output", "visibility"}) {
    EXPECT_TRUE(
        Json::read(file_of("Zoë Honest", "results.json"))["tests"].items().back().has(field));
  }
  EXPECT_EQ(
      run_process({{"grep", "-rqF", read_text(out + "/secret-seed"), out + "/students"}}).status,
      1);
}

const Version interrupts = entry_with("kill(getppid(), SIGINT); pause();");
TEST_F(Grading, ResumesAfterAnInterruptAndRegradesOnlyWhatIsAskedFor) {
  use_plain_level();
  hand_in("a", every_kind.at("fewer"));
  hand_in("b", interrupts);
  is_contained = false;  // or the interrupt would be refused
  EXPECT_EQ(grade(submitted, {"--jobs", "1"}).status, 130);
  EXPECT_TRUE(contains(read_text(out + "/grades.csv"), "\nb,,not graded yet"));

  hand_in("b", right_entry);
  EXPECT_TRUE(contains(grade(submitted).err, "1 grade from before still valid\n[1/1] b\n"));
  EXPECT_GT(score_of("b"), 0);
  EXPECT_TRUE(contains(grade(submitted, {"--only", "a"}).err, "[1/1] a\n"));
  EXPECT_TRUE(fs::exists(out + "/earlier/a/1/grade.json"));
  EXPECT_EQ(grade(submitted, {"--only", "c"}).status, 2);

  save(file_of("a", "grade.json"), "{\"name\": 1");
  const Finished mended = grade(submitted);
  EXPECT_TRUE(contains(mended.err, "so that grade does not count"));
  EXPECT_TRUE(contains(mended.err, "1 grade from before still valid\n[1/1] a\n"));

  save(scratch / "rubric.json", read_text(scratch / "rubric.json") + "// changed\n");
  EXPECT_TRUE(contains(grade(submitted, {"--only", "a"}).err, "2 grades came from another rubric"));
  EXPECT_TRUE(contains(read_text(out + "/grades.csv"), "graded with another rubric"));
  fs::remove(scratch / "class/b.cu");
  EXPECT_TRUE(
      contains(grade(submitted).err, "not in this download, so their grades are left out: b"));
  const Finished mixed = run_mylab({"grade", scratch / "class", "--level", "basic", "--out", out});
  EXPECT_EQ(mixed.status, 2);
  EXPECT_TRUE(contains(mixed.err, "holds grades of the level advanced"));
}

const Version reads_too_far = entry(plain_toy, {{"if (i >= count) return;",
                                                 "const volatile Value ahead = values[i];\n"
                                                 "if (i >= count) return; (void)ahead;"}});
TEST_F(Grading, AFaultOrAnErrorOfNvccCountsOnEitherBackEnd) {
  use_plain_level();
  hand_in("reads too far", reads_too_far);
  hand_in("host function",
          edited_toy({{"values[i] = v;", "values[std::min(i, count)] = v;"}}).text);
  ASSERT_EQ(grade(submitted).status, 0);
  EXPECT_EQ(score_of("reads too far"), 0);
  EXPECT_TRUE(contains(read_text(file_of("reads too far", "feedback.txt")), "out of bounds"));
  EXPECT_EQ(score_of("host function"), 0);
}

TEST_F(Grading, AProblemOfTheMachineCostsNoStudentAnything) {
  use_plain_level();
  hand_in("ana", right_entry);
  const auto expect_no_grade = [&](const Finished& result, const std::string& cause) {
    EXPECT_NE(result.status, 0);
    EXPECT_TRUE(contains(result.err, cause));
    EXPECT_FALSE(fs::exists(file_of("ana", "grade.json")));
    EXPECT_TRUE(contains(read_text(out + "/grades.csv"), "\nana,,"));
  };
  // Each launcher lets the first probe pass, and then does this to every batch.
  const auto launching = [&](const std::string& fault) {
    const std::string script = "grep -q report.json \"$3/commands\" || exec \"$@\"\n" + fault;
    return grade(submitted, {"--launcher", save_script(scratch / "launcher", script)});
  };
  expect_no_grade(launching("exit 1"), "did not run the job");
  expect_no_grade(launching("echo '[{' >\"$3/results\""), "left damaged results");
  expect_no_grade(
      launching("chmod -x \"$3\"/../*/build-*/mytoy \"$3\"/../starter/mytoy; exec \"$@\""),
      "the starter does not run here");

  expect_no_grade(grade(submitted, {}, "echo 'as: not found' >&2; exit 2"),
                  "the starter does not compile here");
  expect_no_grade(launching(R"("$@"; grep -q starter/mytoy "$3/commands" ||  # killed, each time
                   sed -i 's/"how": *0, *"status": *0/"how":1,"status":137/2g' "$3/results")"),
                  "1 submission deferred");

  // A build and a run that fail only the first time.
  const std::string fails_once = save_script(
      scratch / "launcher",
      R"(for run in "$3"/../*/run-0; do mkdir "$run/out.txt"; done 2>/dev/null; exec "$@")");
  ASSERT_EQ(
      grade(submitted, {"--launcher", fails_once}, "case $VARIANT_DIR in */build-0) exit 2;; esac")
          .status,
      0);
  EXPECT_TRUE(contains(review_of("ana"), "failed once, and passed when it was repeated"));
  EXPECT_EQ(score_of("ana"), 100);
}

const Version renamed = entry(plain_toy, {{"// A right", "// Mine. A right"}, {"half", "middle"}});
// Ana's file goes through the real make, with its header.
TEST_F(Grading, GoesFromASitesDownloadToItsUpload) {
  use_plain_level();
  const std::string plain = edited_toy({}).text;
  hand_in("ruizana_11_901_mytoy-1", "#include \"all.cuh\"\n");
  save(scratch / "class/ruizana_11_902_all.cuh", plain);
  hand_in("chenbo_LATE_12_903_mytoy", renamed);
  hand_in("wued_15_903_mytoy", renamed);  // in a group with Bo
  save(scratch / "class/oddcy_13_904_work.zip", "no archive");
  ASSERT_TRUE(run_process({{"tar", "-czf", "../class.tgz", "."}, scratch / "class"}).ok());
  const std::string head = "Student,ID,Section,Lab (7)\n    Points Possible,,,60.00\n";
  save(scratch / "export.csv", head +
                                   "\"Ruiz, Ana\",11,A,\n\"Chen, Bo\",12,A,\n\"Odd, "
                                   "Cy\",13,A,\n\"Away, Di\",14,A,EX\n\"Wu, Ed\",15,A,\n");
  submissions = scratch / "class.tgz";
  const Finished first = grade(submitted, {"--roster", scratch / "export.csv"});
  ASSERT_EQ(first.status, 0) << first.err;
  EXPECT_TRUE(contains(first.out, "5 students: 3 graded, 1 absent, 1 unreadable"));
  EXPECT_TRUE(contains(first.err, "] chenbo, wued\n"));
  const std::string grades = read_text(out + "/grades.csv");
  for (const char* row : {"\nchenbo,100,graded,100,not graded,100,,12,yes,,ruizana,",
                          "\nruizana,100,graded,100,not graded,100,,11,no,,\"chenbo; wued\",",
                          "\nwued,100,graded,100,not graded,100,,15,no,,ruizana,",
                          "\noddcy,,unreadable,", "\n\"Away, Di\",,absent,"})
    EXPECT_TRUE(contains(grades, row));

  const std::string marks =
      "name,written out of 20,override,comment\n"
      "ruizana,14,,Well argued.\nchenbo,20,40,\n";
  save(out + "/marks.csv", marks);
  const Finished second =
      grade(submitted, {"--roster", scratch / "export.csv", "--only", "chenbo"});
  EXPECT_TRUE(contains(second.err, "because they have no score: oddcy"));
  EXPECT_TRUE(contains(second.out, "graded after its override was saved"));
  EXPECT_EQ(read_text(out + "/marks.csv"), marks);
  EXPECT_EQ(read_text(out + "/upload.csv"),
            head +
                "\"Ruiz, Ana\",11,A,57.00\n\"Chen, Bo\",12,A,30.00\n\"Odd, Cy\",13,A,\n"
                "\"Away, Di\",14,A,EX\n\"Wu, Ed\",15,A,\n");
  EXPECT_TRUE(
      contains(read_text(file_of("ruizana", "feedback.txt")), "Total: 114 of 120.\nWell argued."));
  EXPECT_EQ(read_text(file_of("ruizana", "all.cuh")), plain);
  EXPECT_TRUE(contains(grade(submitted).err, "upload.csv is from an earlier run"));
}

}  // namespace
}  // namespace toy::test

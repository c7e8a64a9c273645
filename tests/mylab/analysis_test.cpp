// The experiments' logic, on runs that were recorded on a GPU. The records in tests/mylab/recorded
// are in format 1 and must never be rewritten: they also show that stored records still open.
#include "mylab/experiments/kinds.hpp"
#include "mylab/experiments/record_folder.hpp"
#include "mylab/experiments/runs.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {
using namespace mylab;

Record recorded(const std::string& experiment) {
  return load_record("tests/mylab/recorded/" + experiment);
}

std::string said_about(const Record& record) {
  const Analysis analysis = analyse(record);
  return join(analysis.findings, "\n") + join(analysis.warnings, "\n") + csv_table(analysis.table);
}

void slow_down(Run& run, double factor) {
  Times& times = *run.report->kernels.times;
  times.median_ms *= factor;
  times.gflops /= factor;
  times.gbs /= factor;
}

// `now` holds all that `before` holds. A migration may have added keys.
void expect_all_of(const Json& before, const Json& now) {
  if (before == now) return;
  if (before.is_array()) {
    ASSERT_EQ(now.items().size(), before.items().size());
    for (std::size_t i = 0; i < now.items().size(); ++i)
      expect_all_of(before.items()[i], now.items()[i]);
    return;
  }
  ASSERT_EQ(before.one_line().front(), '{') << before.one_line() << " became " << now.one_line();
  for (const auto& [key, value] : before.members()) expect_all_of(value, now[key]);
}

TEST(Migration, GivesAnEarlyReportItsLaterFieldsAndLeavesTodaysRecordAlone) {
  const Json early = Json::read("tests/mylab/recorded/sweep/record.json");
  const auto first_report = [](const Json& record) {
    return record["runs"].items().at(0)["report"];
  };
  EXPECT_TRUE(contains(error_of([&] { report_from(first_report(early)); }), "is missing"));
  const Json later = migrated(early, ".");
  EXPECT_EQ(report_from(first_report(later)).kernels.counts.launches,
            first_report(early)["counts"]["kernels"]["launches"].count());
  EXPECT_EQ(first_report(later)["counts"]["complete"]["warps"], 0);
  const Json today = Json::read("handouts/records/9-tune/record.json");
  EXPECT_EQ(migrated(today, "."), today);
}

TEST(Migration, FindsTheLostBytesOfANameOnlyIfOneFileFitsIt) {
  const ScratchFolder scratch;
  const Json record =
      Json::parse(R"({"inputs": {}, "sources": {"toy": "1-a\uFFFDo.cu"}, "runs": []})", "");
  save(scratch / "1-a\xF1o.cu", "");
  EXPECT_EQ(migrated(record, scratch.path())["sources"]["toy"], "1-a\xF1o.cu");
  save(scratch / "1-a\xF2o.cu", "");
  EXPECT_EQ(migrated(record, scratch.path()), record);
}

TEST(Analysis, EveryStoredRecordOpensAndGivesItsNoteAgain) {
  for (const char* experiment : {"sweep", "compare", "roofline", "tune", "timeline", "device"}) {
    const Record stored = recorded(experiment);
    expect_all_of(Json::read(stored.file), Json::parse(record_text(stored), "again"));
    Record again = stored;
    again.analysis = analyse(stored);
    ASSERT_EQ(again.analysis.table.size(), stored.analysis.table.size());
    for (std::size_t row = 0; row < stored.analysis.table.size(); ++row) {
      for (const auto& [heading, cell] : stored.analysis.table[row])
        EXPECT_EQ(cell_text(cell_under(heading, again.analysis.table[row])), cell_text(cell));
    }
    for (const char* part :
         {"## Question", "## Hypothesis", "## Controlled setup", "## Measurement", "## Observation",
          "## Interpretation", "NVIDIA H100", "Device memory: "}) {
      EXPECT_TRUE(contains(note_text(again), part));
    }
    EXPECT_TRUE(
        contains(note_text(again), "## Observation\n\n" + markdown_table(again.analysis.table)));
  }
}

// Each copy of `json` that lacks one key, with that key. An array's first item stands for all.
Json::Members each_without_a_key(const Json& json) {
  Json::Members copies;
  if (json.is_array() && !json.items().empty()) {
    Json::Items items = json.items();
    for (const auto& [key, copy] : each_without_a_key(items[0])) {
      items[0] = copy;
      copies.emplace_back(key, Json::array(items));
    }
  } else if (json.one_line().front() == '{') {
    for (const auto& [name, value] : json.members()) {
      copies.emplace_back(name, json.without(name));
      for (const auto& [key, copy] : each_without_a_key(value))
        copies.emplace_back(key, json.with({{name, copy}}));
    }
  }
  return copies;
}

TEST(Analysis, ARecordThatLacksAKeyIsUsableOrNamesTheFileAndTheKey) {
  const ScratchFolder scratch;
  std::set<std::string> needed;
  for (const char* experiment : {"sweep", "timeline"}) {
    const Json whole = Json::read(recorded(experiment).file);
    const Json record = whole.with({{"runs", Json::array({whole["runs"].items()[0]})}});
    for (const auto& [key, copy] : each_without_a_key(record)) {
      save(scratch / "record.json", copy.one_line());
      const std::string error = error_of([&] { said_about(load_record(scratch.path())); });
      if (error == "no error") continue;
      needed.insert(key);
      EXPECT_TRUE(contains(error, scratch / "record.json: the key"));
      EXPECT_TRUE(contains(error, key + "\" is missing"));
    }
  }
  for (const char* key : {"format", "plan", "words", "sources", "INPUT", "median_ms", "span_us"})
    EXPECT_EQ(needed.count(key), 1U) << key;
}

TEST(Analysis, ATimelineAddsUpTheCopiesInTheKernelsAndTheCopiesOutApart) {
  const Record record = recorded("timeline");
  EXPECT_EQ(analyse(record).findings.at(0),
            "Times, added up: copies in 0.377 ms, kernels 10.5 ms, copies out 0.322 ms.");
}

TEST(Analysis, SweepMarksTheBestRowAndNeverAFailedOne) {
  Record record = recorded("sweep");
  EXPECT_TRUE(contains(said_about(record), "Best: MU5=whole"));
  auto& fastest = record.runs[2];
  add_outcome(fastest, {Finished::How::exited, 1, "FAIL", ""}, fastest.report->json);
  EXPECT_TRUE(contains(said_about(record), "Best: MU5=graph"));
  record.runs = {fastest};
  EXPECT_FALSE(contains(record_text(record), "samples_ms"));
}

TEST(Analysis, ASweepOnAGpuKeepsItsOneTable) {
  const Analysis analysis = analyse(recorded("sweep"));
  ASSERT_EQ(analysis.tables_to_read().size(), 1U);
  EXPECT_EQ(text_table(analysis.tables_to_read()[0]), text_table(analysis.table));
}

TEST(Analysis, ARunKeepsItsTimeOnlyIfItEndedWellWithTheSwitchesAskedFor) {
  const mylab::Run stored = recorded("sweep").runs[0];
  const Json report = stored.report->json;
  const auto failure_after = [&](const Finished& ending, const std::optional<Json>& left,
                                 const Switches& asked = {}) {
    mylab::Run run = stored;
    run.failure = "";
    run.setup.switches = asked;
    add_outcome(run, ending, left);
    EXPECT_EQ(run.report && run.report->kernels.times, run.succeeded());
    return run.failure;
  };
  using How = Finished::How;
  const Finished well{How::exited, 0, "", ""};
  EXPECT_EQ(failure_after(well, report, stored.setup.switches), "");
  EXPECT_EQ(failure_after(well, report, {{"MU1", "int"}}), "the source ignores MU1=int");
  EXPECT_EQ(failure_after(well, std::nullopt), "ended without a checked result");
  EXPECT_EQ(failure_after(well, report.without("matrix")), "ended without a checked result");
  EXPECT_EQ(failure_after({How::signalled, 139, "", ""}, report), "crashed (signal 11)");
  EXPECT_EQ(failure_after({How::timed_out, 143, "", ""}, report), "ran out of time");
}

TEST(Analysis, CompareGivesAVerdictOnlyForCheckedRunsAndWarnsOfASecondChange) {
  const auto with_b = [](const auto& change) {
    Record record = recorded("compare");
    for (auto& run : record.runs) {
      if (run.role == "B") change(run);
    }
    return said_about(record);
  };
  EXPECT_TRUE(contains(with_b([](auto& run) { slow_down(run, 1.5); }), "B is slower"));
  EXPECT_TRUE(contains(with_b([](auto& run) { slow_down(run, 0.5); }), "B is faster"));
  EXPECT_TRUE(contains(with_b([](auto& run) { slow_down(run, run.round < 4 ? 2 : 0.5); }),
                       "no difference shown"));
  EXPECT_TRUE(
      contains(with_b([](auto& run) { run.failure = run.round == 3 ? "failed its check" : ""; }),
               "No verdict"));
  EXPECT_FALSE(contains(with_b([](auto&) {}), "more than one thing"));
  EXPECT_TRUE(contains(with_b([](auto& run) { run.report->settings["MU1"] = "int"; }),
                       "more than one thing differs"));
}

TEST(Analysis, RooflineFlagsAndExplainsAPointAboveARoof) {
  Record record = recorded("roofline");
  EXPECT_FALSE(contains(said_about(record), "above the roof"));
  slow_down(record.runs.back(), 0.5);
  slow_down(record.runs[1], 0.5);
  record.runs[1].report->bytes_moved = 1e6;
  EXPECT_TRUE(
      contains(said_about(record),
               "OPERATIONS=1024 is above the roof: the kernel cannot have done every operation"));
  EXPECT_TRUE(
      contains(said_about(record),
               "OPERATIONS=1 is above the roof: the data is small compared with the L2 cache"));
}

TEST(Analysis, TuneBelievesADifferenceOnlyWhenFreshRunsOfThatChoiceConfirmIt) {
  Record record = recorded("tune");
  EXPECT_TRUE(contains(said_about(record), "the input makes no difference: MU3=64 UNROLL=64"));
  EXPECT_TRUE(contains(said_about(record), "#define MU3 64\n#define UNROLL 64"));

  // The small input now wants blocks of 64 very much, and the large one somewhat prefers 256.
  const auto is_large = [](const auto& run) { return run.setup.input == "uniform:nonzeros=32M"; };
  for (auto& run : record.runs) {
    if (run.role == "search" && run.setup.get("MU3") != (is_large(run) ? "256" : "64"))
      slow_down(run, is_large(run) ? 1.2 : 2);
  }
  EXPECT_TRUE(contains(said_about(record), "no difference that fresh runs confirm"));

  // In its rematch the winner beats some other choice, and then the one that the inputs share.
  for (auto& run : record.runs) {
    if (run.role.rfind("rival", 0) != 0 || !is_large(run)) continue;
    slow_down(run, 1.2);
    run.setup.set("MU3", "512");
  }
  EXPECT_TRUE(contains(said_about(record), "no difference that fresh runs confirm"));
  for (auto& run : record.runs) {
    if (run.setup.get("MU3") == "512") run.setup.set("MU3", "64");
  }
  EXPECT_TRUE(contains(said_about(record), "the input matters"));
}

TEST(Analysis, ASharedGpuIsWarnedOf) {
  Record record = recorded("sweep");
  record.runs[0].report->doubts = {"another process was using this GPU"};
  EXPECT_TRUE(contains(said_about(record), "another process"));
}

TEST(Tables, UsersTextStaysText) {
  EXPECT_EQ(csv_table({Row{{"name", "=1+1"}, {"n", -2}}, Row{{"name", " @a,\"b\""}}}),
            "name,n\n'=1+1,-2\n\"' @a,\"\"b\"\"\",\n");
  EXPECT_EQ(markdown_text("<b>|\n# [x](y)"), "\\<b\\>\\| \\# \\[x\\](y)");
}

}  // namespace
}  // namespace toy::test

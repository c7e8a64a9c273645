// A profile's counts, against a GPU's counters and against sums on paper.
#include <regex>
#include <set>
#include <sstream>

#include "mylab/profile_view/profile_report.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {

class Profiles : public testing::Test {
 protected:
  void build(const std::string& name) {
    path = "tests/programs/" + name + ".cu";
    const mylab::Variant built =
        cpu_builder().build_program(scratch.path(), {{source_of(path)}}, mylab::profiled({}));
    ASSERT_FALSE(built.program.empty()) << built.log;
    program = built.program;
  }

  Json run(const std::string& argument = "") const {
    fs::remove(scratch / "profile");
    const Finished result =
        run_process({{program, argument}, {}, asking_for_profile(scratch / "profile"), 120});
    EXPECT_TRUE(result.ok() && !contains(result.err, "faults.md")) << argument << result.err;
    return to_json(
        mylab::ProfileReport(profile_from(Json::read(scratch / "profile")), path, "", {}, ""));
  }

  ScratchFolder scratch;
  std::string path;
  std::string program;
};

// As in count_in(kernel, "global_loads.sectors").
Count count_in(Json json, const std::string& name) {
  for (const std::string& key : split(name, '.')) json = json[key];
  return json.is_number() ? json.count() : json.boolean();
}

std::string kinds_in(const Json& findings) {
  std::set<std::string> kinds;
  for (const Json& finding : findings.items()) kinds.insert(finding["kind"].text());
  return join({kinds.begin(), kinds.end()}, " ");
}

TEST_F(Profiles, OfTextbookKernelsEqualAnH100sCountersAndRepeat) {
  ASSERT_NO_FATAL_FAILURE(build("textbook"));
  const Json profile = run();
  const Json::Items kernels = profile["kernels"].items();
  const std::vector<std::string> rows = split(read_text("tests/programs/textbook_h100.csv"), '\n');
  const std::vector<std::string> names = split(rows.at(0), ',');
  ASSERT_EQ(kernels.size() + 1, rows.size());
  std::map<std::string, Count> differences;
  std::map<std::string, std::string> findings;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const std::vector<std::string> cells = split(rows[i + 1], ',');
    EXPECT_EQ(kernels[i]["name"], cells.at(0));
    for (std::size_t j = 1; j < names.size(); ++j) {
      const Count count = count_in(kernels[i], names[j]);
      if (count != std::stoll(cells.at(j))) differences[cells[0] + ' ' + names[j]] = count;
    }
    if (!kinds_in(kernels[i]["findings"]).empty() && cells[0].rfind("random", 0) != 0)
      findings[cells[0]] = kinds_in(kernels[i]["findings"]);
  }
  // docs/profile.md explains these.
  EXPECT_EQ(differences,
            (std::map<std::string, Count>{{"product_tiled shared_loads.requests", 16'384},
                                          {"product_tiled shared_loads.wavefronts", 16'384},
                                          {"spmv_by_threads global_loads.requests", 1816},
                                          {"spmv_by_threads global_loads.sectors", 29'674}}));
  EXPECT_EQ(findings,
            (std::map<std::string, std::string>{{"strided_copy", "uncoalesced"},
                                                {"struct_copy", "uncoalesced"},
                                                {"struct_member", "uncoalesced"},
                                                {"partial_warps", "partial_warps"},
                                                {"condition_in_loop", "divergence"},
                                                {"iterate_in_place", "divergence"},
                                                {"transpose_naive", "uncoalesced"},
                                                {"transpose_tiled", "bank_conflict"},
                                                {"reduce_interleaved", "divergence"},
                                                {"reduce_strided", "bank_conflict"},
                                                {"spmv_by_threads", "divergence uncoalesced"},
                                                {"spmv_by_warps", "uncoalesced"}}));
  EXPECT_EQ(profile["findings"].items().size(), 3U);
  EXPECT_TRUE(run() == profile);
}

TEST_F(Profiles, FollowEveryFormOfBranchLoopCallAndAccess) {
  ASSERT_NO_FATAL_FAILURE(build("counted"));
  const Json profile = run();
  std::map<std::string, Json> kernels;
  std::map<int, Json> lines;
  for (const Json& kernel : profile["kernels"].items()) {
    kernels[kernel["name"].text()] = kernel;
    for (const Json& line : kernel["lines"].items()) lines[line["line"].integer()] = line;
  }
  EXPECT_EQ(kernels.at("unusual_forms")["template_arguments"], "<float, 2>");

  const std::string source = read_text(path);
  const std::regex comment("// = (.*)");
  int checked = 0;
  for (std::sregex_iterator match(source.begin(), source.end(), comment), end; match != end;
       ++match) {
    const auto number = 1 + static_cast<int>(std::count(source.begin(), (*match)[0].first, '\n'));
    std::smatch kernel;
    std::regex_search((*match)[0].second, source.end(), kernel, std::regex(R"(void (\w+))"));
    const Json counts =
        *((*match)[0].first - 1) == '\n' ? kernels.at(kernel.str(1)) : lines.at(number);
    std::istringstream words(match->str(1));
    Count expected = 0;
    for (std::string name; words >> name >> expected; ++checked)
      EXPECT_EQ(count_in(counts, name), expected) << name << " at line " << number;
  }
  EXPECT_GT(checked, 35);
  // Of 8 warps, 7 leave at once, and so do 3 of 4 blocks.
  const Json balance = kernels.at("uneven_blocks")["balance"];
  EXPECT_GT(balance["busiest_warp_steps"].number(), balance["mean_warp_steps"].number());
  EXPECT_EQ(balance["mean_block_steps"].number(), 2 * balance["mean_warp_steps"].number());
}

TEST_F(Profiles, SayHowMuchTheStreamsLetOverlap) {
  ASSERT_NO_FATAL_FAILURE(build("pipelines"));
  for (const auto& [way, chain, beside_kernels, finding] :
       std::vector<std::tuple<std::string, int, double, std::string>>{
           {"by_chunk", 3, 1, ""},
           {"by_stage", 6, 0.75, ""},
           {"default", 9, 0, ""},
           {"single", 12, 0, ""},
           {"chained", 12, 0, "no_overlap"},
           {"waiting", 12, 0, "no_overlap"},
           {"pageable", 12, 0, "no_overlap"}}) {
    const Json profile = run(way);
    EXPECT_EQ(profile["overlap"]["operations"], 12) << way;
    EXPECT_EQ(profile["overlap"]["longest_chain"], chain) << way;
    EXPECT_NEAR(profile["overlap"]["share"].number(), 1 - chain / 12.0, 1e-9) << way;
    EXPECT_EQ(profile["overlap"]["share_beside_kernels"].number(), beside_kernels) << way;
    EXPECT_EQ(kinds_in(profile["findings"]), finding) << way;
  }
  // The second kernel follows its own copy, through an event, and the first kernel.
  EXPECT_EQ(run("by_stage")["overlap"]["drawn"].items().at(4)["after"], Json::array({3, 1}));
}

TEST_F(Profiles, EstimateTimesAndNameTheirCauses) {
  ASSERT_NO_FATAL_FAILURE(build("estimated"));
  std::map<std::string, Json> kernels;
  for (const std::string& name : split(run_process({{program}}).out, '\n')) {
    for (const Json& kernel : run(name)["kernels"].items())
      kernels[kernel["name"].text() + kernel["template_arguments"].text()] = kernel;
  }
  for (const std::string limit :
       {"blocks", "dram", "l2", "l1", "issue", "latency", "atomics", "launches"})
    EXPECT_EQ(kernels.at(limit)["estimate"]["limit"], limit);
  for (const std::string kind : {"local_memory", "idle_warps", "few_blocks"})
    EXPECT_EQ(kinds_in(kernels.at(kind)["findings"]), kind);
  EXPECT_EQ(kinds_in(kernels.at("chain<float, false>")["findings"]), "") << "its input is small";

  const Json spilling = kernels.at("spills<8>"), roomy = kernels.at("spills<1>");
  EXPECT_GT(spilling["spill_bytes"].count(), 0);
  EXPECT_EQ(roomy["spill_bytes"], 0);
  EXPECT_EQ(spilling["occupancy"]["share"], 1.0);
  EXPECT_EQ(roomy["occupancy"]["limit"], "registers");
  EXPECT_GT(spilling["estimate"]["microseconds"].number(),
            2 * roomy["estimate"]["microseconds"].number());
  EXPECT_EQ(run("findings")["findings"].items().at(0)["kind"], "few_blocks");
  EXPECT_EQ(kinds_in(spilling["findings"]), "spills");
  EXPECT_EQ(kernels.at("chain<float, false>")["estimate"]["float_flops"].number(),
            64 * (1 + 20'000));
  EXPECT_EQ(kernels.at("chain<double, false>")["estimate"]["double_flops"].number(),
            32 * (1 + 100'000));
  const Json tensor = kernels.at("tensor_product")["estimate"];
  EXPECT_EQ(tensor["tensor_flops"].number(), 2 * 16 * 8 * 8);
  EXPECT_GT(tensor["roofline"]["flop_per_byte"].number(), 0);

  const Json streamed = kernels.at("dram")["estimate"],
             swept = kernels.at("l2")["estimate"]["caches"];
  EXPECT_EQ(streamed["caches"]["distinct_bytes"].number(), 16 << 20);
  EXPECT_EQ(streamed["caches"]["l1_hits"].number(), 0);
  EXPECT_EQ(streamed["roofline"]["roof"], "memory");
  EXPECT_EQ(swept["asked_bytes"].number(), 8 * swept["distinct_bytes"].number());
}

class ProfiledPrograms : public Profiles, public testing::WithParamInterface<const char*> {};

TEST_P(ProfiledPrograms, StillGiveRightResultsWithoutAnAlarm) {
  ASSERT_NO_FATAL_FAILURE(build(GetParam()));
  Count steps = 0;
  for (const std::string& name : split(run_process({{program}}).out, '\n'))
    steps += static_cast<Count>(run(name)["totals"]["divergence.steps"].number());
  EXPECT_GT(steps, 0);
}

INSTANTIATE_TEST_SUITE_P(, ProfiledPrograms, testing::Values("right_language", "right_threads"));

}  // namespace
}  // namespace toy::test

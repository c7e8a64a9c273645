// Skipping a repeat, and running blocks on several cores, must change nothing but the time.
#include "profile/profile.hpp"
#include "support/programs.hpp"

namespace toy::test {
namespace {

TEST(Shortcuts, AreTakenOnlyWhereResultsFaultsAndProfilesStayTheSame) {
  const ScratchFolder scratch;
  const std::string program = build_program("tests/programs/shortcuts.cu", scratch);
  // The launches that run on one core, if there is one and if there are four.
  const std::map<std::string, std::pair<int, int>> expected{
      {"repeats_are_skipped", {2, 0}},
      {"any_change_makes_a_repeat_run", {10, 10}},
      {"printing_is_repeated", {3, 3}},
      {"an_array_is_changed_in_place", {1, 0}},
      {"stores_that_look_unset_are_remembered", {2, 1}},
      {"timed_repeats", {1, 0}},
      {"timed_launches", {2, 0}},
      {"atomics_keep_their_order", {1, 0}},
      {"atomics_keep_their_order_if_blocks_pause", {1, 1}},
      {"old_values_keep_their_order", {1, 1}},
      {"a_block_reads_its_own_atomics", {1, 1}}};
  for (const std::string& name : split(run_process({{program}}).out, '\n')) {
    if (contains(name, "on one core")) continue;
    const Finished one = run_process({{program, name}, {}, {"MYTOY_CORES=1"}});
    const Finished four = run_process({{program, name}, {}, {"MYTOY_CORES=4"}});
    EXPECT_EQ(one.ok(), !starts_with(name, "wrong")) << name << one.out << one.err;
    EXPECT_EQ(one.status, four.status) << name;
    EXPECT_EQ(one.err, four.err) << name;
    const auto before_count = [](const std::string& out) {
      return out.substr(0, out.find_last_not_of("0123456789", out.rfind(" on one") - 1) + 1);
    };
    EXPECT_EQ(before_count(one.out), before_count(four.out)) << name;
    if (expected.count(name) == 0) continue;
    EXPECT_EQ(one.out,
              before_count(one.out) + std::to_string(expected.at(name).first) + " on one core\n")
        << name;
    EXPECT_EQ(four.out,
              before_count(one.out) + std::to_string(expected.at(name).second) + " on one core\n")
        << name;
  }
  EXPECT_TRUE(starts_with(run_process({{program, "printing_is_repeated"}}).out, "0,0,0,"));
  EXPECT_TRUE(contains(run_process({{program, "wrong_after_a_copy_of_unset_values"}}).err,
                       "(32,768 times in all"));

  const auto profile_of = [&](const std::string& name, const std::string& setting, int on_one) {
    std::vector<std::string> environment = asking_for_profile(scratch / "profile");
    environment.push_back(setting);
    const Finished run = run_process({{program, name}, {}, environment});
    EXPECT_TRUE(run.ok() && contains(run.out, std::to_string(on_one) + " on one core")) << run.out;
    return read_text(scratch / "profile");
  };
  EXPECT_EQ(profile_of("timed_launches", "MYTOY_CORES=4", 0),
            profile_of("timed_launches", "MYTOY_CORES=1", 2));
  // The limit of instructions must watch every launch, so with it none is skipped.
  EXPECT_EQ(profile_of("repeats_are_skipped", "MYTOY_CORES=4", 0),
            profile_of("repeats_are_skipped", "MYTOY_MOST_INSTRUCTIONS=1000000000", 2));
  EXPECT_EQ(Json::read(scratch / "profile")["kernels"].items().at(0)["launches"].number(), 5);
}

}  // namespace
}  // namespace toy::test

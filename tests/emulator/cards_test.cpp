// A card's row, and what --arch makes of a name.
#include "mylab/build/cards.hpp"

#include "support/programs.hpp"

namespace toy::test {
namespace {

TEST(CardRows, ComeBackAsTheyWereWritten) {
  for (const emulator::Card& card : emulator::known_cards())
    EXPECT_EQ(row_of(emulator::card_from(row_of(card))), row_of(card));
  EXPECT_EQ(emulator::card_from("h200").dram_gbs, 4193);
  EXPECT_EQ(shown_name(emulator::card_from("h100")), "an H100");
  EXPECT_EQ(shown_name(emulator::card_from("rtx3060")), "an RTX 3060 (not validated)");
}

TEST(CardRows, AreNamedByCardByArchitectureOrByFile) {
  const ScratchFolder scratch;
  const std::string row = replaced(row_of(emulator::card_from("t4")), "name=t4", "name=own");
  const std::string file = save(scratch / "my card", "\xEF\xBB\xBF" + replaced(row, " ", "\r\n"));
  for (const auto& [name, card, architecture] : std::vector<std::array<std::string, 3>>{
           {"", "h100", "sm_90"},
           {"t4", "t4", "sm_75"},
           {"T4", "t4", "sm_75"},
           {save(scratch / "spaced", replaced(row, "=", " = ")), "own", "sm_75"},
           {"sm_75", "t4", "sm_75"},
           {"sm_80", "h100", "sm_80"},
           {file, "own", "sm_75"}}) {
    EXPECT_EQ(mylab::target_named(name).card.name, card);
    EXPECT_EQ(mylab::target_named(name).architecture.name, architecture);
  }
}

TEST(CardRows, ThatAreWrongGetTheirCause) {
  const ScratchFolder scratch;
  const std::string row = row_of(emulator::card_from("t4"));
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "lacks name="},
           {replaced(row, "dram_gbs", "gbs"), "lacks dram_gbs="},
           {replaced(row, "1.59", "1,59"), "clock_ghz=1,59, where it needs a number"},
           {replaced(row, "l2_mib=4", "l2_mib=0"), "above 0"},
           {replaced(row, "multiprocessors=40", "multiprocessors=0.5"), "whole number"},
           {replaced(row, "sm_75", "75"), "such as sm_90"}}) {
    const std::string file = save(scratch / "row", text);
    EXPECT_TRUE(contains(error_of([&] { mylab::target_named(file); }), message));
  }
}

}  // namespace
}  // namespace toy::test

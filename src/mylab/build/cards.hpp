// What --arch names: the card for which times are estimated, and the architecture for the
// occupancy.
#pragma once

#include <string>

#include "common/command_line.hpp"
#include "emulator/hardware/card.hpp"

namespace toy::mylab {

struct Target {
  emulator::Card card = emulator::known_cards()[0];
  emulator::Architecture architecture = card.architecture;

  // For the environment of a program on the CPU back end.
  std::string setting() const { return "MYTOY_CARD=" + row_of(card); }
};

// `name` is a card, an architecture or a file with a card's row. It may be empty. An architecture
// that no card has gets the default card. Throws InputError.
Target target_named(const std::string& name);

void add_arch_option(CommandLine& command, std::string& name);

}  // namespace toy::mylab

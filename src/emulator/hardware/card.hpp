// A card is a row of data, from which the CPU back end estimates times. docs/estimates.md explains
// each figure. Nothing in this folder needs the rest of the emulator.
#pragma once

#include <string>
#include <vector>

#include "occupancy.hpp"

namespace emulator {

struct Card {
  std::string name;           // as --arch takes it: h100
  std::string title;          // as a sentence has it: an H100
  bool is_validated = false;  // its estimates have been compared with measured times
  Architecture architecture = default_architecture;

  double multiprocessors = 0;
  double clock_ghz = 0;
  double float_lanes = 0;  // results in a cycle of an SM
  double double_lanes = 0;
  double double_cycles = 0;  // from an instruction until its result can be used
  double l1_cycles = 0;      // the same for a load, by where its value is found
  double l2_cycles = 0;
  double dram_cycles = 0;
  double l2_mib = 0;
  double l2_gbs = 0;
  double l2_request_ns = 0;  // for one sector of a line
  double dram_gbs = 0;
  double block_ns = 0;   // between the starts of two blocks
  double atomic_ns = 0;  // between two atomics on one address

  double launch_us = 0;      // for which a launch keeps the host busy
  double round_trip_us = 0;  // from the launch of an empty kernel to the end of the wait for it
  double graph_node_us = 0;  // between two empty kernels that follow each other in a graph
  double pinned_gbs = 0;
  double both_ways_gbs = 0;  // in each direction, while both are busy
  double pageable_gbs = 0;
};

// As in "an H100", or "a T4 (not validated)". Every estimate names its card in this way.
std::string shown_name(const Card& card);

// Those in cards.def. The first is the default.
const std::vector<Card>& known_cards();

// A row has a word such as clock_ghz=1.98 for each figure. A space in a text is an underscore.
std::string row_of(const Card& card);
// It takes a row, or the name of a known card. Throws std::runtime_error.
Card card_from(const std::string& text);

}  // namespace emulator

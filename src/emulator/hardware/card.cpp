#include "card.hpp"

#include <strings.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <stdexcept>

namespace emulator {
namespace {

constexpr std::array<std::pair<const char*, double Card::*>, 20> figures{{
    {"multiprocessors", &Card::multiprocessors},
    {"clock_ghz", &Card::clock_ghz},
    {"float_lanes", &Card::float_lanes},
    {"double_lanes", &Card::double_lanes},
    {"double_cycles", &Card::double_cycles},
    {"l1_cycles", &Card::l1_cycles},
    {"l2_cycles", &Card::l2_cycles},
    {"dram_cycles", &Card::dram_cycles},
    {"l2_mib", &Card::l2_mib},
    {"l2_gbs", &Card::l2_gbs},
    {"l2_request_ns", &Card::l2_request_ns},
    {"dram_gbs", &Card::dram_gbs},
    {"block_ns", &Card::block_ns},
    {"atomic_ns", &Card::atomic_ns},
    {"launch_us", &Card::launch_us},
    {"round_trip_us", &Card::round_trip_us},
    {"graph_node_us", &Card::graph_node_us},
    {"pinned_gbs", &Card::pinned_gbs},
    {"both_ways_gbs", &Card::both_ways_gbs},
    {"pageable_gbs", &Card::pageable_gbs},
}};

std::string with_each(std::string text, char from, char to) {
  std::replace(text.begin(), text.end(), from, to);
  return text;
}

Card card_from_row(const std::string& row) {
  std::map<std::string, std::string> values;
  for (std::size_t sign = row.find('=', 1); sign != std::string::npos;
       sign = row.find('=', sign + 1)) {
    const std::size_t end = row.find_last_not_of(" \t", sign - 1) + 1;
    const std::size_t start =
        row.find_last_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", end - 1) + 1;
    std::istringstream(row.substr(sign + 1)) >>
        values[row.substr(start, end - std::min(start, end))];
  }
  const auto value_of = [&](const std::string& name) {
    if (values.count(name) == 0) throw std::runtime_error("the card's row lacks " + name + '=');
    return values[name];
  };
  const auto refuse = [&](const std::string& name, const char* right_value) {
    throw std::runtime_error("the card's row has " + name + '=' + values[name] +
                             ", where it needs " + right_value);
  };

  Card card{value_of("name"), with_each(value_of("title"), '_', ' '),
            value_of("validated") == "yes"};
  const auto* architecture =
      std::find_if(architectures.begin(), architectures.end(),
                   [&](const Architecture& one) { return one.name == value_of("architecture"); });
  if (architecture == architectures.end()) refuse("architecture", "one such as sm_90");
  card.architecture = *architecture;
  for (const auto& [name, figure] : figures) {
    std::istringstream number(value_of(name));
    if (!(number >> card.*figure) || !number.eof() || card.*figure <= 0)
      refuse(name, "a number above 0");
  }
  if (card.multiprocessors != std::floor(card.multiprocessors) || card.multiprocessors > 1024)
    refuse("multiprocessors", "a whole number up to 1024");
  return card;
}

}  // namespace

std::string shown_name(const Card& card) {
  return card.title + (card.is_validated ? "" : " (not validated)");
}

const std::vector<Card>& known_cards() {
  static const auto* const cards = new std::vector<Card>{
#define MYTOY_CARD(row) card_from_row(row),
#include "cards.def"
#undef MYTOY_CARD
  };
  return *cards;
}

std::string row_of(const Card& card) {
  std::ostringstream row;
  row.precision(4);
  row << "name=" << with_each(card.name, ' ', '_') << " title=" << with_each(card.title, ' ', '_')
      << " validated=" << (card.is_validated ? "yes" : "no")
      << " architecture=" << card.architecture.name;
  for (const auto& [name, figure] : figures) row << ' ' << name << '=' << card.*figure;
  return row.str();
}

Card card_from(const std::string& text) {
  if (text.find('=') != std::string::npos) return card_from_row(text);
  std::string names;
  for (const Card& card : known_cards()) {
    if (strcasecmp(card.name.c_str(), text.c_str()) == 0) return card;
    names += (names.empty() ? "" : ", ") + card.name;
  }
  throw std::runtime_error("there is no card " + text + ". The cards are " + names);
}

}  // namespace emulator

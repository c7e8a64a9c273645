#include "mylab/build/cards.hpp"

#include <filesystem>

#include "common/arithmetic.hpp"
#include "common/error.hpp"
#include "common/files.hpp"
#include "common/strings.hpp"

namespace toy::mylab {
namespace {

std::string choices_of_arch() {
  std::vector<std::string> names;
  for (const emulator::Card& card : emulator::known_cards()) names.push_back(card.name);
  return join(names, ", ") + ", an architecture (" + join(names_of(emulator::architectures), ", ") +
         "), or a file that make calibrate has printed";
}

}  // namespace

Target target_named(const std::string& name) {
  if (name.empty()) return {};
  for (const emulator::Card& card : emulator::known_cards()) {
    if (lower_case(name) == card.name || name == card.architecture.name) return {card};
  }
  if (const auto architecture = named(emulator::architectures, name))
    return {Target().card, *architecture};
  if (!std::filesystem::is_regular_file(name))
    throw InputError("--arch " + excerpt(name) +
                     " is neither a card nor a file that exists: choose " + choices_of_arch());
  const std::string row = read_text(name);
  try {
    return {emulator::card_from(row.find('=') == std::string::npos ? "=" : row)};
  } catch (const std::runtime_error& error) {
    throw InputError(name + ": " + printable(error.what()));
  }
}

void add_arch_option(CommandLine& command, std::string& name) {
  command.text("--arch", name,
               "For the estimates without a GPU: " + choices_of_arch() + ". Default: h100");
}

}  // namespace toy::mylab

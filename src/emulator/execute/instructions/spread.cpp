#include "spread.hpp"

namespace emulator {
namespace {

// A value that has spread to more registers than this counts as data.
constexpr std::size_t most_followed = 64;

bool has_modifier(const ptx::Instruction& instruction, const std::string& modifier) {
  return (instruction.name + '.').find('.' + modifier + '.') != std::string::npos;
}

bool is_barrier(const ptx::Instruction& instruction) {
  return is_among(opcode_of(instruction), {"bar", "barrier"});
}

}  // namespace

const ptx::Operand* address_in(const ptx::Instruction& instruction) {
  for (const ptx::Operand& operand : instruction.operands) {
    if (operand.kind == ptx::Operand::address && !operand.items.empty()) return &operand;
  }
  return nullptr;
}

Update update_of(const ptx::Instruction& instruction) {
  if (opcode_of(instruction) == "mbarrier") return Update::add;
  if (!is_among(opcode_of(instruction), {"atom", "red"})) return Update::store;
  const auto is = [&](const char* modifier) { return has_modifier(instruction, modifier); };
  const ptx::Operand& last = instruction.operands.back();
  if ((is("add") || is("or")) && last.kind == ptx::Operand::integer && last.value == 0)
    return Update::none;
  return is("cas")               ? Update::swap
         : is("exch")            ? Update::exchange
         : is("min")             ? Update::least
         : is("max")             ? Update::most
         : is("and") || is("or") ? Update::bits
                                 : Update::add;
}

Spread::Spread(const DataFlow& flow, std::size_t origin) : flow_(flow) {
  add(flow.all[origin].operands[0], true);
  for (std::size_t i = 0; i < found_.size(); ++i) {
    if (i == most_followed) {
      is_data = may_steer = true;
      break;
    }
    const auto [reg, is_intact] = found_[i];
    for (const std::size_t at : flow.readers[reg]) follow(reg, is_intact, at);
  }
}

void Spread::add(const ptx::Operand& result, bool is_intact) {
  for (const ptx::Operand& item : items_in(result)) {
    if (item.kind == ptx::Operand::reg && registers.insert(item.index).second)
      found_.emplace_back(item.index, is_intact);
  }
}

void Spread::follow(std::size_t reg, bool is_intact, std::size_t at) {
  const ptx::Instruction& user = flow_.all[at];
  const std::string_view opcode = opcode_of(user);
  const ptx::Operand* address = address_in(user);
  if (user.guard && names_register(*user.guard, reg)) {
    tests.push_back(at);
    may_steer = true;
  } else if (opcode == "st" && address != nullptr && !names_register(*address, reg)) {
    follow_store(at, is_intact);
  } else if (address != nullptr && !names_register(*address, reg) &&
             update_of(user) == Update::swap) {
    swaps.push_back(at);
    may_steer = true;
  } else if (address != nullptr || is_among(opcode, {"call", "brx"})) {
    is_data = may_steer = true;
  } else {
    if (opcode == "setp" && user.operands.size() > 2) {
      const bool is_match =
          has_modifier(user, "eq") || has_modifier(user, "ne") || has_modifier(user, "neu");
      (is_match ? is_matched : is_ranked) = true;
      (is_match ? is_matched_with_constant : is_ranked_with_constant) |=
          is_intact && user.operands[2].kind == ptx::Operand::integer;
    }
    add(user.operands[0], is_intact && is_among(opcode, {"mov", "cvt", "and", "shr", "bfe"}));
  }
}

// One thread often reads a flag for its block, and passes it on in a shared variable.
void Spread::follow_store(std::size_t at, bool is_intact) {
  const ptx::Instruction& store = flow_.all[at];
  const ptx::Operand& address = *address_in(store);
  stores.push_back(at);
  is_returned |= (is_intact || is_matched || is_ranked) && has_modifier(store, "param") &&
                 at + 1 < flow_.all.size() && opcode_of(flow_.all[at + 1]) == "ret";
  if (has_modifier(store, "shared") && address.items[0].kind == ptx::Operand::variable) {
    for (const ptx::Instruction& load : flow_.all) {
      if (opcode_of(load) == "ld" && address_in(load) != nullptr &&
          Expressions(flow_).are_equal(*address_in(load), address))
        add(load.operands[0], is_intact);
    }
  } else {
    is_data = true;
  }
  may_steer |= !has_modifier(store, "global") ||
               std::any_of(flow_.all.begin() + static_cast<s64>(at), flow_.all.end(), is_barrier);
}

}  // namespace emulator

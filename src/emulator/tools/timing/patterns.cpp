#include "patterns.hpp"

namespace emulator {
namespace {

// In instructions.
constexpr std::size_t most_predicated = 7;
constexpr std::size_t longest_unrolled = 40;
constexpr std::size_t longest_unrolled_twice = 24;

bool is_lanes_own(const ptx::Operand& operand) {
  return operand.kind == ptx::Operand::special &&
         (operand.name.rfind("%tid", 0) == 0 || operand.name.rfind("%lane", 0) == 0);
}

bool is_same_register(const ptx::Operand& a, const ptx::Operand& b) {
  return a.kind == b.kind && a.index == b.index;
}

}  // namespace

Patterns::Patterns(const ptx::Function& function)
    : function_(function),
      flow_(function),
      loops_(function.instructions.size()),
      varying_(function.registers.size()),
      rounds_(function.instructions.size(), 1) {
  find_loops();
  find_varying();
  for (std::size_t at = 0; at < flow_.all.size(); ++at) absorbed_.push_back(can_be_absorbed(at));
}

std::size_t Patterns::target_of(std::size_t branch) const {
  const std::vector<ptx::Operand>& operands = flow_.all[branch].operands;
  const bool has_label = opcode_of(flow_.all[branch]) == "bra" && !operands.empty() &&
                         operands[0].kind == ptx::Operand::label;
  return has_label ? function_.labels[operands[0].index].instruction : ~std::size_t{0};
}

// An inner loop ends before the loop around it.
void Patterns::find_loops() {
  for (std::size_t last = 0; last < loops_.size(); ++last) {
    for (std::size_t first = target_of(last), at = first; at <= last; ++at) {
      if (!is_in_loop(at)) loops_[at] = {first, last};
    }
    if (target_of(last) <= last) unroll({target_of(last), last});
  }
}

void Patterns::find_varying() {
  std::vector<std::vector<std::size_t>> written(flow_.all.size());
  for (std::size_t reg = 0; reg < varying_.size(); ++reg) {
    for (const std::size_t at : flow_.writers[reg]) written[at].push_back(reg);
  }
  DataFlow::Places open;
  for (std::size_t at = 0; at < flow_.all.size(); ++at) {
    const ptx::Instruction& one = flow_.all[at];
    if (std::any_of(one.operands.begin(), one.operands.end(), is_lanes_own) ||
        is_among(opcode_of(one), {"atom", "shfl", "wmma", "mma", "ldmatrix"}) ||
        one.name.rfind("ld.local", 0) == 0 ||
        (!function_.is_kernel && one.name.rfind("ld.param", 0) == 0))
      open.push_back(at);
  }
  while (!open.empty()) {
    const std::size_t at = open.back();
    open.pop_back();
    for (const std::size_t reg : written[at]) {
      if (!varying_[reg])
        open.insert(open.end(), flow_.readers[reg].begin(), flow_.readers[reg].end());
      varying_[reg] = true;
    }
  }
}

bool Patterns::is_uniform(const ptx::Operand& operand) const {
  if (operand.kind == ptx::Operand::address) return is_uniform(operand.items[0]);
  return operand.kind != ptx::Operand::reg || !varying_[operand.index];
}

bool Patterns::has_reciprocal(std::size_t at) const {
  const ptx::Operand& divisor = flow_.all[at].operands.back();
  if (divisor.kind != ptx::Operand::reg) return true;
  const DataFlow::Places& writers = flow_.writers[divisor.index];
  const DataFlow::Places& readers = flow_.readers[divisor.index];
  const auto is_inside = [&](std::size_t writer) {
    return writer >= loops_[at].first && writer <= loops_[at].last;
  };
  const auto divides_earlier = [&](std::size_t reader) {
    return reader < at && flow_.are_in_one_block(reader, at) &&
           is_among(opcode_of(flow_.all[reader]), {"div", "rem"}) &&
           is_same_register(flow_.all[reader].operands.back(), divisor);
  };
  return (is_in_loop(at) && flow_.are_in_one_block(loops_[at].first, loops_[at].last) &&
          std::none_of(writers.begin(), writers.end(), is_inside)) ||
         std::any_of(readers.begin(), readers.end(), divides_earlier);
}

bool Patterns::can_be_absorbed(std::size_t at) const {
  const ptx::Instruction& one = flow_.all[at];
  if (one.operands.empty() || one.operands[0].kind != ptx::Operand::reg ||
      one.name.find(".f") != std::string::npos)
    return false;
  const DataFlow::Places& readers = flow_.readers[one.operands[0].index];
  const auto goes_into = [&](std::initializer_list<std::string_view> opcodes) {
    return std::all_of(readers.begin(), readers.end(), [&](std::size_t reader) {
      return is_among(opcode_of(flow_.all[reader]), opcodes);
    });
  };
  const std::string_view opcode = opcode_of(one);
  if (is_among(opcode, {"mul", "shl"}))
    return one.name.rfind("mul.hi", 0) != 0 && goes_into({"add"});
  if (opcode == "cvt") return goes_into({"mul", "shl", "add"});
  // One instruction adds three numbers, and one does any logic on three. A chain saves every other.
  const auto follows_absorbed = [&](const ptx::Operand& operand) {
    if (operand.kind != ptx::Operand::reg || flow_.writers[operand.index].size() != 1) return false;
    const std::size_t writer = flow_.writers[operand.index][0];
    return writer < at && absorbed_[writer];
  };
  if (readers.size() != 1 || readers[0] <= at || !flow_.are_in_one_block(at, readers[0]) ||
      std::any_of(one.operands.begin() + 1, one.operands.end(), follows_absorbed))
    return false;
  return is_among(opcode, {"add", "sub"})         ? goes_into({"add", "sub"})
         : is_among(opcode, {"and", "or", "xor"}) ? goes_into({"and", "or", "xor"})
                                                  : false;
}

bool Patterns::is_short_branch(std::size_t at) const {
  const std::size_t target = target_of(at);
  if (target <= at || target > flow_.all.size()) return false;
  std::size_t count = 0;
  for (std::size_t over = at + 1; over < target && count <= most_predicated; ++over) {
    const std::string_view opcode = opcode_of(flow_.all[over]);
    if (is_among(opcode, {"div", "rem", "sqrt", "call", "bar", "atom"}) || target_of(over) <= over)
      return false;
    count += !is_among(opcode, {"mov", "cvta", "cvt"}) && !is_absorbed(over);
  }
  return count <= most_predicated;
}

// The instructions on which the loop's test depends. There are none unless all are copies, or sums
// that add a number.
std::optional<DataFlow::Places> Patterns::counting_in(const Loop& loop) const {
  const std::optional<ptx::Operand>& guard = flow_.all[loop.last].guard;
  if (!guard || guard->kind != ptx::Operand::reg) return {};
  DataFlow::Places counting{loop.last};
  std::set<std::size_t> wanted{guard->index};
  for (int round = 0; round < 2; ++round) {
    for (std::size_t at = loop.last; at-- > loop.first;) {
      const ptx::Instruction& one = flow_.all[at];
      const auto is_written = [&](std::size_t reg) { return count_in(flow_.writers[reg], at) > 0; };
      if (std::none_of(wanted.begin(), wanted.end(), is_written)) continue;
      const bool adds_number =
          opcode_of(one) == "add" && one.operands.back().kind == ptx::Operand::integer;
      if (!adds_number && !is_among(opcode_of(one), {"setp", "mov", "cvt"})) return {};
      counting.push_back(at);
      for (const ptx::Operand& operand : one.operands) {
        if (operand.kind == ptx::Operand::reg) wanted.insert(operand.index);
      }
    }
  }
  return counting;
}

void Patterns::unroll(const Loop& loop) {
  const auto is_long = [](const ptx::Instruction& one) {
    return is_among(opcode_of(one), {"div", "rem", "sqrt", "bar"});
  };
  const std::size_t length = loop.last - loop.first;
  if (length > longest_unrolled || !flow_.are_in_one_block(loop.first, loop.last) ||
      count_in(function_.pragmas, loop.first) > 0 ||
      std::any_of(&flow_.all[loop.first], &flow_.all[loop.last], is_long))
    return;
  for (const std::size_t at : counting_in(loop).value_or(DataFlow::Places()))
    rounds_[at] = length <= longest_unrolled_twice ? 4 : 2;
}

int Patterns::merged_bytes(std::size_t at, int bytes) const {
  const ptx::Instruction& load = flow_.all[at];
  const auto parts_them = [&](std::size_t other) {
    return is_among(opcode_of(flow_.all[other]), {"bar", "barrier", "atom", "call"}) ||
           flow_.all[other].name.rfind("st.shared", 0) == 0;
  };
  std::size_t first = at;
  while (!flow_.starts_block[first] && first > 0 && !parts_them(first - 1)) --first;
  const ptx::Operand& own = load.operands[1];
  unsigned words = 0;  // a bit for each that is loaded, of the 16 bytes around this load's
  for (std::size_t other = first; other < flow_.all.size() && !parts_them(other) &&
                                  (other == first || !flow_.starts_block[other]);
       ++other) {
    if (flow_.all[other].name != load.name || flow_.all[other].operands.size() != 2) continue;
    const ptx::Operand& address = flow_.all[other].operands[1];
    if (address.kind == ptx::Operand::address && is_same_register(address.items[0], own.items[0]) &&
        address.value / 16 == own.value / 16)
      words |= (bytes == 8 ? 3 : 1) << address.value % 16 / 4;
  }
  if (words == 15) return 16;
  return bytes == 4 && (words >> own.value % 16 / 8 * 2 & 3) == 3 ? 8 : 0;
}

}  // namespace emulator

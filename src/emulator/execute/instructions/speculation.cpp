#include "speculation.hpp"

#include "decoder.hpp"

namespace emulator {
namespace {

// A value that has spread to more registers than this counts as used.
constexpr std::size_t most_dependent = 48;

// nvcc loads in advance only from an address that it knows to be valid.
bool loads_a_variable(const ptx::Instruction& instruction) {
  const std::vector<ptx::Operand>& operands = instruction.operands;
  if (!is_among(instruction.name.substr(0, 10), {"ld.shared.", "ld.global."}) ||
      operands.size() != 2 || operands[1].items.size() != 1)
    return false;
  const auto is_register = [](const ptx::Operand& item) { return item.kind == item.reg; };
  const std::vector<ptx::Operand> results = items_in(operands[0]);
  return operands[1].items[0].kind == ptx::Operand::variable &&
         std::all_of(results.begin(), results.end(), is_register);
}

bool may_order_accesses(const ptx::Instruction& instruction) {
  return is_among(opcode_of(instruction),
                  {"bar", "barrier", "membar", "fence", "atom", "red", "call", "mbarrier", "wmma",
                   "mma", "ldmatrix", "stmatrix"}) ||
         instruction.name.find(".volatile") != std::string::npos ||
         instruction.name.find(".acquire") != std::string::npos ||
         instruction.name.find(".release") != std::string::npos;
}

bool only_computes(const ptx::Instruction& instruction) {
  return !instruction.guard && !instruction.operands.empty() &&
         instruction.operands[0].kind == ptx::Operand::reg && !may_order_accesses(instruction) &&
         !is_among(opcode_of(instruction),
                   {"ld", "brx", "shfl", "vote", "match", "redux", "movmatrix", "suld"});
}

// An operand may matter only where a predicate is true, or only where it is false.
struct Choice {
  const ptx::Operand& predicate;
  bool is_chosen_if;
};

std::optional<Choice> choice_of(const ptx::Instruction& instruction, std::size_t number) {
  const std::vector<ptx::Operand>& operands = instruction.operands;
  if (opcode_of(instruction) == "selp" && operands.size() == 4 && number < 3)
    return Choice{operands[3], number == 1};
  if (is_among(instruction.name, {"and.pred", "or.pred"}) && operands.size() == 3)
    return Choice{operands[3 - number], instruction.name == "and.pred"};
  return {};
}

void set_predicate(Decoder& decoder, Register target, Register value) {
  chosen(decoder, value, value, always_true);
  decoder.last_op().results[0] = target;
}

}  // namespace

Speculation::Speculation(const DataFlow& flow,
                         const std::function<bool(const ptx::Instruction&)>& is_moved)
    : flow_(flow), values_at_(flow.all.size()) {
  for (std::size_t load = 0; load < flow.all.size(); ++load) {
    if (!loads_a_variable(flow.all[load])) continue;
    const std::size_t items = items_in(flow.all[load].operands[0]).size();
    const bool has_moved = is_moved(flow.all[load]);
    bool may_be_dropped = false;
    for (std::size_t item = 0; item < items; ++item)
      may_be_dropped |= !is_surely_used({load, item, has_moved});
    for (std::size_t item = 0; item < items && may_be_dropped; ++item) add({load, item, has_moved});
  }
}

bool Speculation::is_speculative(std::size_t load) const {
  return std::any_of(values_at_[load].begin(), values_at_[load].end(),
                     [&](std::size_t number) { return values_[number].load == load; });
}

std::size_t Speculation::register_of(const Value& value) const {
  return items_in(flow_.all[value.load].operands[0])[value.item].index;
}

// The test is made once for each load.
bool Speculation::is_test_out_of_loop(const Value& value, std::size_t at) const {
  const auto is_load = [&](std::size_t later) { return later == value.load; };
  return value.is_moved && opcode_of(flow_.all[at]) == "bra" &&
         DataFlow::reached_from({at}, flow_.successors, is_load).count(at) == 0;
}

// Whether the load's own basic block uses the value in every lane.
bool Speculation::is_surely_used(const Value& value) const {
  std::vector<std::size_t> sure{register_of(value)};
  for (std::size_t i = 0; i < sure.size(); ++i) {
    if (i == most_dependent) return true;
    for (const std::size_t at : flow_.readers[sure[i]]) {
      const ptx::Instruction& user = flow_.all[at];
      if (at <= value.load) continue;
      if (!flow_.are_in_one_block(value.load, at)) break;
      if (is_test_out_of_loop(value, at)) continue;
      if (!only_computes(user)) return true;
      for (std::size_t number = 1; number < user.operands.size(); ++number) {
        if (!choice_of(user, number) && names_register(user.operands[number], sure[i]))
          sure.push_back(user.operands[0].index);
      }
    }
  }
  return false;
}

void Speculation::add(Value value) {
  const auto orders = [&](std::size_t at) { return may_order_accesses(flow_.all[at]); };
  const std::set<std::size_t> reach =
      DataFlow::reached_from({value.load}, flow_.successors, orders);
  std::set<std::size_t> places{value.load};
  std::copy_if(reach.begin(), reach.end(), std::inserter(places, places.end()), orders);
  std::vector<std::size_t> found{register_of(value)};
  for (std::size_t i = 0; i < found.size() && value.dependents.size() < most_dependent; ++i) {
    const DataFlow::Places& readers = flow_.readers[found[i]];
    const DataFlow::Places& writers = flow_.writers[found[i]];
    const auto [entry, is_new] = value.dependents.try_emplace(found[i]);
    if (!is_new) continue;
    const auto writes = [&](std::size_t at) { return count_in(writers, at) > 0; };
    for (const std::size_t at : DataFlow::reached_from(readers, flow_.predecessors, writes)) {
      if (places.count(at) > 0 && !writes(at)) entry->second.live_after.insert(at);
    }
    places.insert(writers.begin(), writers.end());
    for (const std::size_t at : readers) {
      if (reach.count(at) == 0) continue;
      places.insert(at);
      if (only_computes(flow_.all[at])) found.push_back(flow_.all[at].operands[0].index);
    }
  }
  for (const std::size_t at : places) values_at_[at].push_back(values_.size());
  values_.push_back(std::move(value));
}

// The lanes in which the instruction reads something that depends on the value.
Register Speculation::lanes_that_read(Decoder& decoder, const Value& value,
                                      bool heeds_choices) const {
  const ptx::Instruction& user = decoder.instruction();
  Register readers = decoder.constant(0, predicate_type);
  for (const auto& [reg, dependent] : value.dependents) {
    const Register lanes = dependent.lanes;
    // To keep a value for after a barrier is to use it.
    const bool is_kept = may_order_accesses(user) && dependent.live_after.count(decoder.position());
    if (!is_kept && count_in(flow_.readers[reg], decoder.position()) == 0) continue;
    if (!heeds_choices) readers = combined(decoder, 1, readers, lanes);
    for (std::size_t number = 1; heeds_choices && number < user.operands.size(); ++number) {
      if (!names_register(user.operands[number], reg)) continue;
      Register chosen_lanes = lanes;
      if (const std::optional<Choice> choice = choice_of(user, number)) {
        const Register holds = decoder.source(choice->predicate, predicate_type);
        chosen_lanes =
            combined(decoder, 0, lanes, choice->is_chosen_if ? holds : negated(decoder, holds));
      }
      readers = combined(decoder, 1, readers, chosen_lanes);
    }
  }
  return readers;
}

void Speculation::emit(Decoder& decoder) {
  const std::size_t at = decoder.position();
  const ptx::Instruction& instruction = decoder.instruction();
  for (const std::size_t number : values_at_[at]) {
    Value& value = values_[number];
    if (value.is_fresh == always_true) {
      value.is_fresh = decoder.new_register(0);
      for (auto& [reg, dependent] : value.dependents) dependent.lanes = decoder.new_register(0);
    }
    const Register none = decoder.constant(0, predicate_type);
    const bool passes_on =
        only_computes(instruction) && value.dependents.count(instruction.operands[0].index) > 0;
    const Register readers = lanes_that_read(decoder, value, passes_on);
    const bool is_doubtful =
        (value.is_moved && only_computes(instruction)) || is_test_out_of_loop(value, at);
    if (!passes_on && !(readers == none) && !is_doubtful)
      emit_use(decoder, flow_.all[value.load], value.item,
               combined(decoder, 0, readers, value.is_fresh));
    if (at == value.load || may_order_accesses(instruction))
      set_predicate(decoder, value.is_fresh, at == value.load ? always_true : none);
    for (const auto& [reg, dependent] : value.dependents) {
      const bool is_loaded = at == value.load && reg == register_of(value);
      if (count_in(flow_.writers[reg], at) > 0)
        set_predicate(decoder, dependent.lanes,
                      is_loaded   ? always_true
                      : passes_on ? readers
                                  : none);
    }
  }
}

}  // namespace emulator

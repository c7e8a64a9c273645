// The slots are fitted to the times of bench/estimates/parts.cu for all warps, and the cycles to
// its times for one warp.
#include "costs.hpp"

#include "emulator/execute/instructions/fusion.hpp"
#include "patterns.hpp"

namespace emulator {
namespace {

constexpr Cost nothing{};
constexpr Cost one_float{1, 0, 0, 4};
// An SM has half as many units for integers as for floats. Its multipliers can take some additions.
constexpr Cost one_integer{1.4, 0, 0, 4.5};
constexpr Cost one_product{2, 0, 0, 4.5};
constexpr Cost one_half{1.25, 0, 0, 8};
constexpr Cost one_special{1, 0, 1, 18};
constexpr Cost one_branch{2, 0, 0, 14};
// For each of Op::tensor_tiles.
constexpr double tensor_slots = 1;
constexpr double tensor_cycles = 45;
// An SM filters 4 texels in a cycle.
constexpr double fetch_slots = 36;

Cost operator*(double count, Cost cost) {
  return {count * cost.slots, count * cost.doubles, count * cost.specials, count * cost.cycles};
}

// Until the thread's earlier stores have reached L2.
double fence_cycles(const Card& card) { return 2 * card.l2_cycles; }

bool releases_to_other_blocks(const ptx::Instruction& access) {
  const auto has = [&](const char* text) { return access.name.find(text) != std::string::npos; };
  return (has(".release") || has(".acq_rel")) && !has(".cta");
}

class Costing {
 public:
  Costing(const ptx::Function& function, const Card& card)
      : function_(function), card_(card), patterns_(function) {}

  Step step_for(const ptx::Instruction& instruction) {
    at_ = &instruction - function_.instructions.data();
    instruction_ = &instruction;
    Step step;
    step.spill_weight = patterns_.is_in_loop(at_) ? 3 : 1;
    if (is({"ld", "ldu", "st", "atom", "red", "cp"})) {
      describe_access(step);
    } else if (is({"bra", "brx", "call", "ret", "exit", "bar", "barrier", "membar", "fence"})) {
      describe_control(step);
    } else if (is({"shfl", "match", "redux"})) {
      step.kind = Step::shuffle;
      step.cost = {1, 0, 0, 26};
    } else if (is({"cvt"})) {
      step.cost = conversion();
    } else if (is({"mov", "cvta"}) || has(".pred")) {
      if (instruction.operands.back().kind == ptx::Operand::special) step.cost = {1, 0, 0, 20};
    } else if (has("f16")) {
      step.cost = is({"neg", "abs"}) || fusion_.is_fused(at_) ? nothing
                  : is({"ex2", "tanh"})                       ? 2.0 * one_special
                                                              : one_half;
    } else if (has(".f32") || has(".f64")) {
      describe_real(step);
    } else {
      step.cost = 1.0 / patterns_.rounds_unrolled(at_) * integer();
    }
    return step;
  }

 private:
  bool is(std::initializer_list<std::string_view> opcodes) const {
    return is_among(opcode_of(*instruction_), opcodes);
  }
  bool has(const char* text) const { return instruction_->name.find(text) != std::string::npos; }

  void describe_access(Step& step) const {
    const std::vector<ptx::Operand>& operands = instruction_->operands;
    const auto address = std::find_if(operands.begin(), operands.end(), [](const auto& operand) {
      return operand.kind == ptx::Operand::address;
    });
    // Any instruction can take an operand from a known place in constant memory.
    if (has(".param") || address == operands.end() ||
        (has(".const") && address->items[0].kind != ptx::Operand::reg))
      return;
    step.kind = has(".local") ? Step::local_access : Step::access;
    step.cost = {1};
    step.is_uniform = patterns_.is_uniform(*address);
    step.is_read_only = has(".nc") || has(".const");
    step.is_real = has(".f32") || has(".f64");
    step.is_retried = has(".cas") && patterns_.is_in_loop(at_);
    step.adds_one =
        has(".add") && operands.back().kind == ptx::Operand::integer && operands.back().value == 1;
    if (instruction_->name.rfind("ld.shared", 0) == 0 && !has(".v") && (has("32") || has("64")))
      step.merged_bytes = patterns_.merged_bytes(at_, has("64") ? 8 : 4);
  }

  void describe_control(Step& step) const {
    if (has("bar.warp") || (is({"bra"}) && patterns_.is_short_branch(at_))) return;
    step.kind = Step::turn;
    step.cost = one_branch;
    step.rounds = patterns_.rounds_unrolled(at_);
    // Lanes that may part need instructions with which they meet again.
    const auto& guard = instruction_->guard;
    if (guard && !patterns_.is_uniform(*guard)) step.cost.slots += 1;
    if (is({"membar", "fence"}) && !has(".cta")) step.cost.cycles = fence_cycles(card_);
  }

  Cost conversion() const {
    if (has("f16") && has(".f32")) return one_integer;
    if (!has(".f")) return patterns_.is_absorbed(at_) ? nothing : 0.5 * one_integer;
    const std::string& name = instruction_->name;
    const bool is_from_int = name.find(".f32.") != std::string::npos && !has("64") &&
                             name.rfind(".f32") != name.size() - 4;
    if (is_from_int || has(".sat.f32.f32")) return is_from_int ? one_integer : one_float;
    return {1, has(".f64") ? 1.0 : 0, 1, 18};
  }

  void describe_real(Step& step) const {
    step.is_double = has(".f64");
    step.flops = is({"fma", "mad"}) ? 2 : is({"add", "sub", "mul", "div"}) ? 1 : 0;
    const bool is_exact = !has(".approx") && !has(".full");
    if (is({"div", "sqrt", "rcp"}) && is_exact) {
      step.kind = Step::may_be_slow;
      step.cost = step.is_double ? Cost{19, 8, 1, 8 * card_.double_cycles + (is({"div"}) ? 52 : 30)}
                                 : Cost{is({"div"}) ? 16.0 : 12, 0, is({"div"}) ? 2.0 : 1, 55};
    } else if (is({"div", "sqrt", "rcp", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh"})) {
      // Without .ftz, three more instructions scale a tiny operand up and the result down.
      const bool scales = !has(".ftz") && !is({"sin", "cos", "tanh"});
      step.cost = one_special;
      step.cost.slots += scales ? 3 : is({"div", "sin", "cos"}) ? 1 : 0;
      step.cost.cycles += scales ? 12 : 4;
    } else if (is({"neg", "abs"}) || fusion_.is_fused(at_)) {
      step.cost = nothing;
    } else if (is({"selp", "copysign"})) {
      step.cost = (step.is_double ? 2.0 : 1) * one_integer;
    } else if (step.is_double) {
      // A number in the code takes two instructions to load.
      const auto is_long_number = [](const ptx::Operand& operand) {
        return operand.kind == ptx::Operand::real64 && static_cast<u32>(operand.value) != 0;
      };
      const auto& operands = instruction_->operands;
      step.cost = {(is({"min", "max"}) ? 4 : 1) +
                       2.0 * std::count_if(operands.begin(), operands.end(), is_long_number),
                   1, 0, card_.double_cycles};
    } else {
      step.cost = is({"min", "max", "setp", "set"}) ? one_integer : one_float;
    }
  }

  Cost integer() const {
    const bool is_wide = has("64");
    if (is({"div", "rem"})) return division(is_wide);
    if (is({"popc", "clz", "brev", "bfind"})) return (is_wide ? 2 : 1) * one_special;
    if (is({"mul", "mad"}) && is_wide) return (has(".hi") ? 8 : 4) * one_product;
    if (patterns_.is_absorbed(at_) || is({"not", "neg"})) return nothing;
    if (is({"mul", "mad"})) return (has(".hi") || has(".wide") ? 1.5 : 1) * one_product;
    return (is_wide ? (is({"add", "sub", "shl"}) ? 1.5 : 2) : 1) * one_integer;
  }

  Cost division(bool is_wide) const {
    const bool is_constant = instruction_->operands.back().kind == ptx::Operand::integer;
    if (is_constant) return (is_wide ? 12 : 4) * one_integer;
    if (is_wide) return {115, 0, 3, 330};
    const bool is_signed = has(".s");
    if (patterns_.has_reciprocal(at_)) return is_signed ? Cost{16, 0, 0, 70} : Cost{13, 0, 0, 55};
    return is_signed ? Cost{37, 0, 3, 135} : Cost{27, 0, 3, 120};
  }

  const ptx::Function& function_;
  const Card& card_;
  Patterns patterns_;
  DataFlow flow_{function_};
  Fusion fusion_{flow_};
  std::size_t at_ = 0;
  const ptx::Instruction* instruction_ = nullptr;
};

// The instructions for tensor cores and for textures become many accesses and products. Each of
// those bears its own share.
bool has_parts(const ptx::Instruction& instruction) {
  return is_among(opcode_of(instruction),
                  {"wmma", "mma", "ldmatrix", "stmatrix", "tex", "tld4", "suld", "sust"});
}

Step step_for_part(const Op& op) {
  const bool is_texel = is_among(opcode_of(*op.instruction), {"tex", "tld4"});
  Step step;
  if (op.starts_instruction && is_texel) step.cost.slots = fetch_slots;
  // The assembler leaves the loads of the next fragments behind a wmma.
  if (op.starts_instruction && op.instruction->name.rfind("wmma.mma", 0) == 0)
    step.kind = Step::turn;
  if (op.kind == Op::memory) {
    step = {{is_texel ? 0.1 : 0.25}, Step::access};
    step.is_read_only = is_texel;
  }
  if (op.tensor_tiles > 0) {
    step.cost = {tensor_slots * op.tensor_tiles, 0, 0, tensor_cycles};
    step.flops = op.tensor_flops;
    step.is_tensor = true;
  }
  return step;
}

// A copy that a barrier in shared memory waits for is taken to be waited for at once.
Step::Copy part_in_a_copy(const Op& op) {
  if (op.is_async) return Step::Copy::arrives;
  if (!op.starts_instruction) return Step::Copy::none;
  const auto is = [&](const char* name) { return op.instruction->name.rfind(name, 0) == 0; };
  if (is("cp.async.commit_group")) return Step::Copy::commits;
  if (is("cp.async.wait_group")) return Step::Copy::waits;
  return is("cp.async.wait_all") || is("cp.async.mbarrier") ? Step::Copy::waits_for_all
                                                            : Step::Copy::none;
}

// How often such a loop goes round here says nothing of a GPU. So it costs one access for each
// address.
void discount_waiting(const Code& code, std::vector<Step>& steps) {
  for (std::size_t last = 0; last < steps.size(); ++last) {
    const Op& branch = code.ops[last];
    const auto first = static_cast<std::size_t>(branch.value);
    if (branch.kind != Op::branch || first > last) continue;
    const auto polls = [](const Op& op) {
      return op.kind == Op::memory && op.purpose.is_awaited && op.purpose.only_waits;
    };
    const auto is_other_access = [&](const Op& op) {
      return op.kind >= Op::memory && op.kind != Op::branch && !polls(op);
    };
    if (std::none_of(&code.ops[first], &branch, polls) ||
        std::any_of(&code.ops[first], &branch, is_other_access))
      continue;
    for (std::size_t at = first; at <= last; ++at) {
      steps[at].cost = nothing;
      steps[at].kind = polls(code.ops[at]) ? Step::poll : Step::plain;
    }
  }
}

}  // namespace

// An instruction may have become several Ops. The one that accesses memory or leaves the straight
// path bears the cost, or else the last one.
std::vector<Step> steps_of(const Code& code, const Card& card) {
  Costing costing(*code.function, card);
  std::vector<Step> steps(code.ops.size());
  for (std::size_t first = 0; first < steps.size(); ++first) {
    const Op& op = code.ops[first];
    const bool is_part = op.instruction != nullptr && has_parts(*op.instruction);
    if (is_part) steps[first] = step_for_part(op);
    if (is_part || !op.starts_instruction) continue;
    std::size_t bearer = first;
    while (code.ops[bearer].kind < Op::memory &&
           code.ops[bearer + 1].instruction == op.instruction &&
           !code.ops[bearer + 1].starts_instruction)
      ++bearer;
    if (!op.is_lacking) steps[bearer] = costing.step_for(*op.instruction);
    if (bearer > first && releases_to_other_blocks(*op.instruction))
      steps[first] = {{1, 0, 0, fence_cycles(card)}, Step::turn};
    if (code.ops[bearer].kind != Op::memory && steps[bearer].kind == Step::local_access)
      steps[bearer].kind = Step::plain;
  }
  for (std::size_t at = 0; at < steps.size(); ++at) steps[at].copy = part_in_a_copy(code.ops[at]);
  discount_waiting(code, steps);
  return steps;
}

Cost slow_path_of(const Step& step, const Card& card) {
  return step.is_double ? Cost{70, 12, 1, 12 * card.double_cycles + 190} : Cost{42, 0, 0, 210};
}

}  // namespace emulator

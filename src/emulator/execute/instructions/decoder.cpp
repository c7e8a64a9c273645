#include "decoder.hpp"

#include <algorithm>
#include <set>

#include "../worker.hpp"
#include "emulator/source/tokens.hpp"

namespace emulator {
namespace {

int width_for(Type type) { return type.kind == Type::predicate ? 0 : type.bits == 64 ? 8 : 4; }

void stop_at_lacking(const Op& op, char* /*registers*/, Lanes lanes, Worker& worker) {
  throw worker.stop_at(Stop::lacking_instruction, op, lanes);
}

void do_nothing(const Op& /*op*/, char* /*registers*/, Lanes /*lanes*/, Worker& /*worker*/) {}

// The bits of a number, which the text may give in another precision than the instruction has.
u64 bits_of(const ptx::Operand& number, Type type) {
  if (number.kind == ptx::Operand::real64 && type == f32_type)
    return bit_cast<u32>(static_cast<float>(bit_cast<double>(number.value)));
  if (number.kind == ptx::Operand::real32 && type == f64_type)
    return bit_cast<u64>(double{bit_cast<float>(static_cast<u32>(number.value))});
  return number.value;
}

// Such a loop stores nothing and carries no register from one round to the next. So only another
// thread can end it.
bool only_looks(const Op* first, const Op* last) {
  std::set<u32> read_first;
  std::set<u32> written;
  for (const Op* op = first; op <= last; ++op) {
    if ((op != last && op->kind >= Op::branch) || changes_memory(op->access)) return false;
    if (written.count(op->guard) == 0) read_first.insert(op->guard);
    for (int i = 0; i < op->source_count; ++i) {
      if (written.count(op->sources[i].offset) == 0) read_first.insert(op->sources[i].offset);
    }
    for (int i = 0; i < op->result_count; ++i) {
      if (read_first.count(op->results[i].offset) > 0) return false;
      written.insert(op->results[i].offset);
    }
  }
  return true;
}

}  // namespace

Decoder::Decoder(Module& module, Code& code)
    : module(module),
      code(code),
      flow(*code.function),
      fusion(flow),
      speculation(flow, [this](const ptx::Instruction& load) { return is_moved(load); }),
      purposes(purposes_in(flow)),
      registers_(code.function->registers.size()) {
  const Register first = constant(1, predicate_type);
  MYTOY_ASSERT(first == always_true);
  carry_flag_ = new_register(0);
  lay_out_variables();
}

// A thread's own arrays come last, so that an index past their end leaves the frame.
void Decoder::lay_out_variables() {
  std::size_t parameter_bytes = 0;
  const auto place = [&](std::size_t index, std::size_t& end,
                         std::map<std::size_t, LocalPart>& parts) {
    const ptx::Variable& variable = module.program().variables[index];
    const std::size_t start =
        (end + variable.alignment - 1) / variable.alignment * variable.alignment;
    if (start + variable.bytes > slot_bytes / 2) return LocalPart{};
    end = start + variable.bytes;
    return parts[index] = {static_cast<u32>(start), static_cast<u32>(variable.bytes)};
  };
  for (const std::size_t index : function().parameters) {
    code.parameters.push_back(function().is_kernel
                                  ? place(index, parameter_bytes, kernel_parameters_)
                                  : place(index, code.local_bytes, local_parts_));
  }
  for (const std::size_t index : function().results)
    code.results.push_back(place(index, code.local_bytes, local_parts_));
  for (const ptx::StateSpace space : {ptx::StateSpace::parameter, ptx::StateSpace::local}) {
    for (const std::size_t index : function().variables) {
      if (module.program().variables[index].space == space)
        place(index, code.local_bytes, local_parts_);
    }
  }
}

void Decoder::decode() {
  std::vector<std::size_t> first_ops;
  for (current_ = 0; current_ < function().instructions.size(); ++current_) {
    first_ops.push_back(code.ops.size());
    const std::size_t branches_before = branches_.size();
    temporaries_used_ = {};
    std::size_t first = code.ops.size();
    try {
      speculation.emit(*this);
      first = code.ops.size();
      decode_instruction();
    } catch (const Undecodable&) {
      code.ops.resize(first);
      branches_.resize(branches_before);
      emit(Op::compute, stop_at_lacking).is_lacking = true;
    }
    if (code.ops.size() == first) emit(Op::compute, do_nothing);
    describe_ops(first);
  }
  first_ops.push_back(code.ops.size());
  module.locate(emit(Op::ret, nullptr), function().location);
  code.place = last_op().place;
  for (const auto& [op, target] : branches_)
    code.ops[op].value = static_cast<s64>(first_ops[target]);
  for (Op& op : code.ops) {
    const Op* target = op.kind == Op::branch ? &code.ops[op.value] : nullptr;
    op.is_idle_loop = target != nullptr && target <= &op && only_looks(target, &op);
    // A tool can then tell where the threads have left the kernel.
    if (target != nullptr && function().is_kernel && target->kind == Op::ret &&
        target->guard == always_true.offset)
      op.kind = Op::ret;
  }
}

bool Decoder::has_line(const ptx::Instruction& instruction) const {
  return instruction.location >= 0 && module.program().locations[instruction.location].line != 0;
}

bool Decoder::is_moved(const ptx::Instruction& load) const {
  const ptx::Variable& variable = module.program().variables[load.operands[1].items[0].index];
  if (variable.space != ptx::StateSpace::shared || variable.is_extern ||
      variable.bytes > largest_scalar_bytes)
    return false;
  if (!has_line(load)) return true;
  Op located;
  module.locate(located, load.location);
  const Line line = line_of(located.place);
  if (line.file == nullptr) return false;
  const std::vector<std::string_view> words = tokens_in(line.text());
  return std::count(words.begin(), words.end(), plain_name_of(variable.name).name) == 0;
}

void Decoder::decode_instruction() {
  modifiers_.clear();
  std::string_view rest = instruction().name;
  opcode_ = opcode_of(instruction());
  for (rest.remove_prefix(opcode_.size()); !rest.empty();
       rest.remove_prefix(modifiers_.back().size() + 1))
    modifiers_.push_back(rest.substr(1, rest.find('.', 1) - 1));

  require(!instruction().has_unknown_operand);
  require(!instruction().guard ||
          (instruction().guard->kind == ptx::Operand::reg &&
           function().registers[instruction().guard->index].kind == Type::predicate));
  require(decode_half(*this) || decode_move(*this) || decode_access(*this) || decode_real(*this) ||
          decode_integer(*this) || decode_bits(*this) || decode_comparison(*this) ||
          decode_conversion(*this) || decode_control(*this) || decode_atomic(*this) ||
          decode_warp_function(*this) || decode_async_copy(*this) || decode_fragment_move(*this) ||
          decode_matrix_product(*this) || decode_texture(*this));
  require(modifiers_.empty());
}

// Gives the instruction's Ops its guard and its place in the source.
void Decoder::describe_ops(std::size_t first) {
  const std::optional<ptx::Operand>& written = instruction().guard;
  if (written && written->kind == ptx::Operand::reg) {
    Register guard = result(*written, predicate_type);
    const auto changes_guard = [&](const Op& op) {
      return op.result_count > 0 && op.results[0] == guard;
    };
    const bool needs_copy =
        guard.width == 0 && std::any_of(&code.ops[first], &code.ops.back(), changes_guard);
    if (needs_copy) {
      guard = copy_of(*this, guard);
      std::rotate(code.ops.begin() + static_cast<s64>(first), code.ops.end() - 1, code.ops.end());
    }
    for (std::size_t i = first + (needs_copy ? 1 : 0); i < code.ops.size(); ++i) {
      code.ops[i].guard = guard.offset;
      code.ops[i].guard_flip = written->is_negated ? all_lanes : 0;
    }
  }
  // Code that the compiler has merged from several lines has the line 0. It goes with what follows.
  const std::vector<ptx::Instruction>& all = function().instructions;
  const auto located = std::find_if(all.begin() + static_cast<s64>(current_), all.end(),
                                    [&](const ptx::Instruction& one) { return has_line(one); });
  code.ops[first].starts_instruction = true;
  for (std::size_t i = first; i < code.ops.size(); ++i) {
    code.ops[i].instruction = &instruction();
    code.ops[i].is_speculative = speculation.is_speculative(current_);
    code.ops[i].has_own_line = has_line(instruction());
    module.locate(code.ops[i], located != all.end() ? located->location : function().location);
  }
}

int Decoder::which_of(std::initializer_list<std::string_view> opcodes) const {
  const auto* found = std::find(opcodes.begin(), opcodes.end(), opcode_);
  return found == opcodes.end() ? -1 : static_cast<int>(found - opcodes.begin());
}

int Decoder::take_one_of(std::initializer_list<std::string_view> modifiers) {
  const auto own =
      std::find_first_of(modifiers_.begin(), modifiers_.end(), modifiers.begin(), modifiers.end());
  if (own == modifiers_.end()) return -1;
  const auto place =
      static_cast<int>(std::find(modifiers.begin(), modifiers.end(), *own) - modifiers.begin());
  modifiers_.erase(own);
  return place;
}

void Decoder::take_all(std::initializer_list<std::string_view> modifiers) {
  while (take_one_of(modifiers) >= 0) continue;
}

Type Decoder::take_type() {
  for (const std::string_view modifier : modifiers_) {
    const std::optional<Type> type = ptx::type_named(modifier);
    if (type && type->kind != Type::other && take(modifier)) return *type;
  }
  throw Undecodable{};
}

std::optional<ptx::StateSpace> Decoder::take_space() {
  for (const std::string_view modifier : modifiers_) {
    const std::optional<ptx::StateSpace> space = ptx::state_space_named(modifier);
    if (space && take(modifier)) return space;
  }
  return {};
}

bool Decoder::has_real_type() const {
  return !modifiers_.empty() && ptx::type_named(modifiers_.back()).value_or(Type{}).is_real();
}

const ptx::Operand& Decoder::operand(std::size_t number) const {
  require(number < instruction().operands.size());
  return instruction().operands[number];
}

Register Decoder::source(const ptx::Operand& operand, Type type) {
  switch (operand.kind) {
    case ptx::Operand::reg:
      return operand.is_negated ? negated(*this, result(operand, type)) : result(operand, type);
    case ptx::Operand::integer:
    case ptx::Operand::real32:
    case ptx::Operand::real64:
      return constant(bits_of(operand, type), type);
    case ptx::Operand::special:
      return resized(*this, special_register(*this, operand.name), u64_type, width_for(type));
    default:
      return resized(*this, address_of_name(*this, operand), u64_type, width_for(type));
  }
}

Register Decoder::extended(std::size_t number, Type type) {
  return resized(*this, source(number, type), type, width_for(type));
}

Register Decoder::result(const ptx::Operand& operand, Type type) {
  if (operand.kind == ptx::Operand::sink) return temporary(width_for(type));
  require(operand.kind == ptx::Operand::reg);
  std::optional<Register>& known = registers_[operand.index];
  if (!known)
    known =
        code.variables.emplace_back(new_register(width_for(function().registers[operand.index])));
  return *known;
}

Register Decoder::new_register(int width) {
  const std::size_t offset = code.first_registers.size();
  code.first_registers.resize(offset + std::max(width, 1) * std::size_t{warp_size});
  return {static_cast<u32>(offset), static_cast<std::uint8_t>(width)};
}

Register Decoder::constant(u64 bits, Type type) {
  const auto [entry, is_new] = constants_.try_emplace({bits, width_for(type)});
  if (is_new) entry->second = new_register(width_for(type));
  for (int lane = 0; is_new && lane < warp_size; ++lane)
    set_lane(code.first_registers.data(), entry->second, lane, bits);
  return entry->second;
}

Register Decoder::temporary(int width) {
  std::vector<Register>& pool = temporaries_[width / 4];
  std::size_t& used = temporaries_used_[width / 4];
  if (used == pool.size()) pool.push_back(new_register(width));
  return pool[used++];
}

Op& Decoder::emit(Op::Kind kind, Handler run, Registers results, Registers sources) {
  Op& op = code.ops.emplace_back();
  MYTOY_ASSERT(results.size() <= op.results.size() && sources.size() <= op.sources.size());
  op.kind = kind;
  op.run = run;
  for (const Register result : results) op.results[op.result_count++] = result;
  for (const Register source : sources) op.sources[op.source_count++] = source;
  return op;
}

Register Decoder::compute(const Computation& computation, Registers sources, Op::Kind kind) {
  std::size_t number = 0;
  for (const Register source : sources)
    require(source.width == computation.source_widths[number++]);
  return emit(kind, computation.run, {temporary(computation.result_width)}, sources).results[0];
}

// Usually the last Op has computed the value, and can just as well write it to the operand.
void Decoder::deliver(Register value, const ptx::Operand& operand) {
  if (operand.kind == ptx::Operand::sink) return;
  const Register target = result(operand, u32_type);
  require(target.width == value.width);
  const std::vector<Register>& pool = temporaries_[value.width / 4];
  const bool is_fresh =
      std::count(pool.begin(), pool.end(), value) > 0 && last_op().results[0] == value;
  if (!is_fresh) copy_of(*this, value);
  last_op().results[0] = target;
}

void Decoder::branch_to(const ptx::Operand& label) {
  require(label.kind == ptx::Operand::label &&
          function().labels[label.index].instruction <= function().instructions.size());
  branches_.emplace_back(code.ops.size(), function().labels[label.index].instruction);
  emit(Op::branch, nullptr);
}

std::optional<LocalPart> Decoder::local_part(const ptx::Operand& variable) const {
  const auto found = local_parts_.find(variable.index);
  if (variable.kind != ptx::Operand::variable || found == local_parts_.end()) return {};
  return found->second;
}

std::optional<LocalPart> Decoder::kernel_parameter(const ptx::Operand& variable) const {
  const auto found = kernel_parameters_.find(variable.index);
  if (variable.kind != ptx::Operand::variable || found == kernel_parameters_.end()) return {};
  return found->second;
}

}  // namespace emulator

// Turns the instructions of a function into Ops. Each other file in this folder knows one family of
// instructions: what they compute, and how their names and operands are read.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>

#include "../module.hpp"
#include "fusion.hpp"
#include "lanewise.hpp"
#include "purposes.hpp"
#include "speculation.hpp"

namespace emulator {

// Thrown for an instruction that the emulator lacks. A kernel stops if it reaches the instruction.
struct Undecodable {};
inline void require(bool holds) {
  if (!holds) throw Undecodable{};
}

using ptx::Type;
constexpr Type predicate_type{Type::predicate, 1};
constexpr Type u32_type{Type::unsigned_integer, 32};
constexpr Type u64_type{Type::unsigned_integer, 64};
constexpr Type f32_type{Type::real, 32};
constexpr Type f64_type{Type::real, 64};

using Registers = std::initializer_list<Register>;

class Decoder {
 public:
  Decoder(Module& module, Code& code);
  void decode();

  // The name of the instruction. Each modifier must be taken, or the instruction counts as lacking.
  bool is(std::string_view opcode) const { return opcode_ == opcode; }
  // These two return a place in the list, or -1.
  int which_of(std::initializer_list<std::string_view> opcodes) const;
  int take_one_of(std::initializer_list<std::string_view> modifiers);
  bool take(std::string_view modifier) { return take_one_of({modifier}) == 0; }
  void take_all(std::initializer_list<std::string_view> modifiers);
  Type take_type();
  std::optional<ptx::StateSpace> take_space();
  bool has_real_type() const;

  // Its operands.
  const ptx::Instruction& instruction() const { return function().instructions[current_]; }
  const ptx::Operand& operand(std::size_t number) const;
  std::vector<ptx::Operand> items_of(std::size_t number) const { return items_in(operand(number)); }
  Register source(const ptx::Operand& operand, Type type);
  Register source(std::size_t number, Type type) { return source(operand(number), type); }
  // The same, with a value of 8 or 16 bits extended to 32.
  Register extended(std::size_t number, Type type);
  Register result(const ptx::Operand& operand, Type type);

  // Its Ops.
  Register constant(u64 bits, Type type = u32_type);
  Register temporary(int width);
  Register new_register(int width);
  Op& emit(Op::Kind kind, Handler run, Registers results = {}, Registers sources = {});
  // Returns a temporary register with the result.
  Register compute(const Computation& computation, Registers sources, Op::Kind kind = Op::compute);
  // Makes this value that of the operand.
  void deliver(Register value, const ptx::Operand& operand);
  void deliver(Register value) { deliver(value, operand(0)); }
  Op& last_op() { return code.ops.back(); }
  void branch_to(const ptx::Operand& label);

  bool has_line(const ptx::Instruction& instruction) const;
  const ptx::Function& function() const { return *code.function; }
  // Where a variable lies in a frame's local memory, or among a kernel's parameters.
  std::optional<LocalPart> local_part(const ptx::Operand& variable) const;
  std::optional<LocalPart> kernel_parameter(const ptx::Operand& variable) const;
  Register carry_flag() const { return carry_flag_; }
  std::size_t position() const { return current_; }

  Module& module;
  Code& code;
  DataFlow flow;
  Fusion fusion;
  Speculation speculation;
  std::vector<Purpose> purposes;

 private:
  void lay_out_variables();
  bool is_moved(const ptx::Instruction& load) const;
  void decode_instruction();
  void describe_ops(std::size_t first);

  std::size_t current_ = 0;
  std::string_view opcode_;
  std::vector<std::string_view> modifiers_;
  std::vector<std::optional<Register>> registers_;  // as the PTX numbers them
  std::map<std::pair<u64, int>, Register> constants_;
  std::array<std::vector<Register>, 3> temporaries_;  // by width
  std::array<std::size_t, 3> temporaries_used_{};
  std::map<std::size_t, LocalPart> local_parts_, kernel_parameters_;
  std::vector<std::pair<std::size_t, std::size_t>>
      branches_;  // an Op, and its target's instruction
  Register carry_flag_;
};

// Each returns false if the instruction is of another family.
bool decode_integer(Decoder& decoder);
bool decode_bits(Decoder& decoder);
bool decode_comparison(Decoder& decoder);
bool decode_real(Decoder& decoder);
bool decode_half(Decoder& decoder);
bool decode_fragment_move(Decoder& decoder);
bool decode_matrix_product(Decoder& decoder);
bool decode_texture(Decoder& decoder);
bool decode_conversion(Decoder& decoder);
bool decode_move(Decoder& decoder);
bool decode_access(Decoder& decoder);
bool decode_atomic(Decoder& decoder);
bool decode_async_copy(Decoder& decoder);
bool decode_control(Decoder& decoder);
bool decode_warp_function(Decoder& decoder);

// What one family asks of another. Each returns a register with the result.

// integers.cpp
Register sum_of(Decoder& decoder, Register a, Register b);
// accesses.cpp. This Op tells the tools that the lanes in `users` use what the load has read.
void emit_use(Decoder& decoder, const ptx::Instruction& load, std::size_t item, Register users);
// moves.cpp
Register copy_of(Decoder& decoder, Register value);
// The same, in a register that later instructions leave alone.
inline Register lasting_copy_of(Decoder& decoder, Register value) {
  copy_of(decoder, value);
  return decoder.last_op().results[0] = decoder.new_register(value.width);
}
Register special_register(Decoder& decoder, const std::string& name);
Register address_of_name(Decoder& decoder, const ptx::Operand& name);
// comparisons.cpp
Register chosen(Decoder& decoder, Register if_true, Register if_false, Register condition);
Register negated(Decoder& decoder, Register predicate);
// `way` counts and, or and xor.
Register combined(Decoder& decoder, int way, Register a, Register b);
// conversions.cpp: a value of this type, as an integer with lanes of `width` bytes.
Register resized(Decoder& decoder, Register value, Type type, int width);
// The same file: a float or a double, as the rest of a cvt says. An integer comes as 8 bytes.
Register converted_real(Decoder& decoder, Register value, Type from, Type to);
// reals.cpp
Register flushed(Decoder& decoder, Register value);
Register saturated(Decoder& decoder, Register value);
// `mode` counts to nearest, towards zero, down and up.
void round_last_op(Decoder& decoder, int mode);
// library.cpp: none if the device's library has no function of that name.
Handler library_function(const std::string& name);

}  // namespace emulator

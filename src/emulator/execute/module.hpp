// The PTX of one source file, or of all that -rdc has compiled, with memory for its variables. A
// function is decoded when a kernel that can reach the function is first asked for.
#pragma once

#include "code.hpp"
#include "emulator/hardware/occupancy.hpp"
#include "emulator/ptx/usage.hpp"

namespace emulator {

class Module;
struct Configuration;

struct Kernel {
  Module* module;
  const Code* code;
  PlainName name;
  std::size_t parameter_bytes = 0;
  // Where each shared variable starts in a block's shared memory, by its slot. It is -1 if the
  // kernel does not use the variable. The extern __shared__ array comes after all of them.
  std::vector<s64> shared_offsets = {};
  std::size_t shared_end = 0;  // where the extern __shared__ array starts
  std::size_t static_shared_bytes = 0;
  bool blocks_may_cooperate = false;  // through atomics, or by waiting for a flag
  bool blocks_only_reduce = true;     // if they cooperate, that is only through reductions
  bool is_self_contained = true;      // it reads no clock, and launches no kernel
  ptx::Usage usage = {};
  std::vector<std::size_t> frame_bytes = {};  // of the stack, for each function of the module

  std::size_t frame_bytes_of(const Code& function) const;
  BlockNeeds needs_of(const Configuration& shape) const;
};

constexpr u32 dynamic_shared_slot = 1;
// PTX gives a variable's size, and not its type.
constexpr std::size_t largest_scalar_bytes = 8;

class Module {
 public:
  // `usage` is what ptxas -v has printed. If the program is a second compile of the same files, the
  // module uses the variables of the `original`.
  Module(ptx::Program program, Regions& regions, Sources& sources, std::string_view usage = {},
         Module* original = nullptr);

  // These two take the name that the PTX has, and return none if it has no such name.
  const Kernel* kernel_named(const std::string& name);
  Region* variable_named(const std::string& name);
  // Gives each variable its initial value again.
  void reset_variables();

  // For the Worker. The first two return none if this module has no such thing at the address.
  const Code* function_at(Address address) const;
  const Kernel* kernel_at(Address address);
  const Region& shared_variable(u32 slot) const { return shared_variables_[slot]; }

  // For the Decoder.
  const ptx::Program& program() const { return program_; }
  const Code& code_of(std::size_t function) const { return codes_[function]; }
  // Of a function, or of a variable in global or constant memory. It is 0 if there is none.
  Address address_of_symbol(const ptx::Operand& symbol) const;
  u32 slot_of_shared(std::size_t variable, const ptx::Function& user);
  // Sets the place, from the innermost of the user's lines that the location was inlined into.
  void locate(Op& op, int location);

 private:
  Region* variable_like(const ptx::Variable& variable);
  void describe(Region& region, const ptx::Variable& variable, Line start);
  void decode_with_callees(Code& code, std::vector<const Code*>& reached);

  ptx::Program program_;
  std::map<std::string, ptx::Usage> usages_;
  Sources& sources_;
  std::map<int, const SourceFile*> user_files_;
  std::vector<Code> codes_;
  std::vector<Region*> variables_;  // those in global and constant memory
  Module* original_;
  std::deque<Region> shared_variables_;
  std::map<std::size_t, u32> shared_slots_;
  std::map<std::string, Kernel> kernels_;
};

}  // namespace emulator

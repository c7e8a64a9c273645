// A module of PTX as a typed program, with every name resolved. NVIDIA's "Parallel Thread Execution
// ISA" defines the language. Nothing in this folder knows how a program is run.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace emulator::ptx {

struct Type {
  enum Kind : std::uint8_t { untyped, unsigned_integer, signed_integer, real, predicate, other };
  Kind kind = untyped;
  int bits = 0;

  bool operator==(Type type) const { return kind == type.kind && bits == type.bits; }
  bool is_real() const { return kind == real; }
  bool is_signed() const { return kind == signed_integer; }
  int bytes() const { return bits / 8; }
};

// As in type_named("u32"). Types such as f16 and b128 have the kind `other`.
std::optional<Type> type_named(std::string_view name);

enum class StateSpace : std::uint8_t { generic, global, constant, shared, local, parameter };
std::optional<StateSpace> state_space_named(std::string_view name);

struct Operand {
  enum Kind : std::uint8_t {
    sink,     // the underscore
    reg,      // `index` counts the function's registers
    integer,  // `value` has its bits, as it has for a real
    real32,
    real64,
    variable,  // `index` counts the module's variables, and `value` is an offset
    function,  // `index` counts the module's functions
    label,     // `index` counts the function's labels
    special,   // a register of the hardware, such as %tid.x, which has a `name`
    list,      // `items` in braces or parentheses, or two items that a bar separates
    address,   // one item and an offset in `value`, in square brackets. A texture's coordinates are
               // further items
  };
  Kind kind = sink;
  bool is_negated = false;
  std::size_t index = 0;
  std::uint64_t value = 0;
  std::string name = {};
  std::vector<Operand> items = {};
};

struct Instruction {
  std::string name;  // in full, as in "ld.global.f32"
  std::optional<Operand> guard = {};
  std::vector<Operand> operands = {};
  int location = -1;  // among the module's locations
  bool has_unknown_operand = false;
};

// What a .loc directive says. The code at an inlined location was called from `caller`.
struct Location {
  int file, line, column;
  int caller = -1;
};

// A part of a variable's initial value that is an address.
struct Relocation {
  std::size_t offset;
  int bytes;
  int shift;  // the address is shifted right by this many bits first
  Operand target;
};

struct Variable {
  std::string name;
  StateSpace space = StateSpace::global;
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  bool is_extern = false;
  bool has_linkage = false;  // other modules mean the same variable by this name
  bool is_managed = false;
  std::string initial_bytes = {};  // the remaining bytes are 0
  std::vector<Relocation> relocations = {};
};

struct Label {
  std::size_t instruction = 0;
  std::vector<Operand> targets = {};  // of a .branchtargets directive
};

struct Function {
  std::string name;
  bool is_kernel = false;
  bool has_body = false;
  bool has_linkage = false;
  int most_threads = 0;  // in a block; 0 unless __launch_bounds__ has set it
  int location = -1;
  // These three count the module's variables.
  std::vector<std::size_t> results = {};
  std::vector<std::size_t> parameters = {};
  std::vector<std::size_t> variables = {};  // that its body declares
  std::vector<Type> registers = {};
  std::vector<Label> labels = {};
  std::vector<std::size_t> pragmas = {};  // the instructions that follow one, such as "nounroll"
  std::vector<Instruction> instructions = {};
};

struct Program {
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::vector<Location> locations;
  std::map<int, std::string> files;
};

struct SyntaxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws a SyntaxError. An instruction whose operands cannot be read is kept and marked, so the
// rest of its kernel can still run.
Program parse(std::string_view text);

Program link(std::vector<Program> modules);

}  // namespace emulator::ptx

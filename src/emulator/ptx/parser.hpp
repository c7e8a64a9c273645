// The parser's state. declarations.cpp reads the module's level, and bodies.cpp reads functions.
#pragma once

#include <array>
#include <unordered_map>

#include "scanner.hpp"

namespace emulator::ptx {

class Parser {
 public:
  explicit Parser(std::string_view text) : scanner_(text) {}
  Program parse_module() &&;

 private:
  // ".reg .b32 %r<9>" declares %r0 to %r8.
  struct RegisterRange {
    Type type;
    std::uint64_t count;
  };
  // What a pair of braces declares. The first scope is the module's.
  struct Scope {
    std::unordered_map<std::string_view, Operand> names;
    std::unordered_map<std::string_view, RegisterRange> ranges;
    // The labels that were used here, but that no line has defined yet.
    std::multimap<std::string_view, std::size_t> awaited;
  };

  // declarations.cpp
  void parse_function(bool is_kernel, bool has_linkage);
  std::vector<std::size_t> parse_parameters();
  std::vector<std::size_t> parse_variables(StateSpace space, bool is_extern, bool allows_several);
  void parse_initial_value(Variable& variable, Type type);
  void parse_initial_element(Variable& variable, Type type);
  void parse_file();

  // bodies.cpp
  void parse_body(Function& function);
  void parse_directive(Function& function);
  void parse_registers(Function& function);
  void parse_location();
  void parse_label(Function& function, std::string_view name);
  void parse_instruction(Function& function, Instruction instruction);
  Operand parse_operand(Function& function, int depth);
  Operand resolve(Function& function, std::string_view name);
  std::uint64_t parse_offset();
  void close_scope();

  Scanner scanner_;
  Program program_;
  std::vector<Scope> scopes_ = std::vector<Scope>(1);
  int location_ = -1;
  std::map<std::array<int, 3>, int> latest_locations_;  // by file, line and column
};

}  // namespace emulator::ptx

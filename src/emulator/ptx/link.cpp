// Joins the modules that nvcc -rdc has made of several files.
#include <unordered_map>

#include "program.hpp"

namespace emulator::ptx {
namespace {

using Places = std::vector<std::size_t>;

// Gives each function or variable its place in `all`. Those of one name that have linkage share
// one.
template <typename Item>
Places find_places(const std::vector<Item>& items, std::vector<Item>& all,
                   std::unordered_map<std::string, std::size_t>& by_name) {
  Places places;
  for (const Item& item : items) {
    places.push_back(item.has_linkage ? by_name.try_emplace(item.name, all.size()).first->second
                                      : all.size());
    if (places.back() == all.size()) all.emplace_back();
  }
  return places;
}

// From the numbers in one module to those in the joined module.
struct Renumbering {
  Places functions, variables;
  int first_location;

  int location(int own) const { return own < 0 ? own : own + first_location; }

  void apply(Operand& operand) const {
    if (operand.kind == Operand::function) operand.index = functions[operand.index];
    if (operand.kind == Operand::variable) operand.index = variables[operand.index];
    for (Operand& item : operand.items) apply(item);
  }

  void apply(Function& function) const {
    function.location = location(function.location);
    for (Places* list : {&function.results, &function.parameters, &function.variables}) {
      for (std::size_t& variable : *list) variable = variables[variable];
    }
    for (Instruction& instruction : function.instructions) {
      instruction.location = location(instruction.location);
      for (Operand& operand : instruction.operands) apply(operand);
    }
  }
};

}  // namespace

// The first definition of a name holds. The host's linker has refused two that are not weak.
Program link(std::vector<Program> modules) {
  Program all;
  std::unordered_map<std::string, std::size_t> functions, variables;
  for (Program& module : modules) {
    const Renumbering numbers{find_places(module.functions, all.functions, functions),
                              find_places(module.variables, all.variables, variables),
                              static_cast<int>(all.locations.size())};
    const int first_file = all.files.empty() ? 0 : all.files.rbegin()->first + 1;
    for (const auto& [number, path] : module.files) all.files[first_file + number] = path;
    for (const Location& own : module.locations)
      all.locations.push_back(
          {first_file + own.file, own.line, own.column, numbers.location(own.caller)});
    for (std::size_t i = 0; i < module.functions.size(); ++i) {
      Function& joined = all.functions[numbers.functions[i]];
      if (!joined.has_body) numbers.apply(joined = std::move(module.functions[i]));
    }
    for (std::size_t i = 0; i < module.variables.size(); ++i) {
      Variable& joined = all.variables[numbers.variables[i]];
      if (!joined.name.empty() && !joined.is_extern) continue;
      joined = std::move(module.variables[i]);
      for (Relocation& relocation : joined.relocations) numbers.apply(relocation.target);
    }
  }
  return all;
}

}  // namespace emulator::ptx

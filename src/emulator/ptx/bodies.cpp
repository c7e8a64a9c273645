// Reads the body of a function.
#include <charconv>
#include <limits>

#include "parser.hpp"

namespace emulator::ptx {
namespace {

constexpr std::size_t nowhere = ~std::size_t{0};

Operand new_register(Function& function, Type type) {
  function.registers.push_back(type);
  return {Operand::reg, false, function.registers.size() - 1};
}

}  // namespace

void Parser::parse_body(Function& function) {
  function.has_body = true;
  location_ = -1;
  scanner_.expect("{");
  for (scopes_.emplace_back(); scopes_.size() > 2;) {
    if (scanner_.accept("{")) {
      scopes_.emplace_back();
    } else if (scanner_.accept("}")) {
      close_scope();
    } else if (scanner_.sees_directive()) {
      parse_directive(function);
    } else if (scanner_.accept("@")) {
      const Operand guard = parse_operand(function, 0);
      parse_instruction(function, {std::string(scanner_.take_name()), guard});
    } else if (!scanner_.accept(";")) {
      const std::string_view name = scanner_.take_name();
      scanner_.accept(":") ? parse_label(function, name)
                           : parse_instruction(function, {std::string(name)});
    }
  }
  // A name that no line defined is no label after all.
  for (Instruction& instruction : function.instructions) {
    for (const Operand& operand : instruction.operands) {
      if (operand.kind == Operand::label && function.labels[operand.index].instruction == nowhere)
        instruction.has_unknown_operand = true;
    }
  }
}

// A label that is still awaited may follow in the scope around this one.
void Parser::close_scope() {
  scopes_[scopes_.size() - 2].awaited.merge(scopes_.back().awaited);
  scopes_.pop_back();
}

void Parser::parse_directive(Function& function) {
  const std::string_view directive = scanner_.take().substr(1);
  if (directive == "loc") {
    parse_location();
    if (function.location < 0) function.location = location_;
    return;
  }
  if (directive == "pragma") function.pragmas.push_back(function.instructions.size());
  if (directive == "reg") {
    parse_registers(function);
  } else if (const std::optional<StateSpace> space = state_space_named(directive)) {
    for (const std::size_t variable : parse_variables(*space, false, true))
      function.variables.push_back(variable);
  }
  scanner_.skip_past(";");
}

void Parser::parse_registers(Function& function) {
  Type type{Type::other};
  for (bool is_vector = false; scanner_.sees_directive();) {
    const std::optional<Type> named = type_named(scanner_.take().substr(1));
    is_vector = is_vector || !named;
    if (named && !is_vector) type = *named;
  }
  do {
    const std::string_view name = scanner_.take_name();
    if (scanner_.accept("<")) {
      scopes_.back().ranges[name] = {type, scanner_.take_count(std::numeric_limits<int>::max())};
      scanner_.expect(">");
    } else {
      scopes_.back().names[name] = new_register(function, type);
    }
  } while (scanner_.accept(","));
}

// As in ".loc 3 107 3, function_name NAME, inlined_at 1 68 3".
void Parser::parse_location() {
  const auto take_three = [&] {
    std::array<int, 3> numbers{};
    for (int& number : numbers)
      number = static_cast<int>(scanner_.take_count(std::numeric_limits<int>::max()));
    return numbers;
  };
  const std::array<int, 3> own = take_three();
  int caller = -1;
  while (scanner_.accept(",")) {
    if (scanner_.take() != "inlined_at") {
      scanner_.take_name();
      parse_offset();
      continue;
    }
    const std::array<int, 3> call = take_three();
    const auto [known, is_new] = latest_locations_.try_emplace(call, program_.locations.size());
    if (is_new) program_.locations.push_back({call[0], call[1], call[2]});
    caller = known->second;
  }
  location_ = latest_locations_[own] = static_cast<int>(program_.locations.size());
  program_.locations.push_back({own[0], own[1], own[2], caller});
}

void Parser::parse_label(Function& function, std::string_view name) {
  Label label{function.instructions.size()};
  if (scanner_.accept(".branchtargets")) {
    do label.targets.push_back(parse_operand(function, 0));
    while (scanner_.accept(","));
  }
  Scope& scope = scopes_.back();
  const auto [first, end] = scope.awaited.equal_range(name);
  for (auto use = first; use != end; ++use) function.labels[use->second] = label;
  scope.awaited.erase(first, end);
  scope.names[name] = {Operand::label, false, function.labels.size()};
  function.labels.push_back(std::move(label));
}

void Parser::parse_instruction(Function& function, Instruction instruction) {
  instruction.location = location_;
  while (scanner_.sees_directive()) instruction.name += scanner_.take();
  try {
    while (scanner_.peek() != ";") {
      if (!instruction.operands.empty()) scanner_.expect(",");
      Operand operand = parse_operand(function, 0);
      if (scanner_.accept("|"))
        operand = {Operand::list, false, 0, 0, {}, {operand, parse_operand(function, 0)}};
      instruction.operands.push_back(std::move(operand));
    }
  } catch (const SyntaxError&) {
    instruction.has_unknown_operand = true;
  }
  scanner_.skip_past(";");
  function.instructions.push_back(std::move(instruction));
}

Operand Parser::parse_operand(Function& function, int depth) {
  const std::string_view first = scanner_.peek();
  if (depth == 0 && (scanner_.accept("{") || scanner_.accept("("))) {
    Operand list{Operand::list};
    while (!scanner_.accept(first == "{" ? "}" : ")")) {
      if (!list.items.empty()) scanner_.expect(",");
      list.items.push_back(parse_operand(function, 1));
    }
    return list;
  }
  if (depth == 0 && scanner_.accept("[")) {
    Operand address{Operand::address};
    address.items.push_back(parse_operand(function, 1));
    address.value = parse_offset();
    if (scanner_.accept(",")) {
      const bool has_braces = scanner_.accept("{");
      do address.items.push_back(parse_operand(function, 1));
      while (has_braces && scanner_.accept(","));
      if (has_braces) scanner_.expect("}");
    }
    scanner_.expect("]");
    return address;
  }
  const bool is_negated = scanner_.accept("!");
  Operand operand =
      scanner_.sees_name() ? resolve(function, scanner_.take()) : scanner_.take_number();
  operand.is_negated = is_negated;
  if (operand.kind == Operand::variable) operand.value = parse_offset();
  return operand;
}

std::uint64_t Parser::parse_offset() {
  std::uint64_t offset = 0;
  while (scanner_.accept("+") || scanner_.peek() == "-") offset += scanner_.take_number().value;
  return offset;
}

Operand Parser::resolve(Function& function, std::string_view name) {
  if (name == "_") return {};
  if (name == "WARP_SZ") return {Operand::integer, false, 0, 32};
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  std::uint64_t number = ~std::uint64_t{0};
  std::from_chars(name.begin() + stem.size(), name.end(), number);
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->names.find(name); found != scope->names.end())
      return found->second;
    const auto range = scope->ranges.find(stem);
    if (range != scope->ranges.end() && number < range->second.count)
      return scope->names[name] = new_register(function, range->second.type);
  }
  if (name[0] == '%') return {Operand::special, false, 0, 0, std::string(name)};
  scopes_.back().awaited.emplace(name, function.labels.size());
  function.labels.push_back({nowhere});
  return {Operand::label, false, function.labels.size() - 1};
}

}  // namespace emulator::ptx

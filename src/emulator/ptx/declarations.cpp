// Reads what stands at a module's level: variables, the heads of functions, and the names of files.
#include <algorithm>
#include <cstring>
#include <limits>

#include "parser.hpp"

namespace emulator::ptx {
namespace {

constexpr std::uint64_t most_variable_bytes = std::uint64_t{1} << 40;

}  // namespace

Program parse(std::string_view text) { return Parser(text).parse_module(); }

Program Parser::parse_module() && {
  for (bool is_extern = false, has_linkage = false; !scanner_.peek().empty();) {
    if (!scanner_.sees_directive()) scanner_.fail("a directive");
    const std::string_view directive = scanner_.take().substr(1);
    const bool is_linkage = directive == "extern" || directive == "visible" ||
                            directive == "weak" || directive == "common";
    if (directive == "entry" || directive == "func") {
      parse_function(directive == "entry", has_linkage);
    } else if (const std::optional<StateSpace> space = state_space_named(directive)) {
      for (const std::size_t variable : parse_variables(*space, is_extern, true))
        program_.variables[variable].has_linkage = has_linkage;
      scanner_.expect(";");
    } else if (directive == "file") {
      parse_file();
    } else if (directive == "section") {
      scanner_.skip_past("}");
    } else if (directive == "version" || directive == "target" || directive == "address_size") {
      do scanner_.take();
      while (scanner_.accept(","));
    } else if (directive == "pragma" || directive == "alias") {
      scanner_.skip_past(";");
    } else if (!is_linkage) {
      scanner_.fail("a known directive in place of ." + std::string(directive));
    }
    is_extern = directive == "extern";
    has_linkage = is_linkage;
  }
  return std::move(program_);
}

void Parser::parse_file() {
  const auto number = static_cast<int>(scanner_.take_count(std::numeric_limits<int>::max()));
  program_.files[number] = scanner_.take_string();
  while (scanner_.accept(",")) scanner_.take();  // the file's date and size
}

void Parser::parse_function(bool is_kernel, bool has_linkage) {
  Function function;
  function.is_kernel = is_kernel;
  function.has_linkage = has_linkage;
  scopes_.emplace_back();
  function.results = parse_parameters();
  const std::string_view name = scanner_.take_name();
  function.name = name;
  function.parameters = parse_parameters();

  const Operand fresh{Operand::function, false, program_.functions.size()};
  const Operand known = scopes_[0].names.try_emplace(name, fresh).first->second;
  if (known.kind != Operand::function) scanner_.fail("another name for the function");
  if (known.index == fresh.index) program_.functions.push_back(function);

  while (scanner_.sees_directive()) {
    const std::string_view directive = scanner_.take();
    if (directive == ".pragma") scanner_.skip_past(";");
    int product = 1;
    while (scanner_.sees_number()) {
      product = static_cast<int>(
          std::min<std::uint64_t>(product * scanner_.take_count(1 << 20), 1 << 20));
      scanner_.accept(",");
    }
    if (directive == ".maxntid" || directive == ".reqntid") function.most_threads = product;
  }
  if (!scanner_.accept(";")) {
    parse_body(function);
    program_.functions[known.index] = std::move(function);
  }
  scopes_.resize(1);
}

std::vector<std::size_t> Parser::parse_parameters() {
  std::vector<std::size_t> parameters;
  if (!scanner_.accept("(") || scanner_.accept(")")) return parameters;
  do {
    scanner_.expect(".param");
    parameters.push_back(parse_variables(StateSpace::parameter, false, false).at(0));
  } while (scanner_.accept(","));
  scanner_.expect(")");
  return parameters;
}

std::vector<std::size_t> Parser::parse_variables(StateSpace space, bool is_extern,
                                                 bool allows_several) {
  Variable common{"", space};
  common.is_extern = is_extern;
  std::optional<Type> type;
  std::size_t elements = 1;
  bool describes_target =
      false;  // after .ptr, an alignment is that of what the parameter points to
  while (scanner_.sees_directive()) {
    const std::string_view word = scanner_.take().substr(1);
    if (word == "align") {
      const std::uint64_t alignment = scanner_.take_count(1 << 16);
      if (!describes_target) common.alignment = alignment;
    } else if (word == "attribute") {
      scanner_.expect("(");
      common.is_managed = scanner_.peek() == ".managed";
      scanner_.skip_past(")");
    } else if (word == "v2" || word == "v4") {
      elements = word[1] - '0';
    } else if (!type) {
      type = type_named(word);
    }
    describes_target = describes_target || word == "ptr";
  }
  if (!type || type->bytes() == 0) scanner_.fail("a type");
  common.bytes = elements * type->bytes();
  common.alignment = std::max(common.alignment, common.bytes);

  std::vector<std::size_t> declared;
  do {
    Variable variable = common;
    const std::string_view name = scanner_.take_name();
    variable.name = name;
    for (; scanner_.accept("["); scanner_.expect("]"))
      variable.bytes *= scanner_.sees_number()
                            ? scanner_.take_count(most_variable_bytes / (variable.bytes + 1))
                            : 0;
    // A variable that was declared before, so that an initial value could name it, is defined now.
    Operand& known = scopes_.back().names[name];
    if (known.kind != Operand::variable || scopes_.size() > 1) {
      known = {Operand::variable, false, program_.variables.size()};
      program_.variables.emplace_back();
    }
    declared.push_back(known.index);
    if (scanner_.accept("=")) parse_initial_value(variable, *type);
    program_.variables[declared.back()] = std::move(variable);
  } while (allows_several && scanner_.accept(","));
  return declared;
}

void Parser::parse_initial_value(Variable& variable, Type type) {
  int depth = 0;
  do {
    while (scanner_.accept("{")) ++depth;
    parse_initial_element(variable, type);
    while (depth > 0 && scanner_.accept("}")) --depth;
  } while (depth > 0 && scanner_.accept(","));
  if (depth > 0) scanner_.fail("}");
  variable.bytes = std::max(variable.bytes, variable.initial_bytes.size());
}

// An element is a number, or an address such as generic(table)+4. One byte of an address is written
// with a mask, as in 0xFF00(table).
void Parser::parse_initial_element(Variable& variable, Type type) {
  if (type.bytes() > 8) scanner_.fail("a narrower type");
  const bool has_number = !scanner_.sees_name();
  const std::uint64_t bits = has_number ? scanner_.take_number().value : 0;
  const bool is_masked = has_number && bits != 0 && scanner_.accept("(");
  if (!has_number || is_masked) {
    const bool is_generic = scanner_.accept("generic") && scanner_.accept("(");
    const auto found = scopes_[0].names.find(scanner_.peek());
    if (found == scopes_[0].names.end()) scanner_.fail("a name that is declared");
    scanner_.take();
    Operand target = found->second;
    if (is_generic) scanner_.expect(")");
    target.value = parse_offset();
    if (is_masked) scanner_.expect(")");
    variable.relocations.push_back({variable.initial_bytes.size(), type.bytes(),
                                    is_masked ? __builtin_ctzll(bits) : 0, std::move(target)});
  }
  variable.initial_bytes.append(reinterpret_cast<const char*>(&bits), type.bytes());
}

}  // namespace emulator::ptx

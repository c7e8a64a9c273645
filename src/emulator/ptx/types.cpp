#include "program.hpp"

namespace emulator::ptx {

std::optional<Type> type_named(std::string_view name) {
  if (name == "pred") return Type{Type::predicate, 1};
  if (name == "f32") return Type{Type::real, 32};
  if (name == "f64") return Type{Type::real, 64};
  if (name == "f16" || name == "bf16") return Type{Type::other, 16};
  if (name == "f16x2" || name == "bf16x2" || name == "tf32") return Type{Type::other, 32};
  if (name == "b128") return Type{Type::other, 128};
  if (name.empty()) return {};
  const std::size_t kind = std::string_view("bus").find(name[0]);
  const std::string_view digits = name.substr(1);
  const int bits = digits == "8"    ? 8
                   : digits == "16" ? 16
                   : digits == "32" ? 32
                   : digits == "64" ? 64
                                    : 0;
  if (kind == name.npos || bits == 0) return {};
  return Type{static_cast<Type::Kind>(kind), bits};
}

std::optional<StateSpace> state_space_named(std::string_view name) {
  if (name == "global") return StateSpace::global;
  if (name == "const") return StateSpace::constant;
  if (name == "shared" || name == "shared::cta") return StateSpace::shared;
  if (name == "local") return StateSpace::local;
  if (name == "param" || name == "param::entry" || name == "param::func")
    return StateSpace::parameter;
  return {};
}

}  // namespace emulator::ptx

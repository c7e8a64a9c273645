// Names what a run computes. The kernels and the CPU reference each do the computing their own way.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace toy {

// Counts and positions of nonzeros. A large GPU holds more than 2^31 of them.
using Index = std::int64_t;

enum class Type { float64, float32, int32 };
enum class Op { add, mul, div, fma };

constexpr std::array<Type, 3> all_types{Type::float64, Type::float32, Type::int32};
constexpr std::array<Op, 4> all_ops{Op::add, Op::mul, Op::div, Op::fma};
constexpr int max_operations = 1'000'000;

struct Arithmetic {
  Type type = Type::float64;
  Op op = Op::add;
  int operations = 0;
  // Empty in the game. An exercise such as spmv has its own arithmetic, and no operations to count.
  std::string exercise = {};
};

constexpr std::string_view name_of(Type type) {
  return std::array{"double", "float", "int"}[static_cast<std::size_t>(type)];
}

constexpr std::string_view name_of(Op op) {
  return std::array{"add", "mul", "div", "fma"}[static_cast<std::size_t>(op)];
}

// The member of `choices` with that name, as in named(all_ops, "mul").
template <typename Choice, std::size_t size>
constexpr std::optional<Choice> named(const std::array<Choice, size>& choices,
                                      std::string_view name) {
  for (const Choice choice : choices) {
    if (name_of(choice) == name) return choice;
  }
  return std::nullopt;
}

// What mul, div and fma multiply or divide by in a kernel.
template <typename T>
constexpr T factor_for = std::is_integral_v<T> ? T(3) : T(1 + 0x1p-16);

constexpr int bytes_per_value(Type type) { return type == Type::float64 ? 8 : 4; }
constexpr int flops_per_operation(Op op) { return op == Op::fma ? 2 : 1; }

// Calls `visit` with a value of the C++ type that `type` names.
template <typename Visitor>
auto with_type(Type type, const Visitor& visit) {
  if (type == Type::float64) return visit(double{});
  if (type == Type::float32) return visit(float{});
  return visit(int{});
}

}  // namespace toy

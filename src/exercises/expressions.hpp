// What a rule is written with: the operands as Eigen's types, and expected() around the result.
#pragma once

#include "exercises/rule.hpp"
#include "matrix/sparse.hpp"

// A Sum times a double is a Sum.
template <typename Operation>
struct Eigen::ScalarBinaryOpTraits<toy::Sum, double, Operation> {
  using ReturnType = toy::Sum;
};
template <typename Operation>
struct Eigen::ScalarBinaryOpTraits<double, toy::Sum, Operation> {
  using ReturnType = toy::Sum;
};

namespace toy {

// The matrix with this repetition's values, for results that must be exact.
inline SparseMap values_of(const Operands& operands) {
  return as_sparse(operands.matrix, operands.values.data());
}

// The same matrix, for results that are sums. Each entry is a Sum of one term.
inline auto terms_of(const Operands& operands) {
  return values_of(operands).unaryExpr([empty = Sum(operands)](double value) {
    Sum sum = empty;
    sum.add(value);
    return sum;
  });
}

inline Eigen::Map<const Eigen::VectorXd> x_of(const Operands& operands) {
  return {operands.x.data(), static_cast<Index>(operands.x.size())};
}

inline std::vector<Expected> expected(const Sum& sum) { return {sum.expected()}; }

// For a vector of sums, or for a vector of doubles that must be exact.
template <typename Expression>
std::vector<Expected> expected(const Eigen::DenseBase<Expression>& expression) {
  const auto& results = expression.eval();
  std::vector<Expected> all(results.size());
  for (Index i = 0; i < results.size(); ++i) {
    if constexpr (std::is_same_v<typename Expression::Scalar, Sum>) {
      all[i] = results(i).expected();
    } else {
      all[i] = {results(i)};
    }
  }
  return all;
}

}  // namespace toy

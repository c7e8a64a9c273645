#include "reference/difference.hpp"

#include <algorithm>
#include <cmath>

#include "matrix/sparse.hpp"
#include "reference/reference.hpp"

namespace toy {
namespace {

constexpr std::size_t most_differences_listed = 10;

// Where a matrix stores nothing, Eigen puts Pair(0). So a missing entry differs from a stored zero.
struct Pair {
  explicit Pair(int /*zero*/ = 0) {}
  Pair(std::optional<double> a, std::optional<double> b) : a(a), b(b) {}
  friend Pair operator+(const Pair& first, const Pair& second) { return {first.a, second.b}; }

  std::optional<double> a;
  std::optional<double> b;
};

bool is_tolerated(double a, double b, std::uint64_t ulps, const Tolerance& tolerance) {
  if (ulps != unrelated && ulps <= tolerance.ulps) return true;
  return tolerance.relative > 0 && std::isfinite(a) && std::isfinite(b) &&
         std::abs(a - b) <= tolerance.relative * std::max(std::abs(a), std::abs(b));
}

void add_entry(Difference& difference, DifferentEntry entry, Type type,
               const Tolerance& tolerance) {
  ++difference.compared;
  entry.ulps = unrelated;
  if (entry.a && entry.b) {
    if (ulps_between(*entry.a, *entry.b, Type::float64) == 0) return;
    entry.ulps = ulps_between(*entry.a, *entry.b, type);
    if (entry.ulps != unrelated) difference.most_ulps = std::max(difference.most_ulps, entry.ulps);
    if (is_tolerated(*entry.a, *entry.b, entry.ulps, tolerance)) {
      ++difference.tolerated;
      return;
    }
  }
  ++difference.different;
  if (difference.first.size() < most_differences_listed) difference.first.push_back(entry);
}

}  // namespace

Difference compare_entries(const Matrix& a, const Matrix& b, Type type,
                           const Tolerance& tolerance) {
  Difference difference;
  const auto both = as_sparse(a).unaryExpr([](double value) { return Pair(value, {}); }) +
                    as_sparse(b).unaryExpr([](double value) { return Pair({}, value); });
  for (Index j = 0; j < both.cols(); ++j) {
    for (Eigen::InnerIterator entry(both, j); entry; ++entry)
      add_entry(difference, {entry.row() + 1, j + 1, entry.value().a, entry.value().b}, type,
                tolerance);
  }
  return difference;
}

}  // namespace toy

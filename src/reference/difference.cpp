#include "reference/difference.hpp"

#include <algorithm>
#include <cmath>

#include "reference/reference.hpp"

namespace toy {
namespace {

constexpr std::size_t most_listed = 10;

bool is_tolerated(double a, double b, std::uint64_t ulps, const Tolerance& tolerance) {
  if (ulps != unrelated && ulps <= tolerance.ulps) return true;
  return tolerance.relative > 0 && std::isfinite(a) && std::isfinite(b) &&
         std::abs(a - b) <= tolerance.relative * std::max(std::abs(a), std::abs(b));
}

void tally(Difference& difference, DifferentEntry entry, Type type, const Tolerance& tolerance) {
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
  if (difference.first.size() < most_listed) difference.first.push_back(entry);
}

}  // namespace

Difference compare_entries(const Matrix& a, const Matrix& b, Type type,
                           const Tolerance& tolerance) {
  Difference difference;
  for (Index j = 0; j < a.columns(); ++j) {
    Entries::InnerIterator in_a(a.entries, j);
    Entries::InnerIterator in_b(b.entries, j);
    while (in_a || in_b) {
      const Index row = std::min(in_a ? in_a.row() : max_count, in_b ? in_b.row() : max_count);
      const auto take = [row](Entries::InnerIterator& entry) -> std::optional<double> {
        if (!entry || entry.row() != row) return std::nullopt;
        const double value = entry.value();
        ++entry;
        return value;
      };
      tally(difference, {row + 1, j + 1, take(in_a), take(in_b)}, type, tolerance);
    }
  }
  return difference;
}

}  // namespace toy

#include "reference/difference.hpp"

#include <algorithm>
#include <cmath>

#include "reference/reference.hpp"

namespace toy {
namespace {

constexpr std::size_t most_differences_listed = 10;

class ColumnReader {
 public:
  ColumnReader(const Matrix& matrix, Index column)
      : matrix_(matrix),
        at_(matrix.column_start()[column]),
        end_(matrix.column_start()[column + 1]) {}

  // Of the next entry; max_count after the last.
  Index row() const { return at_ < end_ ? matrix_.row_of()[at_] : max_count; }
  // The next entry, if it is in that row.
  std::optional<double> take(Index wanted_row) {
    return row() == wanted_row ? std::optional(matrix_.values()[at_++]) : std::nullopt;
  }

 private:
  const Matrix& matrix_;
  Index at_;
  Index end_;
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
  for (Index j = 0; j < a.columns(); ++j) {
    ColumnReader in_a(a, j);
    ColumnReader in_b(b, j);
    for (Index row = 0; (row = std::min(in_a.row(), in_b.row())) < max_count;)
      add_entry(difference, {row + 1, j + 1, in_a.take(row), in_b.take(row)}, type, tolerance);
  }
  return difference;
}

}  // namespace toy

// What a run should have computed. This shares no arithmetic with the kernels.
// Values of every type travel as doubles, which hold any float and any int exactly.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "common/arithmetic.hpp"
#include "matrix/matrix.hpp"

namespace toy {

// A stored entry as `type`. An int is the nearest one (ties to even), clamped; NaN gives 0.
double convert(double entry, Type type);

// A warning for each way in which `type` loses the matrix's entries: clamped, rounded to zero...
std::vector<std::string> conversion_warnings(const Matrix& matrix, Type type);

// The result for one stored entry.
double expected_result(double entry, const Arithmetic& arithmetic);

// Steps between two values, in doubles or floats; for ints, their difference. Two NaNs are 0 apart,
// and +0 and -0 are 1 apart. NaN and a number are `unrelated`, as is a value that `type` cannot
// hold.
constexpr std::uint64_t unrelated = std::numeric_limits<std::uint64_t>::max();
std::uint64_t ulps_between(double a, double b, Type type);

enum class Coverage { automatic, all, sample };

inline Coverage coverage_named(const std::string& name) {
  return name == "all" ? Coverage::all : name == "sample" ? Coverage::sample : Coverage::automatic;
}

// The expected results of all entries, or of a sample.
struct Reference {
  Arithmetic arithmetic;
  std::vector<Index> positions;  // of the sample, ascending; empty when all are covered
  Array<double> expected;
  Index insensitive = 0;  // results that would be the same with one operation fewer

  Index position(Index i) const { return positions.empty() ? i : positions[i]; }
};

// Coverage::automatic samples when all entries would take more than a few seconds.
Reference compute_reference(const Matrix& matrix, const Arithmetic& arithmetic, Coverage coverage);

// Makes a sample cover these entries too.
void extend_sample(Reference& reference, const Matrix& matrix, const std::vector<Index>& positions);

}  // namespace toy

// Checks an exercise's results, names the mistake behind wrong ones, and stores them.
#pragma once

#include <optional>

#include "common/output_file.hpp"
#include "exercises/rule.hpp"
#include "reference/verdict.hpp"

namespace toy {

// `filler` is what the output held before the run, if that is known.
Verdict check_results(const Expectation& expected, const Array<double>& found, Type type,
                      std::uint64_t allowed_ulps, std::optional<double> filler = std::nullopt);

// The same for the matrix or the picture in an output file.
Verdict check_results(const Expectation& expected, const Matrix& output, Type type,
                      std::uint64_t allowed_ulps);

// In the shape of `expected`: as a PNG file, or as a full matrix with a title such as
// "spmv double".
void write_results(OutputFile& file, const Rule& rule, Type type, const Expectation& expected,
                   const Array<double>& results);

// What such a title names.
std::optional<Arithmetic> exercise_in(const std::string& title);

// A PNG file has no title. So it is taken for an output of the rule for pictures, if there is only
// one such rule.
std::optional<Arithmetic> exercise_of_pictures();

}  // namespace toy

// Checks an exercise's results, names the mistake behind wrong ones, and stores them.
#pragma once

#include <optional>

#include "common/output_file.hpp"
#include "exercises/rule.hpp"
#include "reference/verdict.hpp"

namespace toy {

// `filler` is what the output held before the run, if that is known.
Verdict check_results(const std::vector<Expected>& expected, const Array<double>& found, Type type,
                      std::uint64_t allowed_ulps, std::optional<double> filler = std::nullopt);

// The same for the matrix in an output file.
Verdict check_results(const std::vector<Expected>& expected, const Matrix& output, Type type,
                      std::uint64_t allowed_ulps);

// As a matrix of one column, with a title such as "spmv double".
void write_results(OutputFile& file, const Rule& rule, Type type, const Array<double>& results);

// What such a title names.
std::optional<Arithmetic> exercise_in(const std::string& title);

}  // namespace toy

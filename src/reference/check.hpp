// Compares results with the reference, and names the mistake behind wrong ones.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reference/reference.hpp"
#include "reference/verdict.hpp"

namespace toy {

// `found` holds a result for each of the matrix's entries. `filler` is what the buffers held
// before the run, if that is known.
Verdict check_values(const Matrix& input, const Reference& reference, const double* found,
                     std::uint64_t allowed_ulps, std::optional<double> filler = std::nullopt);

// The same for a matrix that was read from a file, whose size and places must be the input's too.
Verdict check_matrix(const Matrix& input, const Reference& reference, const Matrix& output,
                     std::uint64_t allowed_ulps);

}  // namespace toy

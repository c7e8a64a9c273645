#pragma once

#include <string>

#include "matrix/lines.hpp"
#include "matrix/matrix.hpp"

namespace toy {

// Harwell-Boeing, Rutherford-Boeing or Matrix Market, told apart by content. All three functions
// throw InputError with the name, the line and the cause.
Matrix parse_matrix(TextSource source);

// The same from a file, plain or gzipped.
Matrix read_matrix(const std::string& path);

// What users give as INPUT: a file or a recipe. Warns when duplicates were summed.
Matrix load_matrix(const std::string& input);

}  // namespace toy

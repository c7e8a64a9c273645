#pragma once

#include <string>

#include "matrix/lines.hpp"
#include "matrix/matrix.hpp"
#include "matrix/recipe.hpp"

namespace toy {

// Harwell-Boeing, Rutherford-Boeing or Matrix Market, told apart by content. All three functions
// throw InputError with the name, the line and the cause.
Matrix parse_matrix(TextSource source);

// The same from a file, plain or gzipped.
Matrix read_matrix(const std::string& path);

// A recipe's matrix, with a warning if it has more empty columns than were asked for.
Matrix load_recipe(const Recipe& recipe);

// What users give as INPUT: a file or a recipe. Warns when duplicates were summed.
Matrix load_matrix(const std::string& input);

// The same, but a file must be a PNG file.
Matrix load_picture(const std::string& input);

}  // namespace toy

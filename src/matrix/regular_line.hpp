// Nearly every line of a large file is as a Fortran WRITE left it: all fields there, each ending in
// its last column, in plain notation. Such a line is read here, quickly. Any other is declined.
#pragma once

#include <string_view>
#include <vector>

#include "matrix/fortran_format.hpp"

namespace toy {

// Fills one of `numbers` for each field. Unless `may_touch`, every field must start with a blank.
bool read_regular_line(std::string_view line, const std::vector<Field>& fields, bool whole,
                       bool may_touch, double* numbers);

}  // namespace toy

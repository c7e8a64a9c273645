#pragma once

#include <optional>
#include <string>

#include "common/output_file.hpp"
#include "matrix/matrix.hpp"

namespace toy {

// Writes Harwell-Boeing with the places of `matrix` and one of `values` a line, and commits it.
void write_matrix(OutputFile& file, const Matrix& matrix, const double* values,
                  const std::string& title);

// As write_matrix() does with the matrix's own values, but a picture becomes a PNG file.
void write_matrix_or_picture(OutputFile& file, const Matrix& matrix, const std::string& title);

// The title of an output file, such as "mytoy double add 4", and back.
std::string title_of(const Arithmetic& arithmetic);
std::optional<Arithmetic> arithmetic_in(const std::string& title);

}  // namespace toy

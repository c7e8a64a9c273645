// A picture is a full matrix of whole numbers from 0 to 255. It has a column for each column of
// pixels. Its channels stand one below the other, so 480 rows of colour pixels are 1,440 rows.
#pragma once

#include <string_view>

#include "common/output_file.hpp"
#include "matrix/matrix.hpp"

namespace toy {

constexpr int first_byte_of_png = 0x89;

// The values are left to the caller.
Matrix blank_picture(Index width, Index height, Index channels);

// As in "320 x 240 pixels with 3 channels".
std::string picture_text(Index width, Index height, Index channels);

// A palette becomes its colours, and every depth becomes 8 bits. Throws InputError.
Matrix parse_png(std::string_view bytes, const std::string& name);

// What a file keeps of a value: the nearest whole number from 0 to 255.
unsigned char as_byte(double value);

// Commits the file too.
void write_png(OutputFile& file, const Matrix& picture);

}  // namespace toy

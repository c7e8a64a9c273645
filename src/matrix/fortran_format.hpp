// Turns a Fortran format such as (1P,5D16.9) or (3(1X,I8)) into the places of a line's fields.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace toy {

struct Field {
  std::size_t offset = 0;
  std::size_t width = 0;
  bool integer = false;
  int decimals = 0;
  int scale = 0;
};

struct FortranFormat {
  std::string text;
  std::vector<Field> first_line;
  std::vector<Field> later_lines;  // Fortran starts these at the format's last inner group
};

std::optional<FortranFormat> parse_format(std::string_view text);

// The outermost parenthesised groups of a line, wherever they stand.
std::vector<std::string_view> find_formats(std::string_view line);

// Nearly every line of a large file is as a Fortran WRITE left it: all fields there, each ending in
// its last column, in plain notation. Such a line is read here, quickly. Any other is declined.
// Fills one of `numbers` for each field. Unless `may_touch`, every field must start with a blank.
bool read_regular_line(std::string_view line, const std::vector<Field>& fields, bool whole,
                       bool may_touch, double* numbers);

}  // namespace toy

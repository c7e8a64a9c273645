// The one reader and the one writer of CSV.
#pragma once

#include <string>
#include <vector>

#include "common/encoding.hpp"

namespace toy::mylab {

struct Csv {
  struct Cell {
    std::string text;
    bool is_quoted = false;  // also where its text does not need that
    bool is_number = false;  // then a sign at its start is no formula
  };
  using Line = std::vector<Cell>;

  std::vector<Line> lines;
  char separator = ',';
  std::string line_end = "\n";
  Encoding encoding = {};
  bool ends_within_quotes = false;
};

Csv parse_csv(const std::string& text, char separator);
// A text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string bytes_of(const Csv& csv);
// A cell's text without that apostrophe, and without blanks around it.
std::string plain_text(const Csv::Cell& cell);

}  // namespace toy::mylab

// Reads one block of a Harwell-Boeing file: its pointers, its indices or its values.
//
// A block should be read by columns, as its format declares, since fields may touch. But some
// programs ignore the widths that they declare, and then only blanks part the numbers. Most lines
// read the same both ways. The first line that does not settles the matter for the whole block,
// and a later line that contradicts it is refused.
#pragma once

#include <string>
#include <vector>

#include "matrix/fortran_format.hpp"
#include "matrix/lines.hpp"

namespace toy {

class NumberBlock {
 public:
  // `what` names the numbers in messages. Whole numbers below 2^53 are exact in a double.
  NumberBlock(Lines& lines, const FortranFormat& format, Index count, const char* what, bool whole);

  // Reads the next line into numbers(). False once the block is complete.
  bool next();
  const std::vector<double>& numbers() const { return numbers_; }

  // After the file's last block: refuses more than `allowed` further lines of numbers. Prose ends
  // the search.
  void refuse_further_lines(Index allowed);

 private:
  enum class Layout { undecided, columns, blanks };

  struct ColumnReading {
    bool valid = false;
    bool touching = false;      // a field starts in the middle of a word
    bool right_aligned = true;  // as Fortran writes every field
    bool needs_format = false;  // a value depends on the format's decimals or scale
    bool lacks_point = false;
    std::string_view left_over;  // what follows the last field that was read
  };

  ColumnReading read_by_columns(const std::vector<Field>& fields, std::size_t wanted);
  bool read_by_blanks(std::vector<double>& numbers, std::vector<std::size_t>& ends);
  bool read_any_line();
  bool accept_regular(std::string_view line);
  bool accept_columns(const std::vector<Field>& fields);
  void refuse_if_cut(const std::vector<Field>& fields);

  Lines& lines_;
  const FortranFormat& format_;
  Index count_;
  const char* what_;
  bool whole_;

  Index done_ = 0;
  Layout layout_ = Layout::undecided;
  bool saw_short_line_ = false;
  std::vector<double> numbers_;
  std::vector<std::size_t> ends_;  // the column after each of numbers_
  std::string problem_;            // why read_by_blanks failed

  // Whether all numbers so far end where their fields do, or at multiples of one other width.
  bool ends_follow_format_ = true;
  bool ends_follow_stride_ = true;
  std::size_t stride_ = 0;
};

}  // namespace toy

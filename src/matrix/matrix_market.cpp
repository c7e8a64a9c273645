#include <algorithm>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "matrix/formats.hpp"
#include "matrix/numbers.hpp"
#include "matrix/sparse.hpp"

namespace toy {
namespace {

// An empty column takes memory but no text, so the entries must justify the columns.
constexpr Index free_columns = 10'000'000;
constexpr Index columns_per_entry = 100;

struct MarketHeader {
  bool dense = false;
  std::string field;
  Shape shape;
};

MarketHeader read_banner(const Lines& lines) {
  const std::string text = lower_case(lines.line());
  std::string_view rest = text;
  rest.remove_prefix(text.find("matrixmarket"));
  take_word(rest);
  const std::string_view object = take_word(rest);
  const std::string_view layout = take_word(rest);
  const std::string_view field = take_word(rest);
  const std::string_view symmetry = take_word(rest);
  const auto require = [&](std::string_view word, const std::vector<std::string>& known) {
    if (std::find(known.begin(), known.end(), word) != known.end()) return;
    lines.refuse(format("unknown matrix type: the banner has {} where one of these belongs: {}",
                        excerpt(word), join(known, ", ")));
  };
  if (field == "complex") lines.refuse("complex matrices are not supported: use a real one");
  require(object, {"matrix"});
  require(layout, {"coordinate", "array"});
  require(field, {"real", "double", "integer", "unsigned-integer", "pattern"});
  require(symmetry, {"general", "symmetric", "skew-symmetric", "hermitian"});
  if (layout == "array" && field == "pattern") lines.refuse("an array cannot be a pattern");

  MarketHeader header{layout == "array", std::string(field), {}};
  if (symmetry != "general") {
    header.shape.symmetry = symmetry == "skew-symmetric" ? Symmetry::skew : Symmetry::symmetric;
  }
  return header;
}

Index take_integer(const Lines& lines, std::string_view& rest, const char* what) {
  // The quick way, for a few digits before a blank.
  Index plain = 0;
  std::size_t at = starts_with(rest, " ");
  for (; at < std::min<std::size_t>(rest.size(), 18) && rest[at] >= '0' && rest[at] <= '9'; ++at)
    plain = 10 * plain + (rest[at] - '0');
  if (plain > 0 && at < rest.size() && rest[at] == ' ') {
    rest.remove_prefix(at);
    return plain;
  }
  const std::string_view word = take_word(rest);
  const auto number = parse_integer(word);
  if (!number) {
    lines.refuse(word.empty()
                     ? format("the line is cut short before the {}", what)
                     : format("the {} must be a whole number, not {}", what, excerpt(word)));
  }
  return *number;
}

double take_value(const Lines& lines, std::string_view& rest) {
  // The quick way, for a number in C's notation that ends the line.
  if (double value = 0;
      parse_plain_real(rest.data() + starts_with(rest, " "), rest.data() + rest.size(), value)) {
    rest = {};
    return value;
  }
  const std::string_view word = take_word(rest);
  const auto number = parse_real(word);
  if (!number) {
    lines.refuse(
        word.empty()
            ? "the line is cut short before the value"
            : excerpt(word) + " is not a number" +
                  (word.find(',') != word.npos ? ": use a decimal point, and no commas" : ""));
  }
  return number->value;
}

void require_line_end(const Lines& lines, std::string_view rest) {
  rest = trimmed(rest);
  if (!rest.empty() && rest.front() != '%') {
    lines.refuse("the line holds more than the banner declares: " + excerpt(rest) +
                 " is left over");
  }
}

// Of a dense matrix, a symmetric file stores the lower triangle and a skew one what is below the
// diagonal.
Index first_stored_row(Symmetry symmetry, Index column) {
  return symmetry == Symmetry::general ? 0 : symmetry == Symmetry::skew ? column + 1 : column;
}

void read_size(Lines& lines, MarketHeader& header) {
  if (!lines.next('%')) lines.refuse("the file is cut short before the line with its size");
  Shape& shape = header.shape;
  std::string_view rest = lines.line();
  shape.rows = take_integer(lines, rest, "number of rows");
  shape.columns = take_integer(lines, rest, "number of columns");
  if (header.dense) {
    check_shape(lines, shape, 0);
    const double entries = shape.symmetry == Symmetry::general ? 1.0 * shape.rows * shape.columns
                           : shape.symmetry == Symmetry::skew  ? 0.5 * shape.rows * (shape.rows - 1)
                                                              : 0.5 * shape.rows * (shape.rows + 1);
    shape.entries = static_cast<Index>(std::min(entries, 1e18));
  } else {
    shape.entries = take_integer(lines, rest, "number of entries");
  }
  require_line_end(lines, rest);
  check_shape(lines, shape, (header.dense ? 2.0 : 4.0) * shape.entries);
  if (shape.columns > free_columns + columns_per_entry * shape.entries) {
    lines.refuse(format(
        "the header declares {} columns, which would take {}, for only {} entries. The limit is {} "
        "columns, and {} more for each entry",
        with_commas(shape.columns), format_bytes(matrix_bytes(shape.columns, 0)),
        with_commas(shape.entries), with_commas(free_columns), columns_per_entry));
  }
  check_memory(lines, shape);
}

Array<Triplet> read_entries(Lines& lines, const MarketHeader& header) {
  const Shape& shape = header.shape;
  const bool has_values = header.field != "pattern";
  Array<Triplet> entries;
  Index row = first_stored_row(shape.symmetry, 0) - 1;
  Index column = 0;
  for (Index done = 0; done < shape.entries; ++done) {
    if (!lines.next('%')) {
      lines.refuse(format("the file is cut short: it ends after {} of its {} entries",
                          with_commas(done), with_commas(shape.entries)));
    }
    std::string_view rest = lines.line();
    if (!header.dense) {
      row = checked_index(lines, "row", take_integer(lines, rest, "row"), shape.rows);
      column = checked_index(lines, "column", take_integer(lines, rest, "column"), shape.columns);
    } else if (++row == shape.rows) {
      row = first_stored_row(shape.symmetry, ++column);
    }
    const double value = has_values ? take_value(lines, rest) : 1;
    require_line_end(lines, rest);
    append(entries, {row, column, value}, shape.entries);
  }
  if (lines.next('%')) {
    lines.refuse(format("there are more entries than the {} declared: {}",
                        with_commas(shape.entries), excerpt(lines.line())));
  }
  return entries;
}

}  // namespace

Matrix parse_matrix_market(Lines& lines) {
  MarketHeader header = read_banner(lines);
  read_size(lines, header);
  Matrix matrix;
  matrix.symmetry = header.shape.symmetry;
  assemble(matrix, header.shape.rows, header.shape.columns, read_entries(lines, header));
  matrix.source = "Matrix Market, " + header.field;
  return matrix;
}

}  // namespace toy

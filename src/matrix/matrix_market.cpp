#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "common/text.hpp"
#include "matrix/formats.hpp"
#include "matrix/numbers.hpp"

namespace toy {
namespace {

struct Header {
  bool dense = false;
  std::string field;
  Shape shape;
};

struct Entry {
  Index row;
  Index column;
  double value;
};

Header read_banner(const Lines& lines) {
  const std::string banner = lower_case(lines.line());
  std::string_view rest = banner;
  rest.remove_prefix(banner.find("matrixmarket"));
  take_word(rest);
  const std::string_view object = take_word(rest);
  const std::string_view layout = take_word(rest);
  const std::string_view field = take_word(rest);
  const std::string_view symmetry = take_word(rest);
  const auto require = [&](std::string_view word, std::initializer_list<std::string_view> known) {
    if (std::find(known.begin(), known.end(), word) != known.end()) return;
    lines.refuse(
        fmt::format("unknown matrix type: the banner has {} where one of these belongs: {}",
                    excerpt(word), fmt::join(known.begin(), known.end(), ", ")));
  };
  if (field == "complex") lines.refuse("complex matrices are not supported: use a real one");
  require(object, {"matrix"});
  require(layout, {"coordinate", "array"});
  require(field, {"real", "double", "integer", "unsigned-integer", "pattern"});
  require(symmetry, {"general", "symmetric", "skew-symmetric", "hermitian"});
  if (layout == "array" && field == "pattern") lines.refuse("an array cannot be a pattern");

  Header header{layout == "array", std::string(field), {}};
  if (symmetry != "general") {
    header.shape.symmetry = symmetry == "skew-symmetric" ? Symmetry::skew : Symmetry::symmetric;
  }
  return header;
}

Index take_integer(const Lines& lines, std::string_view& rest, const char* what) {
  const std::string_view word = take_word(rest);
  const auto number = parse_integer(word);
  if (!number) {
    lines.refuse(word.empty()
                     ? fmt::format("the line is cut short before the {}", what)
                     : fmt::format("the {} must be a whole number, not {}", what, excerpt(word)));
  }
  return *number;
}

double take_value(const Lines& lines, std::string_view& rest) {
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

void read_size(Lines& lines, Header& header) {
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
}

std::vector<Entry> read_entries(Lines& lines, const Header& header) {
  const Shape& shape = header.shape;
  const bool has_values = header.field != "pattern";
  std::vector<Entry> entries;
  Entry entry{first_stored_row(shape.symmetry, 0) - 1, 0, 1.0};
  for (Index done = 0; done < shape.entries; ++done) {
    if (!lines.next('%')) {
      lines.refuse(fmt::format("the file is cut short: it ends after {} of its {} entries",
                               with_commas(done), with_commas(shape.entries)));
    }
    std::string_view rest = lines.line();
    if (!header.dense) {
      entry.row = checked_index(lines, "row", take_integer(lines, rest, "row"), shape.rows);
      entry.column =
          checked_index(lines, "column", take_integer(lines, rest, "column"), shape.columns);
    } else if (++entry.row == shape.rows) {
      entry.row = first_stored_row(shape.symmetry, ++entry.column);
    }
    if (has_values) entry.value = take_value(lines, rest);
    require_line_end(lines, rest);
    append(entries, entry, shape.entries);
  }
  if (lines.next('%')) {
    lines.refuse(fmt::format("there are more entries than the {} declared: {}",
                             with_commas(shape.entries), excerpt(lines.line())));
  }
  return entries;
}

// A counting sort by column. It keeps the file's order, in which duplicates are summed.
void place(const std::vector<Entry>& entries, Entries& matrix) {
  Index* start = matrix.outerIndexPtr();
  for (const Entry& entry : entries) ++start[entry.column];
  std::partial_sum(start, start + matrix.cols() + 1, start);
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    const Index position = --start[entry->column];
    matrix.innerIndexPtr()[position] = entry->row;
    matrix.valuePtr()[position] = entry->value;
  }
}

}  // namespace

Matrix parse_matrix_market(Lines& lines) {
  Header header = read_banner(lines);
  read_size(lines, header);
  std::vector<Entry> entries = read_entries(lines, header);
  Matrix matrix = allocate_matrix(lines, header.shape);
  place(std::exchange(entries, {}), matrix.entries);
  matrix.source = "Matrix Market, " + header.field;
  sort_and_sum(matrix);
  return matrix;
}

}  // namespace toy

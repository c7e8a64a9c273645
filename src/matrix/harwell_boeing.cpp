#include <algorithm>
#include <cctype>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "matrix/formats.hpp"
#include "matrix/number_block.hpp"
#include "matrix/numbers.hpp"

namespace toy {
namespace {

struct Header {
  std::string title;
  std::string type;
  Shape shape;
  bool has_values = true;
  std::vector<FortranFormat> formats;  // of the pointers, the indices and the values
  Index right_side_lines = 0;          // the most lines of numbers that may follow the matrix
};

// The whole numbers with which `text` starts.
std::vector<Index> leading_integers(std::string_view text) {
  std::vector<Index> numbers;
  while (const auto number = parse_integer(take_word(text))) numbers.push_back(*number);
  return numbers;
}

bool is_card_counts(std::string_view line) { return leading_integers(line).size() >= 3; }

void next_header_line(Lines& lines) {
  if (!lines.next()) {
    lines.refuse(
        "the file ends where a Harwell-Boeing header would go on: it is cut short, or no "
        "matrix file");
  }
}

void read_type_and_size(Lines& lines, Header& header) {
  std::string_view rest = lines.line();
  const std::string_view code = take_word(rest);
  const std::string type = header.type = lower_case(code);
  const auto is_among = [&](std::size_t at, std::string_view letters) {
    return letters.find(type[at]) != letters.npos;
  };
  if (type.size() != 3 || !is_among(0, "ripqc") || !is_among(1, "urshz") || !is_among(2, "ae")) {
    lines.refuse("unknown matrix type " + excerpt(code) + ": expected one like RUA, RSA or PSA");
  }
  if (type[0] == 'c') lines.refuse("complex matrices (type C..) are not supported: use a real one");
  if (type[2] == 'e') {
    lines.refuse("elemental matrices (type ..E) are not supported: use an assembled one (..A)");
  }
  header.has_values = is_among(0, "ri");

  const std::vector<Index> size = leading_integers(rest);
  if (size.size() < 3) {
    lines.refuse("expected the rows, columns and entries after the type, found " + excerpt(rest));
  }
  const Symmetry symmetry = is_among(1, "sh")  ? Symmetry::symmetric
                            : is_among(1, "z") ? Symmetry::skew
                                               : Symmetry::general;
  header.shape = {size[0], size[1], size[2], symmetry};
  // Every number takes at least one byte.
  check_shape(lines, header.shape, 1.0 * size[1] + (header.has_values ? 2.0 : 1.0) * size[2]);
  check_memory(lines, header.shape);
}

// Returns how many numbers a line of right-hand sides holds, or 1 where that is not known.
Index read_formats(Lines& lines, Header& header) {
  const std::vector<std::string_view> texts = find_formats(lines.line());
  const std::size_t needed = header.shape.entries == 0 ? 1 : header.has_values ? 3 : 2;
  if (texts.size() < needed) {
    lines.refuse(format("expected {} Fortran formats such as (16I5), found {}", needed,
                        excerpt(lines.line())));
  }
  for (std::size_t i = 0; i < needed; ++i) {
    auto format = parse_format(texts[i]);
    if (!format) lines.refuse("cannot understand the Fortran format " + excerpt(texts[i]));
    header.formats.push_back(std::move(*format));
  }
  header.formats.resize(3);
  const auto right_side = texts.size() > 3 ? parse_format(texts[3]) : std::nullopt;
  return right_side ? static_cast<Index>(right_side->later_lines.size()) : 1;
}

// The fifth line has a type such as FGX, and the number of right-hand sides. With F they are full
// vectors; G adds a guess for each, and X a solution. Any of them may start on a new line.
Index most_right_side_lines(std::string_view line, const Shape& shape, Index per_line) {
  const std::string type = lower_case(take_word(line));
  const std::vector<Index> numbers = leading_integers(line);
  if (type[0] != 'f' || numbers.empty()) return max_count;
  const double vectors = (1.0 + (type.find('g') != type.npos) + (type.find('x') != type.npos)) *
                         static_cast<double>(numbers[0]);
  const Index length = std::max(shape.rows, shape.columns);
  const Index lines_each = (length + per_line - 1) / per_line;
  return static_cast<Index>(std::clamp<double>(vectors * lines_each, 0, max_count));
}

// The card counts are often wrong, so no file is refused on their word.
Header read_header(Lines& lines) {
  Header header;
  const std::string first(lines.line());
  next_header_line(lines);
  const std::vector<Index> cards =
      leading_integers(is_card_counts(lines.line()) ? lines.line() : first);
  if (cards.size() > 4) header.right_side_lines = cards[4];
  if (is_card_counts(lines.line())) {
    header.title = printable(trimmed(first));
    next_header_line(lines);
  } else if (!is_card_counts(first) || find_formats(lines.line()).size() > 1) {
    lines.refuse(
        "this is neither Matrix Market (it would start with %%MatrixMarket) nor "
        "Harwell-Boeing (4 or 5 counts would follow the title): found " +
        excerpt(lines.line()));
  }  // Otherwise the title was blank, and this is the third line already.
  read_type_and_size(lines, header);
  next_header_line(lines);
  const Index per_line = read_formats(lines, header);

  // A fifth line, which starts with a letter, describes right-hand sides.
  if (!lines.next()) return header;
  if (std::isalpha(static_cast<unsigned char>(trimmed(lines.line()).front())) == 0) {
    lines.put_back();
  } else {
    header.right_side_lines = std::max(header.right_side_lines,
                                       most_right_side_lines(lines.line(), header.shape, per_line));
  }
  return header;
}

Array<Index> read_pointers(Lines& lines, const Header& header) {
  const Shape& shape = header.shape;
  Array<Index> starts;
  NumberBlock block(lines, header.formats[0], shape.columns + 1, "column pointers", true);
  while (block.next()) {
    for (const double number : block.numbers()) {
      const Index start = static_cast<Index>(number) - 1;
      if (starts.empty() && start != 0) {
        lines.refuse(format("the first column pointer is {}: it must be 1", start + 1));
      }
      if (!starts.empty() && start < starts.back()) {
        lines.refuse(format("the column pointers go backwards, from {} to {}", starts.back() + 1,
                            start + 1));
      }
      append(starts, start, shape.columns + 1);
    }
  }
  if (starts.back() != shape.entries) {
    lines.refuse(format(
        "the column pointers count {} entries, {} than the {} declared", with_commas(starts.back()),
        starts.back() > shape.entries ? "more" : "fewer", with_commas(shape.entries)));
  }
  return starts;
}

Array<Index> read_rows(Lines& lines, const Header& header) {
  const Shape& shape = header.shape;
  Array<Index> rows;
  NumberBlock block(lines, header.formats[1], shape.entries, "row indices", true);
  while (block.next()) {
    for (const double row : block.numbers()) {
      append(rows, checked_index(lines, "row", static_cast<Index>(row), shape.rows), shape.entries);
    }
  }
  if (!header.has_values) block.refuse_further_lines(header.right_side_lines);
  return rows;
}

// By now the file has shown that it holds this many entries.
Array<double> read_values(Lines& lines, const Header& header) {
  if (!header.has_values) return Array<double>(header.shape.entries, 1.0);
  Array<double> values(header.shape.entries);
  double* next = values.data();
  NumberBlock block(lines, header.formats[2], header.shape.entries, "values", false);
  while (block.next()) {
    for (const double value : block.numbers()) *next++ = value;
  }
  block.refuse_further_lines(header.right_side_lines);
  return values;
}

}  // namespace

Matrix parse_harwell_boeing(Lines& lines) {
  const Header header = read_header(lines);
  Matrix matrix;
  matrix.symmetry = header.shape.symmetry;
  matrix.entries.rows = header.shape.rows;
  matrix.entries.start = read_pointers(lines, header);
  matrix.entries.row = read_rows(lines, header);
  matrix.entries.value = read_values(lines, header);
  matrix.title = header.title;
  matrix.source = format("Harwell-Boeing, {}", !header.has_values      ? "pattern"
                                               : header.type[0] == 'i' ? "integer"
                                                                       : "real");
  sort_and_sum(matrix);
  return matrix;
}

}  // namespace toy

#include "matrix/write.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/progress.hpp"
#include "common/strings.hpp"
#include "matrix/numbers.hpp"
#include "matrix/picture.hpp"

namespace toy {
namespace {

struct Block {
  Index count;
  Index width;
  Index per_line;

  Index lines() const { return (count + per_line - 1) / per_line; }
  // Where number `i` starts. The last line has a newline even when it is not full.
  Index offset(Index i) const { return i * width + (i == count ? lines() : i / per_line); }
};

// Fields are 8 wide, or as wide as it takes to keep a blank between them.
Block integer_block(Index count, Index largest) {
  const auto width = std::max<Index>(8, static_cast<Index>(std::to_string(largest).size()) + 1);
  return {count, width, 80 / width};
}

// Each of these writes a number so that it ends at `end`.
void put_integer(Index number, char* end) {
  std::array<char, 20> text;
  std::copy_backward(text.data(), std::to_chars(text.begin(), text.end(), number).ptr, end);
}

void put_value(double value, char* end) {
  if (!std::isfinite(value)) {
    const std::string_view word = std::isnan(value) ? "NAN" : value < 0 ? "-INF" : "INF";
    std::copy_backward(word.begin(), word.end(), end);
    return;
  }
  std::array<char, 32> text;
  char* stop =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, 16).ptr;
  stop[stop[-4] == 'e' ? -4 : -5] = 'E';
  std::copy_backward(text.data(), stop, end);
}

// Every number's place is known in advance, so threads can fill one buffer.
template <typename Put>
void write_block(OutputFile& file, const Block& block, const char* what, const Put& put) {
  constexpr Index batch = 1 << 18;
  Progress progress("writing the " + std::string(what) + " of " + file.name());
  std::string text;
  for (Index first = 0; first < block.count; first += batch) {
    const Index last = std::min(first + batch, block.count);
    text.assign(block.offset(last) - block.offset(first), ' ');
    parallel_for(last - first, batch / 16, [&](Index begin, Index end) {
      char* at = text.data() + block.offset(first + begin) - block.offset(first);
      Index on_line = (first + begin) % block.per_line;
      for (Index i = first + begin; i < first + end; ++i) {
        at += block.width;
        put(i, at);
        if (++on_line == block.per_line || i + 1 == block.count) {
          *at++ = '\n';
          on_line = 0;
        }
      }
    });
    file.write(text);
    progress.show(last, block.count);
  }
}

const char* type_code(const Matrix& matrix) {
  if (matrix.symmetry == Symmetry::symmetric) return "RSA";
  if (matrix.symmetry == Symmetry::skew) return "RZA";
  return matrix.rows() == matrix.columns() ? "RUA" : "RRA";
}

}  // namespace

void write_matrix(OutputFile& file, const Matrix& matrix, const double* values,
                  const std::string& title) {
  const Block pointers = integer_block(matrix.columns() + 1, matrix.nonzeros() + 1);
  const Block indices = integer_block(matrix.nonzeros(), matrix.rows());
  const Block numbers{matrix.nonzeros(), 25, 1};
  const auto format_of = [](const Block& block) {
    return format("({}I{})", block.per_line, block.width);
  };
  file.write(format("{:<72.72}MYTOY   \n", title));
  file.write(format("{:14}{:14}{:14}{:14}{:14}\n",
                    pointers.lines() + indices.lines() + numbers.lines(), pointers.lines(),
                    indices.lines(), numbers.lines(), 0));
  file.write(format("{:<14}{:14}{:14}{:14}{:14}\n", type_code(matrix), matrix.rows(),
                    matrix.columns(), matrix.nonzeros(), 0));
  file.write(format("{:<16}{:<16}{:<20}\n", format_of(pointers), format_of(indices), "(1E25.16)"));

  write_block(file, pointers, "pointers",
              [&](Index i, char* end) { put_integer(matrix.column_start()[i] + 1, end); });
  write_block(file, indices, "indices",
              [&](Index i, char* end) { put_integer(matrix.row_of()[i] + 1, end); });
  write_block(file, numbers, "values", [&](Index i, char* end) { put_value(values[i], end); });
  file.commit();
}

void write_matrix_or_picture(OutputFile& file, const Matrix& matrix, const std::string& title) {
  if (matrix.is_picture()) return write_png(file, matrix);
  write_matrix(file, matrix, matrix.values(), title);
}

std::string title_of(const Arithmetic& arithmetic) {
  return format("mytoy {} {} {}", name_of(arithmetic.type), name_of(arithmetic.op),
                arithmetic.operations);
}

std::optional<Arithmetic> arithmetic_in(const std::string& title) {
  std::string_view rest = title;
  if (take_word(rest) != "mytoy") return std::nullopt;
  const auto type = named(all_types, take_word(rest));
  const auto op = named(all_ops, take_word(rest));
  const auto operations = parse_integer(take_word(rest));
  if (!type || !op || !operations || *operations < 0 || *operations > max_operations) {
    return std::nullopt;
  }
  return Arithmetic{*type, *op, static_cast<int>(*operations)};
}

}  // namespace toy

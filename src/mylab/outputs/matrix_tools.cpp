#include "mylab/outputs/tools.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/text.hpp"
#include "matrix/picture.hpp"
#include "matrix/read.hpp"
#include "matrix/recipe.hpp"
#include "matrix/write.hpp"
#include "mylab/outputs/right_output.hpp"
#include "reference/difference.hpp"
#include "reference/reference.hpp"

namespace toy::mylab {
namespace {

std::string describe_size(const Matrix& matrix) {
  if (matrix.is_picture()) return picture_text(matrix.columns(), matrix.height(), matrix.channels);
  return format("{} x {}, {}", with_commas(matrix.rows()), with_commas(matrix.columns()),
                name_of(matrix.symmetry));
}

void print_histogram(const std::vector<LengthBin>& bins, Index nonzeros) {
  if (bins.empty()) return;
  Index most = 0;
  for (const LengthBin& bin : bins) most = std::max(most, bin.columns);
  print("\n{:>22} {:>12} {:>9}\n", "length", "columns", "nonzeros");
  bool started = false;
  for (const LengthBin& bin : bins) {
    if (bin.columns == 0 && !started) continue;
    started = bin.longest > 0;
    const std::string from = bin.shortest < bin.longest ? with_commas(bin.shortest) + " to " : "";
    print("{:>22} {:>12} {:>9}  {}\n", from + with_commas(bin.longest), with_commas(bin.columns),
          format_percent(1.0 * bin.nonzeros / std::max<Index>(nonzeros, 1)),
          std::string((40 * bin.columns + most - 1) / most, '#'));
  }
}

void print_entries(const std::vector<DifferentEntry>& entries) {
  const auto text = [](std::optional<double> value) {
    return value ? format("{}", *value) : "not stored";
  };
  print("{:>8} {:>8} {:>24} {:>24} {:>20}\n", "row", "column", "first", "second", "ULPs");
  for (const DifferentEntry& entry : entries) {
    print("{:8} {:8} {:>24} {:>24} {:>20}\n", entry.row, entry.column, text(entry.a), text(entry.b),
          entry.ulps == unrelated ? "-" : std::to_string(entry.ulps));
  }
}

}  // namespace

int show_info(const std::string& input) {
  const Matrix matrix = load_matrix(input);
  const ColumnLengths lengths = column_lengths(matrix);
  print("matrix    {}\n", input);
  if (!matrix.title.empty() && matrix.title != input) print("title     {}\n", matrix.title);
  print("type      {}\nsize      {}\n", matrix.source, describe_size(matrix));
  if (matrix.is_picture()) return exit_fine;
  print("nonzeros  {} stored: {} as doubles, {} as floats or ints\n",
        with_commas(matrix.nonzeros()), format_bytes(8.0 * matrix.nonzeros()),
        format_bytes(4.0 * matrix.nonzeros()));
  print("columns   {} empty; {} with {} to {} entries, median {}\n", with_commas(lengths.empty),
        with_commas(matrix.columns() - lengths.empty), with_commas(lengths.shortest),
        with_commas(lengths.longest), with_commas(lengths.median));
  for (const Type type : all_types) {
    for (const std::string& loss : conversion_warnings(matrix, type)) print("note      {}\n", loss);
  }
  print_histogram(length_histogram(matrix), matrix.nonzeros());
  return exit_fine;
}

int generate_file(const std::string& recipe, const std::string& path) {
  const Recipe parsed = parse_recipe(recipe);
  OutputFile file(path);
  const Matrix matrix = load_recipe(parsed);
  write_matrix_or_picture(file, matrix, matrix.title);
  if (file.is_regular()) {
    print("{}: {}{}\n", path, describe_size(matrix),
          matrix.is_picture() ? "" : ", " + counted(matrix.nonzeros(), "nonzero"));
  }
  return exit_fine;
}

int diff_files(const DiffOptions& options) {
  const Matrix a = load_matrix(options.a);
  const Matrix b = load_matrix(options.b);
  if (describe_size(a) != describe_size(b)) {
    print("DIFFERENT: {} is {}, and {} is {}\n", options.a, describe_size(a), options.b,
          describe_size(b));
    return exit_check_failed;
  }
  // Results of floats are stored as doubles, in which neighbouring floats are 2^29 steps apart.
  const auto type_of = [](const Matrix& matrix) {
    return matrix.is_picture() ? Type::int32
                               : titled_arithmetic(matrix).value_or(Arithmetic{}).type;
  };
  const Type type = type_of(a) == type_of(b) ? type_of(a) : Type::float64;
  const Difference difference = compare_entries(a, b, type, {options.ulps, options.tolerance});
  const std::string distance =
      difference.most_ulps == 0
          ? ""
          : format("; the largest distance is {} ULPs of {}", difference.most_ulps, name_of(type));
  if (difference.different > 0) {
    print("DIFFERENT: {} of {} entries differ{}\n", with_commas(difference.different),
          with_commas(difference.compared), distance);
    print_entries(difference.first);
    if (!titled_arithmetic(a).value_or(Arithmetic{}).exercise.empty() && type != Type::int32)
      print(
          "Right sums can differ too, by the order of their additions: mylab check allows for "
          "that.\n");
    return exit_check_failed;
  }
  if (difference.tolerated > 0) {
    print("SAME within the tolerance: {} of {} entries are not identical{}\n",
          with_commas(difference.tolerated), with_commas(difference.compared), distance);
  } else {
    print("SAME: all {} entries, bit for bit\n", with_commas(difference.compared));
  }
  return exit_fine;
}

}  // namespace toy::mylab

#include "lab/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "matrix/lines.hpp"

namespace toy::lab {
namespace {

using Grid = std::vector<std::vector<std::string>>;

// The headings, then a line for each row. A heading that only a later row has keeps its place
// there.
template <typename Format>
Grid grid_of(const Json& rows, const Format& format) {
  std::vector<std::string> headings;
  for (const Json& row : rows) {
    auto place = headings.begin();
    for (const auto& cell : row.items()) {
      const auto known = std::find(headings.begin(), headings.end(), cell.key());
      place = (known != headings.end() ? known : headings.insert(place, cell.key())) + 1;
    }
  }
  Grid grid{headings};
  for (const Json& row : rows) {
    grid.emplace_back();
    for (const std::string& heading : headings)
      grid.back().push_back(format(row.value(heading, Json())));
  }
  return grid;
}

std::string csv_cell(const Json& cell) {
  if (cell.is_number_float()) return fmt::format("{:.6g}", cell.get<double>());
  if (!cell.is_string()) return cell.is_null() ? "" : cell.dump();
  std::string text = cell;
  const std::string_view start = trimmed(text).substr(0, 1);
  if (start.find_first_of("=+-@\n") != start.npos) text.insert(0, "'");
  if (text.find_first_of(",;\"\n\r\t") == text.npos) return text;
  return '"' + replaced(text, "\"", "\"\"") + '"';
}

}  // namespace

std::string cell_text(const Json& cell) {
  if (cell.is_string()) return printable(cell.get<std::string>());
  if (cell.is_number_integer()) return with_commas(cell);
  if (cell.is_number()) return three_digits(cell);
  return cell.is_null() ? "" : cell.dump();
}

std::string text_table(const Json& rows) {
  const Grid grid = grid_of(rows, cell_text);
  std::vector<std::string> lines(grid.size());
  for (std::size_t column = 0; column < grid[0].size(); ++column) {
    std::size_t width = 0;
    for (const auto& line : grid) width = std::max(width, line[column].size());
    const bool numeric = std::any_of(rows.begin(), rows.end(), [&](const Json& row) {
      return row.value(grid[0][column], Json()).is_number();
    });
    for (std::size_t i = 0; i < grid.size(); ++i) {
      lines[i] += numeric ? fmt::format("{:>{}}  ", grid[i][column], width)
                          : fmt::format("{:<{}}  ", grid[i][column], width);
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return join(lines, "\n") + "\n";
}

std::string markdown_table(const Json& rows) {
  Grid grid = grid_of(rows, [](const Json& cell) { return markdown_text(cell_text(cell)); });
  grid.insert(grid.begin() + 1, std::vector<std::string>(grid[0].size(), "---"));
  std::string text;
  for (const auto& line : grid) text += "| " + join(line, " | ") + " |\n";
  return text;
}

std::string csv_table(const Json& rows) {
  std::string text;
  for (const auto& line : grid_of(rows, csv_cell)) text += join(line, ",") + "\n";
  return text;
}

std::string markdown_text(const std::string& text) {
  std::string safe;
  for (const char letter : printable(replaced(text, "\n", " "))) {
    if (std::string_view("\\`*_[]<>|#&$~").find(letter) != std::string_view::npos) safe += '\\';
    safe += letter;
  }
  return safe;
}

}  // namespace toy::lab

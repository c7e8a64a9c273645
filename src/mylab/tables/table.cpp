#include "mylab/tables/table.hpp"

#include <algorithm>
#include <set>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "mylab/tables/csv.hpp"

namespace toy::mylab {
namespace {

// The headings, then a line for each row. A heading that only a later row has keeps its place
// there.
template <typename Format>
auto grid_of(const Table& rows, const Format& to_cell) {
  std::vector<std::string> headings;
  for (const Row& row : rows) {
    auto place = headings.begin();
    for (const auto& cell : row) {
      const auto known = std::find(headings.begin(), headings.end(), cell.first);
      place = (known != headings.end() ? known : headings.insert(place, cell.first)) + 1;
    }
  }
  std::vector<std::vector<decltype(to_cell(Json()))>> grid(1);
  for (const std::string& heading : headings) grid[0].push_back({heading});
  for (const Row& row : rows) {
    grid.emplace_back();
    for (const std::string& heading : headings)
      grid.back().push_back(to_cell(cell_under(heading, row)));
  }
  return grid;
}

// A reader may take a semicolon or a tab for the separator, so those get quotes too.
Csv::Cell csv_cell(const Json& cell) {
  if (cell.is_text()) return {cell.text(), cell.text().find_first_of(";\t") != std::string::npos};
  if (cell.is_number() && !cell.is_integer()) return {format("{:.6g}", cell.number()), false, true};
  return {cell.is_null() ? "" : cell.one_line(), false, true};
}

}  // namespace

Json cell_under(const std::string& heading, const Row& row) {
  for (const auto& [name, cell] : row) {
    if (name == heading) return cell;
  }
  return nullptr;
}

std::string cell_text(const Json& cell) {
  if (cell.is_text()) return printable(cell.text());
  if (cell.is_integer()) return with_commas(cell.count());
  if (cell.is_number()) return three_digits(cell.number());
  return cell.is_null() ? "" : cell.one_line();
}

Table without_empty_columns(Table rows) {
  std::set<std::string> used;
  for (const Row& row : rows) {
    for (const auto& [heading, cell] : row) {
      if (!cell_text(cell).empty()) used.insert(heading);
    }
  }
  const auto is_unused = [&](const auto& cell) { return used.count(cell.first) == 0; };
  for (Row& row : rows) row.erase(std::remove_if(row.begin(), row.end(), is_unused), row.end());
  return rows;
}

std::string text_table(const Table& rows) {
  const auto grid = grid_of(rows, cell_text);
  std::vector<std::string> lines(grid.size());
  for (std::size_t column = 0; column < grid[0].size(); ++column) {
    std::size_t width = 0;
    for (const auto& line : grid) width = std::max(width, line[column].size());
    const bool numeric = std::any_of(rows.begin(), rows.end(), [&](const Row& row) {
      return cell_under(grid[0][column], row).is_number();
    });
    for (std::size_t i = 0; i < grid.size(); ++i) {
      lines[i] += numeric ? format("{:>{}}  ", grid[i][column], width)
                          : format("{:<{}}  ", grid[i][column], width);
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return join(lines, "\n") + "\n";
}

std::string markdown_table(const Table& rows) {
  auto grid = grid_of(rows, [](const Json& cell) { return markdown_text(cell_text(cell)); });
  grid.insert(grid.begin() + 1, std::vector<std::string>(grid[0].size(), "---"));
  std::string text;
  for (const auto& line : grid) text += "| " + join(line, " | ") + " |\n";
  return text;
}

std::string csv_table(const Table& rows, const Encoding& encoding) {
  return bytes_of({grid_of(rows, csv_cell), ',', "\n", encoding});
}

std::string markdown_text(const std::string& text) {
  std::string safe;
  for (const char letter : printable(replaced(text, "\n", " "))) {
    if (std::string_view("\\`*_[]<>|#&$~").find(letter) != std::string_view::npos) safe += '\\';
    safe += letter;
  }
  return safe;
}

}  // namespace toy::mylab

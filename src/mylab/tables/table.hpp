// Tables for the terminal, a page and a spreadsheet.
#pragma once

#include <string>
#include <vector>

#include "common/encoding.hpp"
#include "common/json.hpp"

namespace toy::mylab {

// Headings with their cells: texts, numbers or null. A row may leave out cells.
using Row = Json::Members;
using Table = std::vector<Row>;

// Null if the row has no such cell.
Json cell_under(const std::string& heading, const Row& row);
std::string cell_text(const Json& cell);  // rounded for reading

Table without_empty_columns(Table rows);

std::string text_table(const Table& rows);
std::string markdown_table(const Table& rows);
std::string csv_table(const Table& rows, const Encoding& encoding = {});

// Text that stays text in a Markdown page.
std::string markdown_text(const std::string& text);

}  // namespace toy::mylab

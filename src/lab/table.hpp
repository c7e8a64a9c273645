// Tables are JSON arrays of flat objects. A row may leave out cells.
#pragma once

#include <string>

#include "report/json.hpp"

namespace toy::lab {

std::string cell_text(const Json& cell);  // rounded for reading

std::string text_table(const Json& rows);
std::string markdown_table(const Json& rows);
// A text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_table(const Json& rows);

// Text that stays text in a Markdown page.
std::string markdown_text(const std::string& text);

}  // namespace toy::lab

#include "mylab/tables/csv.hpp"

#include "common/strings.hpp"

namespace toy::mylab {
namespace {

bool looks_like_formula(std::string_view text) {
  return trimmed(text).substr(0, 1).find_first_of("=+-@\n") != text.npos;
}

std::string written(const Csv::Cell& cell, char separator) {
  const std::string text =
      (looks_like_formula(cell.text) && !cell.is_number ? "'" : "") + cell.text;
  const bool needs_quotes = text.find_first_of({separator, '"', '\n', '\r'}) != text.npos;
  return cell.is_quoted || needs_quotes ? '"' + replaced(text, "\"", "\"\"") + '"' : text;
}

}  // namespace

Csv parse_csv(const std::string& text, char separator) {
  Csv csv{{Csv::Line(1)}, separator, holds(text, "\r\n") ? "\r\n" : "\n"};
  bool& in_quotes = csv.ends_within_quotes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    Csv::Cell& cell = csv.lines.back().back();
    const char letter = text[at];
    if (in_quotes) {
      in_quotes = letter != '"' || text[at + 1] == '"';
      if (in_quotes) cell.text += letter;
      at += in_quotes && letter == '"';
    } else if (letter == '"' && trimmed(cell.text).empty()) {
      cell = {"", in_quotes = true};
    } else if (letter == separator) {
      csv.lines.back().emplace_back();
    } else if (letter == '\n' || letter == '\r') {
      at += letter == '\r' && text[at + 1] == '\n';
      if (at + 1 < text.size()) csv.lines.emplace_back(1);
    } else {
      cell.text += letter;
    }
  }
  return csv;
}

std::string bytes_of(const Csv& csv) {
  std::string text;
  for (const Csv::Line& line : csv.lines) {
    std::vector<std::string> cells(line.size());
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = written(line[i], csv.separator);
    text += join(cells, {&csv.separator, 1}) + csv.line_end;
  }
  return encoded(text, csv.encoding);
}

std::string plain_text(const Csv::Cell& cell) {
  const std::string_view text = trimmed(cell.text);
  return std::string(text.substr(starts_with(text, "'") && looks_like_formula(text.substr(1))));
}

}  // namespace toy::mylab

#include "mylab/grading/manual_marks.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/strings.hpp"
#include "mylab/tables/sheet.hpp"
#include "mylab/tables/table.hpp"

namespace toy::mylab {
namespace {

struct WrittenColumn {
  int number = -1;
  double out_of = 0;
};

// A misspelt heading would lose its marks without a word.
WrittenColumn check_headings(const Sheet& sheet) {
  WrittenColumn written;
  for (int column = 0; column < static_cast<int>(sheet.headings().size()); ++column) {
    const std::string& heading = sheet.headings()[column];
    const auto parts = matched(R"(^written *\(?(out of|/) *([0-9.,]+)\)?$)", heading);
    if (heading.empty()) continue;
    if (sheet.column(heading) != column || (!parts.empty() && written.number >= 0))
      sheet.refuse(-1, excerpt(heading) + " is there twice");
    if (!parts.empty()) written = {column, decimal_in(parts[2]).value_or(0)};
    if (parts.empty() ? matched("^(name|id|override|comment)$", heading).empty()
                      : written.out_of <= 0) {
      sheet.refuse(-1, excerpt(heading) +
                           " is no heading here. They are name, id, override, comment, and one "
                           "such as \"written out of 20\"");
    }
  }
  return written;
}

std::optional<double> mark_up_to(double most, const Sheet& sheet, int row, int column) {
  const std::optional<double> mark = sheet.number(row, column);
  if (mark && (*mark < 0 || *mark > most))
    sheet.refuse(row, format("{:g} is no mark from 0 to {:g}", *mark, most));
  return mark;
}

// In a file with commas between its cells, a mark typed as 17,5 becomes two cells, and moves the
// cells after it. Where the row may have been typed so, nothing is guessed.
void check_cells(const Sheet& sheet, int row, int written) {
  const int override = sheet.column("override");
  const bool fits = sheet.cells_in(row) == sheet.cells_in(-1);
  for (const int column : {written, override}) {
    if (!sheet.may_split_a_number(row, column)) continue;
    const std::string whole = sheet.text(row, column);
    const std::string next = sheet.text(row, column + 1);
    // An override such as 5 or 05 is far likelier to be the end of the mark before it.
    const bool is_override = next == "0" || (next.size() > 1 && next[0] != '0');
    const bool is_next_mark = column + 1 == written || (column + 1 == override && is_override);
    if (fits && (is_next_mark || column + 1 == sheet.column("id"))) continue;
    sheet.refuse(row, format("{0},{1} could be one mark or two cells. For one mark, write {0}.{1}. "
                             "For two, write {0}.0,{1}",
                             whole, next));
  }
  for (int column = 0; column < sheet.cells_in(row); ++column) {
    if (sheet.heading_as_written(column).empty() && !sheet.text(row, column).empty()) {
      sheet.refuse(row,
                   excerpt(sheet.text(row, column)) +
                       " stands under no heading. Put quotes around a text that holds a comma");
    }
  }
  if (const std::string comment = sheet.under(row, {"comment"}); !fits && decimal_in(comment))
    sheet.refuse(row,
                 "the comment is a number, and the row does not have one cell for each heading");
}

// A spreadsheet drops the zeros at the start of a number.
std::string comparable_id(const std::string& id) {
  return lower_case(id.substr(std::min(id.find_first_not_of('0'), id.size())));
}

// The ID comes first, because a name changes when a namesake hands in.
std::vector<std::size_t> students_called(const std::string& name, const std::string& id,
                                         const std::vector<Student>& students) {
  std::vector<std::size_t> by_id, by_name, by_both;
  for (std::size_t i = 0; i < students.size(); ++i) {
    const bool has_id = !id.empty() && comparable_id(students[i].id) == comparable_id(id);
    const bool has_name = lower_case(trimmed(students[i].name)) == lower_case(name);
    if (has_id) by_id.push_back(i);
    if (has_name) by_name.push_back(i);
    if (has_id && has_name) by_both.push_back(i);
  }
  if (!by_both.empty()) return by_both;
  by_id.insert(by_id.end(), by_name.begin(), by_name.end());
  return by_id;
}

// A row that is typed in the wrong shape may seem to hold no marks, or other marks than were meant.
void check_names(const Sheet& sheet, int row, const Student* student, bool is_unknown) {
  const std::string id = sheet.under(row, {"id"});
  if (is_unknown && !matched("[;,\t].*[;,\t0-9]", sheet.text(row, 0)).empty())
    sheet.refuse(row, "its cells are not separated in the same way as the headings");
  // As in "ana,17", where the cell of the ID was left out. A spreadsheet may change a longer
  // number.
  const bool is_short = sheet.cells_in(row) < sheet.cells_in(-1);
  if (student != nullptr && (is_short || !student->id.empty()) && id.size() < 12 &&
      decimal_in(id) && comparable_id(id) != comparable_id(student->id))
    sheet.refuse(row, format("{} is not the ID of {}", excerpt(id), excerpt(student->name)));
}

}  // namespace

ManualMarks read_manual_marks(const std::string& path, const std::vector<Student>& students) {
  const std::optional<Sheet> sheet = Sheet::read(path, [](const Sheet& one) {
    return one.headings().size() > 1 && (one.has("name") || one.has("id"));
  });
  if (!sheet)
    throw InputError(path + " needs a row of headings, as in: name,written out of 20,override");
  sheet->require_headings_first();
  const WrittenColumn written = check_headings(*sheet);
  ManualMarks all{std::vector<ManualMark>(students.size())};
  std::vector<bool> is_marked(students.size());
  for (int row = 0; row < sheet->rows(); ++row) {
    check_cells(*sheet, row, written.number);
    const std::string name = sheet->under(row, {"name"});
    const std::string id = sheet->under(row, {"id"});
    const std::vector<std::size_t> places = students_called(name, id, students);
    check_names(*sheet, row, places.size() == 1 ? &students[places[0]] : nullptr, places.empty());
    const ManualMark mark{mark_up_to(written.out_of, *sheet, row, written.number),
                          mark_up_to(100, *sheet, row, sheet->column("override")),
                          sheet->under(row, {"comment"})};
    if (!mark.written && !mark.override && mark.comment.empty()) continue;
    if (!Json(mark.comment).is_utf8()) sheet->refuse(row, "save the file as \"CSV UTF-8\"");
    if (mark.written) all.written_out_of = written.out_of;
    const std::string who = excerpt(name.empty() ? id : name);
    if (places.empty()) {
      sheet->refuse(row, "grades.csv has no row for " + who +
                             ". Correct this row, or remove it. An absent student has a row only "
                             "with --roster, and a group may have one row for all of its members");
    }
    if (places.size() > 1)
      sheet->refuse(row, who + " fits several students, or its ID is another's");
    if (is_marked[places[0]]) sheet->refuse(row, who + " has marks in an earlier row too");
    is_marked[places[0]] = true;
    all.marks[places[0]] = mark;
  }
  return all;
}

std::string empty_manual_marks(const std::vector<Student>& students) {
  Table rows;
  for (const Student& student : students) {
    rows.push_back({{"name", student.name},
                    {"id", student.id},
                    {"written out of 20", nullptr},
                    {"override", nullptr},
                    {"comment", nullptr}});
  }
  return csv_table(rows, marked_utf8);
}

}  // namespace toy::mylab

#include "mylab/course_sites/roster.hpp"

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/strings.hpp"

namespace toy::mylab {
namespace {

const Site* site_of(const Sheet& sheet) {
  for (const Site* site : all_sites) {
    if (site->gradebook != nullptr && site->gradebook->is_export(sheet)) return site;
  }
  return nullptr;
}

Enrolled read_student(const Sheet& sheet, int row, const Site& site) {
  Enrolled one{{"", &site}, {}, sheet.under(row, {"group"})};
  Student& student = one.student;
  student.email = sheet.under(row, {"email address"});
  site.gradebook->identify(sheet, row, student);
  for (const char* heading : {"sis user id", "sis login id", "integration id", "id number",
                              "email address", "username", "student id"}) {
    if (const std::string id = sheet.under(row, {heading}); !id.empty())
      one.other_ids.push_back(id);
  }
  const std::string parts = sheet.under(row, {"first name", "firstname"}) + ' ' +
                            sheet.under(row, {"last name", "lastname", "surname"});
  student.full_name =
      parts == " " ? sheet.under(row, {"student", "full name"}) : std::string(trimmed(parts));
  if (student.full_name.empty())
    student.name = sheet.under(row, {"identifier", "id", "username", "email address"});
  return one;
}

}  // namespace

std::optional<Roster> Roster::read(const std::string& path) {
  std::optional<Sheet> sheet = Sheet::read(path, site_of);
  if (!sheet) return std::nullopt;
  return Roster(std::move(*sheet), path);
}

Roster::Roster(Sheet sheet, std::string path)
    : sheet_(std::move(sheet)), path_(std::move(path)), site_(site_of(sheet_)) {
  for (int row = 0; row < sheet_.rows(); ++row) {
    const Enrolled one = read_student(sheet_, row, *site_);
    if (one.student.id.empty()) continue;
    students_.push_back(one);
    rows_.push_back(row);
  }
  if (students_.empty()) throw InputError(path_ + " lists no students");
}

void Roster::choose_column(const std::string& wanted, const std::string& level) {
  std::vector<int> all;
  std::vector<int> fitting;
  std::string list;
  for (int column = 0; column < static_cast<int>(sheet_.headings().size()); ++column) {
    if (!site_->gradebook->is_assignment(sheet_.headings()[column])) continue;
    all.push_back(column);
    list += "\n  " + printable(sheet_.heading_as_written(column));
    if (holds(sheet_.headings()[column], lower_case(wanted.empty() ? level : wanted)))
      fitting.push_back(column);
  }
  if (all.empty())
    throw InputError(path_ + " has no assignment: make it on the site, and export again");
  if (all.size() == 1 && wanted.empty()) fitting = all;
  if (fitting.size() != 1) {
    throw InputError("say where in " + path_ +
                     " the marks go, with --column and a part of just one of these:" + list);
  }
  column_ = fitting[0];
  if (!maximum_named(rows_[0]))
    warn(path_ + " does not say what the assignment is out of, so the marks are out of 100");
  for (const int row : rows_) {
    if (const std::string most = maximum_text(row); !(decimal_in(most).value_or(0) > 0)) {
      throw InputError(
          format("in {}, {} is out of {}: give it points on the site, and export again", path_,
                 excerpt(column_heading()), excerpt(most)));
    }
  }
}

void Roster::set_mark(std::size_t student, double share) {
  const int row = rows_.at(student);
  const std::string most = maximum_text(row);
  const std::string mark = format("{:.2f}", share * decimal_in(most).value());
  sheet_.set(row, column_, holds(most, ",") ? replaced(mark, ".", ",") : mark);
}

}  // namespace toy::mylab

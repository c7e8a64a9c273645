// Moodle has two exports: an assignment's grading worksheet, and the whole gradebook.
#include "common/strings.hpp"
#include "mylab/course_sites/site.hpp"

namespace toy::mylab {
namespace {

HandIns take_moodle(const Paths& entries, Paths& /*used*/) {
  HandIns by_participant;
  for (const fs::path& path : entries) {
    const auto found = matched("^(.+)_([0-9]+)_assignsubmission_[a-z]+(_(.*))?$", path.filename());
    if (found.empty()) continue;
    HandIn& hand_in = by_participant[found[1] + '_' + found[2]];
    hand_in.student = {"", &moodle, found[2], found[1]};
    hand_in.files.push_back({found[4], path});
  }
  return by_participant;
}

void identify_on_moodle(const Sheet& sheet, int row, Student& student) {
  if (const std::string participant = sheet.under(row, {"identifier"}); !participant.empty()) {
    student.id = participant.substr(participant.find_last_not_of("0123456789") + 1);
    const std::string status = sheet.under(row, {"status"});
    if (starts_with(status, "Submitted")) student.late = holds(status, " late");
  } else {
    student.site = nullptr;  // the gradebook's ID is not the one in the names of a download
    student.id = sheet.under(row, {"id number", "email address"});
  }
}

const ExportForm moodle_export{
    [](const Sheet& sheet) {
      return (sheet.has("identifier") && sheet.has("grade")) ||
             (sheet.has("first name") && sheet.has("email address"));
    },
    identify_on_moodle,
    [](const std::string& heading) {
      return heading == "grade" || (ends_with(heading, "(real)") && !holds(heading, " total "));
    },
    [](const Sheet& sheet, int row, int /*column*/) {
      return sheet.has("maximum grade") ? std::optional(sheet.under(row, {"maximum grade"}))
                                        : std::nullopt;
    }};

}  // namespace

const Site moodle{"Moodle", take_moodle, &moodle_export, /*has_own_numbers=*/true,
                  /*numbers_groups=*/true};

}  // namespace toy::mylab

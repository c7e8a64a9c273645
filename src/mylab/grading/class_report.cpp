#include "mylab/grading/class_list.hpp"

#include <map>

#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/text.hpp"
#include "mylab/grading/grading_queue.hpp"

namespace toy::mylab {
namespace {

// Without the columns that say nothing, and with the long ones last.
Table for_terminal(const Table& rows) {
  Table shown(rows.size());
  for (const char* heading :
       {"name", "id", "score", "status", "correct", "counts", "speed", "bound", "out_of",
        "override", "computed", "written", "total", "late", "similar", "review"}) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      shown[i].emplace_back(heading, cell_under(heading, rows[i]));
  }
  return without_empty_columns(shown);
}

void write_upload(const ClassList& list, Roster& roster, const fs::path& path) {
  const int marks = fill_roster(list, roster);
  write_text(path, roster.bytes());
  print("{} is ready to upload, with {} for {} under {}\n", path.string(), counted(marks, "mark"),
        counted(static_cast<Index>(roster.students().size()), "student"),
        excerpt(roster.column_heading()));
  std::map<std::string, std::vector<std::string>> left_out;
  for (const Member& member : list.members) {
    if ((!member.submission && !member.score()) ||
        (!member.roster_places.empty() && list.total(member)))
      continue;
    const char* lack = member.roster_places.empty() ? "row in the roster"
                       : member.score()             ? "written mark"
                                                    : "score";
    left_out[lack].push_back(printable(member.student.name));
  }
  for (const auto& [lack, names] : left_out)
    warn(format("left out of the upload, because they have no {}: {}", lack, join(names, ", ")));
}

}  // namespace

int report_own(const Member& member, const fs::path& out) {
  if (!member.grade) throw InputError("it was not graded, because " + member.review.back());
  // With their paths, the commands in the feedback can be pasted as they are.
  const std::string folder = shell_text({not_an_option(out / "students" / member.student.name)});
  print("{}\nThis feedback is in {}\n",
        replaced(feedback_text(*member.grade), " case-", " " + folder + "/case-"), folder);
  return member.score() == 100.0 ? exit_fine : exit_check_failed;
}

int report_class(const ClassList& list, const Gradebook& book, std::optional<Roster>& roster,
                 const fs::path& upload) {
  Index deferred = 0;
  for (const Member& member : list.members) {
    if (member.grade) book.rewrite_feedback(*member.grade, manual_feedback(list, member));
    deferred += !member.score() && member.status == deferred_status;
  }
  print("{}\n{}\nThe grades are in {}\n", text_table(for_terminal(grades_table(list))),
        class_picture(list), (book.folder() / "grades.csv").string());
  if (roster) write_upload(list, *roster, upload);
  for (const fs::path& path : fs::directory_iterator(book.folder())) {
    if (path.stem() == "upload" && (!roster || path.filename() != upload.filename()))
      warn(path.string() + " is from an earlier run. Give its --roster to bring it up to date");
  }
  if (deferred == 0) return exit_fine;
  throw InputError(format("{} deferred. Run the same command again, or give an override",
                          counted(deferred, "submission")));
}

}  // namespace toy::mylab

// Everyone in a class with what they got, and the forms in which the instructor sees that.
#pragma once

#include "mylab/course_sites/roster.hpp"
#include "mylab/grading/gradebook.hpp"
#include "mylab/grading/manual_marks.hpp"
#include "mylab/grading/submission.hpp"
#include "mylab/rubric/grade.hpp"
#include "mylab/tables/table.hpp"

namespace toy::mylab {

struct Member {
  Student student;
  std::optional<Submission> submission;  // none if absent, or if the work is a draft
  std::optional<Grade> grade = {};
  std::string status = "not graded yet";  // while there is no grade
  std::vector<std::string> review = {};   // beside the grade's own
  std::vector<std::string> similar = {};
  std::vector<std::size_t> roster_places = {};
  ManualMark manual = {};

  // Out of 100: the override, or else the grader's.
  std::optional<double> score() const;
};

struct ClassList {
  std::vector<Member> members;
  double written_out_of = 0;

  std::vector<Student> students() const;
  // The score with the written mark. Nothing while either is missing.
  std::optional<double> total(const Member& member) const;
  double total_out_of() const { return 100 + written_out_of; }
};

// Gives members their places in the roster, sets drafts aside, and adds those who handed in
// nothing.
void add_roster(ClassList& list, const Roster& roster);
// `due` is a time such as 2026-03-04 23:59.
void mark_late(ClassList& list, const std::string& due);
void find_similar(ClassList& list, const std::string& starter);

// Returns how many marks it set.
int fill_roster(const ClassList& list, Roster& roster);
Table grades_table(const ClassList& list);
// What the instructor's marks add to a student's feedback.
std::string manual_feedback(const ClassList& list, const Member& member);
// How the class did as a whole.
std::string class_picture(const ClassList& list);

// These two end a grading. They return the exit status, and throw if a submission was deferred.
int report_own(const Member& member, const fs::path& out);
// Also writes the roster to `upload`, and the instructor's marks into the feedback.
int report_class(const ClassList& list, const Gradebook& book, std::optional<Roster>& roster,
                 const fs::path& upload);

}  // namespace toy::mylab

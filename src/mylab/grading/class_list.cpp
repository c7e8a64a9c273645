#include "mylab/grading/class_list.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "mylab/grading/copies.hpp"

namespace toy::mylab {
namespace {

// Scripts may count the columns, so a new one goes at the end.
Row grades_row(const ClassList& list, const Member& member) {
  const std::vector<Mark> marks =
      member.grade ? member.grade->assessment.marks : std::vector<Mark>();
  Row row{{"name", member.student.name},
          {"score", member.score()},
          {"status", member.grade ? member.grade->assessment.status : member.status}};
  for (const Part part : {Part::correct, Part::counts, Part::speed}) {
    if (std::none_of(marks.begin(), marks.end(),
                     [&](const Mark& mark) { return mark.part == part; }))
      continue;
    const Points sum = total_of(marks, part);
    row.emplace_back(name_of(part), sum.most > 0 ? Json(rounded(sum.earned)) : "not graded");
  }
  std::vector<std::string> review = member.review;
  if (member.grade && !member.grade->assessment.review.empty())
    review.insert(review.begin(), member.grade->assessment.review);
  const Student& student = member.student;
  const double bound = total_of(marks, Part::bound).earned;
  row.insert(row.end(),
             {{"out_of", member.grade ? Json(rounded(total_of(marks).most)) : Json()},
              {"review", join(review, "; ")},
              {"id", student.id},
              {"late", student.late ? (*student.late ? "yes" : "no") : ""},
              {"submitted", student.submitted},
              {"similar", join(member.similar, "; ")},
              {"bound", bound == 0 ? Json() : rounded(bound)},
              {"override", member.manual.override},
              {"computed",
               member.manual.override && member.grade ? score_of(*member.grade) : std::nullopt}});
  if (list.written_out_of > 0)
    row.insert(row.end(), {{"written", member.manual.written}, {"total", list.total(member)}});
  return row;
}

void learn_from_roster(Member& member, const Roster& roster) {
  Student& student = member.student;
  const Enrolled& first = roster.students()[member.roster_places[0]];
  if (!student.late) student.late = first.student.late;
  if (student.id.empty() && member.roster_places.size() == 1) student.id = first.student.id;
  if (student.team.empty()) student.team = first.group;
  bool is_draft = true;
  for (const std::size_t place : member.roster_places) {
    const Student& enrolled = roster.students()[place].student;
    is_draft &= !enrolled.draft.empty() && enrolled.site == student.site;
    if (const std::string why = roster.why_closed(place); !why.empty())
      member.review.push_back(
          format("{} is {} on the site, and gets no mark there",
                 enrolled.full_name.empty() ? enrolled.name : enrolled.full_name, why));
  }
  if (!is_draft) return;
  member.submission.reset();
  member.status = "draft";
  member.review.push_back("it was not handed in: the worksheet says " +
                          excerpt(first.student.draft));
}

}  // namespace

std::optional<double> Member::score() const {
  return manual.override ? manual.override : grade ? score_of(*grade) : std::nullopt;
}

std::vector<Student> ClassList::students() const {
  std::vector<Student> all(members.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = members[i].student;
  return all;
}

std::optional<double> ClassList::total(const Member& member) const {
  const std::optional<double> score = member.score();
  // A student who handed in nothing has no answers that a written mark could still come for.
  if (!member.submission && score == 0.0) return member.manual.written.value_or(0);
  if (!score || (written_out_of > 0 && !member.manual.written)) return std::nullopt;
  return *score + member.manual.written.value_or(0);
}

void add_roster(ClassList& list, const Roster& roster) {
  std::vector<int> claims(roster.students().size());
  for (Member& member : list.members) {
    const Match match = find_enrolled(roster.students(), member.student);
    member.roster_places = match.places;
    if (!match.doubt.empty()) member.review.push_back(match.doubt);
    for (const std::size_t place : member.roster_places) ++claims[place];
  }
  for (Member& member : list.members) {
    std::vector<std::size_t>& places = member.roster_places;
    if (std::any_of(places.begin(), places.end(), [&](auto place) { return claims[place] > 1; })) {
      member.review.emplace_back("another submission fits the same row of the roster");
      places.clear();
    }
    if (!places.empty()) learn_from_roster(member, roster);
  }

  // Those who handed in keep the names of their folders.
  std::vector<Student> everyone = list.students();
  const std::size_t present = everyone.size();
  for (std::size_t place = 0; place < claims.size(); ++place) {
    if (claims[place] == 1) continue;
    everyone.push_back(roster.students()[place].student);
    list.members.push_back({everyone.back(), std::nullopt, {}, "absent", {}, {}, {place}});
  }
  std::vector<Student*> named(everyone.size());
  for (std::size_t i = 0; i < named.size(); ++i) named[i] = &everyone[i];
  give_unique_names(named);
  for (std::size_t i = present; i < everyone.size(); ++i) list.members[i].student = everyone[i];
}

void mark_late(ClassList& list, const std::string& due) {
  const auto parts = matched(
      "^([0-9]{4}-(0[1-9]|1[0-2])-[0-3][0-9])[ T]([0-2][0-9]:[0-5][0-9](:[0-5][0-9])?)$", due);
  if (parts.empty()) throw InputError("--due takes a time such as '2026-03-04 23:59'");
  const std::string end = parts[1] + ' ' + parts[3] + (parts[4].empty() ? ":59" : "");
  bool has_times = false;
  for (Member& member : list.members) {
    if (member.student.submitted.empty()) continue;
    member.student.late = member.student.submitted > end;
    has_times = true;
  }
  if (!has_times) warn("--due has no effect: this download does not say when it was handed in");
}

void find_similar(ClassList& list, const std::string& starter) {
  std::vector<Member*> authors;
  std::vector<Source> files;
  for (Member& member : list.members) {
    if (!member.submission || !member.submission->source) continue;
    authors.push_back(&member);
    files.push_back(*member.submission->source);
  }
  for (const auto& [first, second] : likely_copies(files, texts_given_with(starter))) {
    const Student &one = authors[first]->student, &other = authors[second]->student;
    if (!one.team.empty() && one.team == other.team) continue;
    authors[first]->similar.push_back(other.name);
    authors[second]->similar.push_back(one.name);
  }
}

int fill_roster(const ClassList& list, Roster& roster) {
  int marks = 0;
  for (const Member& member : list.members) {
    const std::optional<double> total = list.total(member);
    if (!total) continue;
    for (const std::size_t place : member.roster_places) {
      if (!roster.why_closed(place).empty()) continue;
      roster.set_mark(place, *total / list.total_out_of());
      ++marks;
    }
  }
  return marks;
}

Table grades_table(const ClassList& list) {
  Table rows;
  for (const Member& member : list.members) rows.push_back(grades_row(list, member));
  return rows;
}

std::string manual_feedback(const ClassList& list, const Member& member) {
  const auto& [written, override, comment] = member.manual;
  std::string text;
  if (override) text += format("Your instructor set the score to {:g} of 100.\n", *override);
  if (written) text += format("Written answers: {:g} of {:g}.\n", *written, list.written_out_of);
  if (written && list.total(member))
    text += format("Total: {:g} of {:g}.\n", *list.total(member), list.total_out_of());
  for (const std::string& line : split(comment, '\n')) text += printable(trimmed(line)) + '\n';
  return text.empty() ? "" : text + '\n';
}

}  // namespace toy::mylab

#include "mylab/grading/grading_queue.hpp"

#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/parallel.hpp"
#include "common/random.hpp"
#include "common/text.hpp"
#include "mylab/grading/grader.hpp"

namespace toy::mylab {
namespace {

std::string checksum_of(const std::vector<std::string>& texts) {
  return format("{:016x}", hash_of(join(texts, "\n")));
}

// Everything that a grade depends on. The seed cannot be read back from it.
std::string fingerprint_of(const GradingSetup& setup, const QueueOptions& options,
                           const Submission& submission) {
  std::vector<std::string> all{options.seed,
                               options.grader_version,
                               setup.builder.stamp(),
                               setup.device.name,
                               setup.nvcc,
                               setup.rubric.level,
                               setup.rubric.text,
                               setup.starter.text,
                               setup.solution ? setup.solution->text : "",
                               submission.problem,
                               submission.doubt,
                               submission.note.value_or("")};
  if (submission.source) {
    all.push_back(submission.source->text);
    for (const auto& [path, text] : submission.source->headers) all.insert(all.end(), {path, text});
  }
  all.push_back(options.seed);
  return checksum_of(all);
}

Assessment without_source(const Rubric& rubric, const Submission& submission) {
  const std::string why = "Nothing was graded, because " + submission.problem + ".";
  if (submission.is_unreadable) return not_assessed("unreadable", why, submission.problem);
  Assessment assessment = failed_whole(rubric, "no source", why);
  assessment.add_review(submission.problem);
  return assessment;
}

// Those who handed in the same file together. They are graded once, so that all get one mark.
struct Due {
  std::vector<Member*> members;
  std::string fingerprint;
};

void add_due(Member& member, const std::string& fingerprint, std::vector<Due>& due) {
  for (Due& other : due) {
    if (other.fingerprint == fingerprint && !member.student.team.empty() &&
        other.members[0]->student.team == member.student.team)
      return other.members.push_back(&member);
  }
  due.push_back({{&member}, fingerprint});
}

Grade grade_once(const GradingSetup& setup, Grader& grader, const Gradebook& book, const Due& due) {
  require_room(setup.work);
  const Submission& submission = *due.members[0]->submission;
  const ScratchFolder scratch(setup.work);
  const fs::path keep = scratch / "keep";
  fs::create_directory(keep);
  Grade grade{"",
              setup.rubric.level,
              utc_now(),
              due.fingerprint,
              setup.device,
              {},
              checksum_of({setup.rubric.text})};
  if (submission.source) {
    write_source(*submission.source, keep);
    grade.assessment = grader.assess(*submission.source, scratch.path(), keep);
    grade.assessment.add_review(submission.doubt);
  } else {
    grade.assessment = without_source(setup.rubric, submission);
  }
  if (submission.note) write_text(keep / "note.md", *submission.note);
  for (const Member* member : due.members) {
    grade.name = member->student.name;
    fs::copy(keep, scratch / "copy", fs::copy_options::recursive);
    book.store(grade, scratch / "copy");
  }
  return grade;
}

// Gives the others their stored grades.
std::vector<Due> find_due(const GradingSetup& setup, const Gradebook& book,
                          const QueueOptions& options, ClassList& list) {
  std::vector<Due> due;
  Index standing = 0, other_rubric = 0, outdated = 0;
  for (Member& member : list.members) {
    if (!member.submission) continue;
    const std::string fingerprint = fingerprint_of(setup, options, *member.submission);
    const std::optional<Grade> earlier = book.stored_grade(member.student.name);
    const bool stands = earlier && earlier->fingerprint == fingerprint;
    const bool had_other_rubric =
        earlier && !earlier->rubric.empty() && earlier->rubric != checksum_of({setup.rubric.text});
    const bool is_due = options.only.empty() ? !stands : options.only == member.student.name;
    standing += stands;
    other_rubric += had_other_rubric;
    outdated += earlier && !stands && !had_other_rubric;
    if (is_due) add_due(member, fingerprint, due);
    if (is_due || !earlier) continue;
    member.grade = earlier;
    if (!stands) {
      member.review.emplace_back(had_other_rubric ? "graded with another rubric"
                                                  : "graded before its file or the grader changed");
    }
  }
  const char* fate = options.only.empty() ? "They are made again, and the old ones go to earlier/"
                                          : "Without --only, all are made again";
  if (other_rubric > 0)
    warn(format("{} came from another rubric. {}", counted(other_rubric, "grade"), fate));
  if (outdated > 0 && list.members.size() > 1) {
    print(stderr, "{} from before the file, the rubric, the grader or the machine changed. {}\n",
          counted(outdated, "grade"), fate);
  }
  if (standing > 0 && options.only.empty())
    print(stderr, "{} from before still valid\n", counted(standing, "grade"));
  return due;
}

}  // namespace

void grade_members(GradingSetup& setup, const Gradebook& book, const QueueOptions& options,
                   ClassList& list) {
  const std::vector<Due> due = find_due(setup, book, options, list);
  book.write_csv(grades_table(list));
  const int workers = std::clamp(static_cast<int>(due.size()), 1, options.most_workers);
  setup.build_threads = std::max(1, usable_jobs() / workers);

  Grader grader(setup);
  std::mutex lock;
  std::size_t done = 0;
  const auto work = [&](Index next, Index) {
    std::optional<Grade> grade;
    std::string suspicion;
    for (int attempt = 0; attempt < 2 && !grade; ++attempt) {
      try {
        grade = grade_once(setup, grader, book, due[next]);
      } catch (const UnsureOfMachine& error) {
        suspicion = error.what();
      }
    }
    const std::lock_guard guard(lock);
    std::vector<std::string> names;
    for (Member* member : due[next].members) {
      names.push_back(printable(member->student.name));
      member->grade = grade;
      if (grade) {
        member->grade->name = member->student.name;
      } else {
        member->status = deferred_status;
        member->review.push_back("this machine may be at fault: " + suspicion);
      }
    }
    book.write_csv(grades_table(list));
    print(stderr, "[{}/{}] {}{}\n", ++done, due.size(), join(names, ", "),
          grade ? "" : " is deferred: " + suspicion);
  };
  parallel_for(static_cast<Index>(due.size()), 1, work, workers);
}

}  // namespace toy::mylab

#include "mylab/grading/grade_class.hpp"

#include <algorithm>
#include <set>

#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/resources.hpp"
#include "common/text.hpp"
#include "mylab/archives/archive.hpp"
#include "mylab/grading/class_list.hpp"
#include "mylab/grading/estimated_run.hpp"
#include "mylab/grading/grading_queue.hpp"
#include "mylab/grading/timing.hpp"

namespace toy::mylab {
namespace {

// False for one .cu file.
bool names_a_class(const fs::path& place) {
  if (!fs::exists(place)) throw InputError("there is no file or folder called " + place.string());
  if (fs::is_directory(place) || is_archive(place.filename())) return true;
  if (is_source_name(place)) return false;
  throw InputError(place.string() + " is not a .cu file, a folder, or a zip or tar archive");
}

std::optional<Roster> roster_for(const GradeOptions& options) {
  if (options.roster.empty() && !(options.groups + options.out_of).empty())
    throw InputError("--groups and --out-of need a --roster");
  if (options.roster.empty()) return std::nullopt;
  std::optional<Roster> roster = Roster::read(options.roster);
  if (!roster) {
    throw InputError(
        options.roster +
        " does not have the English headings of an export from Canvas (Student, ID), Moodle "
        "(Identifier, Grade) or Blackboard (Last Name, Username). It must be text, such as CSV");
  }
  const double out_of = decimal_in(options.out_of).value_or(0);
  if (!options.out_of.empty() && out_of <= 0) throw InputError("--out-of takes points, such as 20");
  roster->choose_column(options.column, options.level, out_of);
  if (!options.groups.empty()) roster->add_groups(options.groups);
  return roster;
}

// An instructor's marks and a site's column belong to one level, so a folder does too.
void check_earlier_levels(const Gradebook& book, const std::vector<Grade>& earlier,
                          const std::string& level, bool is_class) {
  for (const Grade& grade : earlier) {
    if (grade.level == level) continue;
    const std::string clash =
        format("{} holds grades of the level {}", book.folder().string(), printable(grade.level));
    if (is_class) throw InputError(format("{}: choose another --out for {}", clash, level));
    return warn(clash + " too");
  }
}

fs::path marks_file(const GradeOptions& options, const Gradebook& book) {
  return options.marks.empty() ? book.folder() / "marks.csv" : fs::path(options.marks);
}

// Such as the 0 of an absent student, who has handed in since.
void flag_old_overrides(ClassList& list, const Gradebook& book, const fs::path& marks) {
  for (Member& member : list.members) {
    if (member.manual.override && member.grade && book.is_newer(*member.grade, marks)) {
      member.review.push_back("graded after its override was saved: if that still holds, save " +
                              marks.filename().string() + " again");
    }
  }
  book.write_csv(grades_table(list));
}

void warn_of_left_out(const std::vector<Grade>& earlier, const ClassList& list) {
  std::set<std::string> stored;
  for (const Grade& grade : earlier) stored.insert(printable(grade.name));
  for (const Member& member : list.members) {
    if (member.submission || member.status == "draft") stored.erase(as_utf8(member.student.name));
  }
  if (stored.empty()) return;
  warn("these were graded before, but are not in this download, so their grades are left out: " +
       join({stored.begin(), stored.end()}, ", "));
}

ClassList read_class(const GradeOptions& options, const Rubric& rubric, const Gradebook& book,
                     const std::optional<Roster>& roster) {
  ClassList list;
  const std::string starter = starter_source(rubric).text;
  const ScratchFolder scratch(book.work());
  std::vector<const Site*> sites;
  for (const HandIn& hand_in :
       read_download(options.submissions, scratch.path(),
                     {book.folder(), options.roster, options.marks, options.groups},
                     roster ? roster->ids() : Ids())) {
    throw_if_interrupted();
    list.members.push_back(
        {hand_in.student, submission_in(hand_in, options.level, starter, scratch.path())});
    if (hand_in.student.site != nullptr) sites.push_back(hand_in.student.site);
  }
  if (!sites.empty()) {
    print(stderr, "{} from {}\n", counted(static_cast<Index>(sites.size()), "submission"),
          sites[0]->name);
  }
  if (!sites.empty() && sites[0] == &moodle &&
      (!roster || roster->students()[0].student.site != &moodle))
    warn(
        "Moodle's download does not tell drafts from work that was handed in. If students must "
        "click a submit button, give the grading worksheet as --roster");
  if (roster) add_roster(list, *roster);
  find_similar(list, starter);
  if (!options.due.empty()) mark_late(list, options.due);

  const fs::path marks = marks_file(options, book);
  if (options.marks.empty() && !fs::exists(marks))
    write_text(marks, empty_manual_marks(list.students()));
  const ManualMarks manual = read_manual_marks(marks, list.students());
  list.written_out_of = manual.written_out_of;
  for (std::size_t i = 0; i < list.members.size(); ++i) list.members[i].manual = manual.marks[i];
  return list;
}

// Without it, a class would get other marks than the rubric means.
void require_solution(const VariantBuilder& builder, const Rubric& rubric) {
  if (!builder.has_gpu_backend() || !rubric.speed || rubric.speed->solution.empty()) return;
  const LogScale* log = rubric.log_scale();
  if (log != nullptr && !log->by_clock) return;
  if (const fs::path solution = project_root() / rubric.speed->solution; !fs::exists(solution)) {
    throw InputError(
        format("the rubric marks speed against {}, which is missing. Copy the solution there, or "
               "remove \"{}\" from the rubric",
               solution.string(), log != nullptr ? "with_gpu" : "against"));
  }
}

std::optional<Containment> containment_for(const GradeOptions& options,
                                           const VariantBuilder& builder, const Gradebook& book) {
  if (options.no_isolation) return std::nullopt;
  Containment containment{builder.compilers(), {}, {project_root()}, options.user, book.work()};
  for (const std::string& folder : options.toolchain) {
    if (!fs::is_directory(folder))
      throw InputError("--toolchain " + folder + ": there is no such folder");
    containment.toolchain.push_back(fs::absolute(folder));
  }
  const char* home = std::getenv("HOME");
  for (const std::string& place :
       {std::string(home == nullptr ? "" : home), book.folder().string(), options.submissions,
        options.roster, options.marks, options.groups}) {
    if (!place.empty()) containment.hidden.push_back(fs::absolute(place));
  }
  return containment;
}

int run_calibration(const GradeOptions& options, const Rubric& rubric, const fs::path& out) {
  if (!rubric.speed) throw InputError("the level " + options.level + " has no speed to calibrate");
  const VariantBuilder builder;
  if (!builder.has_gpu_backend() && rubric.log_scale() == nullptr)
    throw GpuError("--calibrate needs GPU times, and the last make built for the CPU back end");
  const std::string& named = rubric.speed->solution;
  const std::string name = named.empty() ? "solutions/" + rubric.level + ".cu" : named;
  const Source solution{name, read_text(project_root() / name)};
  const Gradebook book(out);
  const GradingSetup setup(rubric, "", builder, options.launcher, options.device, book.work(),
                           std::nullopt);
  if (setup.on_gpu()) print("{}", calibration_text(setup, calibrate(setup, solution)));
  if (rubric.log_scale() != nullptr)
    print("{}", estimates_text(setup, estimate_rivals(setup, solution)));
  return exit_fine;
}

}  // namespace

int grade_class(const GradeOptions& options) {
  catch_interrupts();
  const Rubric rubric = load_rubric(
      options.rubric.empty() ? (project_root() / "grading/rubric.json").string() : options.rubric,
      options.level);
  const fs::path out = options.out.empty() ? "runs/grade-" + options.level : options.out;
  if (options.calibrate == !options.submissions.empty())
    throw InputError("give either SUBMISSIONS (an archive, a folder or a .cu file) or --calibrate");
  if (options.calibrate) return run_calibration(options, rubric, out);
  require_estimates(rubric);

  const bool is_class = names_a_class(options.submissions);
  if (!is_class && !(options.roster + options.marks + options.due).empty())
    throw InputError("--roster, --marks and --due are for a class, and not for one .cu file");
  std::optional<Roster> roster = roster_for(options);
  const fs::path upload = out / ("upload" + fs::path(options.roster).extension().string());
  const VariantBuilder builder;
  const bool gpu = builder.has_gpu_backend();
  if (gpu) require_launcher_for(options.jobs, options.launcher);
  if (is_class) require_solution(builder, rubric);
  if (!options.user.empty() && (options.no_isolation || !is_class))
    throw InputError("--user is for a class, and does not go with --no-isolation");

  const Gradebook book(out);
  const std::vector<Grade> earlier = book.readable_grades();
  check_earlier_levels(book, earlier, rubric.level, is_class);
  ClassList list;
  if (is_class) {
    list = read_class(options, rubric, book, roster);
    warn_of_left_out(earlier, list);
  } else {
    const Submission own = submission_at(options.submissions);
    list.members.push_back({own.student, own});
  }
  const auto is_chosen = [&](const Member& member) {
    return member.submission && member.student.name == options.only;
  };
  if (!options.only.empty() && std::none_of(list.members.begin(), list.members.end(), is_chosen))
    throw InputError("no submission is called " + options.only + ": use a name from grades.csv");

  const QueueOptions queue{!options.seed.empty() ? options.seed
                           : is_class            ? book.secret_seed()
                                                 : "public",
                           options.grader_version, options.only,
                           options.jobs > 0 ? options.jobs
                           : gpu            ? 1
                                            : usable_jobs()};
  GradingSetup setup(rubric, queue.seed, builder, options.launcher, options.device, book.work(),
                     is_class ? containment_for(options, builder, book) : std::nullopt);
  grade_members(setup, book, queue, list);
  if (!is_class) return report_own(list.members[0], out);
  flag_old_overrides(list, book, marks_file(options, book));
  return report_class(list, book, roster, upload);
}

}  // namespace toy::mylab

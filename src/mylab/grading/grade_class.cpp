#include "mylab/grading/grade_class.hpp"

#include <algorithm>
#include <mutex>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/parallel.hpp"
#include "common/random.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "mylab/charts/table.hpp"
#include "mylab/grading/calibrate.hpp"
#include "mylab/grading/gradebook.hpp"
#include "mylab/grading/grader.hpp"
#include "mylab/grading/submissions.hpp"

namespace toy::mylab {
namespace {

const std::string public_seed = "public";

// Everything that a grade depends on. The seed cannot be read back from it.
std::string fingerprint_of(const GradingSetup& setup, const std::string& seed,
                           const Submission& submission) {
  const auto text_of = [](const fs::path& path) { return path.empty() ? "" : read_text(path); };
  return format("{:016x}",
                hash_of(join({seed, setup.rubric.level, setup.rubric.text, setup.device.name,
                              setup.builder.stamp(), submission.problem, text_of(submission.source),
                              text_of(submission.note), seed},
                             "\n")));
}

Grade grade_one(const GradingSetup& setup, const Gradebook& book, const Submission& submission,
                const std::string& fingerprint) {
  const ScratchFolder scratch(book.work());
  const fs::path keep = scratch.path() / "keep";
  fs::create_directory(keep);
  Grade grade{submission.name, setup.rubric.level, utc_now(), fingerprint, setup.device, {}};
  if (submission.problem.empty()) {
    const Source source{submission.source.filename().string(), read_text(submission.source)};
    grade.assessment = assess(setup, source, scratch.path(), keep);
    write_text(keep / "mytoy.cu", source.text);
  } else {
    grade.assessment = not_run(setup.rubric, "no source",
                               "Nothing was graded, because " + submission.problem + ".");
    grade.assessment.review = submission.problem;
  }
  if (!submission.note.empty()) write_text(keep / "note.md", read_text(submission.note));
  book.store(grade, keep);
  return grade;
}

// Returns each submission's grade; nothing where --only left one out that has none yet.
std::vector<std::optional<Grade>> grade_all(const GradingSetup& setup, const Gradebook& book,
                                            const std::vector<Submission>& submissions,
                                            const std::string& seed, const std::string& only,
                                            int workers) {
  std::vector<std::optional<Grade>> grades;
  std::vector<std::pair<std::size_t, std::string>> due;
  Table rows;
  for (const Submission& submission : submissions) {
    const std::string fingerprint = fingerprint_of(setup, seed, submission);
    const std::optional<Grade> earlier = book.stored_grade(submission.name);
    const bool stands = earlier && earlier->fingerprint == fingerprint;
    if (only.empty() ? !stands : only == submission.name)
      due.emplace_back(grades.size(), fingerprint);
    grades.push_back(stands || !only.empty() ? earlier : std::nullopt);
    rows.push_back(
        grades.back()
            ? grades_row(*grades.back())
            : Row{{"name", submission.name}, {"score", nullptr}, {"status", "not graded yet"}});
  }
  book.write_csv(rows);
  if (due.size() < grades.size() && only.empty())
    print(stderr, "{} from before still valid\n", counted(grades.size() - due.size(), "grade"));

  std::mutex lock;
  std::size_t done = 0;
  const auto work = [&](Index next, Index) {
    const auto& [i, fingerprint] = due[next];
    Grade grade = grade_one(setup, book, submissions[i], fingerprint);
    const std::lock_guard guard(lock);
    rows[i] = grades_row(grade);
    grades[i] = std::move(grade);
    book.write_csv(rows);
    print(stderr, "[{}/{}] {}\n", ++done, due.size(), printable(submissions[i].name));
  };
  parallel_for(static_cast<Index>(due.size()), 1, work, workers);
  return grades;
}

}  // namespace

int grade_class(const GradeOptions& options) {
  catch_interrupts();
  const Rubric rubric = load_rubric(
      options.rubric.empty() ? (project_root() / "grading/rubric.json").string() : options.rubric,
      options.level);
  const VariantBuilder builder;
  const bool gpu = builder.has_gpu_backend();
  if (options.calibrate && !rubric.speed)
    throw InputError("the level " + options.level + " has no speed to calibrate");
  if (options.calibrate && !gpu)
    throw GpuError("--calibrate needs GPU times, and the last make built for the CPU back end");
  if (options.calibrate == !options.submissions.empty())
    throw InputError("give either SUBMISSIONS (a folder or a .cu file) or --calibrate");
  if (gpu) require_launcher_for(options.jobs, options.launcher);

  const fs::path out = options.out.empty() ? "runs/grade-" + options.level : options.out;
  const std::vector<Submission> submissions =
      options.calibrate ? std::vector<Submission>() : find_submissions(options.submissions, out);
  const auto is_chosen = [&](const Submission& submission) {
    return submission.name == options.only;
  };
  if (!options.only.empty() && std::none_of(submissions.begin(), submissions.end(), is_chosen)) {
    throw InputError("no submission is called " + options.only + ": use a name from grades.csv");
  }
  const bool is_class = fs::is_directory(options.submissions);
  const Gradebook book(out);
  const std::string seed = !options.seed.empty() ? options.seed
                           : is_class            ? book.secret_seed()
                                                 : public_seed;
  GradingSetup setup(rubric, seed, builder.isolated_copy(book.work() / "harness"),
                     Launcher(options.launcher, book.work()), options.device);
  if (options.calibrate) {
    calibrate(setup, book.work());
    return exit_fine;
  }

  if (rubric.needs_profile())
    setup.profile_builder = VariantBuilder::for_profiles().isolated_copy(book.work() / "profiler");

  const int most_workers = options.jobs > 0 ? options.jobs : gpu ? 1 : usable_jobs();
  const int workers =
      options.only.empty() ? std::min(most_workers, static_cast<int>(submissions.size())) : 1;
  setup.build_threads = std::max(1, usable_jobs() / workers);
  const auto grades = grade_all(setup, book, submissions, seed, options.only, workers);
  if (!is_class) {
    // With their paths, the commands in the feedback can be pasted as they are.
    const std::string folder = shell_text({not_an_option(out / "students" / submissions[0].name)});
    print("{}\nThis feedback is in {}\n",
          replaced(feedback_text(*grades[0]), " case-", " " + folder + "/case-"), folder);
    return score_of(*grades[0]) == 100.0 ? exit_fine : exit_check_failed;
  }
  Table rows;
  for (const std::optional<Grade>& one : grades) {
    if (one) rows.push_back(grades_row(*one));
  }
  print("{}\nThe grades are in {}\n", text_table(rows), (out / "grades.csv").string());
  return exit_fine;
}

}  // namespace toy::mylab

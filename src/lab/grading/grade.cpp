#include "lab/grading/grade.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <random>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/output_file.hpp"
#include "common/parallel.hpp"
#include "common/random.hpp"
#include "common/text.hpp"
#include "lab/grading/examiner.hpp"
#include "lab/grading/submissions.hpp"
#include "lab/table.hpp"

namespace toy::lab {
namespace {

const std::string public_seed = "public";

// The folder of a grading, held by one mylab at a time.
class Gradebook {
 public:
  explicit Gradebook(const fs::path& folder) : folder_(fs::absolute(folder)) {
    if (fs::exists(folder) && !fs::is_empty(folder) && !fs::exists(folder / "students")) {
      throw InputError(folder.string() +
                       " holds other files: choose a new --out, or that of an earlier grading");
    }
    fs::create_directories(folder / "students");
    lock_ = open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      throw InputError("another mylab is grading into " + folder.string());
    fs::remove_all(work());
    fs::create_directory(work());
  }
  Gradebook(const Gradebook&) = delete;
  Gradebook& operator=(const Gradebook&) = delete;
  ~Gradebook() {
    std::error_code ignored;
    fs::remove_all(work(), ignored);
    close(lock_);
  }

  const fs::path& folder() const { return folder_; }
  fs::path work() const { return folder_ / ".work"; }
  fs::path folder_of(const std::string& name) const { return folder_ / "students" / name; }

  // Made once and kept, so that a resumed or repeated grading uses the same matrices.
  std::string secret_seed() const {
    const fs::path path = folder_ / "secret-seed";
    if (!fs::exists(path)) {
      std::random_device random;
      write_text(path,
                 fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random()));
      fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
    }
    return read_text(path);
  }

  // An earlier grade moves to earlier/, where a dispute can still find it.
  void file(const std::string& name, const fs::path& finished) const {
    if (fs::exists(folder_of(name))) {
      const fs::path history = folder_ / "earlier" / name;
      fs::create_directories(history);
      int number = 1;
      while (fs::exists(history / std::to_string(number))) ++number;
      fs::rename(folder_of(name), history / std::to_string(number));
    }
    fs::rename(finished, folder_of(name));
  }

 private:
  fs::path folder_;
  int lock_ = -1;
};

// Everything that a grade depends on. The seed cannot be read back from it.
std::string fingerprint_of(const Exam& exam, const std::string& seed,
                           const Submission& submission) {
  const auto text_of = [](const fs::path& path) { return path.empty() ? "" : read_text(path); };
  return fmt::format("{:016x}",
                     hash_of(join({seed, exam.rubric.level, exam.rubric.text, exam.device["name"],
                                   exam.workshop.stamp(), submission.problem,
                                   text_of(submission.source), text_of(submission.note), seed},
                                  "\n")));
}

Json grade_one(const Exam& exam, const Gradebook& book, const Submission& submission,
               const std::string& fingerprint) {
  const ScratchFolder scratch(book.work());
  const fs::path keep = scratch.path() / "keep";
  fs::create_directory(keep);
  Json grade{{"format", 1},         {"name", submission.name},    {"level", exam.rubric.level},
             {"graded", utc_now()}, {"fingerprint", fingerprint}, {"device", exam.device}};
  if (submission.problem.empty()) {
    const Source source{submission.source.filename().string(), read_text(submission.source)};
    grade.update(examine(exam, source, scratch.path(), keep));
    write_text(keep / "mytoy.cu", source.text);
  } else {
    grade.update(unexamined(exam.rubric, "no source",
                            "Nothing was graded, because " + submission.problem + "."));
    grade["review"] = submission.problem;
  }
  if (!submission.note.empty()) write_text(keep / "note.md", read_text(submission.note));
  write_text(keep / "feedback.txt", feedback_text(grade));
  write_text(keep / "results.json", json_text(gradescope_results(grade)));
  write_text(keep / "grade.json", json_text(grade));
  book.file(submission.name, keep);
  return grade;
}

// Returns each submission's grade; null where --only left one out that has none yet.
std::vector<Json> grade_all(const Exam& exam, const Gradebook& book,
                            const std::vector<Submission>& submissions, const std::string& seed,
                            const std::string& only, int workers) {
  std::vector<Json> grades;
  std::vector<std::pair<std::size_t, std::string>> due;
  for (const Submission& submission : submissions) {
    const std::string fingerprint = fingerprint_of(exam, seed, submission);
    const Json earlier = read_json(book.folder_of(submission.name) / "grade.json");
    const bool stands = earlier.is_object() && earlier.value("fingerprint", "") == fingerprint;
    if (only.empty() ? !stands : only == submission.name)
      due.emplace_back(grades.size(), fingerprint);
    grades.push_back(stands || !only.empty() ? earlier : Json());
  }
  const auto write_csv = [&] {
    Json rows = Json::array();
    for (std::size_t i = 0; i < grades.size(); ++i) {
      rows.push_back(grades[i].is_object() ? grades_row(grades[i])
                                           : Json{{"name", submissions[i].name},
                                                  {"score", nullptr},
                                                  {"status", "not graded yet"}});
    }
    // The mark at the start makes Excel read accents as UTF-8.
    write_text(book.folder() / "grades.csv", "\xEF\xBB\xBF" + csv_table(rows));
  };
  write_csv();
  if (due.size() < grades.size() && only.empty())
    fmt::print(stderr, "{} from before still valid\n",
               counted(grades.size() - due.size(), "grade"));

  std::mutex lock;
  std::size_t done = 0;
  const auto work = [&](Index next, Index) {
    const auto& [i, fingerprint] = due[next];
    Json grade = grade_one(exam, book, submissions[i], fingerprint);
    const std::lock_guard guard(lock);
    grades[i] = std::move(grade);
    write_csv();
    fmt::print(stderr, "[{}/{}] {}\n", ++done, due.size(), cell_text(submissions[i].name));
  };
  parallel_for(static_cast<Index>(due.size()), 1, work, workers);
  return grades;
}

int calibrate(const Exam& exam, const Gradebook& book) {
  const std::string& level = exam.rubric.level;
  const auto source = [](const std::string& name) {
    return Source{name, read_text(project_root() / name)};
  };
  const Source solution = source("solutions/" + level + ".cu");
  Json rows = Json::array();
  const auto share_of = [&](const Source& code, const Switches& switches) {
    const SpeedReading reading =
        time_source(exam, code, switches, ScratchFolder(book.work()).path());
    std::string label = code.name;
    for (const auto& [name, value] : switches) label += fmt::format(" {}={}", name, value);
    rows.push_back({{"code", label},
                    {"median_ms", reading.median_ms},
                    {"ceiling_ms", reading.floor_ms},
                    {"share", reading.share()}});
    if (!reading.noise.empty()) warn(label + ": " + reading.noise);
    return reading.share();
  };
  double starter = share_of(source("mytoy.cu"), {});
  for (const char* block : {"128", "256"}) {
    for (const char* unroll : {"automatic", "64"}) {
      starter = std::max(starter, share_of(source("mytoy.cu"),
                                           {{"MU3", block}, {"MU5", "whole"}, {"UNROLL", unroll}}));
    }
  }
  const double solved = share_of(solution, {});
  fmt::print("device    {}\n\n{}\nThe rubric has \"none\": {:g}, \"full\": {:g}.\n",
             cell_text(exam.device["description"]), text_table(rows), exam.rubric.speed->none,
             exam.rubric.speed->full);
  if (const auto proposal = propose_thresholds(starter, solved)) {
    fmt::print("For this GPU, try \"none\": {:g}, \"full\": {:g}.\n", proposal->first,
               proposal->second);
  } else {
    fmt::print(
        "On this GPU the case does not separate the solution from the starter. Change its "
        "OPERATIONS "
        "(mylab device shows the ridge), or give speed 0 points.\n");
  }
  return exit_fine;
}

}  // namespace

int grade(const GradeOptions& options) {
  catch_interrupts();
  const Rubric rubric = load_rubric(
      options.rubric.empty() ? (project_root() / "grading/rubric.json").string() : options.rubric,
      options.level);
  const Workshop workshop;
  const bool gpu = workshop.has_gpu_backend();
  if (options.calibrate && !rubric.speed)
    throw InputError("the level " + options.level + " has no speed to calibrate");
  if (options.calibrate && !gpu)
    throw GpuError("--calibrate needs GPU times, and the last make built for the CPU back end");
  if (options.calibrate == !options.submissions.empty())
    throw InputError("give either SUBMISSIONS (a folder or a .cu file) or --calibrate");
  if (gpu && options.jobs > 1 && options.launcher.empty())
    throw InputError(
        "--jobs needs a --launcher that gives each job a GPU: runs that share one slow each other");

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
  Exam exam(rubric, seed, workshop.isolated_copy(book.work() / "harness"),
            Launcher(options.launcher, book.work()), options.device);
  if (options.calibrate) return calibrate(exam, book);

  const int most_workers = options.jobs > 0 ? options.jobs : gpu ? 1 : usable_cores();
  const int workers =
      options.only.empty() ? std::min(most_workers, static_cast<int>(submissions.size())) : 1;
  exam.build_threads = std::max(1, usable_cores() / workers);
  const std::vector<Json> grades = grade_all(exam, book, submissions, seed, options.only, workers);
  if (!is_class) {
    // With their paths, the commands in the feedback can be pasted as they are.
    const std::string folder = shell_text({(out / "students" / submissions[0].name).string()});
    fmt::print("{}\nThis feedback is in {}\n",
               replaced(feedback_text(grades[0]), " case-", " " + folder + "/case-"), folder);
    return score_of(grades[0]) == 100.0 ? exit_fine : exit_check_failed;
  }
  Json rows = Json::array();
  for (const Json& one : grades) {
    if (one.is_object()) rows.push_back(grades_row(one));
  }
  fmt::print("{}\nThe grades are in {}\n", text_table(rows), (out / "grades.csv").string());
  return exit_fine;
}

}  // namespace toy::lab

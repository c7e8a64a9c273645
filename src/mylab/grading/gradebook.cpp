#include "mylab/grading/gradebook.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/output_file.hpp"

namespace toy::mylab {

Gradebook::Gradebook(const fs::path& folder) : folder_(folder) {
  if (fs::exists(folder) && !fs::is_empty(folder) && !fs::exists(folder / "students")) {
    throw InputError(folder.string() +
                     " holds other files: choose a new --out, or that of an earlier grading");
  }
  fs::create_directories(folder / "students");
  lock_ = open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError("another mylab is grading into " + folder.string());
  fs::remove_all(folder_ / ".work");
  fs::create_directory(folder_ / ".work");
  work_.emplace(folder_ / ".work");
}

Gradebook::~Gradebook() {
  std::error_code ignored;
  fs::remove_all(folder_ / ".work", ignored);
  close(lock_);
}

std::string Gradebook::secret_seed() const {
  const fs::path path = folder_ / "secret-seed";
  if (!fs::exists(path)) {
    std::random_device random;
    write_text(path, format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random()));
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  }
  return read_text(path);
}

std::optional<Grade> Gradebook::stored_grade(const std::string& name) const {
  const fs::path path = folder_of(name) / "grade.json";
  std::error_code unreadable;
  if (!fs::exists(path, unreadable)) return std::nullopt;
  try {
    Grade grade = grade_from(Json::read(path));
    grade.name = name;  // the file's copy has lost any bytes that are not UTF-8
    return grade;
  } catch (const InputError& error) {
    warn(error.what() + std::string(", so that grade does not count"));
    return std::nullopt;
  }
}

bool Gradebook::is_newer(const Grade& grade, const fs::path& other_file) const {
  return fs::last_write_time(folder_of(grade.name) / "grade.json") >
         fs::last_write_time(other_file);
}

std::vector<Grade> Gradebook::readable_grades() const {
  std::vector<Grade> grades;
  for (const fs::path& student : fs::directory_iterator(folder_ / "students")) {
    try {
      grades.push_back(grade_from(Json::read(student / "grade.json")));
    } catch (const InputError&) {
      // stored_grade() warns of it.
    }
  }
  return grades;
}

void Gradebook::rewrite_feedback(const Grade& grade, const std::string& preface) const {
  write_text(folder_of(grade.name) / "feedback.txt", preface + feedback_text(grade));
}

void Gradebook::store(const Grade& grade, const fs::path& files) const {
  write_text(files / "feedback.txt", feedback_text(grade));
  write_text(files / "results.json", gradescope_results(grade).indented());
  write_text(files / "grade.json", grade_json(grade).indented());
  if (fs::exists(folder_of(grade.name))) {
    const fs::path history = folder_ / "earlier" / grade.name;
    fs::create_directories(history);
    int number = 1;
    while (fs::exists(history / std::to_string(number))) ++number;
    fs::rename(folder_of(grade.name), history / std::to_string(number));
  }
  fs::rename(files, folder_of(grade.name));
}

void Gradebook::write_csv(const Table& rows) const {
  write_text(folder_ / "grades.csv", csv_table(rows, marked_utf8));
}

}  // namespace toy::mylab

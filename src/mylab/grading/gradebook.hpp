// The folder of a grading, held by one mylab at a time.
#pragma once

#include "common/files.hpp"
#include "mylab/rubric/grade.hpp"
#include "mylab/tables/table.hpp"

namespace toy::mylab {

class Gradebook {
 public:
  explicit Gradebook(const fs::path& folder);
  Gradebook(const Gradebook&) = delete;
  Gradebook& operator=(const Gradebook&) = delete;
  ~Gradebook();

  const fs::path& folder() const { return folder_; }
  // A new folder, which is removed at the end.
  const fs::path& work() const { return work_->path(); }

  // Made once and kept, so that a resumed or repeated grading uses the same matrices.
  std::string secret_seed() const;

  // Nothing if there is none, or, with a warning, if it is damaged.
  std::optional<Grade> stored_grade(const std::string& name) const;
  bool is_newer(const Grade& grade, const fs::path& other_file) const;
  std::vector<Grade> readable_grades() const;
  // Adds the grade's files to `files`, which becomes the student's folder. An earlier one moves to
  // earlier/, where a dispute can still find it.
  void store(const Grade& grade, const fs::path& files) const;
  void rewrite_feedback(const Grade& grade, const std::string& preface) const;
  void write_csv(const Table& rows) const;

 private:
  fs::path folder_of(const std::string& name) const { return folder_ / "students" / name; }

  fs::path folder_;
  int lock_ = -1;
  std::optional<ScratchFolder> work_;
};

}  // namespace toy::mylab

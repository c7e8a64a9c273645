// A course site's own export of its gradebook: who is in the class, and where their marks go.
#pragma once

#include "mylab/course_sites/site.hpp"

namespace toy::mylab {

struct Enrolled {
  Student student;
  std::vector<std::string> other_ids = {};  // the university's number, the login...
  std::string group = {};
};

struct Match {
  std::vector<std::size_t> places;  // in the list: one, a group's members, or none if not certain
  std::string doubt;                // why there are none, or why a person should look
};
// Finds who handed something in on the list of a class.
Match find_enrolled(const std::vector<Enrolled>& list, const Student& student);

class Roster {
 public:
  // Nothing if the file is no known site's export.
  static std::optional<Roster> read(const std::string& path);

  const std::vector<Enrolled>& students() const { return students_; }

  // The only assignment, or the one whose heading holds `wanted`, or else `level`. Throws if that
  // is not clear.
  void choose_column(const std::string& wanted, const std::string& level);
  std::string column_heading() const { return sheet_.heading_as_written(column_); }
  // `share` is the part of the column's own maximum, or of 100 if it names none.
  void set_mark(std::size_t student, double share);
  std::string bytes() const { return sheet_.bytes(); }

 private:
  Roster(Sheet sheet, std::string path);
  std::optional<std::string> maximum_named(int row) const {
    return site_->gradebook->maximum(sheet_, row, column_);
  }
  std::string maximum_text(int row) const { return maximum_named(row).value_or("100"); }

  Sheet sheet_;
  std::string path_;
  const Site* site_;
  std::vector<Enrolled> students_;
  std::vector<int> rows_;  // theirs
  int column_ = -1;
};

}  // namespace toy::mylab

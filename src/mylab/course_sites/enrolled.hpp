// Finds who handed something in on the list of a class.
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
Match find_enrolled(const std::vector<Enrolled>& list, const Student& student);

}  // namespace toy::mylab

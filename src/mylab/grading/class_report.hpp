// The end of a grading.
#pragma once

#include "mylab/grading/class_list.hpp"
#include "mylab/grading/gradebook.hpp"

namespace toy::mylab {

// Both return the exit status, and throw if a submission was deferred.
int report_own(const Member& member, const fs::path& out, bool has_nvcc);
// Also writes the roster to `upload`, and the instructor's marks into the feedback.
int report_class(const ClassList& list, const Gradebook& book, std::optional<Roster>& roster,
                 const fs::path& upload);

// How the class did as a whole.
std::string class_picture(const ClassList& list);

}  // namespace toy::mylab

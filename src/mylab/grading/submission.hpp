// Chooses, among all that a student handed in, the file to grade.
#pragma once

#include "mylab/build/builder.hpp"
#include "mylab/course_sites/download.hpp"

namespace toy::mylab {

struct Submission {
  Student student;
  std::optional<Source> source = {};
  std::optional<std::string> note = {};
  std::string problem = {};    // why there is no source
  bool is_unreadable = false;  // then it may have one, which a person can get at
  std::string doubt = {};      // why the source may be the wrong one
};

// `starter` is that file's text. Archives are unpacked in `scratch`, and removed again.
Submission submission_in(const HandIn& hand_in, const std::string& level,
                         const std::string& starter, const fs::path& scratch);

// One's own file, with the headers and the note.md beside it.
Submission submission_at(const fs::path& file);

bool is_source_name(const fs::path& name);

}  // namespace toy::mylab

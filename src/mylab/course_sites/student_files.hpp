// All the files that one student handed in, with those inside folders and archives.
#pragma once

#include "mylab/course_sites/download.hpp"

namespace toy::mylab {

struct StudentFiles {
  std::vector<HandedFile> files;    // plain ones, by name. An archive's name counts as a folder's
  std::vector<std::string> faults;  // why something could not be looked into
  std::string why_none = "it holds no files";
};

// Where a student hands in the whole lab, most of it is not theirs.
bool is_shipped(const fs::path& name);

// Archives are unpacked in `scratch`. Throws InputError only for a problem of this machine.
StudentFiles files_of(const HandIn& hand_in, const fs::path& scratch);

}  // namespace toy::mylab

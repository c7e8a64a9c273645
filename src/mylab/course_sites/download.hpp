// What a class handed in, student by student, from a folder or from a course site's archive.
#pragma once

#include "mylab/course_sites/site.hpp"

namespace toy::mylab {

bool is_litter(const fs::path& path);  // such as .DS_Store

// `place` is a folder, or an archive that is then unpacked in `scratch`. Whatever lies there
// belongs to some hand-in, so that nobody is silently left out, except for the paths in `ignored`.
std::vector<HandIn> read_download(const fs::path& place, const fs::path& scratch,
                                  const Paths& ignored = {});

// Tells apart names that a disk would take for the same, and removes what it would not take at all.
void give_unique_names(const std::vector<Student*>& students);

}  // namespace toy::mylab

// What both ways of checking a class's outputs share.
#pragma once

#include "matrix/matrix.hpp"
#include "mylab/course_sites/download.hpp"
#include "mylab/outputs/tools.hpp"
#include "mylab/tables/table.hpp"
#include "reference/verdict.hpp"

namespace toy::mylab {

// A hand-in for each file that is named, and for each student in a folder or an archive.
std::vector<HandIn> outputs_handed_in(const CheckOptions& options, const fs::path& scratch,
                                      const Ids& known = {});

// One of a student's files that holds a matrix, or else why none does.
struct Output {
  std::string file;
  std::optional<Matrix> matrix;
  std::string fault;
};
// A PNG file counts only with `takes_pictures`, because students also hand in charts.
std::vector<Output> outputs_in(const HandIn& hand_in, const fs::path& scratch,
                               bool takes_pictures = false);

// In one line. Empty for a plain pass.
std::string remark_on(const Verdict& verdict);

// Prints the rows and how many passed, and returns the exit status.
int report_rows(const Table& rows, const CheckOptions& options);

}  // namespace toy::mylab

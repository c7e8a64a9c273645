#include "mylab/outputs/output_rows.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "common/output_file.hpp"
#include "common/strings.hpp"
#include "exercises/wrong_pixels.hpp"
#include "matrix/read.hpp"
#include "mylab/archives/archive.hpp"
#include "mylab/course_sites/download.hpp"

namespace toy::mylab {

std::vector<HandIn> outputs_handed_in(const CheckOptions& options, const fs::path& scratch,
                                      const Ids& known) {
  std::vector<HandIn> all;
  for (const std::string& name : options.outputs) {
    if (!options.csv.empty()) require_different(options.csv, "--csv", name, "an OUTPUT");
    if (fs::is_directory(name) || (options.outputs.size() == 1 && is_archive(name))) {
      const std::vector<HandIn> more =
          read_download(name, scratch, {options.input, options.csv}, known);
      all.insert(all.end(), more.begin(), more.end());
    } else {
      all.push_back({{name}, {{name, fs::weakly_canonical(name)}}});
    }
  }
  return all;
}

std::vector<Output> outputs_in(const HandIn& hand_in, const fs::path& scratch,
                               bool takes_pictures) {
  const ScratchFolder unpacked(scratch);
  const StudentFiles found = files_of(hand_in, unpacked.path());
  std::vector<Output> outputs;
  Output failure{"", std::nullopt, found.faults.empty() ? found.why_none : found.faults[0]};
  for (const HandedFile& file : found.files) {
    if (is_shipped(file.name)) continue;
    try {
      Matrix matrix = read_matrix(file.place);
      if (matrix.is_picture() && (!takes_pictures || is_name_for_wrong_pixels(file.name)))
        throw InputError(file.name.string() + ": this picture is no output of the task");
      outputs.push_back({file.name, std::move(matrix), ""});
    } catch (const InputError& error) {
      if (failure.file.empty() || holds(file.name.filename().string(), "out")) {
        failure = {file.name, std::nullopt,
                   first_lines(replaced(error.what(), file.place.string(), file.name.string()), 1)};
      }
    }
  }
  if (outputs.empty()) outputs.push_back(std::move(failure));
  return outputs;
}

std::string remark_on(const Verdict& verdict) {
  if (!verdict.passed()) return split(describe(verdict, "in it").substr(6), '\n').at(0);
  std::vector<std::string> remarks;
  if (verdict.checked < verdict.total) remarks.emplace_back("only a sample was checked");
  if (verdict.proves_little)
    remarks.emplace_back(verdict.allows_rounding ? "rounding could hide a lost entry"
                                                 : "one operation fewer would pass too");
  return join(remarks, "; ");
}

int report_rows(const Table& rows, const CheckOptions& options) {
  if (!options.csv.empty()) write_text(options.csv, csv_table(rows, marked_utf8));
  const auto passed = std::count_if(
      rows.begin(), rows.end(), [](const Row& row) { return cell_under("result", row) == "PASS"; });
  print("{}\n{} of {} passed\n", text_table(without_empty_columns(rows)), passed, rows.size());
  return passed == static_cast<Index>(rows.size()) ? exit_fine : exit_check_failed;
}

}  // namespace toy::mylab

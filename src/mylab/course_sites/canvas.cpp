#include <set>

#include "common/strings.hpp"
#include "mylab/course_sites/site.hpp"

namespace toy::mylab {
namespace {

struct CanvasName {
  std::string student, id, file;
  bool late;
  Index file_id;
};

// ruizana_LATE_4021_88310_mytoy.cu. Canvas leaves no number between two _ in a student's name.
std::optional<CanvasName> canvas_name(const std::string& name) {
  if (const auto found = matched("^(LATE_)?anon_([[:alnum:]]+)_([0-9]{1,18})_(.+)$", name);
      !found.empty())
    return CanvasName{"anon " + found[2], found[2], found[4], !found[1].empty(),
                      std::stoll(found[3])};
  const auto found = matched(R"(_([0-9]+)_(([0-9]{1,18})_(.+)|(text|link)\.html)$)", name);
  if (found.empty()) return std::nullopt;
  const std::string student = name.substr(0, name.size() - found[0].size());
  const auto late = matched("^(.+)[-_](LATE|late)$", student);
  const bool is_file = !found[3].empty();
  return CanvasName{late.empty() ? student : late[1], found[1], found[is_file ? 4 : 2],
                    !late.empty(), is_file ? std::stoll(found[3]) : 0};
}

HandIns take_canvas(const Paths& entries, Paths& /*used*/) {
  HandIns by_id;
  std::set<Index> file_ids;
  std::map<std::string, Index> latest;
  for (const fs::path& path : entries) {
    const std::optional<CanvasName> name = canvas_name(path.filename());
    if (!name) continue;
    // Names such as hw_1_2026_ana.cu have the same shape, but Canvas gives each file its own
    // number.
    if (name->file_id > 0 && !file_ids.insert(name->file_id).second) return {};
    by_id[name->id].files.push_back({name->file, path, name->file_id});
    if (name->file_id < latest[name->id]) continue;
    latest[name->id] = name->file_id;
    by_id[name->id].student = {
        "", &canvas, name->id,  name->student.empty() ? name->id : name->student,
        "", "",      name->late};
  }
  return by_id;
}

// A row above the students has the points of each assignment.
std::optional<std::string> points_possible(const Sheet& sheet, int /*row*/, int column) {
  for (int row = 0; row < sheet.rows(); ++row) {
    if (sheet.under(row, {"id"}).empty() &&
        !matched("^Points.+Possible", sheet.under(row, {"student", "lastname", "firstname"}))
             .empty())
      return sheet.text(row, column);
  }
  return std::nullopt;
}

const ExportForm canvas_export{
    [](const Sheet& sheet) {
      return (sheet.has("student") || sheet.has("lastname")) && sheet.has("id");
    },
    [](const Sheet& sheet, int row, Student& student) { student.id = sheet.under(row, {"id"}); },
    [](const std::string& heading) { return !matched(R"(\([0-9]+\)$)", heading).empty(); },
    points_possible};

}  // namespace

const Site canvas{"Canvas", take_canvas, &canvas_export, /*has_own_numbers=*/true};

}  // namespace toy::mylab

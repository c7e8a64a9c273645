#include "mylab/course_sites/download.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "mylab/archives/archive.hpp"
#include "mylab/build/builder.hpp"

namespace toy::mylab {
namespace {

constexpr int deepest_archive = 3;

class FileFinder {
 public:
  explicit FileFinder(fs::path scratch) : scratch_(std::move(scratch)) {}

  void visit(const HandedFile& entry, int archives_around) {
    const std::string name = entry.name.empty() ? "the folder" : entry.name.string();
    try {
      const fs::file_status status = fs::symlink_status(entry.place);
      if (fs::is_directory(status)) {
        visit_folder(entry, archives_around);
      } else if (!fs::exists(status)) {
        found.faults.push_back("there is no file called " + name);
      } else if (!fs::is_regular_file(status)) {
        found.faults.push_back(name + " is a link or a device, and those are not followed");
      } else if (!is_archive(name)) {
        found.files.push_back(entry);
      } else if (archives_around == deepest_archive) {
        throw BadArchive(format("lies within {} other archives", deepest_archive));
      } else {
        visit_folder({entry.name, unpack(entry.place, scratch_, allowance_), entry.order},
                     archives_around + 1);
      }
    } catch (const EmptyArchive& error) {
      found.why_none = name + ' ' + error.what();
    } catch (const BadArchive& error) {
      found.faults.push_back(name + ' ' + error.what());
    } catch (const fs::filesystem_error& error) {
      if (error.code() != std::errc::permission_denied &&
          error.code() != std::errc::filename_too_long)
        throw;
      found.faults.push_back(name + " cannot be read: " + error.code().message());
    }
  }

  StudentFiles found;

 private:
  void visit_folder(const HandedFile& folder, int archives_around) {
    std::vector<fs::path> paths{fs::directory_iterator(folder.place), {}};
    std::sort(paths.begin(), paths.end());
    for (const fs::path& path : paths) {
      const bool is_built = path.filename() == "build" && is_plain_file(path / "config");
      if (!is_litter(path) && !is_built)
        visit({folder.name / path.filename(), path, folder.order}, archives_around);
    }
  }

  fs::path scratch_;
  Allowance allowance_{256 << 20, 50'000};
};

}  // namespace

bool is_shipped(const fs::path& name) {
  const std::string path = '/' + name.string();
  if (holds(path, "/docs/records/")) return true;
  for (const char* folder :
       {"/labs/", "/tests/", "/src/", "/grading/", "/handouts/", "/sparsematrices/"}) {
    const std::size_t at = path.find(folder);
    std::error_code too_long;
    if (at != path.npos && fs::exists(project_root() / path.substr(at + 1), too_long)) return true;
  }
  return false;
}

StudentFiles files_of(const HandIn& hand_in, const fs::path& scratch) {
  FileFinder finder(scratch);
  for (const HandedFile& entry : hand_in.files) finder.visit(entry, 0);
  return finder.found;
}

}  // namespace toy::mylab

#include "mylab/profile_view/changes.hpp"

#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "mylab/profile_view/words.hpp"

namespace toy::mylab {
namespace {

// The newest first.
std::vector<fs::path> profiles_beside(const fs::path& folder) {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> by_time;
  std::error_code unreadable;
  for (const fs::path& other :
       fs::directory_iterator(fs::weakly_canonical(folder).parent_path(), unreadable)) {
    const fs::file_time_type time = fs::last_write_time(other / "profile.json", unreadable);
    if (!unreadable) by_time.emplace(time, other / "profile.json");
  }
  std::vector<fs::path> paths;
  paths.reserve(by_time.size());
  for (const auto& [time, path] : by_time) paths.push_back(path);
  return paths;
}

std::string change_of(const KernelProfile& before, const KernelProfile& now) {
  std::vector<std::string> parts;
  const double old_us = before.estimate.microseconds, new_us = now.estimate.microseconds;
  if (three_digits(old_us) != three_digits(new_us))
    parts.push_back(format("estimate {} → {} µs", three_digits(old_us), three_digits(new_us)));
  if (before.estimate.limit() != now.estimate.limit())
    parts.push_back(
        format("limit {} → {}", in_words(before.estimate.limit()), in_words(now.estimate.limit())));
  const auto compare = [&](const char* name, const auto& count_in) {
    if (count_in(before) != count_in(now))
      parts.push_back(
          format("{} {} → {}", name, with_commas(count_in(before)), with_commas(count_in(now))));
  };
  compare("launches", [](const KernelProfile& kernel) { return kernel.launches; });
  compare("sectors",
          [](const KernelProfile& kernel) { return global_traffic(kernel.tally).transfers; });
  compare("wavefronts",
          [](const KernelProfile& kernel) { return shared_traffic(kernel.tally).transfers; });
  compare("atomics", [](const KernelProfile& kernel) { return kernel.tally.atomic_operations; });
  compare("instructions", [](const KernelProfile& kernel) { return kernel.tally.steps; });
  compare("registers", [](const KernelProfile& kernel) { return kernel.registers; });
  compare("spill bytes", [](const KernelProfile& kernel) { return kernel.spill_bytes; });
  return join(parts, ", ");
}

std::vector<std::string> changes_between(const Profile& before, const Profile& now) {
  std::vector<std::string> changes;
  if (about(before.path_us.sum()) != about(now.path_us.sum()))
    changes.push_back(format("the whole estimate: {} → {}", about(before.path_us.sum()),
                             about(now.path_us.sum())));
  for (const KernelProfile& kernel : now.kernels) {
    const auto old =
        std::find_if(before.kernels.begin(), before.kernels.end(),
                     [&](const KernelProfile& one) { return title_of(one) == title_of(kernel); });
    const std::string change = old == before.kernels.end() ? "new" : change_of(*old, kernel);
    if (!change.empty()) changes.push_back(title_of(kernel) + ": " + change);
  }
  if (changes.empty()) changes.emplace_back("nothing has changed");
  return changes;
}

}  // namespace

std::vector<std::string> changes_since_last(const ProfileReport& report, const fs::path& folder) {
  std::vector<std::string> since_another_subject;
  for (const fs::path& path :
       report.is_estimated() ? profiles_beside(folder) : std::vector<fs::path>()) {
    try {
      const Json json = Json::read(path);
      if (json["source"].text() != report.source ||
          json["estimate"]["card"].text() != report.target.card.name)
        continue;
      const std::string subject = json["subject"].text();
      const bool is_same = subject == report.subject;
      if (!is_same && !since_another_subject.empty()) continue;
      std::vector<std::string> changes = changes_between(profile_from(json), report.profile);
      changes.insert(changes.begin(), format("since {}{}", path.parent_path().filename().string(),
                                             is_same ? "" : ", which profiled " + subject));
      if (is_same) return changes;
      since_another_subject = std::move(changes);
    } catch (const InputError&) {
      continue;  // It has no estimates, or is no profile.
    }
  }
  return since_another_subject;
}

}  // namespace toy::mylab

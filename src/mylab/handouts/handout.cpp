#include "mylab/handouts/handout.hpp"

#include <map>
#include <sstream>
#include <utility>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/strings.hpp"
#include "mylab/build/builder.hpp"

namespace toy::mylab {

Handout find_handout(const std::string& typed) {
  const std::string wanted = lower_case(fs::path(typed).stem().string());
  std::map<int, std::string> known;
  for (const fs::path& path : fs::directory_iterator(project_root() / "handouts")) {
    const auto parts = matched(R"(^(([0-9]{1,3})-(.+))\.md$)", path.filename());
    if (parts.empty()) continue;
    if (wanted == parts[1] || wanted == parts[2] || wanted == parts[3])
      return {parts[1], parts[3], read_text(path)};
    known[std::stoi(parts[2])] = parts[1];
  }
  std::string list;
  for (const auto& [number, name] : known) list += "\n  " + name;
  throw InputError(
      format("there is no handout {}. Give the number of one of these:{}", excerpt(typed), list));
}

std::string blank_sheet(const Handout& handout) {
  std::string sheet;
  std::string heading;
  bool in_prompt = false;
  std::istringstream lines(handout.text + "\n\n");
  for (std::string raw; std::getline(lines, raw);) {
    const std::string line(trimmed(raw));
    if (sheet.empty()) {
      sheet =
          line +
          "\n\nWrite each prediction before you run its command, and leave it as it was.\n"
          "Write every time with its unit, and say whether it is a measurement or an estimate.\n";
    } else if (starts_with(line, "## ")) {
      heading = '\n' + line + '\n';
    } else if (starts_with(line, "**Predict**") || starts_with(line, "**Explain**")) {
      sheet += std::exchange(heading, "") + '\n';
      in_prompt = true;
    }
    if (!in_prompt) continue;
    in_prompt = !line.empty();
    sheet += in_prompt ? "> " + line + '\n' : "\nAnswer:\n\n";
  }
  return sheet;
}

std::vector<std::string> unanswered_in(const std::string& sheet) {
  std::vector<std::string> headings;
  std::string heading;
  bool is_open = false;
  for (const std::string& raw : split(sheet + "\n## the end", '\n')) {
    const std::string_view line = trimmed(raw);
    if (line.empty()) continue;
    const bool is_heading = starts_with(line, "## ");
    if (is_open && (is_heading || starts_with(line, "> **")) &&
        (headings.empty() || headings.back() != heading))
      headings.push_back(heading);
    if (is_heading) heading = line.substr(3, line.find(':') - 3);
    is_open = line == "Answer:";
  }
  return headings;
}

}  // namespace toy::mylab

// mylab begin and mylab hand-in: a student's own files for a handout, and the zip that holds them.
#include <regex>
#include <set>

#include "common/format.hpp"
#include "common/json.hpp"
#include "common/output_file.hpp"
#include "common/strings.hpp"
#include "mylab/archives/archive.hpp"
#include "mylab/build/code_text.hpp"
#include "mylab/grading/setup.hpp"
#include "mylab/grading/submission.hpp"
#include "mylab/handouts/handout.hpp"

namespace toy::mylab {
namespace {

struct OwnFiles {
  explicit OwnFiles(const Handout& handout)
      : sheet("work/" + handout.name + ".md"), source("work/" + handout.topic + ".cu") {
    const std::string path = project_root() / "grading/rubric.json";
    if (!Json::read(path)["levels"].has(handout.topic)) return;
    const Rubric rubric = load_rubric(path, handout.topic);
    starter = starter_source(rubric).text;
    if (!rubric.exercise.empty()) source = "exercises/" + rubric.exercise + ".cu";
  }

  fs::path sheet;
  fs::path source;
  std::optional<std::string> starter;  // if the source is graded
};

// The .cu files that the handout names in a folder, such as work/hello.cu.
std::set<std::string> programs_named_in(const Handout& handout, const std::string& folder) {
  const std::regex name(folder + R"(/[a-z/]+\.cu)");
  return {std::sregex_token_iterator(handout.text.begin(), handout.text.end(), name), {}};
}

void add_file(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  write_text(path, text);
}

// The folders such as runs/sweep-1 that the sheet names.
void add_cited_records(const std::string& sheet, const fs::path& members) {
  for (std::size_t at = sheet.find("runs/"); at != sheet.npos; at = sheet.find("runs/", at + 1)) {
    const auto folder = matched("^runs/[a-z]+-[0-9]+", sheet.substr(at, 40));
    if (folder.empty() || !fs::is_directory(folder[0])) continue;
    for (const fs::path& path : fs::recursive_directory_iterator(folder[0])) {
      if (!is_plain_file(path)) continue;
      fs::create_directories(members / path.parent_path());
      fs::copy_file(path, members / path, fs::copy_options::skip_existing);
    }
  }
}

void add_code(const fs::path& source, const std::optional<std::string>& starter,
              const fs::path& members) {
  const Submission submission = submission_at(source);
  for (const auto& [name, header] : submission.source->headers) add_file(members / name, header);
  const std::string& text = submission.source->text;
  add_file(members / source.filename(), text);
  if (!submission.doubt.empty()) warn(source.string() + ": " + submission.doubt);
  if (starter && is_same_program(text, *starter)) {
    warn(source.string() +
         " is still the starter. If your work is in another file, copy it there and pack again");
  }
}

}  // namespace

void begin_handout(const Handout& handout) {
  const auto provide = [](const char* role, const fs::path& path, const std::string& text) {
    const bool is_there = fs::exists(path);
    if (!is_there) add_file(path, text);
    print("{:<10}{}{}\n", role, path.string(), is_there ? " (already there, and unchanged)" : "");
  };
  const OwnFiles own(handout);
  provide("answers", own.sheet, blank_sheet(handout));
  if (own.starter) provide("code", own.source, *own.starter);
  for (const fs::path lab : programs_named_in(handout, "labs"))
    provide("code", "work" / lab.filename(), read_text(project_root() / lab));
}

void pack_hand_in(const Handout& handout, const std::string& student) {
  if (student.empty() || student.size() > 100 || student[0] == '.' ||
      student.find_first_of("/\\:") != student.npos || printable(student) != student) {
    throw InputError(excerpt(student) +
                     " cannot name a file. Give your login, your student number or your name");
  }
  const OwnFiles own(handout);
  for (const fs::path& needed : {own.sheet, own.starter ? own.source : own.sheet}) {
    if (!fs::exists(needed)) {
      throw InputError(
          format("there is no {} here. ./mylab begin {} makes it", needed.string(), handout.name));
    }
  }
  const std::string sheet = read_text(own.sheet);
  const ScratchFolder scratch;
  const fs::path members = scratch / student;
  add_file(members / "note.md", sheet);
  add_cited_records(sheet, members);
  if (own.starter) {
    add_code(own.source, own.starter, members);  // alone, so that the grader has no doubt
  } else {
    for (const std::string& source : programs_named_in(handout, "work")) {
      if (fs::exists(source)) add_code(source, std::nullopt, members);
    }
  }
  if (const std::vector<std::string> open = unanswered_in(sheet); !open.empty())
    warn(own.sheet.string() + " lacks an answer under: " + join(open, ", "));

  const fs::path zip = fs::path("hand-in") / handout.name / (student + ".zip");
  fs::create_directories(zip.parent_path());
  pack(scratch.path(), zip);
  print("hand in   {}\n", zip.string());
  for (const fs::path& path : std::set<fs::path>(fs::recursive_directory_iterator(members), {})) {
    const std::string name = path.lexically_relative(members);
    if (!fs::is_directory(path))
      print("          {}{}\n", printable(name),
            name == "note.md" ? ", your answers from " + own.sheet.string() : "");
  }
}

}  // namespace toy::mylab

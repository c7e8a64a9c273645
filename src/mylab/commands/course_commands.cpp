// The commands that hand work in, and grade it.
#include <memory>

#include "common/strings.hpp"
#include "mylab/archives/archive.hpp"
#include "mylab/build/launcher.hpp"
#include "mylab/commands/commands.hpp"
#include "mylab/containment/containment.hpp"
#include "mylab/grading/grade_class.hpp"
#include "mylab/handouts/handout.hpp"

extern const char grader_version[];  // from mk/programs.mk

namespace toy::mylab {

void add_handout_commands(CommandLine& line) {
  struct Options {
    std::string handout;
    std::vector<std::string> student;
  };
  const auto options = std::make_shared<Options>();
  CommandLine begin = line.command("begin", "Make a handout's answer sheet, and its file to edit",
                                   [options] { begin_handout(find_handout(options->handout)); });
  begin.footer("As in: ./mylab begin 2\nIt never replaces a file.");
  begin.text("HANDOUT", options->handout, "Its number").required();

  CommandLine hand_in = line.command("hand-in", "Pack a handout's answers and code", [options] {
    pack_hand_in(find_handout(options->handout), join(options->student, " "));
  });
  hand_in.footer("As in: ./mylab hand-in 2 aruiz");
  hand_in.text("HANDOUT", options->handout, "Its number").required();
  hand_in.words("NAME", options->student, "Your login, student number or name").required();

  // What make dist and make autograder pack with.
  const auto names = std::make_shared<std::pair<std::string, std::string>>();
  CommandLine packer = line.command("pack", "", [names] { pack(names->first, names->second); });
  packer.text("FOLDER", names->first, "").required();
  packer.text("ARCHIVE", names->second, "").required();
}

void add_grade_command(CommandLine& line, int& status) {
  const auto options = std::make_shared<GradeOptions>();
  options->grader_version = grader_version;
  CommandLine command = line.command("grade", "Grade a class, or your own file",
                                     [options, &status] { status = grade_class(*options); });
  command.footer(
      "As in: ./mylab grade work/basic.cu --level basic\n"
      "   or: ./mylab grade submissions.zip --level basic --roster export.csv --out grades");
  command.text("SUBMISSIONS", options->submissions,
               "A .cu file, a course site's zip, or a folder with an entry for each student");
  command.text("--level", options->level, "A level of the rubric, such as basic, reduce or blur")
      .required();
  command.text("--out", options->out,
               "Where the grades go, and resume from. Default: runs/grade-LEVEL");
  command.text("--roster", options->roster, "The site's gradebook export, to be filled in");
  command.text("--column", options->column, "Part of the roster's heading for these marks");
  command.text("--out-of", options->out_of, "That column's points, if the roster does not say");
  command.text("--groups", options->groups,
               "Who is in which group: the CSV file of a Canvas group set");
  command.text("--marks", options->marks,
               "Written marks and overrides. Default: marks.csv in --out");
  command.text("--due", options->due, "As in '2026-03-04 23:59', for Blackboard and Gradescope");
  command.text("--only", options->only, "Grade this student again");
  command.text("--rubric", options->rubric, "Default: grading/rubric.json");
  command.text("--seed", options->seed, "Any text. Default: public for a file, secret for a class");
  command.flag("--calibrate", options->calibrate,
               "Estimate and time the starter and the solution, for the rubric");
  command.whole_number("--device", options->device, 0, 9999, "The GPU's number");
  command.text("--launcher", options->launcher,
               std::string("Start the runs with this, as in ") + slurm_launcher);
  command.whole_number("--jobs", options->jobs, 1, 1024, "How many submissions to work on at once");
  command.repeated("--toolchain", options->toolchain,
                   "A folder that the compiler needs, and that submissions may therefore read");
  command.text("--user", options->user, "For root: build and run the submissions as this user");
  command.flag("--no-isolation", options->no_isolation,
               "Run the submissions with all of your rights, where they cannot be contained");
  add_contain_command(line, status);
}

}  // namespace toy::mylab

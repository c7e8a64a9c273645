#include <memory>

#include "common/options.hpp"
#include "lab/commands.hpp"
#include "lab/grading/grade.hpp"

namespace toy::lab {

void add_grade_command(CLI::App& app, int& status) {
  const auto options = std::make_shared<GradeOptions>();
  CLI::App* command = app.add_subcommand("grade", "Grade a class, or your own file");
  command->footer("As in: ./mylab grade mytoy.cu --level basic");
  command->add_option("SUBMISSIONS", options->submissions,
                      "A .cu file, or a folder with a file or a subfolder for each student");
  command->add_option("--level", options->level, "basic, intermediate or advanced")->required();
  command->add_option("--out", options->out,
                      "Where the grades go, and resume from. Default: runs/grade-LEVEL");
  command->add_option("--only", options->only, "Grade this student again");
  command->add_option("--rubric", options->rubric, "Default: grading/rubric.json");
  command->add_option("--seed", options->seed,
                      "Any text. Default: public for a file, secret for a folder");
  command->add_flag("--calibrate", options->calibrate,
                    "Time the starter and the solution, and propose thresholds");
  command->add_option("--device", options->device, "The GPU's number")
      ->transform(whole_number(0, 9999));
  command->add_option("--launcher", options->launcher,
                      "Start the runs with this, as in 'srun --gres=gpu:1'");
  command->add_option("--jobs", options->jobs, "How many submissions to work on at once")
      ->transform(whole_number(1, 1024));
  command->callback([options, &status] { status = grade(*options); });
}

}  // namespace toy::lab

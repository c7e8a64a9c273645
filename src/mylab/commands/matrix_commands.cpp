#include <memory>

#include "common/arithmetic.hpp"
#include "common/strings.hpp"
#include "exercises/rule.hpp"
#include "mylab/commands/commands.hpp"
#include "mylab/outputs/tools.hpp"

namespace toy::mylab {
namespace {

void add_info(CommandLine& line, int& status) {
  const auto input = std::make_shared<std::string>();
  CommandLine command = line.command("info", "Size, type and column lengths of a matrix",
                                     [input, &status] { status = show_info(*input); });
  command.text("INPUT", *input, "A matrix file or a recipe").required();
}

void add_generate(CommandLine& line, int& status) {
  const auto names = std::make_shared<std::pair<std::string, std::string>>();
  CommandLine command =
      line.command("generate", "Write the matrix of a recipe to a file",
                   [names, &status] { status = generate_file(names->first, names->second); });
  command.text("RECIPE", names->first, "Such as skewed:columns=4000,nonzeros=1M,seed=1").required();
  command.text("FILE", names->second, "Where to write it, as Harwell-Boeing").required();
}

void add_check(CommandLine& line, int& status) {
  const auto options = std::make_shared<CheckOptions>();
  CommandLine command = line.command("check", "Check output files against their input, on the CPU",
                                     [options, &status] { status = check_outputs(*options); });
  const std::string from_title = "Default: from OUTPUT's title";
  command.text("INPUT", options->input, "A matrix file, a recipe, or the .csv of mylab recipes")
      .required();
  command
      .words("OUTPUT", options->outputs, "What mytoy wrote: files, a folder or a course site's zip")
      .required();
  command.text("--csv", options->csv, "Also write the rows to this file");
  command.choice("--type", options->type, names_of(all_types), from_title);
  command.choice("--op", options->op, names_of(all_ops), from_title);
  command.whole_number("--operations", options->operations, 0, max_operations, from_title);
  command.choice("--exercise", options->exercise, rule_names(), from_title);
  command.choice("--check", options->coverage, {"all", "sample"},
                 "Default: all, unless that takes too long");
  command.whole_number(
      "--ulps", options->ulps, 0, max_ulps,
      "Accept values within this many ULPs (gaps between neighbouring floating-point numbers)");
}

void add_recipes(CommandLine& line, int& status) {
  const auto options = std::make_shared<RecipeOptions>();
  CommandLine command = line.command("recipes", "Give each student a matrix of their own",
                                     [options, &status] { status = deal_recipes(*options); });
  command.footer(
      "As in: ./mylab recipes export.csv recipes.csv\n"
      " then: ./mylab check recipes.csv submissions.zip");
  command.text("CLASS", options->names, "A gradebook's export, or a file with a name on each line")
      .required();
  command.text("RECIPES", options->file, "The .csv file to write, or to add new students to")
      .required();
  command.text("--recipe", options->recipe, "Without a seed. Default: " + options->recipe);
  command.choice("--type", options->type, names_of(all_types), "Default: " + options->type);
  command.choice("--op", options->op, names_of(all_ops), "Default: " + options->op);
  command.whole_number("--operations", options->operations, 1, max_operations, "Default: 4");
}

void add_diff(CommandLine& line, int& status) {
  const auto options = std::make_shared<DiffOptions>();
  CommandLine command = line.command("diff", "Compare two matrices entry by entry",
                                     [options, &status] { status = diff_files(*options); });
  command.text("FIRST", options->a, "A matrix file or a recipe").required();
  command.text("SECOND", options->b, "Another").required();
  command.whole_number(
      "--ulps", options->ulps, 0, max_ulps,
      "Accept values within this many ULPs (gaps between neighbouring floating-point numbers)");
  command.not_negative("--tolerance", options->tolerance,
                       "Accept this relative difference, such as 1e-6");
}

}  // namespace

void add_matrix_commands(CommandLine& line, int& status) {
  for (const auto add : {add_info, add_generate, add_check, add_recipes, add_diff})
    add(line, status);
}

}  // namespace toy::mylab

#include <memory>

#include "common/arithmetic.hpp"
#include "common/options.hpp"
#include "lab/commands.hpp"
#include "lab/matrix_tools.hpp"

namespace toy::lab {
namespace {

void add_info(CLI::App& app, int& status) {
  const auto input = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand("info", "Size, type and column lengths of a matrix");
  command->add_option("INPUT", *input, "A matrix file or a recipe")->required();
  command->callback([input, &status] { status = show_info(*input); });
}

void add_generate(CLI::App& app, int& status) {
  const auto names = std::make_shared<std::pair<std::string, std::string>>();
  CLI::App* command = app.add_subcommand("generate", "Write the matrix of a recipe to a file");
  command->add_option("RECIPE", names->first, "Such as skewed:columns=4000,nonzeros=1M,seed=1")
      ->required();
  command->add_option("FILE", names->second, "Where to write it, as Harwell-Boeing")->required();
  command->callback([names, &status] { status = generate_file(names->first, names->second); });
}

void add_check(CLI::App& app, int& status) {
  const auto options = std::make_shared<CheckOptions>();
  CLI::App* command =
      app.add_subcommand("check", "Check an output file against its input, on the CPU");
  command->add_option("INPUT", options->input, "A matrix file or a recipe")->required();
  command->add_option("OUTPUT", options->output, "What mytoy wrote")->required();
  command->add_option("--type", options->type, "Default: from OUTPUT's title")
      ->check(CLI::IsMember({"double", "float", "int"}));
  command->add_option("--op", options->op, "Default: from OUTPUT's title")
      ->check(CLI::IsMember({"add", "mul", "div", "fma"}));
  command->add_option("--operations", options->operations, "Default: from OUTPUT's title")
      ->transform(whole_number(0, max_operations));
  command->add_option("--check", options->coverage, "Default: all, unless that takes too long")
      ->check(CLI::IsMember({"all", "sample"}));
  command->add_option("--ulps", options->ulps, "Accept values this many steps away")
      ->transform(whole_number(0, max_ulps));
  command->callback([options, &status] { status = check_file(*options); });
}

void add_diff(CLI::App& app, int& status) {
  const auto options = std::make_shared<DiffOptions>();
  CLI::App* command = app.add_subcommand("diff", "Compare two matrices entry by entry");
  command->add_option("FIRST", options->a, "A matrix file or a recipe")->required();
  command->add_option("SECOND", options->b, "Another")->required();
  command->add_option("--ulps", options->ulps, "Accept values this many steps apart")
      ->transform(whole_number(0, max_ulps));
  command
      ->add_option("--tolerance", options->tolerance,
                   "Accept this relative difference, such as 1e-6")
      ->check(CLI::NonNegativeNumber);
  command->callback([options, &status] { status = diff_files(*options); });
}

}  // namespace

void add_matrix_commands(CLI::App& app, int& status) {
  for (const auto add : {add_info, add_generate, add_check, add_diff}) add(app, status);
}

}  // namespace toy::lab

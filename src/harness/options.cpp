#include "harness/options.hpp"

#include "common/arithmetic.hpp"
#include "common/options.hpp"

namespace toy::harness {

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  CLI::App app(
      "Applies an operation to every nonzero of a matrix on a GPU, times it and checks it.",
      "mytoy");
  app.add_option("DEVICE", options.device, "The GPU's number: 0 for the first")
      ->required()
      ->transform(whole_number(0, 9999));
  app.add_option("OPERATIONS", options.operations, "How often to apply the operation: 0 to 1000000")
      ->required()
      ->transform(whole_number(0, max_operations));
  app.add_option("INPUT", options.input, "A matrix file, or a recipe such as skewed:nonzeros=1M")
      ->required();
  app.add_option("OUTPUT", options.output, "Where to write the result; /dev/null for nowhere")
      ->required();
  app.add_option("--json", options.json, "Also write the report, with every sample, to this file");
  app.add_option("--trace", options.trace, "Write a timeline of complete() that Perfetto opens");
  app.add_option("--repeat", options.repeat,
                 "Timed repetitions. Default: as many as there is time for")
      ->transform(whole_number(1, 100'000));
  app.add_option("--check", options.check, "Default: all, or a sample if that takes too long")
      ->check(CLI::IsMember({"all", "sample", "off"}));
  app.add_option("--ulps", options.ulps, "Accept results this many steps from the reference")
      ->transform(whole_number(0, max_ulps));
  app.footer("The type, the operation and the launches are chosen when building: see make help.");
  const char* usage =
      "usage: mytoy DEVICE OPERATIONS INPUT OUTPUT   (mytoy --help says more)\n"
      "as in: ./mytoy 0 4 sparsematrices/samplematrix.rua out.txt";
  if (!parse_command_line(app, argc, argv, usage)) return std::nullopt;
  return options;
}

}  // namespace toy::harness

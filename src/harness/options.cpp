#include "harness/options.hpp"

#include "common/arithmetic.hpp"
#include "common/command_line.hpp"
#include "common/format.hpp"

namespace toy::harness {

std::optional<Options> parse_options(const Program& program, int argc, char** argv) {
  Options options;
  CommandLine line(program.name, program.purpose);
  line.whole_number("DEVICE", options.device, 0, 9999, "The GPU's number: 0 for the first")
      .required();
  if (program.takes_operations) {
    line.whole_number("OPERATIONS", options.operations, 0, max_operations,
                      "How often to apply the operation: 0 to 1000000")
        .required();
  }
  line.text("INPUT", options.input,
            program.takes_picture ? "A PNG file, or a recipe such as picture:width=320,height=240"
                                  : "A matrix file, or a recipe such as skewed:nonzeros=1M")
      .required();
  line.text("OUTPUT", options.output, "Where to write the result; /dev/null for nowhere")
      .required();
  line.text("--json", options.json, "Also write the report, with every sample, to this file");
  line.text("--trace", options.trace,
            format("Write a timeline of {}() that Perfetto opens",
                   program.takes_operations ? "complete" : "launch"));
  line.whole_number("--repeat", options.repeat, 1, 100'000,
                    "Timed repetitions. Default: as many as there is time for");
  line.choice("--check", options.check, {"all", "sample", "off"},
              "Default: all, or a sample if that takes too long");
  line.whole_number("--ulps", options.ulps, 0, max_ulps,
                    "Accept results within this many ULPs of the reference. A ULP is the gap "
                    "between neighbouring floating-point numbers");
  line.footer(
      program.takes_operations
          ? "The type, the operation and the launches are chosen when building: see make help."
          : "The type and the block size are chosen when building: see make help.");
  const std::string usage = format(
      "usage: {0} DEVICE {1}INPUT OUTPUT   ({0} --help says more)\n"
      "as in: ./{0} 0 {2}{3}",
      program.name, program.takes_operations ? "OPERATIONS " : "",
      program.takes_operations ? "4 " : "", program.example);
  if (!line.parse(argc, argv, usage)) return std::nullopt;
  return options;
}

}  // namespace toy::harness

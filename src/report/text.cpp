#include "common/text.hpp"
#include "common/format.hpp"
#include "common/strings.hpp"
#include "report/result.hpp"

namespace toy {
namespace {

std::string describe_settings(const RunResult& result) {
  const Settings& settings = result.settings;
  std::vector<std::string> parts{result.is_game() ? arithmetic_text(result.arithmetic)
                                                  : std::string(name_of(result.arithmetic.type))};
  if (settings.block_size) parts.push_back(format("block {}", *settings.block_size));
  if (settings.streams && settings.launches != Launches::whole) {
    const Counts& counts = result.kernels.counts;
    const bool reused = counts.streams == max_streams && counts.launches > max_streams;
    parts.push_back(settings.streams != per_kernel ? counted(*settings.streams, "stream")
                    : reused ? "a stream per kernel (stops at " + with_commas(max_streams) +
                                   " and reuses them)"
                             : "a stream per kernel");
  }
  if (settings.launches) {
    parts.emplace_back(settings.launches == Launches::column  ? "a kernel per column"
                       : settings.launches == Launches::graph ? "a graph of a kernel per column"
                                                              : "one kernel");
  }
  if (settings.unroll.value_or(automatic) != automatic)
    parts.push_back(format("unroll {}", *settings.unroll));
  return join(parts, ", ");
}

std::string describe_matrix(const RunResult& result) {
  const MatrixFacts& matrix = result.matrix;
  const bool is_sparse = result.work.sizes.empty();
  const double bytes = is_sparse ? result.data_bytes() : result.work.bytes_moved;
  const char* cache = result.device.emulated            ? ""
                      : bytes <= result.device.l2_bytes ? " (fits in L2)"
                                                        : " (larger than L2)";
  const std::string name = matrix.name.substr(matrix.name.rfind('/') + 1);
  if (!is_sparse) {
    return format("{}: {}\n{} with the results{}", name, result.work.sizes, format_bytes(bytes),
                  cache);
  }
  return format("{}: {} x {}, {}, {}{}", name, with_commas(matrix.rows),
                with_commas(matrix.columns), counted(matrix.nonzeros, "nonzero"),
                format_bytes(bytes), cache);
}

std::string describe_launches(const RunResult& result) {
  const Counts& counts = result.kernels.counts;
  const bool is_sparse = result.work.sizes.empty();
  const Index items = is_sparse ? result.matrix.nonzeros : result.work.results;
  return format("in launch(): {} on {}, {}, {} ({} per {})", counted(counts.launches, "kernel"),
                counted(counts.streams, "stream"), counted(counts.blocks, "block"),
                counted(counts.threads, "thread"),
                three_digits(1.0 * counts.threads / std::max<Index>(items, 1)),
                is_sparse ? "nonzero" : "result");
}

std::string describe_copies(const Counts& counts) {
  return format(
      "in complete(): {} in and {} out, with {} on {}.\n"
      "The busiest stream does {} of the copying or computing",
      with_commas(counts.copies_in), with_commas(counts.copies_out),
      counted(counts.launches, "kernel"), counted(counts.streams, "stream"),
      format_percent(counts.busiest_stream_share));
}

std::string timing_row(const char* label, const Boundary& boundary, const RunResult& result) {
  const std::vector<double>& samples = boundary.samples_ms;
  return format("{:<9}{:>11}{:>9}{:>6}{:>10}", label, format_ms(median(samples)),
                samples.size() < 3 ? "-" : format_percent(spread(samples)), samples.size(),
                three_digits(result.flops() / median(samples) / 1e6));
}

std::string describe_times(const RunResult& result) {
  const OneTimeCosts& once = result.once;
  const MeasuredLimit limit = find_limit(result);
  const char* unit = result.arithmetic.type == Type::int32 ? "OP" : "FLOP";
  std::string text = format("{:>20}{:>9}{:>6}{:>10}{:>10}{:>11}\n", "median", "spread", "runs",
                            format("G{}/s", unit), "GB/s", format("{}/byte", unit));
  text += timing_row("kernels", result.kernels, result);
  text += format("{:>10}{:>11}\n",
                 three_digits(result.work.bytes_moved / median(result.kernels.samples_ms) / 1e6),
                 three_digits(result.flops() / std::max(result.work.bytes_moved, 1.0)));
  if (result.is_game()) text += timing_row("complete", result.complete, result) + "\n";
  text += labelled(
      "once",
      format("read {}, context {}, buffers {}, prepare {},\nfirst launch {}, write {}, check {}",
             format_ms(once.read_ms), format_ms(once.context_ms), format_ms(once.buffers_ms),
             format_ms(once.prepare_ms), format_ms(once.first_launch_ms), format_ms(once.write_ms),
             format_ms(once.check_ms)));
  return text + "\n" + labelled("limit", limit.kind + ": " + limit.text);
}

std::string describe_estimates(const RunResult& result) {
  const auto describe = [&](const Boundary& boundary, const std::string& subject) {
    return format("{} {}, {}.\n", about(boundary.estimate->path_us.sum()), subject,
                  cause_of(boundary.estimate->path_us, boundary.counts.launches));
  };
  return describe(result.kernels, format("on {} for launch()", shown_name(result.estimated_card))) +
         (result.complete.estimate ? describe(result.complete, "for complete()") : "") +
         estimate_notice;
}

}  // namespace

std::string labelled(std::string_view label, const std::string& text) {
  return format("{:<10}{}\n", label, join(split(text, '\n'), "\n          "));
}

std::string describe(const DeviceFacts& device) {
  if (!device.stored_description.empty()) return device.stored_description;
  if (device.emulated)
    return device.name + ": it checks results, counts launches and estimates times";
  return format("{} ({}, {} SMs), CUDA {}", device.name, device.architecture,
                device.multiprocessors, device.runtime);
}

std::string text_report(const RunResult& result) {
  std::string text =
      labelled(result.program, describe_settings(result)) +
      labelled("device", describe(result.device)) +
      labelled(result.work.sizes.empty() ? "matrix" : "input", describe_matrix(result)) +
      labelled("launches", describe_launches(result));
  if (result.complete.warm_ups > 0)
    text += labelled("copies", describe_copies(result.complete.counts));
  if (result.device.emulated && !result.looked_for_faults)
    text += labelled("faults", "races and unset memory were not looked for");
  text += "\n";
  if (result.is_timed()) text += describe_times(result);
  if (result.is_estimated()) text += labelled("estimate", describe_estimates(result));
  if (!result.verdict)
    return text + labelled("check", "OFF: nothing shows that the results are right");
  text += labelled("check", describe(*result.verdict, result.subject));
  if (result.sample) {
    text += labelled(
        "sample",
        format("to save time, all blocks ran with only {} operations. The PASS above is for that "
               "run.\n"
               "A sample of the blocks ran with all {} operations, and its {} are right.\n"
               "The estimate comes from that sample.\n--check all runs every block with every "
               "operation",
               result.sample->checked_operations, with_commas(result.arithmetic.operations),
               counted(result.sample->right_values, "value")));
  }
  if (result.failed() && !result.circumstance.empty())
    text += labelled("when", result.circumstance);
  if (!result.wrong_pixels.empty()) {
    text += labelled(
        "picture", result.wrong_pixels +
                       " marks the wrong pixels in red, and those that were never written in blue");
  }
  return text;
}

}  // namespace toy

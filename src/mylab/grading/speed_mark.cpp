#include "mylab/grading/speed_mark.hpp"

#include "common/format.hpp"
#include "common/text.hpp"
#include "mylab/grading/advice.hpp"
#include "mylab/rubric/counts.hpp"
#include "mylab/rubric/log_scale.hpp"

namespace toy::mylab {
namespace {

// The share of the points that a time earns, with the lines of feedback that explain it.
struct Judgement {
  double share = 0;
  std::vector<std::string> lines;
  std::string review = {};
};

std::string with_command(const std::string& trouble, const Case& run, bool needs_cpu) {
  return trouble + "\nTry: " + command_to_try(run, run.recipe, needs_cpu);
}

// The host's own code takes no time in an estimate, and neither does work that is left out.
// A sample's counts are only roughly right.
bool is_gpus_work(const Rubric& rubric, const EstimatedRun& estimated) {
  const Measured measured{
      {}, estimated.report->matrix, rubric.speed->run.arithmetic.type, *estimated.profile};
  return share_of_values_used(measured, rubric) >= (estimated.is_sampled ? 0.5 : 0.99);
}

Judgement by_estimate(const GradingSetup& setup, const EstimatedRun& estimated) {
  const Case& run = setup.rubric.speed->run;
  if (!estimated.profile) {
    return {0,
            {"It has no estimate. " + with_command(estimated.trouble, run, setup.on_gpu())},
            "its speed could not be estimated"};
  }
  if (!is_gpus_work(setup.rubric, estimated)) {
    return {0,
            {"Speed earns no points, because the GPU did not work on all the values. " +
             estimated.trouble},
            "its kernels left out many values of the timed case"};
  }
  const LogScale& scale = *setup.rubric.log_scale();
  const double us = estimated.microseconds();
  const RivalTimes& rivals = scale.estimates.times;
  Judgement found{
      share_earned(us, rivals, scale.full),
      {format("Your file takes {}. The starter takes {}, and the solution {}.", time_text(us),
              time_text(rivals.starter_us), time_text(rivals.solution_us)),
       format("These are estimates for an H100, not measurements. They are based on the code that "
              "nvcc {} makes.",
              setup.nvcc)}};
  if (setup.nvcc != scale.estimates.nvcc) {
    found.lines.back() = format(
        "These are estimates for an H100, not measurements. Your estimate is based on the code "
        "that nvcc {} makes. The estimates of the starter and the solution come from nvcc {}. "
        "Another nvcc can give a slightly different mark.",
        setup.nvcc, scale.estimates.nvcc);
  }
  if (estimated.host_us() >= 1) {
    found.lines.push_back(format(
        "Your time includes {} for the host's work on the {} that the host fetches from the GPU.",
        about(estimated.host_us()), format_bytes(estimated.profile->bytes_to_host)));
  }
  found.lines.push_back(standing_text(us, rivals, scale.full));
  if (estimated.is_sampled) {
    found.lines.emplace_back(
        "Your file runs too many instructions for the CPU back end to run every block. So the "
        "estimate comes from a sample of the blocks.");
    found.review = "its speed is estimated from a sample of its blocks";
  }
  if (estimated.is_wrong) {
    found.share /= 2;
    found.lines.push_back(
        "Speed earns half of its points, because the results of this run were wrong. " +
        with_command(estimated.trouble, run, setup.on_gpu()));
    if (found.share > 0) found.review = "it has points for the speed of a wrong run";
  }
  return found;
}

Judgement by_clock(const GradingSetup& setup, const Clocked& clocked) {
  if (!clocked.own) {
    return {0,
            {with_command(clocked.trouble, setup.rubric.speed->run, false)},
            "its timed run failed on the GPU"};
  }
  const SpeedRange& range = clocked.range.value();
  const RivalTimes rivals{1e3 * range.starter.median_ms, 1e3 * range.solution.median_ms};
  const double us = 1e3 * clocked.own->median_ms;
  const double full = setup.rubric.log_scale()->full;
  return {clocked.own->is_impossible() ? 0 : share_earned(us, rivals, full),
          {format("Measured on this GPU, your file took {}. The starter took {}, and the solution "
                  "{}.",
                  format_ms(clocked.own->median_ms), format_ms(range.starter.median_ms),
                  format_ms(range.solution.median_ms)),
           standing_text(us, rivals, full)},
          clocked.doubt};
}

}  // namespace

// A GPU keeps no time of a wrong run.
bool needs_clock(const GradingSetup& setup, const EstimatedRun& estimated) {
  return setup.on_gpu() && setup.solution && !estimated.is_wrong &&
         (setup.rubric.log_scale()->by_clock || !estimated.profile);
}

void add_speed_mark(const GradingSetup& setup, const SpeedEvidence& evidence,
                    Assessment& assessment) {
  if (evidence.share_right == 0) {
    return assessment.marks.push_back({Part::speed, "Speed",
                                       points_for(0, setup.rubric.speed_points),
                                       "Speed earns points only when some cases are right."});
  }
  const Case& run = setup.rubric.speed->run;
  const EstimatedRun& estimated = evidence.estimated;
  Judgement found =
      evidence.clocked ? by_clock(setup, *evidence.clocked) : by_estimate(setup, estimated);
  std::vector<std::string>& lines = found.lines;
  lines.insert(lines.begin(), "The timed case is " + case_text(run) + ".");
  if (!evidence.clocked && setup.rubric.log_scale()->by_clock)
    lines.emplace_back(
        "A grading machine with a GPU uses measured times, so your mark there can differ.");
  if (evidence.share_right < 1 && found.share > 0) {
    lines.push_back(format(
        "Only {0} of the cases are right, so you get {0} of the points that this speed would earn.",
        format_percent(evidence.share_right)));
  }
  if (estimated.profile && !estimated.is_wrong) {
    lines.push_back(limit_text(*estimated.profile));
    if (found.share < 1) {
      lines.push_back("The change that should gain most: " +
                      best_change(*estimated.profile, evidence.source, run.step));
    }
  }
  assessment.add_review(found.review);
  assessment.marks.push_back(
      {Part::speed, "Speed",
       points_for(found.share * evidence.share_right, setup.rubric.speed_points),
       join(lines, "\n")});
}

}  // namespace toy::mylab

#include "mylab/grading/advice.hpp"

#include "common/format.hpp"
#include "mylab/profile_view/estimates.hpp"
#include "mylab/profile_view/words.hpp"

namespace toy::mylab {
namespace {

// A finding that saves less of the time than this is not what holds the file back.
constexpr double least_saved_share = 0.25;

const char* cure_for_limit(Limit limit, Step step) {
  switch (limit) {
    case Limit::blocks:
      return "Launch fewer blocks, and let each thread take several values.";
    case Limit::dram:
      return "Move fewer bytes. Read each value once, and keep intermediate results in registers "
             "or in shared memory.";
    case Limit::l2:
      return "Let a warp touch fewer sectors. Neighbouring threads should take neighbouring "
             "values.";
    case Limit::l1:
      return "Use memory and barriers less often for each value. Let each thread first work on "
             "several values in its registers.";
    case Limit::issue:
      return "Run fewer instructions for each value. Look for a loop that many threads repeat, "
             "and for threads that have no useful work.";
    case Limit::latency:
      return "The GPU spends its time waiting for results, such as loads from memory. If a few "
             "threads have a long chain of work, share that work among more threads and more "
             "blocks. If each thread has only one value, give each thread several values, so that "
             "their loads can overlap.";
    case Limit::atomics:
      return "Combine the values of a warp or a block first, and then use one atomic for the "
             "combined value.";
    case Limit::launches:
      return "Make fewer launches and copies, and give each launch and each copy more values.";
    default:
      return step == Step::complete
                 ? "Let more copies overlap. Cut the values into many groups of about equal size, "
                   "and spread the groups over several streams. No group should wait for another "
                   "group."
                 : "Keep the values on the GPU, and make no large copy in launch().";
  }
}

}  // namespace

std::string limit_text(const Profile& profile) {
  return format("The limit: the work on the GPU takes {}, {}.", about(profile.path_us.sum()),
                cause_of(profile.path_us, sum_of(profile.kernels).launches));
}

std::string best_change(const Profile& profile, const std::string& source, Step step) {
  const ProfileReport report(profile, source, "", {}, "");
  const Limit limit = profile.path_us.largest();
  // The model counts the bus as DRAM, where kernels use host memory.
  if (limit == Limit::dram && profile.bytes_to_host > profile.overlap.copied_bytes + (1 << 20))
    return "Let the kernels work in device memory. Their loads and stores to host memory must "
           "cross the bus between the host and the GPU. The estimate counts that traffic as DRAM.";
  // A faster kernel gains nothing while the launches or the copies set the pace.
  const bool is_in_kernels = limit != Limit::launches && limit != Limit::copies;
  for (const Finding& finding : report.findings) {
    if (finding.saves_in_run == is_in_kernels ||
        finding.saved_us < least_saved_share * profile.path_us.sum())
      continue;
    return format("{}\nThe cause: {}.", finding.advice, finding_text(report, finding));
  }
  const std::vector<LineTime> lines = costliest_lines(profile);
  if (!is_in_kernels || lines.empty() || lines[0].line.file != source)
    return cure_for_limit(limit, step);
  return format("{}\nLine {} costs most: {}.", cure_for_limit(limit, step), lines[0].line.number,
                line_time_text(profile, lines[0]));
}

}  // namespace toy::mylab

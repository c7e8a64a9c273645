#include "forecast.hpp"

#include <cmath>

#include "words.hpp"

namespace emulator {
namespace {

std::string about(double seconds) {
  const s64 whole = std::llround(std::ceil(seconds));
  return "about " + (whole < 120    ? with_commas(whole) + " s"
                     : whole < 7200 ? counted((whole + 30) / 60, "minute")
                                    : counted((whole + 1800) / 3600, "hour"));
}

}  // namespace

std::string forecast_for(const RunSoFar& run) {
  const double whole =
      run.blocks_done == 0 ? run.seconds : run.seconds * run.blocks / run.blocks_done;
  const double each = (run.earlier_seconds + whole) / (run.earlier_launches + 1);
  std::string text;
  const auto say = [&](const std::string& sentence) { text += "      " + sentence + '\n'; };
  if (whole - run.seconds >= 1)
    say("This kernel should need " + about(whole - run.seconds) + " more.");
  // Nothing is known while the first block of the first launch runs.
  if (run.blocks_done + run.earlier_launches == 0) return text;
  if (run.queued_launches > 0)
    say("The queued launches (" + with_commas(run.queued_launches) + ") should need " +
        about(each * run.queued_launches) + ", unless they are skipped as repeats.");
  // How often the host will go round its loop cannot be known.
  if (run.earlier_launches >= 3)
    say(with_commas(run.earlier_launches) + " launches have run. If the host goes on so, each " +
        "further 1,000 should need " + about(1000 * each) + '.');
  return text;
}

}  // namespace emulator

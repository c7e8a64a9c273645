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
  if (run.blocks_done == 0) return "";
  const double whole = run.seconds * run.blocks / run.blocks_done;
  const double each = (run.recent_seconds + whole) / (run.recent_launches + 1);
  const double queued = whole * run.queued_alike + each * run.queued_others;
  std::string text;
  const auto say = [&](const std::string& sentence) { text += "      " + sentence + '\n'; };
  if (whole - run.seconds >= 1)
    say("This kernel should need " + about(whole - run.seconds) + " more.");
  if (queued >= 1)
    say("The work in the queue should need " + about(queued) + ", unless repeats are skipped.");
  // How often the host will go round its loop cannot be known.
  if (run.recent_launches >= 3 && queued < run.recent_seconds)
    say("At this rate, each further 100 launches should need " + about(100 * each) + '.');
  return text;
}

}  // namespace emulator

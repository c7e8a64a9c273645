#include "reference/verdict.hpp"

#include "common/format.hpp"
#include "common/text.hpp"

namespace toy {
namespace {

std::string describe_pass(const Verdict& verdict, const std::string& subject) {
  const std::string scope = verdict.checked == verdict.total
                                ? "all " + with_commas(verdict.total)
                                : format("a sample of {} (column ends included) of the {}",
                                         with_commas(verdict.checked), with_commas(verdict.total));
  const std::string margin = verdict.allows_rounding ? "within rounding"
                             : verdict.allowed_ulps == 0
                                 ? "bit for bit"
                                 : format("within {} ULPs", verdict.allowed_ulps);
  std::string text =
      verdict.total == 1
          ? format("PASS: the value {} equals the CPU reference, {}", subject, margin)
          : format("PASS: {} values {} equal the CPU reference, {}", scope, subject, margin);
  if (verdict.whole_numbers_passed)
    text += "\nA second run, with small whole numbers as the values, gave exact results.";
  if (verdict.checked < verdict.total) text += "\n--check all compares every value.";
  if (verdict.proves_little) {
    text += verdict.allows_rounding
                ? "\nThis proves little: the rounding of these sums can hide a lost entry."
                : "\nThis proves little: most results would be the same with one operation fewer.";
  }
  return text;
}

}  // namespace

void Verdict::blame(const std::string& cause) {
  fault = cause;
  pattern.clear();
  hint.clear();
  for (WrongEntry& entry : first_wrong) entry.pattern.clear();
}

std::string describe(const Verdict& verdict, const std::string& subject) {
  if (verdict.passed()) return describe_pass(verdict, subject);
  if (verdict.wrong == 0) return "FAIL: " + verdict.fault;

  std::string text = format("FAIL: {} of {} {}values {} are wrong", with_commas(verdict.wrong),
                            with_commas(verdict.checked),
                            verdict.checked < verdict.total ? "sampled " : "", subject);
  if (!verdict.pattern.empty()) text += ": " + verdict.pattern + "\n" + verdict.hint;
  if (!verdict.fault.empty()) text += '\n' + verdict.fault;
  text += format("\n{:>8} {:>8} {:>24} {:>24}", "row", "column", "expected", "found");
  for (const WrongEntry& entry : verdict.first_wrong) {
    text +=
        format("\n{:8} {:8} {:>24} {:>24}", entry.row, entry.column, entry.expected, entry.found);
    if (entry.channel > 0) text += format("  in channel {}", entry.channel);
    if (!entry.pattern.empty()) text += "  " + entry.pattern;
  }
  return text;
}

}  // namespace toy

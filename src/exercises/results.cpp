#include "exercises/results.hpp"

#include <algorithm>
#include <numeric>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "matrix/write.hpp"
#include "reference/reference.hpp"

namespace toy {
namespace {

// A sum that may overflow has no bound, and anything passes.
bool is_within(double value, double found, double slack) {
  return value == found || std::abs(value - found) <= slack || std::isinf(slack);
}

Pattern mistake_in(const Expected& expected, double found, std::optional<double> filler) {
  if (filler && (found == *filler || is_within(*filler + expected.value, found, *filler / 1e4))) {
    return {"rubbish left in the output",
            "The output starts as rubbish. Does no thread write here, or does the code add to it "
            "without clearing it first?"};
  }
  if (expected.terms > 0 && is_within(expected.value - expected.last_term, found, expected.slack)) {
    return {"last entry missing",
            "The sum lacks its last term. Check the bounds and the rounding."};
  }
  return {};
}

bool is_reordered(const std::vector<Expected>& expected, Array<double> found) {
  if (std::any_of(found.begin(), found.end(), [](double value) { return std::isnan(value); }))
    return false;
  Array<double> wanted;
  for (const Expected& one : expected) {
    if (one.terms > 0) return false;
    wanted.push_back(one.value);
  }
  std::sort(wanted.begin(), wanted.end());
  std::sort(found.begin(), found.end());
  return wanted == found;
}

}  // namespace

Verdict check_results(const std::vector<Expected>& expected, const Array<double>& found, Type type,
                      std::uint64_t allowed_ulps, std::optional<double> filler) {
  Verdict verdict;
  verdict.total = verdict.checked = static_cast<Index>(std::min(expected.size(), found.size()));
  verdict.allowed_ulps = allowed_ulps;
  if (expected.size() != found.size())
    verdict.fault = format("the output has {} instead of {}", counted(found.size(), "value"),
                           with_commas(expected.size()));

  Pattern first;
  for (Index i = 0; i < verdict.checked; ++i) {
    const Expected& one = expected[i];
    if (one.slack > 0) verdict.allows_rounding = true;
    if (one.slack >= one.smallest_term) verdict.proves_little = true;
    if (is_within(one.value, found[i], one.slack) ||
        ulps_between(convert(one.value, type), found[i], type) <= allowed_ulps)
      continue;
    if (++verdict.wrong > 5) continue;
    const Pattern mistake = mistake_in(one, found[i], filler);
    if (verdict.wrong == 1) first = mistake;
    verdict.first_wrong.push_back({i + 1, 1, one.value, found[i], mistake.name});
  }
  if (verdict.wrong > 0 && is_reordered(expected, found)) {
    first = {"right values in the wrong order",
             "Threads and blocks run in any order, so a counter that they share cannot keep it."};
  }
  verdict.pattern = first.name;
  verdict.hint = first.hint;
  return verdict;
}

Verdict check_results(const std::vector<Expected>& expected, const Matrix& output, Type type,
                      std::uint64_t allowed_ulps) {
  if (output.columns() == 1 && output.nonzeros() == output.rows())
    return check_results(expected, output.entries.value, type, allowed_ulps);
  Verdict verdict;
  verdict.fault = format("the output is {} x {} with {}, but should be one full column",
                         output.rows(), output.columns(), counted(output.nonzeros(), "nonzero"));
  return verdict;
}

void write_results(OutputFile& file, const Rule& rule, Type type, const Array<double>& results) {
  const auto count = static_cast<Index>(results.size());
  Matrix column;
  column.entries = {count, {0, count}, Array<Index>(count), {}};
  std::iota(column.entries.row.begin(), column.entries.row.end(), 0);
  write_matrix(file, column, results.data(), format("{} {}", rule.name, name_of(type)));
}

std::optional<Arithmetic> exercise_in(const std::string& title) {
  std::string_view rest = title;
  const Rule* rule = find_rule(take_word(rest));
  const auto type = named(all_types, take_word(rest));
  if (rule == nullptr || !type) return std::nullopt;
  return arithmetic_of(*rule, *type);
}

}  // namespace toy

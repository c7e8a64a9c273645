#include "exercises/results.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "common/strings.hpp"
#include "common/text.hpp"
#include "matrix/dense.hpp"
#include "matrix/picture.hpp"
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
            "The output starts as rubbish. Does any thread write this element? If the code adds to "
            "the output, does it clear the output first?"};
  }
  if (expected.terms > 0 && is_within(expected.value - expected.last_term, found, expected.slack)) {
    return {"last entry missing",
            "The sum lacks its last term. Check the bounds and the rounding."};
  }
  return {};
}

bool is_reordered(const Expectation& expected, Array<double> found) {
  if (std::any_of(found.begin(), found.end(), [](double value) { return std::isnan(value); }))
    return false;
  Array<double> wanted;
  for (Index i = 0; i < expected.size(); ++i) {
    if (expected[i].terms > 0) return false;
    wanted.push_back(expected[i].value);
  }
  std::sort(wanted.begin(), wanted.end());
  std::sort(found.begin(), found.end());
  return wanted == found;
}

// Whether these are the results of a picture, and some of them are not near an edge.
bool has_an_inside(const Expectation& results) {
  return results.channels() > 0 && std::min(results.columns(), results.height()) >= filter_side;
}

// Whether the filter reaches beyond the picture at this result.
bool is_near_an_edge(const Expectation& picture, Index i) {
  const Index height = picture.height();
  const Index x = i % picture.columns();
  const Index y = i / picture.columns() % height;
  return std::min({x, y, picture.columns() - 1 - x, height - 1 - y}) < filter_radius;
}

WrongEntry wrong_entry(const Expectation& expected, Index i, double found, const char* mistake) {
  const Index row = i / expected.columns();
  WrongEntry entry{row + 1, i % expected.columns() + 1, expected[i].value, found, mistake};
  if (expected.channels() > 1) {
    entry.row = row % expected.height() + 1;
    entry.channel = row / expected.height() + 1;
  }
  return entry;
}

std::string shape_text(Index rows, Index columns, Index channels) {
  if (channels == 0) return format("a matrix of {} x {}", with_commas(rows), with_commas(columns));
  return "a picture of " + picture_text(columns, rows / channels, channels);
}

}  // namespace

Verdict check_results(const Expectation& expected, const Array<double>& found, Type type,
                      std::uint64_t allowed_ulps, std::optional<double> filler) {
  Verdict verdict;
  const auto count = static_cast<Index>(found.size());
  verdict.total = verdict.checked = std::min(expected.size(), count);
  verdict.allowed_ulps = allowed_ulps;
  if (expected.size() != count)
    verdict.fault = format("the output has {} instead of {}", counted(count, "value"),
                           with_commas(expected.size()));

  Pattern first;
  bool is_only_edges = has_an_inside(expected);
  for (Index i = 0; i < verdict.checked; ++i) {
    const Expected one = expected[i];
    if (one.slack > 0) verdict.allows_rounding = true;
    if (one.slack >= one.smallest_term) verdict.proves_little = true;
    if (is_within(one.value, found[i], one.slack) ||
        ulps_between(convert(one.value, type), found[i], type) <= allowed_ulps)
      continue;
    is_only_edges = is_only_edges && is_near_an_edge(expected, i);
    if (++verdict.wrong > 5) continue;
    const Pattern mistake = mistake_in(one, found[i], filler);
    if (verdict.wrong == 1) first = mistake;
    verdict.first_wrong.push_back(wrong_entry(expected, i, found[i], mistake.name));
  }
  if (verdict.wrong > 0 && is_only_edges && *first.name == '\0') {
    first = {"all of them lie at the picture's edges",
             "Where the filter reaches beyond an edge, it must take the nearest pixel inside."};
  }
  if (verdict.wrong > 0 && expected.channels() == 0 && is_reordered(expected, found)) {
    first = {"right values in the wrong order",
             "Threads and blocks run in any order, so a shared counter cannot keep the values in "
             "the order of the input."};
  }
  verdict.pattern = first.name;
  verdict.hint = first.hint;
  return verdict;
}

Verdict check_results(const Expectation& expected, const Matrix& output, Type type,
                      std::uint64_t allowed_ulps) {
  // A column of the wrong length is compared as far as it goes.
  const bool is_column = expected.columns() == 1 && expected.channels() == 0;
  if (output.columns() != expected.columns() || output.channels != expected.channels() ||
      (!is_column && output.rows() != expected.rows()) ||
      output.nonzeros() != output.rows() * output.columns()) {
    Verdict verdict;
    verdict.fault =
        format("the output is {} and holds {}, but should be {}",
               shape_text(output.rows(), output.columns(), output.channels),
               counted(output.nonzeros(), "value"),
               is_column ? "one full column"
                         : shape_text(expected.rows(), expected.columns(), expected.channels()));
    return verdict;
  }
  if (!output.is_picture()) return check_results(expected, as_rows(output), type, allowed_ulps);
  Array<double> rounded(expected.size());
  for (Index i = 0; i < expected.size(); ++i) rounded[i] = as_byte(expected[i].value);
  return check_results({std::move(rounded), expected.columns(), expected.channels()},
                       as_rows(output), type, allowed_ulps);
}

void write_results(OutputFile& file, const Rule& rule, Type type, const Expectation& expected,
                   const Array<double>& results) {
  Matrix output = from_rows(results, static_cast<Index>(results.size()) / expected.columns(),
                            expected.columns());
  output.channels = expected.channels();
  write_matrix_or_picture(file, output, format("{} {}", rule.name, name_of(type)));
}

std::optional<Arithmetic> exercise_in(const std::string& title) {
  std::string_view rest = title;
  const Rule* rule = find_rule(take_word(rest));
  const auto type = named(all_types, take_word(rest));
  if (rule == nullptr || !type) return std::nullopt;
  return arithmetic_of(*rule, *type);
}

std::optional<Arithmetic> exercise_of_pictures() {
  std::vector<Arithmetic> found;
  for (const std::string& name : rule_names()) {
    if (const Rule& rule = rule_named(name); rule.input == Rule::Input::picture)
      found.push_back(arithmetic_of(rule, Type::float32));
  }
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

}  // namespace toy

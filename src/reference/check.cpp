#include "reference/check.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>

#include "common/format.hpp"
#include "common/parallel.hpp"
#include "common/text.hpp"

namespace toy {
namespace {

constexpr std::size_t most_listed = 5;
constexpr Index most_diagnosed = 32;

Pattern diagnose(double entry, double found, const Arithmetic& arithmetic,
                 std::optional<double> filler) {
  const auto is = [&](double value) { return ulps_between(value, found, arithmetic.type) == 0; };
  const auto after = [&](double start, int operations) {
    return expected_result(start, {arithmetic.type, arithmetic.op, operations});
  };
  const int operations = arithmetic.operations;
  const double expected = after(entry, operations);
  if (filler && is(*filler)) {
    return {"never copied",
            "No result reached these places. Is a copy missing or too short? Does a copy run "
            "before the kernel has finished?"};
  }
  if (is(after(entry, 0))) {
    return {"never touched",
            "No thread took these values. Is the number of blocks rounded down, "
            "or does a copy not wait for the kernel?"};
  }
  if (is(after(expected, operations))) {
    return {"done twice",
            "Two threads took the same value. Do two launches overlap, or does a "
            "kernel lack its bounds test?"};
  }
  if (operations > 0 && is(after(entry, operations - 1))) {
    return {"one operation short", "Check the bounds of the operation loop."};
  }
  if (is(after(entry, operations + 1))) {
    return {"one operation too many", "Check the bounds of the operation loop."};
  }
  if (filler && is(after(*filler, operations))) {
    return {
        "computed before the input arrived",
        "The kernel did not wait for its copy. Put the copy and the kernel on the same stream."};
  }
  if (std::isnan(found)) return {"not a number", "Look for 0/0, or a value that was never set."};
  // Each operation may round by half a ULP.
  const std::uint64_t rounding = 4 + operations / 2;
  if (arithmetic.type != Type::int32 &&
      ulps_between(expected, found, arithmetic.type) <= rounding) {
    return {"off by rounding",
            "The same formula, computed in another way, rounds differently. For example, x * 5 can "
            "differ from x + x + x + x + x. --ulps N accepts such small differences."};
  }
  return {};
}

}  // namespace

Verdict check_values(const Matrix& input, const Reference& reference, const double* found,
                     std::uint64_t allowed_ulps, std::optional<double> filler) {
  const Arithmetic& arithmetic = reference.arithmetic;
  const auto is_wrong = [&](Index i) {
    const double expected = reference.expected[i];
    const double value = found[reference.position(i)];
    if (expected == value && expected != 0) return false;
    const std::uint64_t distance = ulps_between(expected, value, arithmetic.type);
    return distance == unrelated || distance > allowed_ulps;
  };
  Verdict verdict;
  verdict.total = input.nonzeros();
  verdict.checked = static_cast<Index>(reference.expected.size());
  verdict.allowed_ulps = allowed_ulps;
  verdict.proves_little = 2 * reference.insensitive > verdict.checked;
  std::atomic<Index> wrong{0};
  parallel_for(verdict.checked, 1 << 18, [&](Index begin, Index end) {
    Index count = 0;
    for (Index i = begin; i < end; ++i) count += is_wrong(i);
    wrong += count;
  });
  verdict.wrong = wrong;

  // The first wrong entries are listed, and a few from all over vote on the pattern.
  const Index spacing = verdict.wrong / most_diagnosed + 1;
  std::map<std::string, int> votes;
  int most_votes = 0;
  for (Index i = 0, seen = 0; seen < verdict.wrong; ++i) {
    if (!is_wrong(i)) continue;
    const bool listed = verdict.first_wrong.size() < most_listed;
    const bool voting = seen++ % spacing == 0;
    if (!listed && !voting) continue;
    const Index k = reference.position(i);
    const Pattern pattern = diagnose(input.values()[k], found[k], arithmetic, filler);
    if (listed) {
      verdict.first_wrong.push_back({input.row_of()[k] + 1, column_of(input, k) + 1,
                                     reference.expected[i], found[k], pattern.name});
    }
    if (voting && ++votes[pattern.name] > most_votes) {
      most_votes = votes[pattern.name];
      verdict.pattern = pattern.name;
      verdict.hint = pattern.hint;
    }
  }
  if (votes.count("never touched") > 0 && votes.count("done twice") > 0) {
    verdict.pattern = "some never touched, some done twice";
    verdict.hint = "Threads take each other's values. Check how a thread works out its index.";
  }
  return verdict;
}

Verdict check_matrix(const Matrix& input, const Reference& reference, const Matrix& output,
                     std::uint64_t allowed_ulps) {
  const auto describe = [](const Matrix& matrix) {
    return format("{} x {}, {}, with {}", matrix.rows(), matrix.columns(), name_of(matrix.symmetry),
                  counted(matrix.nonzeros() + matrix.duplicates_summed, "nonzero"));
  };
  Verdict verdict;
  verdict.total = input.nonzeros();
  if (input.rows() != output.rows() || input.columns() != output.columns() ||
      input.symmetry != output.symmetry || input.nonzeros() != output.nonzeros()) {
    verdict.fault = "the output is " + describe(output) + ", but the input is " + describe(input);
  } else if (!std::equal(input.column_start(), input.column_start() + input.columns(),
                         output.column_start()) ||
             !std::equal(input.row_of(), input.row_of() + input.nonzeros(), output.row_of())) {
    verdict.fault = "the output's entries are not at the same rows and columns as the input's";
  } else {
    return check_values(input, reference, output.values(), allowed_ulps);
  }
  return verdict;
}

}  // namespace toy

#include "reference/reference.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <limits>

#include "common/parallel.hpp"
#include "common/random.hpp"
#include "common/stopwatch.hpp"
#include "common/text.hpp"

namespace toy {
namespace {

// Few enough values to stay in the first-level cache while all the operations pass over them.
constexpr Index batch = 256;
constexpr double whole_budget_ms = 3000;
constexpr double sample_budget_ms = 1000;
constexpr Index smallest_sample = 2048;
constexpr Index requested_sample = 16384;

template <typename T>
using Batch = Eigen::Array<T, Eigen::Dynamic, 1, Eigen::ColMajor, batch>;

// Ints are kept unsigned, where wrapping is defined. Each step rounds once, as it does in a kernel.
template <typename T>
void advance(Batch<T>& v, const Batch<T>& x, Op op, int steps) {
  static constexpr T c = std::is_integral_v<T> ? T(3) : T(1 + 0x1p-16);
  for (int done = 0; done < steps; ++done) {
    if (op == Op::add) v += x;
    if (op == Op::mul) v *= c;
    if constexpr (std::is_integral_v<T>) {
      if (op == Op::div) v = v.unaryExpr([](T a) -> T { return static_cast<std::int32_t>(a) / 3; });
      if (op == Op::fma) v = v * c + x;
    } else {
      if (op == Op::div) v /= c;
      if (op == Op::fma) v = v.binaryExpr(x, [](T a, T b) { return std::fma(a, c, b); });
    }
  }
}

// Turns a batch of entries into their results, and counts those that the last step left as they
// were.
Index compute_batch(double* values, Index count, const Arithmetic& arithmetic) {
  return with_type(arithmetic.type, [&](auto zero) -> Index {
    using Value = decltype(zero);
    using T = std::conditional_t<std::is_integral_v<Value>, std::uint32_t, Value>;
    Eigen::Map<Eigen::ArrayXd> entries(values, count);
    const Batch<T> x = entries.unaryExpr(
        [&](double entry) -> T { return static_cast<Value>(convert(entry, arithmetic.type)); });
    Batch<T> v = x;
    advance(v, x, arithmetic.op, arithmetic.operations - 1);
    const Batch<T> before = v;
    advance(v, x, arithmetic.op, std::min(arithmetic.operations, 1));
    entries = v.unaryExpr([](T result) -> double { return static_cast<Value>(result); });
    return arithmetic.operations == 0 ? 0 : (v == before || entries.isNaN()).count();
  });
}

// What one entry costs with all cores at work. The best of three tries discounts a busy moment.
double ms_per_entry(const Matrix& matrix, Arithmetic arithmetic) {
  const int operations = arithmetic.operations;
  arithmetic.operations = std::min(operations, 256);
  std::array<double, batch> values{};
  double best_ms = std::numeric_limits<double>::max();
  for (int attempt = 0; attempt < 3; ++attempt) {
    for (Index i = 0; i < batch; ++i) values[i] = matrix.values()[matrix.nonzeros() / batch * i];
    best_ms = std::min(best_ms, time_ms([&] { compute_batch(values.data(), batch, arithmetic); }));
  }
  return best_ms * std::max(1.0, operations / 256.0) / batch / usable_cores();
}

// Half of the sample goes to the ends of columns, where launches go wrong.
std::vector<Index> choose_sample(const Matrix& matrix, Index size) {
  Random random(2014);
  std::vector<Index> positions{0, matrix.nonzeros() - 1};
  const Index* start = matrix.column_start();
  const bool every_column = matrix.columns() <= size / 4;
  for (Index i = 0; i < std::min(matrix.columns(), size / 4); ++i) {
    const Index j = every_column ? i : random.below(matrix.columns());
    if (start[j] < start[j + 1]) positions.insert(positions.end(), {start[j], start[j + 1] - 1});
  }
  while (static_cast<Index>(positions.size()) < size) {
    positions.push_back(random.below(matrix.nonzeros()));
  }
  return positions;
}

void sort_unique(std::vector<Index>& positions) {
  std::sort(positions.begin(), positions.end());
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
}

void compute_expected(Reference& reference, const Matrix& matrix) {
  const Index count = reference.positions.empty() ? matrix.nonzeros()
                                                  : static_cast<Index>(reference.positions.size());
  reference.expected.resize(count);
  std::atomic<Index> insensitive{0};
  const Index grain = batch * std::max(1, 1024 / (reference.arithmetic.operations + 1));
  parallel_for(count, grain, [&](Index begin, Index end) {
    Index unchanged = 0;
    for (Index first = begin; first < end; first += batch) {
      const Index last = std::min(first + batch, end);
      for (Index i = first; i < last; ++i)
        reference.expected[i] = matrix.values()[reference.position(i)];
      unchanged += compute_batch(&reference.expected[first], last - first, reference.arithmetic);
    }
    insensitive += unchanged;
  });
  reference.insensitive = insensitive;
}

Index entries_to_check(const Matrix& matrix, const Arithmetic& arithmetic, Coverage coverage) {
  if (coverage == Coverage::all || matrix.nonzeros() <= smallest_sample) return matrix.nonzeros();
  const double cost_ms = ms_per_entry(matrix, arithmetic);
  if (coverage == Coverage::automatic && cost_ms * matrix.nonzeros() <= whole_budget_ms) {
    return matrix.nonzeros();
  }
  // A power of two, so that a little noise in the timing rarely changes the sample.
  Index size = smallest_sample;
  const Index most = coverage == Coverage::sample ? requested_sample : Index{1} << 20;
  while (size < most && 2 * size * cost_ms <= sample_budget_ms) size *= 2;
  return std::min(size, matrix.nonzeros());
}

// Numbers in the order of their size, so that neighbours differ by one.
template <typename Bits, typename T>
std::uint64_t rank_of(T value) {
  Bits bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  return (bits & sign) != 0 ? static_cast<Bits>(~bits) : bits | sign;
}

}  // namespace

double convert(double entry, Type type) {
  if (type == Type::float64) return entry;
  if (type == Type::float32) return static_cast<float>(entry);
  if (std::isnan(entry)) return 0;
  return static_cast<std::int32_t>(std::clamp(std::rint(entry), -0x1p31, 0x1p31 - 1));
}

std::vector<std::string> conversion_warnings(const Matrix& matrix, Type type) {
  if (type == Type::float64) return {};
  std::atomic<Index> too_large{0};
  std::atomic<Index> lost{0};
  parallel_for(matrix.nonzeros(), 1 << 18, [&](Index begin, Index end) {
    Index large = 0;
    Index zeroed = 0;
    for (Index k = begin; k < end; ++k) {
      const double entry = matrix.values()[k];
      // Rounding is slow, and only an entry outside this range can be lost.
      if (std::abs(entry) > 0.5 && std::abs(entry) < 0x1p31 - 1) continue;
      const double value = convert(entry, type);
      large += type == Type::int32 ? std::abs(std::rint(entry) - value) > 0
                                   : std::isinf(value) && !std::isinf(entry);
      zeroed += value == 0 && entry != 0;
    }
    too_large += large;
    lost += zeroed;
  });
  std::vector<std::string> warnings;
  const auto report = [&](Index count, const char* fate) {
    if (count == 0) return;
    warnings.push_back("as " + std::string(name_of(type)) + "s, " + with_commas(count) + " of " +
                       with_commas(matrix.nonzeros()) + " entries " + fate);
  };
  report(too_large, type == Type::int32 ? "were clamped to the type's range" : "became infinite");
  report(lost, "were rounded to zero");
  return warnings;
}

double expected_result(double entry, const Arithmetic& arithmetic) {
  compute_batch(&entry, 1, arithmetic);
  return entry;
}

std::uint64_t ulps_between(double a, double b, Type type) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) == std::isnan(b) ? 0 : unrelated;
  const auto is_held = [type](double value) {
    const double held = convert(value, type);
    return held == value && std::signbit(held) == std::signbit(value);
  };
  if (!is_held(a) || !is_held(b)) return unrelated;
  if (type == Type::int32) return static_cast<std::uint64_t>(std::abs(a - b));
  const auto rank = [type](double value) {
    return type == Type::float64 ? rank_of<std::uint64_t>(value)
                                 : rank_of<std::uint32_t>(static_cast<float>(value));
  };
  return std::max(rank(a), rank(b)) - std::min(rank(a), rank(b));
}

Reference compute_reference(const Matrix& matrix, const Arithmetic& arithmetic, Coverage coverage) {
  Reference reference;
  reference.arithmetic = arithmetic;
  const Index count = entries_to_check(matrix, arithmetic, coverage);
  if (count < matrix.nonzeros()) {
    reference.positions = choose_sample(matrix, count);
    sort_unique(reference.positions);
  }
  compute_expected(reference, matrix);
  return reference;
}

void extend_sample(Reference& reference, const Matrix& matrix,
                   const std::vector<Index>& positions) {
  if (reference.positions.empty()) return;
  for (const Index position : positions) reference.positions.push_back(position);
  sort_unique(reference.positions);
  compute_expected(reference, matrix);
}

}  // namespace toy

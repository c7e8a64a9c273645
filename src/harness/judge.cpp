#include "harness/judge.hpp"

#include <atomic>
#include <cstring>

#include "common/parallel.hpp"
#include "common/stopwatch.hpp"
#include "matrix/read.hpp"

namespace toy::harness {
namespace {

bool same(const Bytes& a, const Bytes& b) {
  std::atomic<bool> equal{true};
  parallel_for(a.size(), 4 << 20, [&](Index begin, Index end) {
    if (std::memcmp(&a[begin], &b[begin], end - begin) != 0) equal = false;
  });
  return equal;
}

std::vector<Index> first_differences(const Bytes& a, const Bytes& b, int size) {
  std::vector<Index> positions;
  for (Index at = 0; at < a.size() && positions.size() < 1024; at += size) {
    if (std::memcmp(&a[at], &b[at], size) != 0) positions.push_back(at / size);
  }
  return positions;
}

}  // namespace

Judge::Judge(const Matrix& matrix, const Arithmetic& arithmetic, const Options& options,
             Buffers& buffers)
    : matrix_(matrix), buffers_(buffers), ulps_(options.ulps) {
  if (options.check == "off") return;
  spent_ms_ = time_ms(
      [&] { reference_ = compute_reference(matrix, arithmetic, coverage_named(options.check)); });
}

Verdict Judge::check(const Bytes& results) const {
  return check_values(matrix_, *reference_, buffers_.as_doubles(results).data(), ulps_,
                      buffers_.filler());
}

void Judge::check_latest() {
  const int size = bytes_per_value(reference_->arithmetic.type);
  extend_sample(*reference_, matrix_, first_differences(first_, latest_, size));
  verdict_ = check(first_);
  if (!verdict_->passed()) return;
  verdict_ = check(latest_);
  if (!verdict_->passed()) first_.swap(latest_);
}

bool Judge::accepts(Step step, Index offset) {
  const bool is_first = !std::exchange(has_first_, true);
  if (is_first) buffers_.fetch(step, offset, first_);
  if (!reference_) return true;

  spent_ms_ += time_ms([&] {
    if (is_first) {
      verdict_ = check(first_);
    } else {
      buffers_.fetch(step, offset, latest_);
      if (!same(first_, latest_)) check_latest();
    }
    verdict_->fault = buffers_.damaged_guards();
  });
  return verdict_->passed();
}

void Judge::check_file(const std::string& path) {
  if (!verdict_ || !verdict_->passed()) return;
  spent_ms_ +=
      time_ms([&] { verdict_ = check_matrix(matrix_, *reference_, read_matrix(path), ulps_); });
}

}  // namespace toy::harness

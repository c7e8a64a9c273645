// Checks the results of every repetition. The first are compared with the reference. Later ones
// are compared with the first, whole, which is quick, and covers what a sample leaves out: a fault
// that is tied to a place in the buffer hits other values once they are rotated.
#pragma once

#include <optional>

#include "harness/buffers.hpp"
#include "harness/options.hpp"
#include "reference/check.hpp"

namespace toy::harness {

class Judge {
 public:
  Judge(const Matrix& matrix, const Arithmetic& arithmetic, const Options& options,
        Buffers& buffers);

  // Call it after each step. False if the results are wrong or a guard has changed.
  bool accepts(Step step, Index offset);

  // The results that were found wrong, or else the first ones.
  Eigen::ArrayXd results() const { return buffers_.as_doubles(first_); }
  // Reads the file that those were written to, and lets the verdict be about that.
  void check_file(const std::string& path);

  const std::optional<Verdict>& verdict() const { return verdict_; }
  double spent_ms() const { return spent_ms_; }

 private:
  Verdict check(const Bytes& results) const;
  void check_latest();

  const Matrix& matrix_;
  Buffers& buffers_;
  std::uint64_t ulps_;
  std::optional<Reference> reference_;
  std::optional<Verdict> verdict_;
  bool has_first_ = false;
  Bytes first_;
  Bytes latest_;
  double spent_ms_ = 0;
};

}  // namespace toy::harness

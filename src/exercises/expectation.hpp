// What a rule says must come out.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/array.hpp"

namespace toy {

struct Expected {
  double value = 0;
  double slack = 0;  // how far rounding may move it
  Index terms = 0;   // of a sum
  double last_term = 0;
  double smallest_term = HUGE_VAL;  // by size, apart from zeros
};

// All the results, row after row.
class Expectation {
 public:
  Expectation() = default;
  // It is not explicit, so that a rule may return a vector, which is one column.
  Expectation(std::vector<Expected> each, Index columns = 1)
      : each_(std::move(each)), columns_(columns) {}
  // The results of a picture are exact. They are many, so only their values are kept.
  Expectation(Array<double> pixels, Index width, Index channels)
      : pixels_(std::move(pixels)), columns_(width), channels_(channels) {}

  Index size() const { return static_cast<Index>(each_.size() + pixels_.size()); }
  Index rows() const { return size() / columns_; }
  Index columns() const { return columns_; }
  Index channels() const { return channels_; }         // 0 unless the results are a picture
  Index height() const { return rows() / channels_; }  // of a picture, in pixels
  Expected operator[](Index i) const { return channels_ > 0 ? Expected{pixels_[i]} : each_[i]; }

 private:
  std::vector<Expected> each_;
  Array<double> pixels_;
  Index columns_ = 1;
  Index channels_ = 0;
};

}  // namespace toy

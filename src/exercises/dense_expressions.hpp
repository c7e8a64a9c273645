// What a rule for dense matrices or for a picture is written with.
#pragma once

#include <Eigen/Core>

#include "common/parallel.hpp"
#include "exercises/rule.hpp"
#include "matrix/sparse.hpp"

namespace toy {

using DenseMap = Eigen::Map<const Dense>;

inline DenseMap a_of(const Operands& operands) {
  return {operands.values.data(), operands.matrix.rows(), operands.matrix.columns()};
}

inline DenseMap b_of(const Operands& operands) {
  return {operands.x.data(), operands.matrix.columns(), columns_of_b(operands.matrix)};
}

// The product of two matrices. With Sum as their scalar, a side of 2,048 would take minutes. So
// this multiplies doubles, and a second product of their sizes gives the bound on the rounding.
inline Expectation expected_product(const DenseMap& left, const DenseMap& right,
                                    const Operands& operands) {
  const Index terms = left.cols();
  const Dense right_sizes = operands.sum_exactly ? Dense() : Dense(right.cwiseAbs());
  const auto smallest_in = [](const auto& numbers) {
    return (numbers.array() == 0).select(HUGE_VAL, numbers.array().abs()).minCoeff();
  };
  const double smallest_right = smallest_in(right);
  std::vector<Expected> all(left.rows() * right.cols());
  parallel_for(left.rows(), 128, [&](Index begin, Index end) {
    const auto some = left.middleRows(begin, end - begin);
    const Dense totals = some * right;
    const Dense sizes = operands.sum_exactly ? totals : Dense(Dense(some.cwiseAbs()) * right_sizes);
    for (Index i = 0; i < some.rows(); ++i) {
      const double smallest = smallest_in(some.row(i)) * smallest_right;
      for (Index j = 0; j < right.cols(); ++j) {
        all[(begin + i) * right.cols() + j] = sum_from_doubles(
            {totals(i, j), 0, terms, some(i, terms - 1) * right(terms - 1, j), smallest},
            sizes(i, j), operands);
      }
    }
  });
  return {std::move(all), right.cols()};
}

using Filter = Eigen::Matrix<double, filter_side, filter_side, Eigen::RowMajor>;

inline Filter weights_of(const Operands& operands) { return Filter::Map(operands.x.data()); }

// A picture of the input's size. pixel(around) gives each value from the 5 x 5 values around its
// place in the input. Beyond an edge of the picture, those repeat the nearest pixel.
template <typename Pixel>
Expectation expected_picture(const Operands& operands, Pixel pixel) {
  const Matrix& picture = operands.matrix;
  const Index width = picture.columns();
  const Index height = picture.height();
  const DenseMap input = a_of(operands);
  Array<double> values(operands.values.size());
  parallel_for(picture.rows(), 64, [&](Index begin, Index end) {
    Dense strip(filter_side, width + filter_side - 1);
    for (Index row = begin; row < end; ++row) {
      const Index top = row / height * height;  // of this channel
      for (Index i = 0; i < filter_side; ++i) {
        const auto line = input.row(std::clamp(row + i - filter_radius, top, top + height - 1));
        strip.row(i).head(filter_radius).setConstant(line(0));
        strip.row(i).segment(filter_radius, width) = line;
        strip.row(i).tail(filter_radius).setConstant(line(width - 1));
      }
      for (Index x = 0; x < width; ++x)
        values[row * width + x] = pixel(strip.block<filter_side, filter_side>(0, x));
    }
  });
  return {std::move(values), width, picture.channels};
}

}  // namespace toy

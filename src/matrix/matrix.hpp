#pragma once

#include <Eigen/SparseCore>
#include <string>

#include "common/arithmetic.hpp"

namespace toy {

enum class Symmetry { general, symmetric, skew };

using Entries = Eigen::SparseMatrix<double, Eigen::ColMajor, Index>;

// The entries that a file stores, with nothing mirrored: compressed, sorted by column and then
// row, without duplicates, and with explicit zeros kept.
struct Matrix {
  Entries entries;
  Symmetry symmetry = Symmetry::general;
  std::string title;
  Index duplicates_summed = 0;
};

}  // namespace toy

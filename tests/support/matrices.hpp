#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "matrix/read.hpp"

namespace toy::test {

inline Matrix parse_text(std::string_view text, double memory_bytes = 1e9) {
  const auto size = static_cast<double>(text.size());
  const auto read = [&text](char* buffer, std::size_t room) {
    const std::size_t count = text.copy(buffer, room);
    text.remove_prefix(count);
    return count;
  };
  return parse_matrix({"sample", read, size, memory_bytes});
}

using Triples = std::vector<std::tuple<Index, Index, double>>;  // row and column from 1

inline Triples triples_of(const Matrix& matrix) {
  Triples triples;
  for (Index k = 0; k < matrix.nonzeros(); ++k) {
    triples.emplace_back(matrix.row_of()[k] + 1, column_of(matrix, k) + 1, matrix.values()[k]);
  }
  return triples;
}

inline std::vector<double> values_of(const Matrix& matrix) {
  return {matrix.values(), matrix.values() + matrix.nonzeros()};
}

}  // namespace toy::test

// The control points, as a .cu file reports them.
#pragma once

#include <optional>

#include "common/arithmetic.hpp"

namespace toy {

enum class Launches { column, graph, whole };

constexpr std::string_view name_of(Launches launches) {
  return std::array{"column", "graph", "whole"}[static_cast<std::size_t>(launches)];
}

constexpr int per_kernel = 0;  // MU4
constexpr int single = 1;      // MU4
constexpr int automatic = 0;   // UNROLL
constexpr int max_streams = 1024;

// A setting that is left out is one that the code decides for itself.
struct Settings {
  Op op = Op::add;
  std::optional<int> block_size = {};
  std::optional<int> streams = {};
  std::optional<Launches> launches = {};
  std::optional<int> unroll = {};
};

}  // namespace toy

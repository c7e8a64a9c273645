// All that a student's file includes. Files written against it must keep compiling: add to it,
// and change nothing. Keep it light, because it is compiled again after every edit.
#pragma once

#include <algorithm>
#include <vector>

#include "gpu/check.hpp"
#include "gpu/handles.hpp"
#include "gpu/job.hpp"
#include "gpu/operations.cuh"

// `#pragma unroll` with `automatic`, which is 0, leaves the choice to nvcc, as intended.
#ifdef __NVCC__
#pragma nv_diag_suppress 20168
#endif

// The Makefile checks the switches that it is given. These checks are for edits in the file.
namespace toy::switch_checks {

constexpr bool is_among(std::string_view text, std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (text == choice) return true;
  }
  return false;
}

// True for a multiple of `step`, up to 1024.
constexpr bool is_count(std::string_view text, int step) {
  int number = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9' || number > 1024) return false;
    number = 10 * number + (digit - '0');
  }
  return number > 0 && number <= 1024 && number % step == 0 && text.front() != '0';
}

#define MYTOY_TEXT_OF(...) #__VA_ARGS__
#define MYTOY_TEXT(name) MYTOY_TEXT_OF(name)
#ifdef MU1
static_assert(is_among(MYTOY_TEXT(MU1), {"double", "float", "int"}),
              "MU1 must be double, float or int");
#endif
#ifdef MU2
static_assert(is_among(MYTOY_TEXT(MU2), {"add", "mul", "div", "fma"}),
              "MU2 must be add, mul, div or fma");
#endif
#ifdef MU3
static_assert(is_count(MYTOY_TEXT(MU3), 32), "MU3 must be a multiple of 32 from 32 to 1024");
#endif
#ifdef MU4
static_assert(is_among(MYTOY_TEXT(MU4), {"per_kernel", "single"}) || is_count(MYTOY_TEXT(MU4), 1),
              "MU4 must be per_kernel, single or a count from 1 to 1024");
#endif
#ifdef MU5
static_assert(is_among(MYTOY_TEXT(MU5), {"column", "graph", "whole"}),
              "MU5 must be column, graph or whole");
#endif
#ifdef UNROLL
static_assert(is_among(MYTOY_TEXT(UNROLL), {"automatic"}) || is_count(MYTOY_TEXT(UNROLL), 1),
              "UNROLL must be automatic or a count from 1 to 1024");
#endif

}  // namespace toy::switch_checks

// All that a student's file includes. Files written against it must keep compiling: add to it,
// and change nothing. Keep it light, because it is compiled again after every edit.
#pragma once

#include <algorithm>
#include <vector>

#include "common/switches.hpp"
#include "device/handles.hpp"
#include "device/operations.cuh"
#include "gpu/job.hpp"
#include "gpu/task.hpp"

// `#pragma unroll` with `automatic`, which is 0, leaves the choice to nvcc, as intended.
#ifdef __NVCC__  // and not the linter
#pragma nv_diag_suppress 20168
#endif

// The Makefile checks the switches that it is given. These checks are for edits in the file.
// A switch that the file does not define expands to its own name.
#define MYTOY_TEXT(...) #__VA_ARGS__
#define MYTOY_SWITCH(name, words, step, choices, meaning)                                     \
  static_assert(std::string_view(MYTOY_TEXT(name)) == #name ||                                \
                    toy::switch_table::Switch{"", words, step, ""}.accepts(MYTOY_TEXT(name)), \
                #name " must be " choices);
#include "common/switches.def"
#undef MYTOY_SWITCH

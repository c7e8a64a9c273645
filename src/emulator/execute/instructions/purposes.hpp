// Two threads may use one word without any order, if the word is a flag, a lock or a bound. They
// may not if it is data. The instructions are the same, and only what a thread does with the value
// tells the two apart. For example, these are right:
//
//   while (*ready == 0) {}                  // `ready` points to a volatile int
//   if (value > *most) atomicMax(most, value);
//
// And these are races:
//
//   *total = *total + 1;                    // even if `total` points to a volatile int
//   if (*taken < room) seats[atomicAdd(taken, 1)] = i;
#pragma once

#include "../code.hpp"
#include "data_flow.hpp"

namespace emulator {

// One for each instruction of the function.
std::vector<Purpose> purposes_in(const DataFlow& flow);

}  // namespace emulator

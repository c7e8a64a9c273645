// Measurements that each strain one part of a GPU. With ../ceilings.hpp they make a card's row.
#pragma once

#include "report/device_facts.hpp"

namespace toy {

double measure_clock_ghz();

// From a load until its value can be used, by where the value is found.
struct LoadCycles {
  double l1, l2, dram;
};
LoadCycles measure_load_cycles(const DeviceFacts& device);
// From an addition of doubles until the next one can use its result.
double measure_double_cycles();

// When warps read whole lines, and when each lane reads another line.
double measure_l2_gbs(const DeviceFacts& device);
double measure_l2_request_ns(const DeviceFacts& device);

// What one more adds to a long row: of empty blocks, of atomics on one address, and of empty
// kernels in a graph.
double measure_block_ns();
double measure_atomic_ns();
double measure_graph_node_us();

// The mean of both directions, for host memory that is not pinned.
double measure_pageable_gbs();

}  // namespace toy

// An estimate as reports hold it and say it. It is never kept or shown in the place of a measured
// time.
#pragma once

#include "common/arithmetic.hpp"
#include "common/json.hpp"
#include "emulator/hardware/estimate.hpp"

namespace toy {

using emulator::Card;
using emulator::Limit;
using emulator::PerLimit;

// Two estimates that are closer than this may be in the wrong order. docs/estimates.md has the
// errors.
constexpr double estimate_error = 1.25;

constexpr const char* estimate_notice = "This is a model's figure, not a measurement";

// Of one step of a student's file.
struct StepEstimate {
  PerLimit path_us;
  double overlap = 1;  // how many kernels and copies run at a time, on average
};
StepEstimate step_estimate_of(const emulator::RunEstimate& run);

// With two digits, as in "about 6.3 ms" and "about 42 µs".
std::string about(double microseconds);
// Kernels that take less in all spend much of it in starting, and in waiting for their first loads.
constexpr double short_kernels_us = 15;
constexpr const char* short_kernels_notice =
    "These kernels are so short that fixed costs take much of their time. A larger input may have "
    "another limit";

// As in "most of it spent in starting 1,000 kernels" and "nearly all of it limited by DRAM".
std::string cause_of(const PerLimit& path_us, Index launches);

// `microseconds`, `limit`, and each limit's part of the time.
Json path_json(const PerLimit& path_us);
// The names of the limits, with their microseconds.
Json to_json(const PerLimit& us);
PerLimit per_limit_from(const Json& json);

}  // namespace toy

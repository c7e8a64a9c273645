// A profile outside the emulator: the figures that follow from its counts, and its JSON.
#pragma once

#include "common/json.hpp"
#include "emulator/tools/counts/profile.hpp"
#include "report/estimate.hpp"
#include "report/step.hpp"

namespace toy {

using emulator::Act;
using emulator::Count;
using emulator::Example;
using emulator::KernelEstimate;
using emulator::KernelProfile;
using emulator::LineProfile;
using emulator::memory_acts;
using emulator::Profile;
using emulator::QueuedWork;
using emulator::SourceLine;
using emulator::Tally;
using emulator::Traffic;

// 0 where there is nothing to divide by.
inline double ratio_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

// Loads and stores together.
inline Traffic global_traffic(const Tally& tally) {
  return tally[Act::global_load] + tally[Act::global_store];
}
inline Traffic shared_traffic(const Tally& tally) {
  return tally[Act::shared_load] + tally[Act::shared_store];
}

inline double per_request(const Traffic& traffic) {
  return ratio_of(traffic.transfers, traffic.requests);
}
inline double used_share(const Traffic& global) {
  return ratio_of(global.bytes, 32.0 * global.transfers);
}
inline double mean_active_lanes(const Tally& tally) {
  return ratio_of(tally.active_lanes, tally.steps);
}
inline double busiest_over_mean(const emulator::Balance& balance) {
  return ratio_of(balance.busiest_steps, balance.mean_steps);
}

// What the line adds to each limit of its kernel.
PerLimit estimate_of(const KernelProfile& kernel, const SourceLine& line);

// All kernels as one, without lines and shapes.
KernelProfile sum_of(const std::vector<KernelProfile>& kernels);

// A kernel's groups of counts, without its name, shapes and lines.
Json::Members counts_json(const KernelProfile& kernel);
Json counts_json(const emulator::Overlap& overlap);
Json to_json(const Profile& profile);
// Throws JsonError.
Profile profile_from(const Json& json);

// What a program that was built for a profile needs in its environment to leave one at `path`. A
// student's file also needs a step.
std::vector<std::string> asking_for_profile(const std::string& path, std::optional<Step> step = {});

}  // namespace toy

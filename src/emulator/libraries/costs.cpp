// How long a routine of NVIDIA's libraries takes. The constants are fitted to the times of
// bench/estimates/routines.cu on an H100.
#include "emulator/tools/timing/timer.hpp"
#include "routine.hpp"

namespace emulator {
namespace {

struct Rates {
  double fixed_us;
  double share_of_dram;
  double flops_in_a_us = 1;
};

// Few cards have tensor cores for doubles, and none has tensor cores as quick as an H100's.
Rates rates_of_product(const Work& work, const Card& card, double lane_flops_in_a_us) {
  const bool is_hopper = std::string_view(card.architecture.name) == "sm_90";
  const double floats = card.float_lanes * lane_flops_in_a_us;
  // Each block walks along k, until a longer k is split between blocks.
  const auto with = [&](double us_for_each_k, double flops_in_a_us) {
    return Rates{5.3 + us_for_each_k * std::min(work.depth, 1024.0), 0.8, flops_in_a_us};
  };
  if (work.type == CUDA_R_64F || work.type == CUDA_C_64F)
    return with(0.006, (is_hopper ? 1.86 : 0.9) * card.double_lanes * lane_flops_in_a_us);
  if (bytes_of(work.type) < 4) return with(0.002, (is_hopper ? 12.8 : 4) * floats);
  return work.may_use_tf32 && is_hopper ? with(0.006, 6.4 * floats) : with(0.014, 0.79 * floats);
}

Rates rates_of(const Work& work, const Card& card) {
  const double lane_flops_in_a_us = 2 * card.multiprocessors * card.clock_ghz * 1e3;
  switch (work.kind) {
    case Work::streaming:
      return {4.5, 0.91};
    case Work::reduction:
      return {10, 0.9};
    case Work::matrix_vector:
      return {6.5, 0.9};
    case Work::sparse_product:
      return {15, 0.75};
    case Work::random_numbers:
      return {4, 0.9, card.float_lanes * lane_flops_in_a_us};
    default:
      return rates_of_product(work, card, lane_flops_in_a_us);
  }
}

}  // namespace

LibraryCost cost_of(const Work& work) {
  const Card& card = estimated_card();
  const Rates rates = rates_of(work, card);
  return {rates.fixed_us, work.bytes / (rates.share_of_dram * card.dram_gbs * 1e3),
          work.flops / rates.flops_in_a_us};
}

}  // namespace emulator

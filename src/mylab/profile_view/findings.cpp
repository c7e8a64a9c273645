#include "mylab/profile_view/profile_report.hpp"

#include <cmath>
#include <cstdlib>

#include "common/format.hpp"
#include "common/text.hpp"
#include "mylab/profile_view/estimates.hpp"

namespace toy::mylab {
namespace {

using Findings = std::vector<Finding>;

const Example& example_of(const LineProfile& line, Act act) {
  static const Example none;
  const auto found = std::find_if(line.examples.begin(), line.examples.end(),
                                  [&](const Example& example) { return example.act == act; });
  return found == line.examples.end() ? none : *found;
}

// How the addresses of an example's lanes lie.
struct Spacing {
  Count bytes = 0;          // from one lane to the next, if most have the same distance
  bool is_regular = false;  // all have it
};

Spacing spacing_of(const Example& example) {
  std::map<double, int> distances;
  int pairs = 0;
  for (int lane = 0, before = -1; lane < 32; ++lane) {
    if (!example.has(lane)) continue;
    if (before >= 0) {
      ++distances[std::abs(1.0 * example.offsets[lane] - example.offsets[before]) /
                  (lane - before)];
      ++pairs;
    }
    before = lane;
  }
  for (const auto& [distance, count] : distances) {
    // Separate allocations are further apart here than on a GPU.
    if (2 * count > pairs && distance < 16 << 20) return {std::lround(distance), count == pairs};
  }
  return {-1, false};
}

// Neither idle lanes between neighbours are worth a word, nor a few values that straddle a sector's
// edge, nor the rows of a padded tile that wrap around the banks.
bool is_ill_arranged(const Example& example) {
  const Spacing spacing = spacing_of(example);
  if (spacing.is_regular && spacing.bytes <= example.bytes) return false;
  if (is_global(example.act)) return example.transfers > example.needed + 2;
  const bool skips_banks =
      spacing.bytes > 0 && spacing.bytes % (Count{2} * std::max(example.bytes, 4)) == 0;
  return example.transfers > (skips_banks ? 1 : 2) * example.needed;
}

// DRAM is spared only the bytes that no warp of the kernel uses.
double saved_by_arranging(const KernelProfile& kernel, const LineProfile& line, Act act) {
  const Traffic& own = line.tally[act];
  const Traffic global = global_traffic(line.tally), shared = shared_traffic(line.tally);
  const double waste = own.transfers - own.needed;
  PerLimit part = estimate_of(kernel, line.line);
  if (!is_global(act))
    return saved_us(kernel, part, {Limit::l1}, waste / (shared.transfers + global.requests));
  part[Limit::dram] *= std::max(
      1 - ratio_of(global_traffic(kernel.tally).bytes, kernel.estimate.caches.distinct_bytes), 0.0);
  return saved_us(kernel, part, {Limit::l1, Limit::l2, Limit::dram}, waste / global.transfers);
}

Finding wasteful_access(const KernelProfile& kernel, const LineProfile& line, Act act) {
  const Traffic& traffic = line.tally[act];
  const Example& example = example_of(line, act);
  const Count waste = traffic.transfers - traffic.needed;
  const bool is_typical = waste == traffic.requests * (example.transfers - example.needed);
  const std::string cost = (is_typical ? "" : "up to ") + std::to_string(example.transfers);
  const char* access = is_load(act) ? "load" : "store";
  const Count apart = spacing_of(example).bytes;
  const bool is_strided = apart > example.bytes;
  const std::string cause =
      is_strided
          ? format("the addresses of neighbouring threads are {} bytes apart", with_commas(apart))
      : apart < 0 ? "the threads' addresses are scattered"
                  : "the threads use several separate ranges of addresses";
  if (is_global(act)) {
    return {
        "uncoalesced",
        format("a warp's {} touches {} sectors where {} would do, because {}", access, cost,
               example.needed, cause),
        format("Let neighbouring threads take neighbouring values.{}",
               is_strided && apart <= 64
                   ? " If the values are fields of structs, keep a separate array for each field."
                   : ""),
        saved_by_arranging(kernel, line, act),
        line.line,
        act};
  }
  return {"bank_conflict",
          format("a warp's {} of shared memory takes {} wavefronts where {} would do, because {}. "
                 "Several of those addresses lie in the same bank",
                 access, cost, example.needed, cause),
          format("Let neighbouring threads take neighbouring words{}.",
                 is_strided && apart % 32 == 0
                     ? ". If the threads go down a column of a tile, pad each row by one element"
                     : ""),
          saved_by_arranging(kernel, line, act),
          line.line,
          act};
}

void find_wasteful_accesses(const KernelProfile& kernel, Findings& found) {
  for (const Act act : memory_acts) {
    const Traffic all =
        is_global(act) ? global_traffic(kernel.tally) : shared_traffic(kernel.tally);
    for (const LineProfile& line : kernel.lines) {
      const Traffic& own = line.tally[act];
      if (is_ill_arranged(example_of(line, act)) && 2 * own.transfers >= 3 * own.needed &&
          10 * all.transfers >= 14 * all.needed &&
          10 * (own.transfers - own.needed) >= all.transfers)
        found.push_back(wasteful_access(kernel, line, act));
    }
  }
}

// Lanes of one warp that meet are always worth a word. Warps that meet are only if it costs time,
// because one atomic for each block is the usual end of a sum.
void find_crowded_atomics(const KernelProfile& kernel, Findings& found) {
  for (const LineProfile& line : kernel.lines) {
    const Tally& own = line.tally;
    if (own.most_on_one_address < 64) continue;
    const PerLimit part = estimate_of(kernel, line.line);
    const double crowd = ratio_of(own.atomic_operations, own.atomic_addresses);
    const bool do_lanes_meet = crowd >= (own.atomics_on_shared > 0 ? 8 : 1.1);
    if (!do_lanes_meet &&
        saved_us(kernel, part, {Limit::atomics}, 1) <= kernel.estimate.microseconds / 3)
      continue;
    found.push_back({"atomics",
                     format("{} atomics go to the same address, so they must take turns",
                            with_commas(own.most_on_one_address)),
                     do_lanes_meet ? "Combine the values within a warp or a block first. Or give "
                                     "each warp or block its own copy of the result."
                                   : "Let each block collect many values in shared memory, and "
                                     "then add the block's results to global memory once.",
                     saved_us(kernel, part, {Limit::atomics, Limit::l1, Limit::l2, Limit::latency},
                              1 - 1 / (own.atomics_on_shared > 0 ? crowd : 32)),
                     line.line, Act::atomic});
  }
}

// Neither a bounds test, nor one lane that stores its warp's result, is worth a word.
bool is_costly_split(const KernelProfile& kernel, const LineProfile& line) {
  const Tally& own = line.tally;
  const Example& example = example_of(line, Act::branch);
  const int taken = __builtin_popcount(example.taken);
  const bool picks_one = taken == 1 || taken + 1 == __builtin_popcount(example.lanes);
  const double idle_steps = own.idled_lanes / 32.0;
  return own.splits > kernel.launches && idle_steps >= 0.1 * kernel.tally.steps &&
         (idle_steps >= 12.0 * kernel.warps || (!picks_one && 2 * own.splits >= kernel.warps));
}

double saved_by_fewer_warps(const KernelProfile& kernel, double share_lost) {
  return saved_us(kernel, kernel.estimate.alone_us,
                  {Limit::blocks, Limit::issue, Limit::l1, Limit::latency}, share_lost);
}

void find_idle_lanes(const KernelProfile& kernel, Findings& found) {
  const Tally& all = kernel.tally;
  const double width = ratio_of(kernel.threads, kernel.warps);
  if (width <= 26 && all.steps >= 512) {
    found.push_back(
        {"partial_warps",
         format("a warp has only {:.0f} of its 32 lanes on average, because of the block size",
                width),
         "Launch blocks whose size is a multiple of 32.",
         saved_by_fewer_warps(kernel, 1 - width / 32)});
  }
  for (const LineProfile& line : kernel.lines) {
    if (!is_costly_split(kernel, line)) continue;
    found.push_back(
        {"divergence",
         format("the threads of a warp take different branches here, {} times out of {}. That "
                "leaves {} of the kernel's lanes idle",
                with_commas(line.tally.splits), with_commas(line.tally.branches),
                format_percent(ratio_of(line.tally.idled_lanes, 32.0 * all.steps))),
         "Let the threads of a warp take the same branch, and repeat each loop equally often.",
         saved_us(kernel, kernel.estimate.alone_us, {Limit::issue, Limit::l1},
                  ratio_of(line.tally.idled_lanes, 32.0 * all.steps)),
         line.line, Act::branch});
  }
}

// A small input needs few threads, however the kernel is written. More blocks can help only if each
// thread takes many values, or if there is not even a warp.
bool could_be_spread(const KernelProfile& kernel) {
  return kernel.estimate.caches.distinct_bytes >= 256.0 * kernel.threads ||
         kernel.threads < 32 * kernel.launches;
}

void find_spare_threads(const KernelProfile& kernel, Findings& found) {
  const auto is_most = [](Count part, Count whole) { return 2 * part > whole && part < whole; };
  const bool has_idle_warps = kernel.idle_warps >= 64 && is_most(kernel.idle_warps, kernel.warps);
  if (!has_idle_warps && !(kernel.idle_blocks >= 8 && is_most(kernel.idle_blocks, kernel.blocks)))
    return;
  const double share = has_idle_warps ? ratio_of(kernel.idle_warps, kernel.warps)
                                      : ratio_of(kernel.idle_blocks, kernel.blocks);
  found.push_back(
      {"idle_warps",
       has_idle_warps ? format("{} of its {} warps touch no memory", with_commas(kernel.idle_warps),
                               with_commas(kernel.warps))
                      : format("{} of its {} blocks touch no global memory",
                               with_commas(kernel.idle_blocks), with_commas(kernel.blocks)),
       "Launch only as many threads as there are values.",
       has_idle_warps ? saved_us(kernel, kernel.estimate.alone_us, {Limit::blocks}, share)
                      : saved_by_fewer_warps(kernel, share)});
}

void find_uneven_work(const Profile& profile, const KernelProfile& kernel, const Card& card,
                      Findings& found) {
  const double blocks = ratio_of(kernel.blocks, kernel.launches);
  const double busiest = ratio_of(kernel.warp_balance.busiest_steps, kernel.launches);
  const double over_mean = busiest_over_mean(kernel.warp_balance);
  if (kernel.launches >= 100 && blocks <= 2) {
    found.push_back(
        {"small_launches",
         format("it is launched {} times, and a launch has only {} threads on average",
                with_commas(kernel.launches), with_commas(kernel.threads / kernel.launches)),
         "Starting a kernel takes longer than so little work does. Use fewer launches, and give "
         "each launch more values.",
         profile.path_us[Limit::launches] *
             ratio_of(kernel.launches - 1, profile.overlap.operations)});
    found.back().saves_in_run = true;
  } else if (blocks <= 2 && busiest >= 4000 && could_be_spread(kernel)) {
    found.push_back({"few_blocks",
                     format("{} of {} all the work. A block runs on only one multiprocessor (SM), "
                            "so the other SMs are idle",
                            counted(std::lround(blocks), "block"),
                            counted(kernel.threads / kernel.blocks, "thread") +
                                (blocks < 1.5 ? " does" : " do")),
                     "Spread the work over hundreds of blocks.",
                     saved_by_fewer_warps(kernel, 1 - blocks / card.multiprocessors)});
  }
  const std::size_t before = found.size();
  find_spare_threads(kernel, found);
  if (found.size() == before && over_mean >= 4 && busiest >= 400) {
    found.push_back(
        {"imbalance",
         format("its busiest warp runs {} times as many instructions as the average warp. The "
                "kernel cannot end before that warp does",
                three_digits(over_mean)),
         "Give each warp about the same amount of work.",
         saved_us(kernel, kernel.estimate.alone_us, {Limit::latency}, 1 - 1 / over_mean)});
  }
}

void find_low_occupancy(const KernelProfile& kernel, const Target& target, Findings& found) {
  const Architecture& architecture = target.architecture;
  const Occupancy occupancy = occupancy_of(kernel, architecture);
  if (occupancy.share > 0.4 || kernel.blocks < 32 * kernel.launches) return;
  using Cause = Occupancy::Limit;
  const auto [cause, advice] =
      occupancy.limit == Cause::shared_memory
          ? std::pair{format("a block takes {} bytes of shared memory",
                             with_commas(occupancy.shape.shared_bytes)),
                      "Use less shared memory for each thread."}
      : occupancy.limit == Cause::registers
          ? std::pair{"each thread takes " + counted(kernel.registers, "register"),
                      "Let each thread keep fewer values at once."}
          : std::pair{"a block has " + counted(occupancy.shape.block_size, "thread"),
                      "Launch larger blocks."};
  // More room helps only as far as there are blocks to fill it.
  const double held =
      ratio_of(occupancy.blocks * target.card.multiprocessors * kernel.launches, kernel.blocks);
  const double share_lost = std::max(1 - std::max(occupancy.share, held), 0.0);
  found.push_back(
      {"occupancy",
       format("on {}, a multiprocessor (SM) holds only {} of the warps that it has room for, "
              "because {}",
              architecture.name, format_percent(occupancy.share), cause),
       advice,
       occupancy.limit == Cause::blocks
           ? saved_us(kernel, kernel.estimate.alone_us, {Limit::blocks, Limit::latency}, share_lost)
           : saved_us(kernel, kernel.estimate.alone_us, {Limit::latency}, share_lost)});
}

// A little local memory is usual, as for printf or the sine of a huge angle. It is worth a word
// only if it costs time.
void find_local_memory(const KernelProfile& kernel, Findings& found) {
  const double saved = saved_us(kernel, kernel.estimate.local_us,
                                {Limit::dram, Limit::l2, Limit::l1, Limit::latency}, 1);
  if (saved <= 0.1 * kernel.estimate.microseconds) return;
  if (kernel.spill_bytes > 0) {
    found.push_back(
        {"spills",
         format("its values do not fit in {}, so its code spills {} to local memory",
                counted(kernel.registers, "register"), counted(kernel.spill_bytes, "byte")),
         "Let each thread keep fewer values at once, or loosen __launch_bounds__.", saved});
  } else {
    found.push_back(
        {"local_memory",
         format("each thread keeps {} in local memory, which is as slow as global memory",
                counted(kernel.local_bytes, "byte")),
         "An array stays in registers only if every index is known when compiling. Otherwise try "
         "shared memory.",
         saved});
  }
}

// Copies in, copies out and kernels could then run side by side.
double saved_by_overlap(const Profile& profile) {
  const double copies_us = profile.path_us[Limit::copies];
  const double kernels_us = std::max(profile.summed_us - copies_us, 0.0);
  return copies_us + kernels_us - std::max(copies_us / 2, kernels_us);
}

void find_waste_in_streams(const Profile& profile, const Card& card, Findings& found) {
  const std::size_t first = found.size();
  // The default stream may only have made the input.
  if (profile.overlap.streams > 2 && profile.overlap.share == 0) {
    found.push_back({"no_overlap",
                     format("{} are used, but each kernel and copy must wait for the one before",
                            counted(profile.overlap.streams, "stream")),
                     "Look for what makes the streams wait. The usual causes are a synchronisation "
                     "on the host, a wait for an event, work on the default stream, and a copy to "
                     "host memory that is not from cudaMallocHost.",
                     saved_by_overlap(profile)});
  }
  const double saved = std::min(profile.pageable_us, profile.path_us[Limit::copies]) *
                       (1 - card.pageable_gbs / card.pinned_gbs);
  if (saved > profile.path_us.sum() / 3) {
    found.push_back({"pageable_copies",
                     "copies on a stream use pageable (ordinary) host memory. Such copies are "
                     "slow, and they make the host wait",
                     "Allocate the host's arrays with cudaMallocHost.", saved});
  }
  for (std::size_t i = first; i < found.size(); ++i) found[i].saves_in_run = true;
}

}  // namespace

std::vector<Finding> findings_in(const Profile& profile, const Target& target) {
  Findings found;
  for (std::size_t i = 0; i < profile.kernels.size(); ++i) {
    const KernelProfile& kernel = profile.kernels[i];
    if (kernel.was_stopped) continue;
    const std::size_t first = found.size();
    find_wasteful_accesses(kernel, found);
    find_crowded_atomics(kernel, found);
    find_idle_lanes(kernel, found);
    find_uneven_work(profile, kernel, target.card, found);
    find_low_occupancy(kernel, target, found);
    find_local_memory(kernel, found);
    for (std::size_t j = first; j < found.size(); ++j) found[j].kernel = static_cast<int>(i);
  }
  find_waste_in_streams(profile, target.card, found);
  std::stable_sort(found.begin(), found.end(),
                   [](const Finding& a, const Finding& b) { return a.saved_us > b.saved_us; });
  return found;
}

}  // namespace toy::mylab

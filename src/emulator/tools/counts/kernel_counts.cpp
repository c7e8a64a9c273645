#include "kernel_counts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace emulator {
namespace {

// From the blocks that have run to all blocks.
Count scaled_up(Count count, Count blocks, Count skipped) {
  return skipped == 0 ? count : std::llround(1.0 * count * blocks / (blocks - skipped));
}

void scale_up(KernelProfile& kernel) {
  const auto scale = [&](const CountName& name, Count& count) {
    if (!name.is_maximum) count = scaled_up(count, kernel.blocks, kernel.skipped_blocks);
  };
  for (Count* count : {&kernel.idle_warps, &kernel.idle_blocks}) scale({}, *count);
  for_each_count(scale, kernel.tally);
  for (LineProfile& line : kernel.lines) for_each_count(scale, line.tally);
}

}  // namespace

SourceLine source_line(const Line& line, std::map<std::string, std::string>& sources) {
  if (line.file == nullptr) return {};
  sources.try_emplace(line.file->name, line.file->text);
  return {line.file->name, line.number};
}

KernelCounts::KernelCounts(const Kernel& kernel) {
  sums_.name = kernel.name.name;
  sums_.template_arguments = kernel.name.template_arguments;
  sums_.registers = kernel.usage.registers;
  sums_.spill_bytes = static_cast<Count>(kernel.usage.spill_store_bytes);
  sums_.local_bytes = static_cast<Count>(kernel.frame_bytes_of(*kernel.code));
}

void KernelCounts::warp_ended(Count steps, bool touched_memory) {
  sums_.idle_warps += !touched_memory;
  steps_.this_block += steps;
  steps_.busiest_warp = std::max(steps_.busiest_warp, steps);
}

void KernelCounts::block_ended(bool touched_global_memory) {
  sums_.idle_blocks += !touched_global_memory;
  steps_.all += steps_.this_block;
  steps_.busiest_block = std::max(steps_.busiest_block, std::exchange(steps_.this_block, 0));
}

Count KernelCounts::launch_ended(const Launch& launch, bool was_stopped) {
  const Count blocks = volume(launch.shape.grid);
  const auto block_size = static_cast<int>(volume(launch.shape.block));
  const Count warps = blocks * ((block_size + 31) / 32);
  sums_.was_stopped |= was_stopped;
  steps_.all = scaled_up(steps_.all, blocks, steps_.skipped_blocks);
  sums_.skipped_blocks += steps_.skipped_blocks;
  ++sums_.launches;
  sums_.blocks += blocks;
  sums_.warps += warps;
  sums_.threads += blocks * block_size;
  sums_.warp_balance.busiest_steps += steps_.busiest_warp;
  sums_.warp_balance.mean_steps += 1.0 * steps_.all / warps;
  sums_.block_balance.busiest_steps += steps_.busiest_block;
  sums_.block_balance.mean_steps += 1.0 * steps_.all / blocks;

  const auto shared_bytes =
      static_cast<Count>(launch.kernel->static_shared_bytes + launch.shape.shared_bytes);
  sums_.shapes.push_back({block_size, shared_bytes, blocks});
  return std::exchange(steps_, {}).all;
}

void KernelCounts::add(const KernelCounts& other) {
  const KernelProfile& more = other.sums_;
  sums_.was_stopped |= more.was_stopped;
  for (const auto count : {&KernelProfile::skipped_blocks, &KernelProfile::launches,
                           &KernelProfile::blocks, &KernelProfile::warps, &KernelProfile::threads,
                           &KernelProfile::idle_warps, &KernelProfile::idle_blocks})
    sums_.*count += more.*count;
  for (const auto balance : {&KernelProfile::warp_balance, &KernelProfile::block_balance}) {
    (sums_.*balance).busiest_steps += (more.*balance).busiest_steps;
    (sums_.*balance).mean_steps += (more.*balance).mean_steps;
  }
  for (const LaunchShape& added : more.shapes) {
    const auto shape =
        std::find_if(sums_.shapes.begin(), sums_.shapes.end(), [&](const LaunchShape& one) {
          return one.block_size == added.block_size && one.shared_bytes == added.shared_bytes;
        });
    if (shape == sums_.shapes.end()) {
      sums_.shapes.push_back(added);
    } else {
      shape->blocks += added.blocks;
    }
  }
  add_places(other, false);
}

void KernelCounts::add_blocks(const KernelCounts& other) {
  sums_.idle_warps += other.sums_.idle_warps;
  sums_.idle_blocks += other.sums_.idle_blocks;
  steps_.all += other.steps_.all;
  steps_.busiest_warp = std::max(steps_.busiest_warp, other.steps_.busiest_warp);
  steps_.busiest_block = std::max(steps_.busiest_block, other.steps_.busiest_block);
  add_places(other, true);
}

// Of two examples that are equally wasteful, the earlier stays.
void KernelCounts::add_places(const KernelCounts& other, bool is_same_launch) {
  for (const auto& [place, counts] : other.places_) {
    PlaceCounts& own = at(place);
    own.tally += counts.tally;
    for (std::size_t act = 0; act < act_names.size(); ++act) {
      const bool is_earlier =
          is_same_launch && counts.examples[act].block < own.examples[act].block;
      if (counts.waste_of_example[act] < own.waste_of_example[act] + (is_earlier ? 0 : 1)) continue;
      own.examples[act] = counts.examples[act];
      own.waste_of_example[act] = counts.waste_of_example[act];
    }
  }
}

Tally KernelCounts::total() const {
  Tally sum;
  for (const auto& [place, counts] : places_) sum += counts.tally;
  return sum;
}

KernelProfile KernelCounts::by_line(std::map<std::string, std::string>& sources) const {
  // The order of the places differs from run to run, so it must decide no tie.
  const auto rank = [](const PlaceCounts& counts, std::size_t act) {
    const Example& example = counts.examples[act];
    return std::tuple(-counts.waste_of_example[act], example.block, example.warp, example.offsets,
                      example.lanes, example.taken, example.bytes);
  };
  std::map<std::pair<std::string, int>, PlaceCounts> lines;
  for (const auto& [place, counts] : places_) {
    const SourceLine named = source_line(line_of(place), sources);
    PlaceCounts& line = lines[{named.file, named.number}];
    line.tally += counts.tally;
    for (std::size_t act = 0; act < act_names.size(); ++act) {
      if (rank(counts, act) >= rank(line, act)) continue;
      line.examples[act] = counts.examples[act];
      line.waste_of_example[act] = counts.waste_of_example[act];
    }
  }

  KernelProfile profile = sums_;
  profile.tally = total();
  for (const auto& [name, line] : lines) {
    profile.lines.push_back({{name.first, name.second}, line.tally, {}});
    for (std::size_t act = 0; act < act_names.size(); ++act) {
      if (line.waste_of_example[act] > 0)
        profile.lines.back().examples.push_back(line.examples[act]);
    }
  }
  scale_up(profile);
  return profile;
}

}  // namespace emulator

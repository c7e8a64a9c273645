#include "kernel_counts.hpp"

#include <algorithm>
#include <utility>

namespace emulator {
namespace {

bool is_counted(const CodePlace& place, const RoundCounts& counts) {
  return place.act > Act::atomic || counts.reaches_memory;
}

Line users_line(const CallPath& path) {
  for (const void* address : path) {
    if (const Line line = address == nullptr ? Line{} : line_of(address); line.file != nullptr)
      return line;
  }
  return {};
}

struct LineCounts {
  Tally tally;
  std::map<Act, const RoundCounts*> most_wasteful;
};

}  // namespace

SourceLine source_line(const Line& line, std::map<std::string, std::string>& sources) {
  if (line.file == nullptr) return {};
  sources.try_emplace(line.file->name, line.file->text);
  return {line.file->name, line.number};
}

CodePlace& KernelCounts::place(const CallPath& path, Act act, int bytes) {
  std::uint64_t key = 32 * static_cast<std::uint64_t>(act) + bytes;
  for (const void* address : path) {
    if (address != nullptr) key = mixed(key) + number_of(address);
  }
  CodePlace*& known = places_by_key_[key];
  if (known == nullptr) known = &places_.emplace_back(CodePlace{path, act, bytes});
  return *known;
}

void KernelCounts::warp_ended(Count steps, bool touched_memory) {
  ++sums_.warps;
  sums_.idle_warps += !touched_memory;
  steps_.this_block += steps;
  steps_.busiest_warp = std::max(steps_.busiest_warp, steps);
}

void KernelCounts::block_ended() {
  steps_.all += steps_.this_block;
  steps_.busiest_block = std::max(steps_.busiest_block, std::exchange(steps_.this_block, 0));
}

Count KernelCounts::launch_ended(const Launch& launch) {
  const Count blocks = volume(launch.shape.grid);
  const auto block_size = static_cast<int>(volume(launch.shape.block));
  const Count warps = blocks * ((block_size + 31) / 32);
  sums_.was_stopped |= running.is_stopped || running.stops_after_block;
  ++sums_.launches;
  sums_.blocks += blocks;
  sums_.threads += blocks * block_size;
  sums_.warp_balance.busiest_steps += steps_.busiest_warp;
  sums_.warp_balance.mean_steps += 1.0 * steps_.all / warps;
  sums_.block_balance.busiest_steps += steps_.busiest_block;
  sums_.block_balance.mean_steps += 1.0 * steps_.all / blocks;

  // Variables from outside the kernel's body are known only by being used.
  std::size_t used = 0;
  for (const auto& [variable, bytes] : shared_) used += bytes;
  const auto shared_bytes = static_cast<Count>(std::max(used, launch.kernel->static_shared_bytes) +
                                               launch.shape.shared_bytes);
  auto shape = std::find_if(sums_.shapes.begin(), sums_.shapes.end(), [&](const LaunchShape& one) {
    return one.block_size == block_size && one.shared_bytes == shared_bytes;
  });
  if (shape == sums_.shapes.end()) shape = sums_.shapes.insert(shape, {block_size, shared_bytes});
  shape->blocks += blocks;
  return std::exchange(steps_, {}).all;
}

Tally KernelCounts::total() const {
  Tally sum;
  for (const CodePlace& place : places_) {
    for (const RoundCounts& counts : place.by_round) {
      if (is_counted(place, counts)) sum += counts.tally;
    }
  }
  for (const auto& [line, passed] : barriers_) sum.barriers += passed;
  return sum;
}

void KernelCounts::add_addresses_to(std::vector<const void*>& addresses) const {
  for (const CodePlace& place : places_)
    addresses.insert(addresses.end(), place.path.begin(), place.path.end());
}

KernelProfile KernelCounts::by_line(std::map<std::string, std::string>& sources) const {
  std::map<std::pair<std::string, int>, LineCounts> lines;
  const auto counts_of = [&](const Line& line) -> LineCounts& {
    const SourceLine named = source_line(line, sources);
    return lines[{named.file, named.number}];
  };
  // Compilers order the operands of a line as they like, so that order decides no tie.
  const auto is_worse = [](const RoundCounts& a, const RoundCounts& b) {
    return std::tie(a.example_waste, b.example.block, b.example.warp, b.example.offsets) >
           std::tie(b.example_waste, a.example.block, a.example.warp, a.example.offsets);
  };
  for (const CodePlace& place : places_) {
    LineCounts& line = counts_of(users_line(place.path));
    for (const RoundCounts& counts : place.by_round) {
      if (!is_counted(place, counts)) continue;
      line.tally += counts.tally;
      if (counts.example_waste < 0) continue;
      const RoundCounts*& worst = line.most_wasteful[place.act];
      if (worst == nullptr || is_worse(counts, *worst)) worst = &counts;
    }
  }
  for (const auto& [line, passed] : barriers_)
    counts_of(line_in(line.first, line.second)).tally.barriers += passed;

  KernelProfile profile = sums_;
  profile.tally = total();
  for (const auto& [name, line] : lines) {
    profile.lines.push_back({{name.first, name.second}, line.tally, {}});
    for (const auto& [act, worst] : line.most_wasteful)
      profile.lines.back().examples.push_back(worst->example);
  }
  return profile;
}

}  // namespace emulator

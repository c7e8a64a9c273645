// What a warp's request costs in each part of the memory system, and when its values arrive.
#pragma once

#include <unordered_map>

#include "emulator/hardware/estimate.hpp"
#include "memory_requests.hpp"

namespace emulator {

struct Served {
  double cycles = 0;      // until the values can be used
  double wavefronts = 0;  // cycles of the SM's L1 and shared memory
  double l2_ns = 0;
  double dram_ns = 0;
  double atomic_ns = 0;

  void operator+=(const Served& other) {
    wavefronts += other.wavefronts;
    l2_ns += other.l2_ns;
    dram_ns += other.dram_ns;
    atomic_ns += other.atomic_ns;
  }
};

// Who asks, and when.
struct Asker {
  int multiprocessor;
  double now;
};

class MemoryModel {
 public:
  explicit MemoryModel(const Card& card);

  // The caches are cold.
  void start_launch(double l1_bytes, s64 multiprocessors_used, s64 resident_warps);
  // All warps so far would have taken so many cycles, if as many had run at once as the GPU holds.
  void note_progress(double cycles, s64 blocks_started);

  // Each takes one of the trace's requests.
  Served serve(const Trace& trace, const MemoryRequest& request, const Op& op, Asker asker);
  Served take_turns(const Trace& trace, const MemoryRequest& request, const Op& op);
  // Each part is one word of the threads' own frames.
  Served serve_local(const LinePart* parts, int count, int bytes, bool is_store);

  // For the launch so far.
  double busiest_atomics_ns() const { return busiest_atomics_ns_; }
  // What is still in L2 when the kernel ends needs no time. `scale` is all blocks over those that
  // ran.
  double unwritten_ns(double scale) const;
  const CacheCounts& counts() const { return counts_; }

 private:
  struct Parts {
    std::array<LinePart, warp_size> each;
    int count = 0;

    bool are_scattered() const { return count > 4 && each[1].line - each[0].line > 8; }
    const LinePart* begin() const { return each.data(); }
    const LinePart* end() const { return each.data() + count; }
  };

  double l2_lines() const;
  u64 first_line_of(Span region);
  void serve_atomics(const Trace& trace, const MemoryRequest& request, Served& served);
  void count_bytes(const Parts& parts);
  void read(const Parts& parts, bool skips_l1, Asker asker, Served& served);
  double read_l2(LinePart part, bool is_scattered, double now, Served& served);
  void write(const Parts& parts, Asker asker, Served& served);
  Cache::Entry& in_l1(u64 line, Asker asker);
  Cache::Entry& in_l2(u64 line, double now);

  const Card& card_;
  Cache l1_, l2_;
  double l1_lines_ = 0;  // of each SM
  s64 multiprocessors_used_ = 0;
  s64 resident_warps_ = 0;
  std::vector<bool> is_local_word_used_;
  double local_words_used_ = 0;
  // Addresses differ from run to run. So regions are laid out in the order of their first use.
  std::map<std::pair<Address, std::size_t>, u64> first_lines_;  // by a region's start and size
  u64 lines_used_ = 0;
  std::vector<std::uint8_t> touched_;  // the sectors of each line
  CacheCounts counts_;
  double written_bytes_ = 0;
  std::unordered_map<u64, double> atomics_ns_;  // by slice of L2
  std::unordered_map<Address, double> turns_ns_;
  double busiest_atomics_ns_ = 0;
};

}  // namespace emulator

#include "memory_model.hpp"

namespace emulator {
namespace {

constexpr int l1_bits = 13;  // for each SM
constexpr int l2_bits = 21;

// Each half of L2 keeps its own copy of what its SMs read.
constexpr double useful_share_of_l2 = 0.5;
constexpr double unwritten_share_of_l2 = 1.0 / 3;
// These take L2 so many times as long as a read.
constexpr double write_factor = 2.4;
constexpr double atomic_factor = 1.6;
// DRAM moves at least this much. A piece without neighbours takes longer, as it opens a new row.
constexpr int burst_bytes = 64;
constexpr double scattered_factor = 1.7;
// One slice of L2 does the atomics for so many neighbouring lines, a sector at a time. A sum of
// reals on one address is slower, as each addition waits for the one before.
constexpr int lines_in_slice = 4;
constexpr double atomic_sector_share = 0.415;
// Of the threads that try an atomicCAS on one address, one succeeds in so many trips to L2.
constexpr double trips_for_swap = 3;
constexpr double trips_for_lock = 8;

// Each hexadecimal digit is the answer for one set.
constexpr int sectors_in(Sectors sectors) {
  return static_cast<int>(0x4332322132212110 >> 4 * sectors & 15);
}

int bits_for(double count) {
  int bits = 0;
  while ((1 << bits) < count) ++bits;
  return bits;
}

// DRAM's latency varies, and a warp or a block waits for the slowest of its lines. This is 1 on
// average. Half of the lines are a little quicker, and a few are much slower.
double delay_of(u64 line) {
  const u64 mixed = (line + 1) * 0x9E3779B97F4A7C15;
  const int steps = __builtin_clzll((mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93 | u64{1} << 56);
  return 1 + 0.2 * (steps - 1);
}

// A sector that is written in part must be read first.
int bytes_to_write_back(const Cache::Entry& entry) {
  const int whole = sectors_in(entry.written) * sector_bytes;
  return entry.written_bytes >= whole ? whole : 2 * std::max(whole, burst_bytes);
}

}  // namespace

MemoryModel::MemoryModel(const Card& card)
    : card_(card), l1_(l1_bits + bits_for(card.multiprocessors)), l2_(l2_bits) {}

void MemoryModel::start_launch(double l1_bytes, s64 multiprocessors_used, s64 resident_warps) {
  l1_.empty();
  l2_.empty();
  l1_lines_ = l1_bytes / line_bytes;
  multiprocessors_used_ = multiprocessors_used;
  resident_warps_ = resident_warps;
  is_local_word_used_.clear();
  first_lines_.clear();
  touched_.clear();
  atomics_ns_ = {};
  turns_ns_ = {};
  counts_ = {};
  lines_used_ = 0;
  local_words_used_ = written_bytes_ = busiest_atomics_ns_ = 0;
}

void MemoryModel::note_progress(double cycles, s64 blocks_started) {
  l1_.choose_lifetime(l1_lines_ * multiprocessors_used_,
                      l1_lines_ * std::min(blocks_started, multiprocessors_used_), cycles);
  l2_.choose_lifetime(l2_lines(), l2_lines(), cycles);
}

double MemoryModel::l2_lines() const {
  return useful_share_of_l2 * card_.l2_mib * (1 << 20) / line_bytes;
}

double MemoryModel::unwritten_ns(double scale) const {
  return std::min(scale * written_bytes_, unwritten_share_of_l2 * card_.l2_mib * (1 << 20)) /
         card_.dram_gbs;
}

u64 MemoryModel::first_line_of(Span region) {
  const auto [known, is_new] = first_lines_.try_emplace({region.first, region.bytes}, lines_used_);
  if (is_new) {
    lines_used_ += (region.bytes / line_bytes / lines_in_slice + 2) * lines_in_slice;
    touched_.resize(lines_used_);
  }
  return known->second;
}

void MemoryModel::count_bytes(const Parts& parts) {
  for (const LinePart part : parts) {
    counts_.asked_bytes += sectors_in(part.sectors) * sector_bytes;
    counts_.distinct_bytes += sectors_in(part.sectors & ~touched_[part.line]) * sector_bytes;
    touched_[part.line] |= part.sectors;
  }
}

Cache::Entry& MemoryModel::in_l1(u64 line, Asker asker) {
  const u64 tag = line >> l1_bits;
  const u64 place =
      (line + tag * 2731) % (1 << l1_bits) + (u64{1} << l1_bits) * asker.multiprocessor;
  l2_.prefetch(line);
  // The next block will probably ask its SM for the same line or a neighbour.
  l1_.prefetch(place + (1 << l1_bits));
  return l1_.at(place, tag, asker.now);
}

Cache::Entry& MemoryModel::in_l2(u64 line, double now) {
  return l2_.at(line, line >> l2_bits, now);
}

// Returns the cycles until the sectors are at the SM.
double MemoryModel::read_l2(LinePart part, bool is_scattered, double now, Served& served) {
  const int sectors = sectors_in(part.sectors);
  served.l2_ns += std::max(card_.l2_request_ns, sectors * sector_bytes / card_.l2_gbs);
  Cache::Entry& entry = in_l2(part.line, now);
  const Sectors missing = part.sectors & ~entry.held;
  counts_.l2_reads += sectors;
  counts_.l2_hits += sectors - sectors_in(missing);
  const double cycles = card_.dram_cycles * delay_of(part.line);
  if (missing == 0) {
    entry.arrives_at = std::min<float>(entry.arrives_at, now + cycles);
    return std::max(entry.arrives_at - now, card_.l2_cycles);
  }

  const Sectors fetched = ((missing & 3) != 0 ? 3 : 0) | ((missing & 12) != 0 ? 12 : 0);
  const int bytes = sectors_in(fetched) * sector_bytes;
  counts_.dram_bytes += bytes;
  served.dram_ns +=
      bytes * (is_scattered && entry.held == 0 ? scattered_factor : 1) / card_.dram_gbs;
  entry.held |= fetched;
  entry.arrives_at = now + cycles;
  return cycles;
}

// A warp that finds a line on its way waits for it, but no longer than if it had asked first.
void MemoryModel::read(const Parts& parts, bool skips_l1, Asker asker, Served& served) {
  for (LinePart part : parts) {
    Cache::Entry& entry = in_l1(part.line, asker);
    counts_.l1_reads += sectors_in(part.sectors);
    counts_.l1_hits += skips_l1 ? 0 : sectors_in(part.sectors & entry.held);
    if (!skips_l1) part.sectors &= ~entry.held;
    entry.arrives_at =
        std::min<float>(entry.arrives_at, asker.now + card_.dram_cycles * delay_of(part.line));
    double cycles = std::max(entry.arrives_at - asker.now, card_.l1_cycles);
    if (part.sectors != 0) {
      cycles = read_l2(part, parts.are_scattered(), asker.now, served);
      entry.held |= part.sectors;
      entry.arrives_at = asker.now + cycles;
    }
    served.cycles = std::max(served.cycles, cycles);
  }
}

// Every write goes through to L2, and stays there for a while.
void MemoryModel::write(const Parts& parts, Asker asker, Served& served) {
  for (const LinePart part : parts) {
    const int bytes = sectors_in(part.sectors) * sector_bytes;
    in_l1(part.line, asker).held |= part.sectors;
    served.l2_ns += write_factor * std::max(card_.l2_request_ns, bytes / card_.l2_gbs);

    Cache::Entry& entry = in_l2(part.line, asker.now);
    const int before = bytes_to_write_back(entry);
    const bool was_whole =
        (part.sectors & ~entry.held) == 0 && before <= sectors_in(entry.written) * sector_bytes;
    entry.held |= part.sectors;
    entry.written |= part.sectors;
    entry.written_bytes =
        std::min(entry.written_bytes + (was_whole ? bytes : part.bytes), line_bytes);
    const int more = bytes_to_write_back(entry) - before;
    written_bytes_ += more;
    counts_.dram_bytes += more;
    served.dram_ns += more *
                      (parts.are_scattered() && more == 2 * burst_bytes ? scattered_factor : 1) /
                      card_.dram_gbs;
  }
}

void MemoryModel::serve_atomics(const Trace& trace, const MemoryRequest& request, Served& served) {
  const double each_ns = card_.atomic_ns * (request.is_chain ? 1 : atomic_sector_share);
  const u64 first_line = first_line_of(request.region);
  for (u32 i = 0; i < request.words; ++i) {
    const u64 line = first_line + trace.words[request.first_word + i];
    busiest_atomics_ns_ =
        std::max(busiest_atomics_ns_, atomics_ns_[line / lines_in_slice] += each_ns);
    served.atomic_ns += each_ns;
  }
}

Served MemoryModel::take_turns(const Trace& trace, const MemoryRequest& request, const Op& op) {
  const double each_ns =
      (op.purpose.only_waits ? trips_for_lock : trips_for_swap) * card_.l2_cycles / card_.clock_ghz;
  for (u32 i = 0; i < request.words; ++i)
    busiest_atomics_ns_ =
        std::max(busiest_atomics_ns_, turns_ns_[trace.words[request.first_word + i]] += each_ns);
  return {0, 0, 0, 0, request.words * each_ns};
}

Served MemoryModel::serve(const Trace& trace, const MemoryRequest& request, const Op& op,
                          Asker asker) {
  const Space space = request.space;
  Served served{request.cycles, request.wavefronts};
  if (space == Space::shared) return served;

  Parts parts;
  const u64 first_line = first_line_of(request.region);
  for (; parts.count < request.parts; ++parts.count) {
    parts.each[parts.count] = trace.parts[request.first_part + parts.count];
    parts.each[parts.count].line += first_line;
  }
  if (space != Space::constant) count_bytes(parts);
  if (space == Space::pinned) {
    // Every access crosses the link to the host.
    for (const LinePart part : parts)
      served.dram_ns += sectors_in(part.sectors) * sector_bytes / card_.pinned_gbs;
    served.cycles = 3 * card_.dram_cycles;
  } else if (op.access >= AccessKind::atomic_update) {
    Served reading;
    read(parts, true, asker, reading);
    write(parts, asker, served);
    served.l2_ns *= atomic_factor / write_factor;
    served.cycles = reading.cycles;
    served.dram_ns += reading.dram_ns;
    serve_atomics(trace, request, served);
  } else if (changes_memory(op.access)) {
    write(parts, asker, served);
  } else {
    read(parts, op.skips_l1 || op.access != AccessKind::read, asker, served);
  }
  served.cycles += 2 * (std::max(served.wavefronts, 1.0) - 1);
  return served;
}

// A cache holds its share of the lines that all resident warps use.
Served MemoryModel::serve_local(const LinePart* parts, int count, int bytes, bool is_store) {
  const int words = std::max(bytes / 4, 1);
  double sectors = 0, l2_ns = 0, dram_bytes = 0;
  for (int i = 0; i < count; ++i) {
    const LinePart part = parts[i];
    is_local_word_used_.resize(std::max(is_local_word_used_.size(), part.line + words));
    for (u64 word = part.line; word < part.line + words; ++word) {
      local_words_used_ += is_local_word_used_[word] ? 0 : 1;
      is_local_word_used_[word] = true;
    }
    const int own = sectors_in(part.sectors);
    sectors += words * own;
    l2_ns += words * std::max(card_.l2_request_ns, own * sector_bytes / card_.l2_gbs);
    dram_bytes += words * (own > 1 ? own * sector_bytes : burst_bytes * scattered_factor);
  }
  const double lines = local_words_used_ * resident_warps_;
  const double l1_misses =
      is_store ? 1 : std::max(1 - l1_lines_ * multiprocessors_used_ / lines, 0.0);
  const double l2_misses = std::min(l1_misses, std::max(1 - l2_lines() / lines, 0.0));
  counts_.dram_bytes += l2_misses * dram_bytes;
  if (!is_store) {
    counts_.l1_reads += sectors;
    counts_.l1_hits += (1 - l1_misses) * sectors;
    counts_.l2_reads += l1_misses * sectors;
    counts_.l2_hits += (l1_misses - l2_misses) * sectors;
  }
  return {card_.l1_cycles + l1_misses * (card_.l2_cycles - card_.l1_cycles) +
              l2_misses * (card_.dram_cycles - card_.l2_cycles),
          words * std::max(1.0, count / lines_in_a_cycle),
          l1_misses * l2_ns * (is_store ? write_factor : 1),
          l2_misses * dram_bytes / card_.dram_gbs};
}

}  // namespace emulator

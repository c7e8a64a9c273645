// What the model needs to know of some blocks' run. Any core can record a trace. The model must
// then follow the traces in the order of the blocks, because each block finds the caches as the
// blocks before it have left them.
#pragma once

#include <vector>

#include "cache.hpp"
#include "emulator/execute/code.hpp"

namespace emulator {

// What a request takes of one cache line. The lines are counted from the start of their region.
struct LinePart {
  u64 line;
  Sectors sectors;
  int bytes;
};

// A warp's access to one region, as far as that does not depend on the caches.
struct MemoryRequest {
  Span region;
  Space space;
  std::uint8_t parts = 0, words = 0;  // so many of the trace's, from the first ones below
  u32 first_part = 0, first_word = 0;
  double wavefronts = 0;
  double cycles = 0;      // only in shared memory
  bool is_chain = false;  // a sum of reals on one address
};

struct TraceEvent {
  enum Kind : std::uint8_t {
    executes,       // `number` is that of the Op in its function
    accesses,       // the same, and the trace's next request is this Op's
    takes_turns,    // the same, for an atomic that a loop repeats until it succeeds
    warp_runs,      // `number` is the warp's
    function_runs,  // `number` is a place among the trace's functions
    block_starts,   // `number` is the block's slot
    block_resumes,
    barrier_opens,  // `number` has a bit for each warp that is alive
    block_ends,
    block_is_skipped,
  };

  u32 number;
  Kind kind;
  std::uint8_t lanes = 0;      // how many execute the Op
  bool has_whole_path = true;  // its guard has kept none out
  // A division takes its slow path, or an access to local memory has made the next request.
  bool is_unusual = false;
};

struct Trace {
  std::vector<TraceEvent> events;
  std::vector<const Code*> functions;
  std::vector<MemoryRequest> requests;
  std::vector<LinePart> parts;
  // For an atomic, the line of each of its turns in L2. For takes_turns, the addresses that it has
  // changed.
  std::vector<u64> words;

  // It keeps its memory.
  void clear() {
    events.clear();
    functions.clear();
    requests.clear();
    parts.clear();
    words.clear();
  }
};

}  // namespace emulator

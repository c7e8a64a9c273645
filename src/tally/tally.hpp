// Counts the launches and copies that a student's code asks for. Both back ends report here, so
// the counts are the same on any machine. Like the steps that it watches, it is for one thread.
#pragma once

#include <optional>

#include "report/counts.hpp"

namespace toy::tally {

struct Launch {
  Index blocks = 0;
  Index block_size = 0;
};

// Work that went to a stream: a kernel, or a copy in one direction.
struct Work {
  const void* stream = nullptr;
  Launch launch = {};
  Index bytes_in = 0;
  Index bytes_out = 0;
};

// Between start() and stop(), the runtime reports what it is given. Timed repetitions stay outside.
void start();
Counts stop();
bool is_counting();

// Captured work is counted each time that its graph is launched.
void note(const Work& work, bool captured);
void note_wait();
void note_capture_ended(const void* graph);
void note_instantiated(const void* executable, const void* graph);
void note_graph_launch(const void* executable);

// A rejected launch is noted at any time, so that the error can describe it.
void note_rejected(const Launch& launch);
bool has_rejected_launch();
std::optional<Launch> take_rejected_launch();

}  // namespace toy::tally
